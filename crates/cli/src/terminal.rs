//! Warnings, errors, and the pieces that several listings share.

use std::fmt;
use std::io::{self, Write};

use flamewalk_engine::queries::Listed;
use flamewalk_protocol::Escaped;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn report(severity: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{severity}: {}", Escaped(message));
}

/// Writes one line of JSON, escaping any characters that a terminal would obey.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    struct Escaping;
    impl Formatter for Escaping {
        fn write_string_fragment<W: Write + ?Sized>(
            &mut self,
            out: &mut W,
            mut text: &str,
        ) -> io::Result<()> {
            while let Some((at, mark)) = text.char_indices().find(|it| Escaped::escapes(it.1)) {
                write!(out, "{}\\u{:04x}", &text[..at], u32::from(mark))?;
                text = &text[at + mark.len_utf8()..];
            }
            out.write_all(text.as_bytes())
        }
    }
    value.serialize(&mut Serializer::with_formatter(&mut *out, Escaping))?;
    writeln!(out)
}

pub(crate) struct Indent(pub(crate) u32);

impl fmt::Display for Indent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Deeper lines show their depth as a number, or indentation would grow quadratically.
        const MAX_LEVELS: u32 = 40;
        write!(f, "{:1$}", "", 2 * self.0.min(MAX_LEVELS) as usize)?;
        if self.0 > MAX_LEVELS { write!(f, "({}) ", self.0) } else { Ok(()) }
    }
}

pub(crate) fn track_title(frame: &Listed) -> String {
    let separator = if frame.group_name.is_empty() { "" } else { " › " };
    format!("{}{separator}{}", frame.group_name, frame.track_name())
}
