//! The traces that are open or loading. Pages that ask for the same trace share one load.

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Instant;

use flamewalk_engine::load::{Host, load_on_threads};
use flamewalk_engine::{Database, Memory, ParserPool, Threads};
use flamewalk_protocol::{Alignment, Input, Open, Progress, ReadSettings, Side};
use tokio::sync::watch;

use super::served_file::{CheckedReader, ServedFile};
use super::versions::{AddressError, NamedPath, Target};
use crate::files::host::BlockingSource;
use crate::files::memory::MEMORY;
use crate::files::spool::{FileSlice, lock};
use crate::terminal::{self, ProgressLine};

/// Up to this size, files are copied as they are read. Larger ones are copied after the chart is up.
const COPIED_AT_ONCE_BYTES: u64 = 256 << 20;

#[derive(Clone, Default)]
pub(super) struct LoadState {
    pub(super) progress: Progress,
    pub(super) preview: Option<Arc<Database>>,
    pub(super) outcome: Option<Result<Arc<Database>, String>>,
}

/// A load stops, and its trace is freed, when the last of these and of its receivers is dropped.
pub(super) struct SharedLoad {
    pub(super) key: Key,
    pub(super) state: watch::Receiver<LoadState>,
    /// If two parts of a trace are compared, that trace stays in memory for the way back.
    _whole: Option<Arc<SharedLoad>>,
}

/// Everything that decides what a load gives.
#[derive(Clone, PartialEq)]
pub(super) struct Key {
    pub(super) inputs: Vec<(Side, Target)>,
    reading: ReadSettings,
    /// Set only for two runs. A session can align the files of a single run by itself.
    alignment: Option<Alignment>,
}

pub(super) struct Loads {
    pub(super) named: Vec<Arc<NamedPath>>,
    all: Mutex<Vec<LoadInUse>>,
}

/// The second part is set if the load is kept even while no page shows it.
type LoadInUse = (Weak<SharedLoad>, Option<Arc<SharedLoad>>);

impl Loads {
    pub(super) fn new(named: Vec<NamedPath>) -> Loads {
        Loads { named: named.into_iter().map(Arc::new).collect(), all: Mutex::default() }
    }

    /// Joins the load of this trace, or starts it. Each input's URL is relative to the page.
    pub(super) fn get(&self, open: &Open) -> Result<Arc<SharedLoad>, String> {
        let find = |input: &Input| match Target::find(
            &self.named,
            input.url.as_deref().unwrap_or_default(),
        ) {
            Ok(target) => Ok((input.side, target)),
            Err(AddressError::Gone(cause)) => Err(cause),
            Err(AddressError::Unknown) => Err(format!(
                "{} is not among the files that this `flamewalk open` was given",
                input.name
            )),
        };
        let is_pair = open.inputs.iter().any(|input| input.side == Side::Before);
        let key = Key {
            inputs: open.inputs.iter().map(find).collect::<Result<_, _>>()?,
            reading: open.reading.clone(),
            alignment: open.alignment.filter(|_| is_pair),
        };
        let mut all = lock(&self.all);
        let in_use = |key: &Key| {
            let mut loads = all.iter().filter_map(|(load, _)| load.upgrade());
            loads.find(|it| {
                it.key == *key
                    && (it.is_of_pipe() || !matches!(it.state.borrow().outcome, Some(Err(_))))
            })
        };
        let existing = in_use(&key);
        let has_parts = key.reading.parts.is_some();
        let sides =
            Side::ALL.map(|side| in_use(&key.of_side(side)).filter(|_| is_pair || has_parts));
        let runs = sides.each_ref().map(|it| it.as_ref()?.state.borrow().outcome.clone()?.ok());
        let [_, whole] = sides.map(|it| it.filter(|_| has_parts));
        // The last trace is kept for a reload, and a pipe's because it may not be read again. The
        // others go before the new load starts, so that it can have their memory.
        all.iter_mut().for_each(|(_, kept)| _ = kept.take_if(|it| !it.is_of_pipe()));
        all.retain(|(load, _)| load.strong_count() > 0);
        let load = existing.unwrap_or_else(|| {
            Arc::new(SharedLoad { _whole: whole, ..start(key, open.alignment, runs) })
        });
        all.retain(|(other, _)| other.as_ptr() != Arc::as_ptr(&load));
        all.push((Arc::downgrade(&load), Some(load.clone())));
        Ok(load)
    }
}

impl SharedLoad {
    fn is_of_pipe(&self) -> bool {
        self.key.inputs.iter().any(|(_, target)| target.named.is_pipe())
    }
}

