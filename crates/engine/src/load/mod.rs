//! Reads files, zips and pairs of runs into a database, from any source of bytes.

mod host;
mod monitor;

use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};

use flamewalk_formats::{Archive, Format, Loader, ReadError, ReadOptions, Step};
use flamewalk_protocol::{Alignment, Compression, Input, Open, Progress, Side};

pub use self::host::{ByteSource, Host};
use self::monitor::LoadMonitor;
use crate::{CompareError, Database, Files, FilesError};

const YIELD_EVERY_MS: f64 = 30.0;
/// Each report makes the page paint, which takes processor time from the load.
const REPORT_EVERY_MS: f64 = 200.0;
/// Enough bytes for a gzip header and a byte order mark, which a loader must get without waiting.
const HEAD_BYTES: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The host could not open the input with this index.
    #[error("{1}")]
    Open(usize, String),
    /// The input with this index was opened, but is no trace that can be read.
    #[error("{1}")]
    Read(usize, String),
    #[error("the link names an unknown format, {0:?}")]
    UnknownFormat(String),
    #[error("{0}")]
    TooLarge(String),
    #[error(transparent)]
    Files(#[from] FilesError),
    #[error(transparent)]
    Pair(#[from] CompareError),
}

/// Reads the inputs. If any is marked [`Side::Before`], the result is two runs side by side.
pub async fn load<H: Host>(host: &mut H, open: &Open) -> Result<Database, LoadError> {
    let find = |id: &String| Format::find(id).ok_or_else(|| LoadError::UnknownFormat(id.clone()));
    let format = open.reading.format.as_ref().map(find).transpose()?;
    let read_options = ReadOptions {
        format,
        sample_type: open.reading.sample_type.clone(),
        max_unpacked_bytes: None,
    };
    let (now, monitor) = (host.now(), LoadMonitor::new(host.total_size()));
    let mut load = Load {
        host,
        open,
        read_options,
        files: Files::default(),
        monitor,
        input: 0,
        bytes: 0,
        footprint: 0,
        started: now,
        reported: now,
        yielded: now,
    };
    if open.inputs.iter().all(|input| input.side == Side::After) {
        return load.run(Side::After).await;
    }
    let mut named =
        async |side| load.run(side).await.map(|run| (Input::title(&open.inputs, side), run));
    Ok(Database::beside([named(Side::Before).await?, named(Side::After).await?])?)
}

struct Load<'a, H> {
    host: &'a mut H,
    open: &'a Open,
    read_options: ReadOptions,
    files: Files,
    monitor: LoadMonitor,
    /// The index of the input that is being read.
    input: usize,
    /// How many bytes have been read, counted before decompression.
    bytes: u64,
    /// The memory that the finished files take.
    footprint: u64,
    started: f64,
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

impl<H: Host> Load<'_, H> {
    async fn run(&mut self, side: Side) -> Result<Database, LoadError> {
        for (index, input) in self.open.inputs.iter().enumerate().filter(|(_, it)| it.side == side)
        {
            self.input = index;
            self.read_input(&input.name).await?;
        }
        let mut run = std::mem::take(&mut self.files).open()?;
        let default = (H::IS_INTERACTIVE && run.trace.is_sparse()).then_some(Alignment::Start);
        self.open.alignment.or(default).inspect(|&alignment| run.align(alignment));
        Ok(run)
    }

    fn is_alone(&self) -> bool {
        self.open.inputs.len() == 1
    }

    async fn read_input(&mut self, name: &str) -> Result<(), LoadError> {
        let (index, mut head) = (self.input, Vec::new());
        let failed = |cause| LoadError::Read(index, cause);
        let source = self.host.open(index).await.map_err(|cause| LoadError::Open(index, cause))?;
        if self.is_alone() {
            self.monitor = LoadMonitor::new(source.size());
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
        let scale = stored as f64 / unpacked.max(1) as f64;
        for member in archive.members() {
            let outcome = match archive.read(member) {
                Ok(bytes) => {
                    self.read_file(
                        &member.name,
                        bytes,
                        None,
                        scale,
                        Some(member.max_unpacked_bytes),
                    )
                    .await
                }
                Err(error) => Err(failed(error)),
            };
            match outcome {
                Err(LoadError::Read(_, cause)) => self.files.skip(&member.name, cause),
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
        let failed = |error: ReadError| LoadError::Read(index, error.to_string());
        let read_options = ReadOptions { max_unpacked_bytes, ..self.read_options.clone() };
        let mut loader = Loader::new(bytes, read_options, self.host.new_pool()).map_err(failed)?;
        // One file among several gets no preview, because it would be mistaken for the whole trace.
        let (earlier, is_whole_trace) = (self.bytes, self.is_alone() && source.is_some());
        loop {
            match (loader.step().map_err(failed)?, source) {
                (Step::Ended, _) => break,
                (Step::Waiting, _) => self.host.wait_for_pool().await,
                (Step::NeedsInput, Some(source)) => {
                    source.refill().await.map_err(|cause| LoadError::Read(index, cause))?
                }
                (Step::NeedsInput | Step::Advanced, _) => {}
            }
            self.bytes = earlier + (loader.bytes_read() as f64 * scale) as u64;
            if H::IS_INTERACTIVE {
                self.report_progress(&loader, is_whole_trace).await?;
            }
        }
        self.footprint += loader.footprint();
        if is_whole_trace {
            self.host.show_progress(Progress {
                done: self.bytes,
                total: Some(self.bytes),
                seconds_left: None,
            });
        }
        // Closing may wait, and requests that come meanwhile need the preview to answer them.
        if let Some(source) = source {
            self.host
                .close(index, source, true)
                .await
                .map_err(|cause| LoadError::Read(index, cause))?;
        }
        self.host.drop_preview();
        Ok(self.files.add(name, loader.finish().map_err(failed)?)?)
    }

    async fn report_progress(
        &mut self,
        loader: &Loader<'_>,
        may_preview: bool,
    ) -> Result<(), LoadError> {
        let now = self.host.now();
        if now - self.reported >= REPORT_EVERY_MS {
            self.reported = now;
            let (seconds, footprint) =
                ((now - self.started) / 1000.0, self.footprint + loader.footprint());
            let status =
                self.monitor.assess(seconds, self.bytes, footprint).map_err(LoadError::TooLarge)?;
            self.host.show_progress(status.progress);
            if status.preview_is_due && may_preview {
                self.host.drop_preview();
                if let Some(file) = loader.preview() {
                    self.host.show_preview(Database::preview(file)).await;
                }
            }
        }
        if now - self.yielded >= YIELD_EVERY_MS {
            self.yielded = now;
            self.host.yield_now().await;
        }
        Ok(())
    }
}
