//! A program that calls the commands' code as a library. It gets the warnings, and may cancel.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Default)]
pub struct Caller {
    warnings: Mutex<Vec<String>>,
    is_cancelled: AtomicBool,
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<Caller>>> = const { RefCell::new(None) };
}

impl Caller {
    /// Runs `work` on this thread. What it would report on standard error is kept instead.
    pub fn run<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = work();
        CURRENT.set(outer);
        result
    }

    /// Makes any load that is in progress, or starts later, fail.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed)
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn current() -> Option<Arc<Caller>> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(crate) fn warn(&self, message: String) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(message)
    }
}
