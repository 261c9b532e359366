//! Helpers that parse slices of a file in parallel: threads natively, workers in the browser.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};

use flamewalk_core::parallel;

use crate::api::chunk::ParsedChunk;
use crate::api::format::Format;

pub trait ParserPool {
    /// How many slices the pool can usefully hold at once. If 0, the pool is never used.
    fn capacity(&self) -> usize;

    /// The size of a slice: large enough that handing it over is cheap, small enough to
    /// fit a cache.
    fn slice_bytes(&self) -> usize {
        2 << 20
    }

    /// Starts [`Format::scan`] on the slice.
    fn submit(&mut self, format: &'static Format, slice: Vec<u8>);

    /// Returns the oldest slice with its parsed chunk, or `None` if that slice is not ready. If
    /// `must_wait` is true, a pool that is able to block should wait for the slice.
    fn collect(&mut self, must_wait: bool) -> Option<(Vec<u8>, Option<ParsedChunk>)>;
}

/// One thread reads the file and merges the helpers' results. It cannot keep up with more helpers.
pub const MAX_HELPERS: usize = 12;

/// A parser pool that uses the process's shared threads, so several files can be read at once.
pub struct Threads {
    size: usize,
    results: VecDeque<Receiver<Scanned>>,
}

type Scanned = (Vec<u8>, Option<ParsedChunk>);

impl Threads {
    /// Keeps `size` threads busy. If `size` is 0, the caller's thread does all the work.
    pub fn new(size: usize) -> Threads {
        Threads { size, results: VecDeque::new() }
    }

    pub fn one_for_each_core() -> Threads {
        let cores = parallel::threads();
        Threads::new(if cores > 1 { cores.min(MAX_HELPERS) } else { 0 })
    }
}

impl ParserPool for Threads {
    fn capacity(&self) -> usize {
        2 * self.size
    }

    fn submit(&mut self, format: &'static Format, slice: Vec<u8>) {
        let (sender, receiver) = channel();
        parallel::spawn(move || {
            let chunk = format.scan(&slice);
            // Nobody is waiting if the load has failed.
            let _ = sender.send((slice, chunk));
        });
        self.results.push_back(receiver);
    }

    fn collect(&mut self, must_wait: bool) -> Option<Scanned> {
        let oldest = self.results.front()?;
        let scanned = if must_wait {
            oldest.recv().expect("a helper answers every job")
        } else {
            oldest.try_recv().ok()?
        };
        self.results.pop_front();
        Some(scanned)
    }
}
