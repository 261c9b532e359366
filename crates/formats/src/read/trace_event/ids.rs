//! Normalizes the process and thread ids in events.

use std::borrow::Cow;

use crate::common::json::{Token, TokenKind};

/// A pid or tid. `1`, `1.0` and `"1"` are the same, and a missing one is 0.
#[inline]
pub(super) fn identifier(token: Token<'_>) -> Cow<'_, [u8]> {
    match token.kind {
        TokenKind::Absent => Cow::Borrowed(b"0"),
        TokenKind::Bare => Cow::Borrowed(token.raw.strip_suffix(b".0").unwrap_or(token.raw)),
        _ => token.text(),
    }
}
