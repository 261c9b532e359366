//! Writing for a terminal, where text from a trace must not act as a command.

use std::fmt::{self, Write as _};
use std::io::{self, Write as _};

/// Shows control characters and the marks that reorder text as escapes.
pub(crate) struct Inert<'a>(pub(crate) &'a str);

impl fmt::Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| {
            let reorders = matches!(character, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if character.is_control() || reorders {
                write!(f, "{}", character.escape_default())
            } else {
                f.write_char(character)
            }
        })
    }
}

/// Writes to standard error. If that is closed there is nobody left to tell.
pub(crate) fn tell(severity: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{severity}: {}", Inert(message));
}
