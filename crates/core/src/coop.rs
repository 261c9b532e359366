//! Cooperative yielding, so that long computations can be paused or cancelled.
//!
//! A long computation is an `async fn` that does no I/O and calls [`pause`] about every
//! millisecond. The work between two pauses is a step. The caller can do other things between
//! steps, and can cancel the computation by dropping its future.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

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
