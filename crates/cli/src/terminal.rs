//! Warnings, errors, and the pieces that several listings share.

use std::fmt;
use std::io::{self, Write};

use flamewalk_engine::Listed;
use flamewalk_protocol::Inert;

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn tell(severity: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{severity}: {}", Inert(message));
}

pub(crate) struct Indent(pub(crate) u32);

impl fmt::Display for Indent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Deeper lines give their depth as a number, or the output would grow with its square.
        const MAX_LEVELS: u32 = 40;
        write!(f, "{:1$}", "", 2 * self.0.min(MAX_LEVELS) as usize)?;
        if self.0 > MAX_LEVELS { write!(f, "({}) ", self.0) } else { Ok(()) }
    }
}

pub(crate) fn track_title(frame: &Listed) -> String {
    let separator = if frame.group_name.is_empty() { "" } else { " › " };
    format!("{}{separator}{}", frame.group_name, frame.track_name())
}
