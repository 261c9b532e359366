//! Cooperative yielding, so that long computations can be paused or cancelled.
//!
//! A long computation is an `async fn` that does no I/O and calls [`pause`] about every
//! millisecond. The work between two pauses is a step. The caller can do other things between
//! steps, and can cancel the computation by dropping its future.

use std::cmp::Ordering;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::parallel;

/// How many frames or nodes to process in one step. It is tiny in tests, so that they pause often.
pub(crate) const YIELD_INTERVAL: usize = if cfg!(test) { 5 } else { 1 << 15 };

/// Yields to the caller, ending the current step.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await
}

/// Runs one step. Returns the result if the computation has finished.
pub fn advance<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => Some(result),
        Poll::Pending => None,
    }
}

/// Runs the computation to completion.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Some(result) = advance(work.as_mut()) {
            return result;
        }
    }
}

/// Runs the computations on all cores, and returns their results in order. They all pause together.
pub async fn join_all<F>(work: impl IntoIterator<Item = F>) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send,
{
    /// Enough work that handing it to the threads costs little.
    const STEPS_AT_ONCE: usize = 4;
    let work = Vec::from_iter(work);
    if work.len() == 1 || parallel::threads() == 1 {
        let mut results = Vec::new();
        for one in work {
            results.push(one.await);
        }
        return results;
    }
    let mut running: Vec<_> = work.into_iter().map(|it| (Box::pin(it), None)).collect();
    while running.iter().any(|(_, result)| result.is_none()) {
        parallel::map(running.iter_mut().filter(|it| it.1.is_none()), |(work, result)| {
            *result = (0..STEPS_AT_ONCE).find_map(|_| advance(work.as_mut()));
        });
        pause().await;
    }
    running.into_iter().filter_map(|(_, result)| result).collect()
}

/// An unstable sort that pauses. It splits the items at their median until the parts are small.
pub async fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut parts = vec![items];
    while let Some(part) = parts.pop() {
        if part.len() <= YIELD_INTERVAL {
            part.sort_unstable_by(&compare);
        } else {
            let (low, _, high) = part.select_nth_unstable_by(part.len() / 2, &compare);
            parts.extend([low, high]);
        }
        pause().await;
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::for_seeds;

    #[test]
    fn a_sort_that_pauses_gives_the_same_order() {
        for_seeds(100, |rng| {
            let mut items = Vec::from_iter((0..rng.usize(..80)).map(|_| rng.u8(..30)));
            let mut expected = items.clone();
            expected.sort();
            super::block_on(super::sort_by(&mut items, u8::cmp));
            assert_eq!(items, expected);
        });
    }
}
