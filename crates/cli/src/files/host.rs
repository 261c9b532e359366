//! The command line's [`Host`] for the engine's load loop.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::time::Instant;

use flamewalk_engine::load::{ByteSource, Host};
use flamewalk_engine::{Memory, ParserPool, Threads};
use flamewalk_protocol::Progress;

use super::memory::MEMORY;
use super::paths::InputFile;
use crate::caller::Caller;
use crate::terminal::ProgressLine;

/// A source whose reads block, and so never need a refill.
pub(crate) struct BlockingSource<R> {
    pub(crate) reader: RefCell<R>,
    pub(crate) size: Option<u64>,
}

impl<R: Read> ByteSource for BlockingSource<R> {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.borrow_mut().read(buffer)
    }

    fn size(&self) -> Option<u64> {
        self.size
    }
}

#[derive(Clone)]
pub(crate) struct FileSystem<'a> {
    pub(crate) files: &'a [InputFile],
    pub(crate) progress: &'a ProgressLine,
    pub(crate) started: Instant,
    pub(crate) caller: Option<&'a Caller>,
}

impl<'a> Host for FileSystem<'a> {
    type Source = BlockingSource<Box<dyn Read + Send>>;
    type Archive = File;

    fn memory(&self) -> Memory {
        MEMORY
    }

    fn is_cancelled(&self) -> bool {
        self.caller.is_some_and(Caller::is_cancelled)
    }

    async fn open(&mut self, index: usize) -> Result<Self::Source, String> {
        let file = &self.files[index];
        let reader = file.open().map_err(|error| format!("{error:#}"))?;
        Ok(BlockingSource { reader: reader.into(), size: file.size() })
    }

    /// A pipe can be read only forwards, so it is copied to a file.
    async fn open_archive(
        &mut self,
        index: usize,
        source: Self::Source,
        head: Vec<u8>,
    ) -> Result<File, String> {
        if source.size.is_some() && self.files[index].content.is_none() {
            return File::open(&self.files[index].path).map_err(|error| error.to_string());
        }
        let mut bytes = Cursor::new(head).chain(source.reader.into_inner());
        tempfile::tempfile()
            .and_then(|mut copy| io::copy(&mut bytes, &mut copy).map(|_| copy))
            .map_err(|error| format!("cannot keep a copy of it: {error}"))
    }

    fn new_pool(&mut self) -> impl ParserPool + use<'a> {
        Threads::one_for_each_core()
    }

    fn total_size(&self) -> Option<u64> {
        self.files.iter().map(InputFile::size).sum()
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1000.0
    }

    fn show_progress(&mut self, Progress { done, total, .. }: Progress) {
        self.progress.show(done, total);
    }
}
