//! Starting and ending a capture, and letting other threads into it.

use std::error::Error;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use crate::recorder::{Recorder, Shared, install, is_capturing, with_recorder};
use crate::trace::{Frame, ThreadRecording};
use crate::{Kind, Trace};

/// Runs `work`, and returns its value together with the recorded trace. An `Err` from `work` is
/// returned like any other value. If `work` panics, the capture ends and the panic propagates.
pub fn capture<T>(work: impl FnOnce() -> T) -> Result<(T, Trace), NestedCapture> {
    let (value, trace) = capture_catching(work)?;
    Ok((value.unwrap_or_else(|panic| panic::resume_unwind(panic)), trace))
}

/// Like [`capture`], but catches a panic and still returns the trace up to that point. Frames that
/// the panic interrupted have the argument `panicked`.
pub fn capture_catching<T>(
    work: impl FnOnce() -> T,
) -> Result<(thread::Result<T>, Trace), NestedCapture> {
    if is_capturing() {
        return Err(NestedCapture);
    }
    let shared = Arc::new(Shared::new());
    let value = shared.record("main".to_owned(), work);
    let recordings = std::mem::take(&mut *shared.recordings());
    Ok((value, Trace { recordings, is_executed_only: false }))
}

/// The thread is in a capture already. The closure was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NestedCapture;

impl fmt::Display for NestedCapture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("this thread is in a capture already, and captures cannot nest")
    }
}

impl Error for NestedCapture {}

/// Lets another thread record into a capture.
#[derive(Clone, Debug)]
pub struct Handle(Option<Arc<Shared>>);

impl Handle {
    /// A handle to this thread's capture. Outside a capture, the handle records nothing.
    pub fn current() -> Handle {
        Handle(is_capturing().then(|| with_recorder(|recorder| recorder.shared.clone())).flatten())
    }

    /// Runs `work` on this thread, recording it on a track with this name. A thread that is in the
    /// capture already, as in a pool that runs jobs inline, stays on its own track.
    ///
    /// If the capture ends before `work` does, the track holds only one unfinished frame, named
    /// "still running when the capture ended".
    pub fn join<T>(&self, name: impl fmt::Display, work: impl FnOnce() -> T) -> T {
        let is_in =
            |shared| with_recorder(|recorder| Arc::ptr_eq(&recorder.shared, shared)) == Some(true);
        match &self.0 {
            Some(shared) if !is_in(shared) => shared
                .record(name.to_string(), work)
                .unwrap_or_else(|panic| panic::resume_unwind(panic)),
            _ => work(),
        }
    }
}

impl Shared {
    /// Records `work` on this thread. If the thread is in another capture, as a pool's thread may
    /// be, that capture is suspended until `work` returns.
    fn record<T>(self: &Arc<Self>, name: String, work: impl FnOnce() -> T) -> thread::Result<T> {
        let recorder = Recorder::new(self.clone(), name);
        let name = "still running when the capture ended".into();
        let unfinished = Frame {
            name,
            kind: Kind::Other,
            depth: 0,
            start: self.now(),
            end: None,
            args: Vec::new(),
        };
        let mut recordings = self.recordings();
        let place = recordings.len();
        recordings.push(ThreadRecording { frames: vec![unfinished], ..recorder.recording.clone() });
        drop(recordings);

        let waiting = install(Some(recorder));
        // `AssertUnwindSafe` is fine: the panic goes on to the caller, who decides what is usable.
        let value = panic::catch_unwind(AssertUnwindSafe(work));
        if let (Some(recorder), Some(recording)) =
            (install(waiting), self.recordings().get_mut(place))
        {
            *recording = recorder.recording;
        }
        value
    }
}
