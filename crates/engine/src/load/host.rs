//! What the load loop needs from the program that runs it.

use std::io::{self, Read, Seek};

use flamewalk_formats::ParserPool;
use flamewalk_protocol::{Progress, Side};

use crate::{Database, Memory};

/// The bytes of one input, from first to last.
pub trait ByteSource {
    /// Works like [`Read::read`]. On [`io::ErrorKind::WouldBlock`], call [`Self::refill`].
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize>;

    /// Waits for more bytes.
    fn refill(&self) -> impl Future<Output = Result<(), String>> {
        async { Ok(()) }
    }

    /// How many bytes there will be, if that is known.
    fn size(&self) -> Option<u64> {
        None
    }
}

/// The program that runs a load. Each `index` is a position in
/// [`Open::inputs`](flamewalk_protocol::Open::inputs). Error messages are lower-case clauses.
pub trait Host {
    type Source: ByteSource;
    type Archive: Read + Seek;

    /// True if the trace is loaded for the page, which shows previews. By default, the page also
    /// aligns files by their start if they are far apart in time.
    const IS_INTERACTIVE: bool = false;

    fn memory(&self) -> Memory;

    /// Whether nobody wants the result any more.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Returns a run that is in memory already, in which case its inputs are not opened.
    fn loaded_run(&self, _side: Side) -> Option<&Database> {
        None
    }

    fn open(&mut self, index: usize) -> impl Future<Output = Result<Self::Source, String>>;

    /// Looks at the first bytes before they are parsed, and may refuse them.
    fn inspect(
        &mut self,
        _index: usize,
        _source: &Self::Source,
        _head: &[u8],
        _is_archive: bool,
    ) -> Result<(), String> {
        Ok(())
    }

    /// Called after an input has been parsed. An error from here replaces the parser's error.
    fn close(
        &mut self,
        _index: usize,
        _source: &Self::Source,
        _is_parsed: bool,
    ) -> impl Future<Output = Result<(), String>> {
        async { Ok(()) }
    }

    /// Called if an optional input turned out to hold no trace.
    fn skip(&mut self, _index: usize) {}

    /// Opens a zip for random access, since its index is at the end. `head` holds the bytes already
    /// read from `source`.
    fn open_archive(
        &mut self,
        index: usize,
        source: Self::Source,
        head: Vec<u8>,
    ) -> impl Future<Output = Result<Self::Archive, String>>;

    /// Makes the helpers that parse one file.
    fn new_pool(&mut self) -> impl ParserPool + use<Self>;

    /// Waits until the helpers have finished their oldest slice. Only for a pool that cannot block.
    fn wait_for_pool(&self) -> impl Future<Output = ()> {
        async {}
    }

    /// The size of all inputs together, if that is known before they are opened.
    fn total_size(&self) -> Option<u64> {
        None
    }

    /// The time in milliseconds, from any origin.
    fn now(&self) -> f64;

    fn show_progress(&mut self, progress: Progress);

    fn show_preview(&mut self, _preview: Database) -> impl Future<Output = ()> {
        async {}
    }

    /// Drops the preview that is shown, so that the next database can have its memory.
    fn drop_preview(&mut self) {}

    /// Lets requests about the preview be answered.
    fn yield_now(&mut self) -> impl Future<Output = ()> {
        async {}
    }
}
