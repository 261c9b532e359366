//! The trace that a capture returns.

use std::borrow::Cow;

use std::time::Duration;

use crate::Value;

/// The frames and counters of one capture, with all its attempts unless it came from
/// [`Trace::executed_only`]. Save it with [`Trace::write_json`]. Its `Display` is a text with no
/// times, which is the same for every run that does the same things.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The capturing thread's recording comes first.
    pub(crate) recordings: Vec<ThreadRecording>,
    pub(crate) is_executed_only: bool,
}

/// What one thread did between joining a capture and leaving it.
#[derive(Clone, Debug)]
pub(crate) struct ThreadRecording {
    pub(crate) name: String,

    /// Parents first.
    pub(crate) frames: Vec<Frame>,
    pub(crate) samples: Vec<(Duration, &'static str, f64)>,
}

/// Times are from the start of the capture.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) name: Cow<'static, str>,
    pub(crate) kind: Kind,
    pub(crate) depth: usize,
    pub(crate) start: Duration,
    pub(crate) end: Option<Duration>,
    /// The outcome is stored as an argument too, just as in the file.
    pub(crate) args: Vec<(&'static str, Value)>,
}

impl Trace {
    /// A copy without declined and unmatched attempts, bookkeeping, and optimize passes that
    /// changed nothing. The children of a removed attempt or bookkeeping frame move up a level.
    #[must_use]
    pub fn executed_only(&self) -> Trace {
        let thin = |recording: &ThreadRecording| ThreadRecording {
            frames: executed(&recording.frames),
            name: recording.name.clone(),
            samples: recording.samples.clone(),
        };
        Trace { recordings: self.recordings.iter().map(thin).collect(), is_executed_only: true }
    }
}

impl ThreadRecording {
    /// The first frame's start and the latest end. The end is `Duration::MAX` if a frame never
    /// ended.
    pub(crate) fn span(&self) -> (Duration, Duration) {
        let end = self.frames.iter().map(|frame| frame.end.unwrap_or(Duration::MAX)).max();
        (self.frames.first().map(|frame| frame.start).unwrap_or_default(), end.unwrap_or_default())
    }
}

fn executed(frames: &[Frame]) -> Vec<Frame> {
    // `open` holds the original depths of the open frames that are kept. `idle` is the depth of the
    // enclosing pass that changed nothing, if any.
    let (mut kept, mut open, mut idle) = (Vec::new(), Vec::new(), None);
    for frame in frames {
        while open.pop_if(|depth| *depth >= frame.depth).is_some() {}
        let is_idle = frame.kind == Kind::Optimize && frame.arg("changed") == Some(&false.into());
        idle = idle.filter(|&depth| depth < frame.depth).or(is_idle.then_some(frame.depth));
        let led_nowhere = matches!(frame.outcome(), Some("declined" | "no-match"));
        if idle.is_none() && !led_nowhere && frame.arg("bookkeeping") != Some(&true.into()) {
            kept.push(Frame { depth: open.len(), ..frame.clone() });
            open.push(frame.depth);
        }
    }
    kept
}

impl Frame {
    pub(crate) fn outcome(&self) -> Option<&str> {
        self.arg("outcome")?.as_text()
    }

    pub(crate) fn set(&mut self, key: &'static str, value: Value) {
        match self.args.iter_mut().find(|(other, _)| *other == key) {
            Some((_, old)) => *old = value,
            None => self.args.push((key, value)),
        }
    }

    fn arg(&self, key: &str) -> Option<&Value> {
        self.args.iter().find(|(other, _)| *other == key).map(|(_, value)| value)
    }
}

/// The part that a frame plays, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Optimize,
    Rule,
    Execute,
    Kernel,
    Builder,
    Other,
}

impl Kind {
    pub(crate) fn word(self) -> &'static str {
        ["optimize", "rule", "execute", "kernel", "builder", "other"][self as usize]
    }
}
