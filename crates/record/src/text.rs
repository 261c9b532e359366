//! A trace as text with no times, for snapshot tests.

use std::fmt;

use crate::trace::{Frame, ThreadRecording};
use crate::{Kind, Trace};

/// One line per frame, indented by depth. The capturing thread comes first. Joined threads follow,
/// sorted by name and text, because the order in which they ran is not deterministic. Counters are
/// left out for the same reason.
impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut joins: Vec<_> = self.recordings[1..]
            .iter()
            .map(|recording| (&recording.name, recording.to_string()))
            .collect();
        joins.sort();
        self.recordings[0].fmt(f)?;
        joins.iter().try_for_each(|(name, text)| write!(f, "\n# {}\n{text}", OneLine(name)))
    }
}

impl fmt::Display for ThreadRecording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.frames.iter().try_for_each(|frame| writeln!(f, "{}{frame}", "  ".repeat(frame.depth)))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = (self.kind != Kind::Other).then(|| self.kind.word());
        let remarks: Vec<&str> = [kind, self.outcome(), self.end.is_none().then_some("unfinished")]
            .into_iter()
            .flatten()
            .collect();
        OneLine(&self.name).fmt(f)?;
        if !remarks.is_empty() {
            write!(f, " [{}]", OneLine(&remarks.join(", ")))?;
        }
        let mut args =
            self.args.iter().filter(|(key, _)| *key != "outcome" || self.outcome().is_none());
        args.try_for_each(|(key, value)| write!(f, " {}={value}", OneLine(key)))
    }
}

struct OneLine<'a>(&'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|it| if it.is_control() { it.escape_default().fmt(f) } else { it.fmt(f) })
    }
}
