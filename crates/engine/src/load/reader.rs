//! Reads the inputs of a load, each a file or a zip, and reports its progress on the way.

use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::mem::{replace, take};

use flamewalk_formats::{Archive, Loader, Member, ReadError, ReadOptions, Step, is_build_log};
use flamewalk_protocol::{Compression, Progress};

use super::error::LoadError;
use super::host::{ByteSource, Host};
use super::monitor::LoadStatus;
use super::state::{Load, prepared};
use crate::{Database, Files};

const YIELD_EVERY_MS: f64 = 30.0;
/// Each report makes the page paint, which takes processor time from the load.
const REPORT_EVERY_MS: f64 = 200.0;
/// Enough bytes for a gzip header and a byte order mark, which a loader must get without waiting.
const HEAD_BYTES: u64 = 64 << 10;

pub(super) struct InputReader<'a, H> {
    host: &'a mut H,
    load: &'a Load<'a>,
    turn: usize,
    /// The index of the input that is being read.
    input: usize,
    /// The files of that input that have been read so far. Only a zip has more than one.
    files: Files,
    /// The bytes and the footprint of the current file that the load's totals include.
    counted: (u64, u64),
    reported: f64,
    yielded: f64,
}

/// Lets a loader read from a source that the loop also refills.
struct SourceReader<'a, S>(&'a S);

impl<S: ByteSource> Read for SourceReader<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<'a, H: Host> InputReader<'a, H> {
    pub(super) fn new(host: &'a mut H, load: &'a Load<'a>) -> Self {
        let (files, reported, yielded) = (Files::default(), load.started, load.started);
        InputReader { host, load, turn: 0, input: 0, files, counted: (0, 0), reported, yielded }
    }

    /// A build's log says which other files of its folder are wanted, so it is read before them.
    pub(super) async fn read_build_logs(&mut self) {
        self.read_all().await;
        self.load.queue_other_inputs().into_iter().for_each(|index| self.host.skip(index));
    }

    /// Takes turns until no input is left, or one has failed.
    pub(super) async fn read_all(&mut self) {
        while let Some(next) = self.load.take_turn() {
            (self.turn, self.input) = next;
            let input = &self.load.open.inputs[self.input];
            let outcome = match self.read_input(&input.name).await {
                Err(LoadError::Open(_, cause) | LoadError::Read(_, cause)) if input.is_optional => {
                    self.files.skip(&input.name, cause);
                    Ok(())
                }
                other => other,
            };
            if input.is_optional && self.files.is_empty() {
                self.host.skip(self.input);
            }
            self.load.end_turn(self.turn, outcome.map(|()| take(&mut self.files)));
        }
    }

    fn is_alone(&self) -> bool {
        matches!(&*self.load.open.inputs, [only] if !only.is_optional)
    }

    async fn read_input(&mut self, name: &str) -> Result<(), LoadError> {
        let (index, mut head) = (self.input, Vec::new());
        let failed = |cause| LoadError::Read(index, cause);
        let source = self.host.open(index).await.map_err(|cause| LoadError::Open(index, cause))?;
        if self.is_alone() {
            self.load.state().monitor.total = source.size();
        }
        while let Err(error) =
            SourceReader(&source).take(HEAD_BYTES - head.len() as u64).read_to_end(&mut head)
        {
            match error.kind() {
                ErrorKind::WouldBlock => source.refill().await.map_err(failed)?,
                _ => return Err(failed(error.to_string())),
            }
        }
        let is_archive = Compression::detect(&head) == Some(Compression::Zip);
        self.host.inspect(index, &source, &head, is_archive).map_err(failed)?;
        if is_archive {
            let archive = self.host.open_archive(index, source, head).await.map_err(failed)?;
            return self.read_archive(name, archive).await;
        }
        let bytes = Cursor::new(head).chain(SourceReader(&source));
        let outcome = self.read_file(name, bytes, Some(&source), 1.0, None).await;
        if let Err(LoadError::Read(..)) = outcome {
            self.count(source.size().unwrap_or(self.counted.0), 0);
            self.host.close(index, &source, false).await.map_err(failed)?;
        }
        outcome
    }

    async fn read_archive(&mut self, name: &str, mut file: H::Archive) -> Result<(), LoadError> {
        let index = self.input;
        let failed = |error: ReadError| LoadError::Read(index, error.to_string());
        let stored = file.seek(SeekFrom::End(0)).map_err(|error| failed(error.into()))?;
        let archive = Archive::open(file, (!self.is_alone()).then_some(name)).map_err(failed)?;
        let unpacked: u64 = archive.members().iter().map(|member| member.size).sum();
        self.load.state().monitor.is_all_traces &= archive.members().len() == 1;
        let scale = stored as f64 / unpacked.max(1) as f64;
        let (logs, mut others): (Vec<_>, _) =
            archive.members().iter().partition(|it| is_build_log(&it.name));
        self.read_members(&archive, logs, scale).await?;
        let is_other_build_file = Files::other_build_files([&self.files]);
        others.retain(|member| !is_other_build_file(&member.name));
        drop(is_other_build_file);
        self.read_members(&archive, others, scale).await
    }

