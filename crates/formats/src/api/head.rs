//! The start of a file, from which its format is detected.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::limits::LINES_BEFORE_A_TRACE;

/// How many bytes detection looks at first. Only the search for JSON keys and in logs goes further.
pub(crate) const HEAD_BYTES: usize = 64 << 10;
/// How far a log is searched for a plan, a remark or a dump.
pub(crate) const LOG_HEAD_BYTES: usize = 16 << 20;

/// JSON keys are collected down to this depth of nested objects.
const MAX_DEPTH: usize = 4;
/// Limits on the key paths collected under one top-level key, and in total. An object that is keyed
/// by id can have any number of keys.
const MAX_PATHS_UNDER_A_KEY: usize = 1000;
const MAX_PATHS: usize = 100_000;

/// Why a file seems to be in a format, weakest reason first. The strongest evidence wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// One of the first lines matches the format. An earlier line is stronger evidence.
    Line(Reverse<usize>),
    /// The text or bytes are laid out as in the format.
    Layout,
    /// The JSON has the format's keys at the expected paths.
    Keys,
    /// The JSON has the format's keys, and also signs of one particular producer.
    Dialect,
}

pub(crate) struct Head<'a> {
    /// At most [`HEAD_BYTES`].
    pub(crate) bytes: &'a [u8],
    /// At most [`LOG_HEAD_BYTES`]. It is empty if the file starts as JSON.
    log: &'a [u8],
    /// The offset at which the JSON starts, if there is any. A shell prompt may come before it.
    pub(crate) json_start: Option<usize>,
    /// The first JSON object is not closed yet, so the keys that identify the format
    /// may come later.
    pub(crate) is_in_first_object: bool,
    /// The path of each JSON key, such as `meta.version`. Arrays add no part to a path.
    paths: HashSet<Vec<u8>>,
}

impl<'a> Head<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Head<'a> {
        let bytes = &text[..text.len().min(HEAD_BYTES)];
        let mut head = Head {
            bytes,
            log: if starts_as_json(bytes) { &[] } else { &text[..text.len().min(LOG_HEAD_BYTES)] },
            json_start: json_start(bytes),
            is_in_first_object: false,
            paths: HashSet::new(),
        };
        if let Some(start) = head.json_start {
            head.collect_paths(&text[start..]);
        }
        head
    }

    /// Whether the JSON has this key path. For example, `{"meta": {"version": 1}}` has
    /// `meta.version`.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.paths.contains(path.as_bytes())
    }

    /// Returns evidence if any of `paths` is at the top of the JSON, or under a key in `wrappers`.
    pub(crate) fn keys(&self, wrappers: &[&str], paths: &[&str]) -> Option<Evidence> {
        let is_there = |path: &&str| {
            self.has(path) || wrappers.iter().any(|it| self.has(&format!("{it}.{path}")))
        };
        paths.iter().any(is_there).then_some(Evidence::Keys)
    }

    /// Returns evidence if one of the first non-blank lines, trimmed, passes `test`.
    pub(crate) fn line(&self, test: impl Fn(&str) -> bool) -> Option<Evidence> {
        let text = String::from_utf8_lossy(self.bytes);
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        lines.take(LINES_BEFORE_A_TRACE).position(test).map(|index| Evidence::Line(Reverse(index)))
    }

    /// Returns evidence if a line anywhere in a log has one of the `marks`, and passes `test`.
    pub(crate) fn log_line(&self, marks: &[&str], test: impl Fn(&str) -> bool) -> Option<Evidence> {
        let has_line_with = |mark: &&str| {
            let mut rest = self.log;
            while let Some(at) = memchr::memmem::find(rest, mark.as_bytes()) {
                let start = memchr::memrchr2(b'\n', b'\r', &rest[..at]).map_or(0, |it| it + 1);
                let end =
                    memchr::memchr2(b'\n', b'\r', &rest[at..]).map_or(rest.len(), |it| at + it);
                if test(String::from_utf8_lossy(&rest[start..end]).trim()) {
                    return true;
                }
                rest = &rest[end..];
            }
            false
        };
        marks.iter().any(has_line_with).then_some(Evidence::Layout)
    }

    /// Whether the file may be a log whose part of interest comes later.
    pub(crate) fn may_be_longer_log(&self) -> bool {
        (1..LOG_HEAD_BYTES).contains(&self.log.len()) && !self.bytes.contains(&0)
    }

    /// Accepts invalid JSON too: a head may be cut anywhere, and reporting damage is
    /// the reader's job.
    fn collect_paths(&mut self, json: &[u8]) {
        // The last key of each open object.
        let (mut keys, mut depth): ([&[u8]; MAX_DEPTH], usize) = (Default::default(), 0);
        let (mut at, mut last_string, mut room, mut has_closed_one) = (0, &json[..0], 0, false);
        while let Some(&byte) = json.get(at) {
            match byte {
                b'{' => depth += 1,
                b'}' => {
                    depth = depth.saturating_sub(1);
                    has_closed_one |= depth == 0;
                }
                b'"' => {
                    last_string = string_at(&json[at + 1..]);
                    at += last_string.len() + 1;
                }
                b':' if (1..=MAX_DEPTH).contains(&depth) => {
                    keys[depth - 1] = last_string;
                    room = if depth == 1 { MAX_PATHS_UNDER_A_KEY } else { room };
                    let is_short = keys[..depth].iter().all(|key| key.len() < 64);
                    if is_short && room > 0 && self.paths.len() < MAX_PATHS {
                        room -= usize::from(self.paths.insert(keys[..depth].join(&b'.')));
                    }
                }
                _ => {}
            }
            at += 1;
        }
        self.is_in_first_object = depth > 0 && !has_closed_one;
    }
}

/// The text up to the closing quote, or all of `text` if the string is not closed.
fn string_at(text: &[u8]) -> &[u8] {
    let mut end = 0;
    while let Some(plain) = text.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        end += plain;
        if text[end] == b'"' {
            return &text[..end];
        }
        end += 2;
    }
    text
}

/// Whether the text starts as a JSON object, or as a list of objects.
pub(crate) fn starts_as_json(text: &[u8]) -> bool {
    match text.trim_ascii_start() {
        [b'{', ..] => true,
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b']', ..]),
        _ => false,
    }
}

/// The offset of the first line that opens an object or an array of objects. Returns `None` if a
/// JSON key comes before that line, since the file is then JSON whose start was lost.
fn json_start(text: &[u8]) -> Option<usize> {
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|at| at + 1));
    let first = starts.take(LINES_BEFORE_A_TRACE).find(|&start| starts_as_json(&text[start..]));
    first.filter(|&start| memchr::memmem::find(&text[..start], b"\":").is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_counts_only_in_its_place() {
        let head = Head::new(br#"[{"a": [{"b": "\"ph\": {", "c": {"ph": 1}}], "d": {"e": tr"#);
        let paths = ["a", "a.b", "a.c.ph", "d.e", "ph", "b", "a.d"];
        assert_eq!(paths.map(|path| head.has(path)), [true, true, true, true, false, false, false]);
        assert!(head.is_in_first_object && !Head::new(b"[{}, {").is_in_first_object);
    }
}
