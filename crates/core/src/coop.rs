//! Long work that can stop for a moment, or for good.
//!
//! Such work is an `async fn` that waits for nothing: it calls [`pause`] every millisecond or so.
//! Whoever polls it can do something else between two slices, and dropping it cancels it.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// How many frames or nodes one slice takes on. Tests pause often.
pub(crate) const STEP_SIZE: usize = if cfg!(test) { 5 } else { 1 << 15 };

/// Ends a slice.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await
}

/// Runs one slice, and gives the result if that was the last.
pub fn advance<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Option<T> {
    match work.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => Some(result),
        Poll::Pending => None,
    }
}

/// Runs all the slices.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Some(result) = advance(work.as_mut()) {
            return result;
        }
    }
}
