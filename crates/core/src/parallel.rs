//! Shares work among the processor's cores. In wasm, where threads share no memory, each function
//! here does its work on the calling thread.
//!
//! Results always come back in the order of the input, so they never depend on the number of cores.

/// Each part may hold a table with a row for each name, so their number is limited.
const MAX_PARTS: usize = 16;
/// Fewer frames than this are not worth another thread. Tests split everything.
const MIN_PART_FRAMES: usize = if cfg!(test) { 1 } else { 1 << 15 };

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::sync::{Mutex, PoisonError};

    use rayon::prelude::*;
    use rayon::{ThreadPool, ThreadPoolBuilder};

    /// A forked process, such as Python's `multiprocessing` makes, has none of its parent's threads.
    /// It would wait forever on rayon's global pool, so each process starts a pool of its own.
    fn pool() -> &'static ThreadPool {
        static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
        let (mut known, process) =
            (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        known.take_if(|it| it.0 != process);
        let start = || ThreadPoolBuilder::new().build().expect("threads can be started");
        known.get_or_insert_with(|| (process, Box::leak(Box::new(start())))).1
    }

    pub fn threads() -> usize {
        pool().current_num_threads()
    }

    pub fn spawn(work: impl FnOnce() + Send + 'static) {
        pool().spawn(work)
    }

    /// Calls `work` with each item, on all cores.
    pub fn map<T: Send, R: Send>(
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Send + Sync,
    ) -> Vec<R> {
        let items = Vec::from_iter(items);
        pool().install(|| items.into_par_iter().map(work).collect())
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    pub fn threads() -> usize {
        1
    }

    pub fn spawn(work: impl FnOnce()) {
        work()
    }

    pub fn map<T, R>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R) -> Vec<R> {
        items.into_iter().map(work).collect()
    }
}

pub use self::platform::{map, spawn, threads};

/// Cuts the items into consecutive parts with about equal numbers of frames, a few for each core.
/// There is always at least one part.
pub fn split<T>(items: Vec<T>, frames: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    if threads() == 1 && !cfg!(test) {
        return vec![items];
    }
    let total: usize = items.iter().map(&frames).sum();
    let share = (total / (4 * threads()).min(MAX_PARTS)).max(MIN_PART_FRAMES);
    let (mut parts, mut last, mut filled) = (Vec::new(), Vec::new(), 0);
    for item in items {
        let own = frames(&item);
        if filled > 0 && filled + own / 2 > share {
            parts.push(std::mem::take(&mut last));
            filled = 0;
        }
        filled += own;
        last.push(item);
    }
    parts.push(last);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn the_parts_are_few_and_hold_the_items_in_order() {
        for_seeds(200, |rng| {
            let items: Vec<usize> = (0..rng.usize(0..300)).map(|_| rng.usize(..50)).collect();
            let parts = split(items.clone(), |&frames| frames);
            assert!((1..=2 * MAX_PARTS + 1).contains(&parts.len()));
            assert_eq!(parts.concat(), items);
        });
    }
}
