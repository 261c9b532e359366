//! Text from a trace, made safe for a terminal or a file that may be printed in one.

use std::fmt::{self, Write};

/// Displays control characters and bidirectional text marks as escape sequences.
pub struct Escaped<'a>(pub &'a str);

impl Escaped<'_> {
    pub fn escapes(character: char) -> bool {
        let reorders = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        character.is_control() || reorders
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match Escaped::escapes(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    }
}
