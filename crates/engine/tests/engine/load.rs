//! The load loop, with a host whose bytes come late and whose clock is made up.

use std::cell::{Cell, RefCell};
use std::io::{self, Cursor, ErrorKind, Read};

use flamewalk_engine::load::{ByteSource, Host, LoadError, load, load_on_threads};
use flamewalk_engine::{Database, Memory, ParserPool, Threads, block_on};
use flamewalk_protocol::{Alignment, Input, Open, Progress, Side};

use crate::support::*;

const REFILL_BYTES: u64 = 50_000;

struct Download {
    bytes: RefCell<Cursor<Vec<u8>>>,
    arrived: Cell<u64>,
}

impl ByteSource for Download {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.borrow_mut();
        match self.arrived.get() - bytes.position() {
            0 => Err(ErrorKind::WouldBlock.into()),
            ready => bytes.by_ref().take(ready).read(buffer),
        }
    }

    async fn refill(&self) -> Result<(), String> {
        self.arrived.update(|arrived| arrived + REFILL_BYTES);
        Ok(())
    }

    fn size(&self) -> Option<u64> {
        Some(self.bytes.borrow().get_ref().len() as u64)
    }
}

#[derive(Clone, Default)]
struct SlowHost {
    files: Vec<Vec<u8>>,
    clock: Cell<f64>,
    progress: Vec<u64>,
    previewed_frames: Vec<u64>,
    has_preview: bool,
    skipped: Vec<usize>,
    is_short_of_memory: bool,
}

impl Host for SlowHost {
    type Source = Download;
    type Archive = Cursor<Vec<u8>>;

    const IS_INTERACTIVE: bool = true;

    fn memory(&self) -> Memory {
        if self.is_short_of_memory { Memory::Native(|| 300_000) } else { Memory::Browser }
    }

    fn skip(&mut self, index: usize) {
        self.skipped.push(index);
    }

    async fn open(&mut self, index: usize) -> Result<Download, String> {
        Ok(Download { bytes: Cursor::new(self.files[index].clone()).into(), arrived: Cell::new(0) })
    }

    async fn open_archive(
        &mut self,
        index: usize,
        _: Download,
        _: Vec<u8>,
    ) -> Result<Self::Archive, String> {
        Ok(Cursor::new(self.files[index].clone()))
    }

    fn new_pool(&mut self) -> impl ParserPool + use<> {
        Threads::new(0)
    }

    fn now(&self) -> f64 {
        self.clock.replace(self.clock.get() + 200.0)
    }

    fn show_progress(&mut self, progress: Progress) {
        self.progress.push(progress.done);
    }

    async fn show_preview(&mut self, preview: Database) {
        assert!(
            !std::mem::replace(&mut self.has_preview, true),
            "the last preview was not dropped"
        );
        self.previewed_frames.push(preview.info().summary.frames.total());
    }

    fn drop_preview(&mut self) {
        self.has_preview = false;
    }
}

fn host_of(files: &[(Side, &[u8])]) -> (SlowHost, Open) {
    let host =
        SlowHost { files: files.iter().map(|it| it.1.to_vec()).collect(), ..SlowHost::default() };
    let input = |(index, file): (usize, &(Side, _))| Input {
        name: format!("file {index}"),
        side: file.0,
        ..Input::default()
    };
    (host, Open { inputs: files.iter().enumerate().map(input).collect(), ..Open::default() })
}

fn load_files(files: &[(Side, &[u8])]) -> (SlowHost, Result<Client, LoadError>) {
    let (mut host, open) = host_of(files);
    let loaded = block_on(load(&mut host, &open)).map(Client::new);
    (host, loaded)
}

