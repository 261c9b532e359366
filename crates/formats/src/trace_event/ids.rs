//! Identifiers in events, and the track ids and keys that are made of them.

use std::borrow::Cow;

use crate::json::{Token, TokenKind};

/// The parts of a track's id, unescaped and each with the separator before it: `1/async:io` gives
/// `1`, `/async` and `:io`.
pub(super) fn decompose(id: &str) -> Vec<String> {
    let (mut parts, mut part, mut characters) = (Vec::new(), String::new(), id.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => part.extend(characters.next()),
            ':' | '/' => parts.push(std::mem::replace(&mut part, character.into())),
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts
}

/// Writes `first`, `tag` and then each of `parts` after a colon, so that no two lists look alike.
pub(crate) fn compose(key: &mut Vec<u8>, first: &[u8], tag: &str, parts: &[&[u8]]) {
    let escape = |key: &mut Vec<u8>, part: &[u8]| {
        for &byte in part {
            key.extend(matches!(byte, b':' | b'/' | b'\\').then_some(b'\\'));
            key.push(byte);
        }
    };
    key.clear();
    escape(key, first);
    key.extend_from_slice(tag.as_bytes());
    for part in parts {
        key.push(b':');
        escape(key, part);
    }
}

/// A pid or tid. `1`, `1.0` and `"1"` are the same, and a missing one is 0.
#[inline]
pub(super) fn identifier(token: Token<'_>) -> Cow<'_, [u8]> {
    match token.kind {
        TokenKind::Absent => Cow::Borrowed(b"0"),
        TokenKind::Bare => Cow::Borrowed(token.raw.strip_suffix(b".0").unwrap_or(token.raw)),
        _ => token.text(),
    }
}
