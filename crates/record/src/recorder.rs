//! Each thread's own recorder. No lock is taken until its thread leaves the capture.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::trace::{Frame, ThreadRecording};
use crate::{Kind, Value};

thread_local! {
    /// Kept apart from `RECORDER`, whose destructor makes each access cost more than one load.
    static IS_CAPTURING: Cell<bool> = const { Cell::new(false) };
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

/// Whether this thread is in a capture.
#[inline]
pub fn is_capturing() -> bool {
    !cfg!(feature = "off") && IS_CAPTURING.get()
}

pub(crate) struct Recorder {
    pub(crate) shared: Arc<Shared>,
    pub(crate) recording: ThreadRecording,
    /// Distinguishes this recorder's scopes from scopes that outlived an earlier recorder.
    id: NonZeroU64,
    /// The open frames, as indexes into `recording.frames`, outermost first.
    open: Vec<usize>,
}

/// A frame of some recorder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameId {
    recorder: NonZeroU64,
    index: usize,
}

/// Replaces this thread's recorder, and returns the previous one.
pub(crate) fn install(recorder: Option<Recorder>) -> Option<Recorder> {
    IS_CAPTURING.set(recorder.is_some());
    RECORDER.replace(recorder)
}

/// `work` must not run user code, which might record and so borrow the recorder again.
pub(crate) fn with_recorder<T>(work: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    // A scope may be dropped while its thread is being torn down.
    RECORDER.try_with(|recorder| recorder.borrow_mut().as_mut().map(work)).ok()?
}

impl Recorder {
    pub(crate) fn new(shared: Arc<Shared>, name: String) -> Recorder {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let id = NonZeroU64::MIN.saturating_add(MADE.fetch_add(1, Ordering::Relaxed));
        let recording = ThreadRecording { name, frames: Vec::new(), samples: Vec::new() };
        Recorder { shared, recording, id, open: Vec::new() }
    }

    pub(crate) fn begin(
        &mut self,
        kind: Kind,
        name: Cow<'static, str>,
        args: Vec<(&'static str, Value)>,
    ) -> FrameId {
        let (index, depth) = (self.recording.frames.len(), self.open.len());
        self.open.push(index);
        self.recording.frames.push(Frame {
            name,
            kind,
            depth,
            start: self.shared.now(),
            end: None,
            args,
        });
        FrameId { recorder: self.id, index }
    }

    pub(crate) fn frame(&mut self, id: FrameId) -> Option<&mut Frame> {
        self.recording.frames.get_mut(id.index).filter(|_| id.recorder == self.id)
    }

    /// Ends the frame and any frames still open inside it, so that frames always nest.
    pub(crate) fn end(&mut self, id: FrameId) {
        let Some(depth) =
            self.frame(id).filter(|frame| frame.end.is_none()).map(|frame| frame.depth)
        else {
            return;
        };
        let now = self.shared.now();
        self.open.drain(depth..).for_each(|index| self.recording.frames[index].end = Some(now));
    }

    pub(crate) fn sample(&mut self, name: &'static str, value: f64) {
        self.recording.samples.push((self.shared.now(), name, value));
    }
}

/// What the threads of one capture have in common.
#[derive(Debug)]
pub(crate) struct Shared {
    began: Instant,
    /// Emptied when the capture ends.
    recordings: Mutex<Vec<ThreadRecording>>,
}

impl Shared {
    pub(crate) fn new() -> Shared {
        Shared { began: Instant::now(), recordings: Mutex::default() }
    }

    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    pub(crate) fn recordings(&self) -> MutexGuard<'_, Vec<ThreadRecording>> {
        self.recordings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