#[test]
fn threads_give_the_result_and_the_error_of_reading_in_order() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        let text = |rng: &mut fastrand::Rng| match rng.u8(..12) {
            0 => b"no trace".to_vec(),
            _ => flamewalk_tracegen::SHAPES[0].to_vec(rng.u64(16..600)),
        };
        let texts: Vec<_> = (0..rng.usize(1..9)).map(|_| text(&mut rng)).collect();
        let (mut host, mut open) =
            host_of(&Vec::from_iter(texts.iter().map(|it| (Side::After, &**it))));
        open.inputs.iter_mut().for_each(|input| input.is_optional = rng.bool());
        let outcomes = [load_on_threads(&host, &open), block_on(load(&mut host, &open))];
        let [threaded, in_order] = outcomes.map(|outcome| {
            outcome
                .map(Client::new)
                .map(|it| (frames(&it), it.warnings()))
                .map_err(|it| format!("{it:?}"))
        });
        assert_eq!(threaded, in_order);
    }
}

#[test]
fn a_folder_gets_previews_and_loses_only_its_other_files() {
    let text = flamewalk_tracegen::SHAPES[0].to_vec(6000);
    let (mut host, mut open) = host_of(&[&*text, b"notes", &text].map(|it| (Side::After, it)));
    open.inputs.iter_mut().for_each(|input| input.is_optional = true);
    let loaded = Client::new(block_on(load(&mut host, &open)).unwrap());
    assert_eq!(
        (loaded.info().files, &*warnings(&loaded), &*host.skipped),
        (2, "1 skipped-file", &[1][..])
    );
    let of_one_file = loaded.info().summary.frames.total() / 2;
    assert!(host.previewed_frames.iter().any(|&frames| frames > 0 && frames < of_one_file));
}

#[test]
fn a_trace_that_will_not_fit_is_refused_before_its_end() {
    let text = flamewalk_tracegen::SHAPES[0].to_vec(30_000);
    let (host, open) = host_of(&[(Side::After, &text)]);
    let mut host = SlowHost { is_short_of_memory: true, ..host };
    let refusal = block_on(load(&mut host, &open)).err().unwrap().to_string();
    assert!(refusal.contains("of memory free for a trace, and this one needs about"), "{refusal}");
    assert!(host.progress.iter().all(|&done| done < text.len() as u64 / 2));
}

#[test]
fn a_slow_file_has_progress_and_previews_and_ends_as_a_fast_one() {
    let text = flamewalk_tracegen::SHAPES[0].to_vec(12_000);
    let (host, loaded) = load_files(&[(Side::After, &text)]);
    let (loaded, whole) = (loaded.unwrap(), open(&text));
    assert_eq!(frames(&loaded), frames(&whole));
    assert!(host.progress.is_sorted() && host.progress.last() == Some(&(text.len() as u64)));
    let total = whole.info().summary.frames.total();
    assert!(host.previewed_frames.iter().any(|&frames| 0 < frames && frames < total));
    assert!(!host.has_preview && !loaded.info().is_preview);
}

#[test]
fn two_runs_get_no_preview_and_a_failure_names_its_input() {
    let text = flamewalk_tracegen::SHAPES[0].to_vec(12_000);
    let (host, pair) = load_files(&[(Side::After, &text), (Side::Before, &gzip(&text))]);
    assert_eq!((pair.unwrap().info().sides.len(), host.previewed_frames.len()), (2, 0));
    let (_, failed) = load_files(&[(Side::After, &text), (Side::After, b"no trace")]);
    assert!(matches!(failed, Err(LoadError::Read(1, cause)) if cause.contains("no format")));
}

#[test]
fn a_zip_opens_without_its_other_files() {
    let zip = std::fs::read(files_in(&fixtures().join("ranks"), ".zip").remove(0)).unwrap();
    let loaded = load_files(&[(Side::After, &zip)]).1.unwrap();
    assert_eq!((loaded.info().files, &*warnings(&loaded)), (2, "1 skipped-file"));
}

#[test]
fn files_that_are_far_apart_start_together_on_a_screen() {
    let [early, late] = [0, 9_000_000].map(|time| format!(r#"[{{"ph":"X","ts":{time},"dur":5}}]"#));
    let loaded =
        load_files(&[(Side::After, early.as_bytes()), (Side::After, late.as_bytes())]).1.unwrap();
    assert_eq!(loaded.layout().alignment, Some(Alignment::Start));
}
