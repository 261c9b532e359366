//! What the load loop needs from the program that runs it.

use std::io::{self, Read, Seek};

use flamewalk_formats::ParserPool;
use flamewalk_protocol::Progress;

use crate::Database;

/// The bytes of one input, from first to last.
pub trait ByteSource {
    /// As [`Read::read`]. It gives [`io::ErrorKind::WouldBlock`] when [`Self::refill`] is due.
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

/// Each `index` is an input's place in [`Open::inputs`](flamewalk_protocol::Open::inputs). Errors are clauses.
pub trait Host {
    type Source: ByteSource;
    type Archive: Read + Seek;

    /// An interactive host is a browser with a user in front of it. It gets progress and previews,
    /// has a limit on memory, and sees files that are far apart in time start together.
    const IS_INTERACTIVE: bool = false;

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

    /// Follows the parsing of an input. An error from here replaces the parser's own.
    fn close(
        &mut self,
        _index: usize,
        _source: &Self::Source,
        _is_parsed: bool,
    ) -> impl Future<Output = Result<(), String>> {
        async { Ok(()) }
    }

    /// Gives all of a zip, whose index is at its end. `head` has been read from `source` already.
    fn open_archive(
        &mut self,
        index: usize,
        source: Self::Source,
        head: Vec<u8>,
    ) -> impl Future<Output = Result<Self::Archive, String>>;

    /// Makes the helpers that parse one file.
    fn new_pool(&mut self) -> impl ParserPool + use<Self>;

    /// Waits until the helpers have finished their oldest slice, if they cannot block instead.
    fn wait_for_pool(&self) -> impl Future<Output = ()> {
        async {}
    }

    /// The size of all inputs together, if that is known before they are opened.
    fn total_size(&self) -> Option<u64> {
        None
    }

    /// The time in milliseconds, from any origin.
    fn now(&self) -> f64 {
        0.0
    }

    fn show_progress(&mut self, _progress: Progress) {}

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