    async fn read_members(
        &mut self,
        archive: &Archive<'_>,
        members: Vec<&Member>,
        scale: f64,
    ) -> Result<(), LoadError> {
        for member in members {
            let (name, limit) = (&member.name, Some(member.max_unpacked_bytes));
            let outcome = match archive.read(member) {
                Ok(bytes) => self.read_file(name, bytes, None, scale, limit).await,
                Err(error) => Err(LoadError::Read(self.input, error.to_string())),
            };
            match outcome {
                Err(LoadError::Read(_, cause)) => self.files.skip(name, cause),
                other => other?,
            }
        }
        Ok(())
    }

    /// Parses one file. For a member of a zip, `source` is `None`, and `scale` converts unpacked
    /// bytes to stored bytes for the progress report.
    async fn read_file(
        &mut self,
        name: &str,
        bytes: impl Read,
        source: Option<&H::Source>,
        scale: f64,
        max_unpacked_bytes: Option<u64>,
    ) -> Result<(), LoadError> {
        let index = self.input;
        let failed = |error: ReadError| match error {
            // The file is a trace, so it must not be left out of a folder as if it were none.
            ReadError::NoReader { .. } => LoadError::NoReader(error.to_string()),
            _ => LoadError::Read(index, error.to_string()),
        };
        let expected_bytes = source.and_then(ByteSource::size).unwrap_or(0);
        let read_options =
            ReadOptions { max_unpacked_bytes, expected_bytes, ..self.load.read_options.clone() };
        self.counted = (0, 0);
        let mut loader = Loader::new(bytes, read_options, self.host.new_pool()).map_err(failed)?;
        let is_whole_trace = self.is_alone() && source.is_some();
        let bytes_read = |loader: &Loader| (loader.bytes_read() as f64 * scale) as u64;
        loop {
            match (loader.step().map_err(failed)?, source) {
                (Step::Ended, _) => break,
                (Step::Waiting, _) => self.host.wait_for_pool().await,
                (Step::NeedsInput, Some(source)) => {
                    source.refill().await.map_err(|cause| LoadError::Read(index, cause))?
                }
                (Step::NeedsInput | Step::Advanced, _) => {}
            }
            let now = self.host.now();
            if now - self.reported >= REPORT_EVERY_MS {
                self.reported = now;
                if self.host.is_cancelled() {
                    return Err(LoadError::Cancelled);
                }
                self.count(bytes_read(&loader), loader.footprint());
                let LoadStatus { progress, preview_is_due } =
                    self.assess(now, H::IS_INTERACTIVE)?;
                self.host.show_progress(progress);
                if preview_is_due {
                    self.host.drop_preview();
                    if let Some(preview) = self.preview(name, &loader, is_whole_trace) {
                        self.host.show_preview(preview).await;
                    }
                }
            }
            if now - self.yielded >= YIELD_EVERY_MS {
                self.yielded = now;
                self.host.yield_now().await;
            }
        }
        self.count(bytes_read(&loader), loader.footprint());
        self.assess(self.host.now(), false)?;
        let done = self.counted.0;
        if is_whole_trace {
            self.host.show_progress(Progress { done, total: Some(done), seconds_left: None });
        }
        // Closing may wait, and requests that come meanwhile need the preview to answer them.
        if let Some(source) = source {
            self.host
                .close(index, source, true)
                .await
                .map_err(|cause| LoadError::Read(index, cause))?;
        }
        if is_whole_trace {
            self.host.drop_preview();
        }
        match loader.finish() {
            Err(ReadError::Empty) if source.is_some() && self.load.may_be_empty_run(index) => {
                Ok(())
            }
            file => Ok(self.files.add(name, file.map_err(failed)?)?),
        }
    }

    /// Updates the current file's part of the load's totals.
    fn count(&mut self, bytes: u64, footprint: u64) {
        let (mut state, old) = (self.load.state(), replace(&mut self.counted, (bytes, footprint)));
        state.bytes = state.bytes + bytes - old.0;
        state.footprint = state.footprint + footprint - old.1;
    }

    /// Fails if the load will not fit in memory.
    fn assess(&self, now: f64, wants_preview: bool) -> Result<LoadStatus, LoadError> {
        let (state, seconds) = (&mut *self.load.state(), (now - self.load.started) / 1000.0);
        // Two runs get no preview, because a comparison of their parts would mislead.
        let can_preview =
            wants_preview && !self.load.is_pair() && state.files_before(self.turn).is_some();
        state
            .monitor
            .assess(seconds, state.bytes, state.footprint, can_preview)
            .map_err(LoadError::TooLarge)
    }

    /// A copy of everything up to the current position in the current file.
    fn preview(&self, name: &str, loader: &Loader, is_whole_trace: bool) -> Option<Database> {
        let mut files = Files::default();
        for earlier in self.load.state().files_before(self.turn)?.into_iter().chain([&self.files]) {
            files.append(earlier.clone()).ok()?;
        }
        loader.preview().into_iter().try_for_each(|file| files.add(name, file)).ok()?;
        let run = if is_whole_trace { files.open() } else { files.open_as_start() };
        Some(prepared(run.ok()?, self.host, self.load.open).into_preview())
    }
}
