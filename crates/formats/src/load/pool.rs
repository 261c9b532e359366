//! Helpers that read slices of a file side by side: threads here, workers in the browser.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use crate::api::chunk::ParsedChunk;
use crate::api::format::Format;

pub trait ParserPool {
    /// How many slices it can usefully have at once. With 0 it is never used.
    fn capacity(&self) -> usize;

    /// Large enough that handing one over costs little, small enough to stay in a cache.
    fn slice_bytes(&self) -> usize {
        2 << 20
    }

    /// Starts [`Format::scan`] on the slice.
    fn submit(&mut self, format: &'static Format, slice: Vec<u8>);

    /// The oldest slice with its parsed chunk, or `None` if that is not ready. A parser pool that can block
    /// should do so if `must_wait`.
    fn collect(&mut self, must_wait: bool) -> Option<(Vec<u8>, Option<ParsedChunk>)>;
}

/// One thread reads the file and merges what the helpers find. It cannot keep up with more.
pub const MAX_HELPERS: usize = 12;

/// Threads, each started when it is first needed.
pub struct Threads {
    size: usize,
    /// The one whose turn is next comes first.
    helpers: VecDeque<Sender<ParseJob>>,
    results: VecDeque<Receiver<Scanned>>,
}

type Scanned = (Vec<u8>, Option<ParsedChunk>);
type ParseJob = (&'static Format, Vec<u8>, Sender<Scanned>);

impl Threads {
    /// With none, the caller's thread does all the work.
    pub fn new(size: usize) -> Threads {
        Threads { size, helpers: VecDeque::new(), results: VecDeque::new() }
    }

    pub fn one_for_each_core() -> Threads {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Threads::new(if cores > 1 { cores.min(MAX_HELPERS) } else { 0 })
    }
}

impl ParserPool for Threads {
    fn capacity(&self) -> usize {
        2 * self.size
    }

    fn submit(&mut self, format: &'static Format, slice: Vec<u8>) {
        if self.helpers.len() < self.size {
            let (sender, jobs) = channel::<ParseJob>();
            thread::spawn(move || {
                for (format, slice, result) in jobs {
                    let chunk = format.scan(&slice);
                    // Nobody is waiting if the load has failed.
                    let _ = result.send((slice, chunk));
                }
            });
            self.helpers.push_front(sender);
        }
        let (sender, receiver) = channel();
        self.helpers[0].send((format, slice, sender)).expect("a helper runs until it is dropped");
        self.helpers.rotate_left(1);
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