impl Key {
    /// The key that one run of this pair, or the whole of these parts, would have by itself.
    fn of_side(&self, side: Side) -> Key {
        let own = self.inputs.iter().filter(|input| input.0 == side);
        let inputs = own.map(|(_, target)| (Side::After, target.clone()));
        Key {
            inputs: inputs.collect(),
            reading: ReadSettings { parts: None, ..self.reading.clone() },
            alignment: None,
        }
    }
}

/// `runs` has each side that is in memory already.
fn start(key: Key, alignment: Option<Alignment>, runs: [Option<Arc<Database>>; 2]) -> SharedLoad {
    let (mut files, mut inputs) = (Vec::new(), Vec::new());
    for (side, target) in &key.inputs {
        for file in target.files() {
            let (name, is_optional) = (target.named.name_of(file), target.is_folder());
            inputs.push(Input { name, side: *side, is_optional, ..Input::default() });
            files.push(file.clone());
        }
    }
    let (sender, state) = watch::channel(LoadState::default());
    let open = Open { inputs, reading: key.reading.clone(), alignment };
    thread::spawn(move || {
        let to_read =
            files.iter().zip(&open.inputs).filter(|(_, it)| runs[it.side as usize].is_none());
        let (total, progress) =
            (to_read.map(|(file, _)| file.size()).sum(), ProgressLine::of_bytes("Reading"));
        let host = ServedFiles {
            files: &files,
            total,
            runs,
            state: &sender,
            progress: &progress,
            started: Instant::now(),
        };
        let outcome =
            load_on_threads(&host, &open).map(Arc::new).map_err(|error| error.explain(&open));
        drop(host);
        drop(progress);
        if let Some(cause) = outcome.as_ref().err().filter(|_| !sender.is_closed()) {
            terminal::report(
                "error",
                &format!("{}: {cause}", Input::title(&open.inputs, Side::After)),
            );
        }
        let is_open = outcome.is_ok();
        sender.send_modify(|state| (state.preview, state.outcome) = (None, Some(outcome)));
        drop(sender);
        if is_open {
            thread::sleep(FIRST_PAINT);
            files.iter().filter(|it| it.is_trace()).for_each(|file| _ = file.content());
        }
    });
    SharedLoad { key, state, _whole: None }
}

/// How long the page is left the processor before large files are copied.
const FIRST_PAINT: std::time::Duration = std::time::Duration::from_millis(500);

/// The local server's [`Host`] for the engine's load loop.
#[derive(Clone)]
struct ServedFiles<'a> {
    files: &'a [Arc<ServedFile>],
    total: Option<u64>,
    runs: [Option<Arc<Database>>; 2],
    state: &'a watch::Sender<LoadState>,
    progress: &'a ProgressLine,
    started: Instant,
}

impl<'a> Host for ServedFiles<'a> {
    type Source = BlockingSource<CheckedReader>;
    type Archive = FileSlice;

    const IS_INTERACTIVE: bool = true;

    fn memory(&self) -> Memory {
        MEMORY
    }

    fn loaded_run(&self, side: Side) -> Option<&Database> {
        self.runs[side as usize].as_deref()
    }

    fn is_cancelled(&self) -> bool {
        self.state.is_closed()
    }

    async fn open(&mut self, index: usize) -> Result<Self::Source, String> {
        let (file, is_small) =
            (&self.files[index], self.total.is_some_and(|it| it <= COPIED_AT_ONCE_BYTES));
        let reader = file.read(is_small).map_err(|error| error.to_string())?;
        file.is_skipped.store(false, Ordering::Relaxed);
        Ok(BlockingSource { reader: RefCell::new(reader), size: file.size() })
    }

    /// If a file that was read before no longer parses, the cause to report is that it has changed.
    async fn close(
        &mut self,
        index: usize,
        source: &Self::Source,
        is_parsed: bool,
    ) -> Result<(), String> {
        if is_parsed || self.files[index].checksum.get().is_some() {
            source.reader.borrow_mut().finish().map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn skip(&mut self, index: usize) {
        self.files[index].is_skipped.store(true, Ordering::Relaxed);
    }

    async fn open_archive(
        &mut self,
        index: usize,
        source: Self::Source,
        _: Vec<u8>,
    ) -> Result<FileSlice, String> {
        self.close(index, &source, true).await?;
        self.files[index].content().map_err(|error| error.to_string())
    }

    fn new_pool(&mut self) -> impl ParserPool + use<'a> {
        Threads::one_for_each_core()
    }

    fn total_size(&self) -> Option<u64> {
        self.total
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1000.0
    }

    fn show_progress(&mut self, progress: Progress) {
        self.progress.show(progress.done, progress.total);
        self.state.send_modify(|state| state.progress = progress);
    }

    async fn show_preview(&mut self, preview: Database) {
        self.state.send_modify(|state| state.preview = Some(Arc::new(preview)));
    }
}
