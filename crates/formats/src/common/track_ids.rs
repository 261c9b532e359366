//! The ids and default names of tracks and processes, which every format makes in the same way.

use flamewalk_core::{GroupId, TraceBuilder};

/// The parts of a track's id, unescaped and each with the separator before it: `1/async:io` gives
/// `1`, `/async` and `:io`.
pub(crate) fn decompose(id: &str) -> Vec<String> {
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

/// Builds a track id in `key`: `first`, `tag`, then each of `parts` after a colon, as in
/// `1/async:io`. Separators are escaped, so different parts always give different ids.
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

pub(crate) fn process(builder: &mut TraceBuilder, pid: &[u8]) -> GroupId {
    builder.group(&[b"pid ", pid].concat(), display_name("Process", &lossy(pid)), rank(pid))
}

pub(crate) fn display_name(noun: &str, identifier: &str) -> String {
    match identifier {
        "" => noun.to_owned(),
        number if is_number(number) => format!("{noun} {number}"),
        text => text.to_owned(),
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    text.parse::<i128>().is_ok()
}

/// A sort key. Numeric ids sort by value. Other ids come last, in the order of the file.
pub(crate) fn rank(identifier: &[u8]) -> u64 {
    lossy(identifier).parse().unwrap_or(u64::MAX)
}

pub(crate) fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
