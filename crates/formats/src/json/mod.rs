//! JSON as tracers really write it: with `NaN`, stray backslashes, raw bytes and trailing commas.
//!
//! This is the hot loop of opening a trace. It borrows from its input and allocates nothing for
//! well-formed text. On valid JSON it agrees with `serde_json`, which the tests check.

mod decimal;
mod runs;
mod scanner;
mod skipper;
mod text;
mod value;

pub(crate) use decimal::thousandths;
pub(crate) use scanner::{Flaws, Scanner, Stop, Token, TokenKind};
pub(crate) use skipper::Skipper;
pub(crate) use value::parse;

/// Whether JSON that starts like this has such a key, at any depth.
pub(crate) fn has_key(head: &[u8], key: &str) -> bool {
    let quoted = format!("\"{key}\"");
    let is_key = |at: usize| head[at + quoted.len()..].trim_ascii_start().starts_with(b":");
    matches!(head.trim_ascii_start(), [b'{' | b'[', ..])
        && memchr::memmem::find_iter(head, &quoted).any(is_key)
}
