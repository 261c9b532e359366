//! Finds the values under one key in an event's arguments, without decoding the others.
//!
//! Values are given as JSON, with commas between them if there are several.

use std::borrow::Cow;

use flamewalk_core::{EventId, same_bytes};
use serde_json::Value;

use super::json::{self, Scanner, Stop, Token, TokenKind};
use crate::api::format::ArgsDecoder;

/// Values that are nested deeper are text, as they are when decoded.
const MAX_DEPTH: u32 = 63;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgKey {
    /// The one argument with exactly this name, or at this path with dots, as in `data.shape.0`.
    Exact(String),
    /// Every member with this name, at any depth and in any case. The name is in lower case.
    Nested(String),
    /// Every argument.
    Any,
    /// Not arguments, but the texts that the frame's row in a list shows besides its name.
    RowText,
}

impl ArgKey {
    #[inline(always)]
    fn is(&self, key: Token) -> bool {
        match self {
            // Nearly every key is plain, and either the very one or of another length.
            ArgKey::Nested(name)
                if key.kind == TokenKind::Plain && same_bytes(name.as_bytes(), key.raw) =>
            {
                true
            }
            ArgKey::Nested(name) if key.kind == TokenKind::Plain && name.len() != key.raw.len() => {
                false
            }
            ArgKey::Nested(name) if name.is_ascii() => {
                name.as_bytes().eq_ignore_ascii_case(&key.text())
            }
            ArgKey::Nested(name) => *name == key.to_text_lossy().to_lowercase(),
            _ => true,
        }
    }

    /// The scanner is at an object or a list.
    fn scan(&self, scanner: &mut Scanner, depth: u32, found: &mut Vec<u8>) -> Result<(), Stop> {
        scanner.with_copy(|scanner| self.scan_in_place(scanner, depth, found))
    }

    #[inline(always)]
    fn scan_in_place(
        &self,
        scanner: &mut Scanner,
        depth: u32,
        found: &mut Vec<u8>,
    ) -> Result<(), Stop> {
        let closer = if scanner.peek()? == b'{' { b'}' } else { b']' };
        scanner.at += 1;
        while !scanner.closes(closer)? {
            let is_sought = closer == b'}' && self.is(scanner.key()?);
            let (first, start) = (scanner.peek()?, scanner.at);
            if !is_sought
                && matches!((self, first), (ArgKey::Nested(_), b'{' | b'['))
                && depth < MAX_DEPTH
            {
                scanner.with_copy(|inner| self.scan(inner, depth + 1, found))?;
            } else {
                scanner.value()?;
            }
            if is_sought {
                add(scanner.since(start), found);
            }
            scanner.separator(closer)?;
        }
        Ok(())
    }
}

#[inline]
fn add(value: &[u8], found: &mut Vec<u8>) {
    found.extend((!found.is_empty()).then_some(b','));
    found.extend_from_slice(value);
}

/// Replaces `found` with the value at `path`, if there is one. The scanner is at an object or a list.
fn scan_path(
    scanner: &mut Scanner,
    path: &[u8],
    depth: u32,
    found: &mut Vec<u8>,
) -> Result<(), Stop> {
    let closer = if scanner.peek()? == b'{' { b'}' } else { b']' };
    scanner.at += 1;
    for index in 0_u64.. {
        if scanner.closes(closer)? {
            break;
        }
        let key = if closer == b'}' {
            scanner.key()?.text()
        } else {
            index.to_string().into_bytes().into()
        };
        let (first, start) = (scanner.peek()?, scanner.at);
        let rest =
            path.split_at_checked(key.len()).filter(|it| same_bytes(it.0, &key)).map(|it| it.1);
        match rest {
            Some([b'.', rest @ ..]) if matches!(first, b'{' | b'[') && depth < MAX_DEPTH => {
                scan_path(scanner, rest, depth + 1, found)?
            }
            _ => _ = scanner.value()?,
        }
        if rest.is_some_and(<[u8]>::is_empty) {
            scanner.since(start).clone_into(found);
        }
        scanner.separator(closer)?;
    }
    Ok(())
}

impl ArgsDecoder<'_> {
    /// Replaces `found` with the values that an event of this source has under the key.
    pub fn values(&mut self, event: (usize, EventId), key: &ArgKey, found: &mut Vec<u8>) {
        found.clear();
        let mut row_text_keys = &[][..];
        match (*key == ArgKey::RowText).then(|| self.metadata(event)) {
            Some(Ok(metadata)) => {
                let add_text = |text| add(Value::String(text).to_string().as_bytes(), found);
                return metadata.into_row_texts().for_each(add_text);
            }
            Some(Err(keys)) => row_text_keys = keys,
            None => {}
        }
        let Some(json) = self.json(event) else { return };
        let mut scanner = Scanner::new(&json, 0);
        let scanned = match key {
            ArgKey::Exact(path) => scan_path(&mut scanner, path.as_bytes(), 0, found),
            ArgKey::RowText => scanner.members(|scanner, key| {
                let (first, start, _) = (scanner.peek()?, scanner.at, scanner.value()?);
                if first == b'"' && row_text_keys.iter().any(|it| it.as_bytes() == key.raw) {
                    add(scanner.since(start), found);
                }
                Ok(())
            }),
            _ => key.scan(&mut scanner, 0, found),
        };
        debug_assert!(scanned.is_ok(), "the reader has checked these arguments");
    }

    /// Calls `take` for each member of the event's arguments, at any depth.
    pub fn members(&mut self, event: (usize, EventId), take: &mut dyn FnMut(ArgMember)) {
        if let Some(json) = self.json(event) {
            let scanned = scan_members(&mut Scanner::new(&json, 0), None, 0, take);
            debug_assert!(scanned.is_ok(), "the reader has checked these arguments");
        }
    }
}

pub struct ArgMember<'a> {
    pub key: &'a [u8],
    /// The path for [`ArgKey::Exact`]. It is `None` inside a list.
    pub path: Option<&'a [u8]>,
    /// The value's text without quotes. It is empty for a list, and `None` for an object.
    pub value: Option<&'a [u8]>,
}

/// `above` is the path of the value that the scanner is at. It is `None` at the top, and in a list.
fn scan_members(
    scanner: &mut Scanner,
    above: Option<&[u8]>,
    depth: u32,
    take: &mut dyn FnMut(ArgMember),
) -> Result<(), Stop> {
    match scanner.peek()? {
        b'[' if depth < MAX_DEPTH => {
            scanner.items(|scanner| scan_members(scanner, None, depth + 1, take))
        }
        b'{' if depth < MAX_DEPTH => scanner.members(|scanner, key| {
            let key = key.text();
            let joined = above.map(|above| [above, b".", &key].concat());
            let path = if depth == 0 { Some(&*key) } else { joined.as_deref() };
            let value = match scanner.peek()? {
                first @ (b'{' | b'[') => {
                    scan_members(scanner, path, depth + 1, take)?;
                    (first == b'[').then_some(&b""[..])
                }
                _ => Some(scanner.value()?.raw),
            };
            take(ArgMember { key: &key, path, value });
            Ok(())
        }),
        _ => scanner.value().map(drop),
    }
}

/// Whether `test` holds for any string, number, boolean or null among the values, at any depth.
pub fn any_scalar(values: &[u8], test: &mut dyn FnMut(&str) -> bool) -> bool {
    if !values.is_empty() && values.iter().all(u8::is_ascii_digit) {
        return test(str::from_utf8(values).unwrap_or_default());
    }
    let mut scanner = Scanner::new(values, 0);
    while let Ok(byte) = scanner.peek() {
        let (start, rest) = (scanner.at, &values[scanner.at..]);
        let text = match byte {
            b'{' | b'}' | b'[' | b']' | b',' | b':' => {
                scanner.at += 1;
                continue;
            }
            b'"' => match scanner.value() {
                Ok(_) if scanner.peek() == Ok(b':') => continue,
                Ok(string) => string.text(),
                Err(_) => break,
            },
            _ => {
                let is_end = |it: &u8| matches!(it, b',' | b'}' | b']') || it.is_ascii_whitespace();
                scanner.at += rest.iter().position(is_end).unwrap_or(rest.len()).max(1);
                scanner.since(start).into()
            }
        };
        if test(&str::from_utf8(&text).map_or_else(|_| String::from_utf8_lossy(&text), Cow::from)) {
            return true;
        }
    }
    false
}

/// Decodes the value that [`ArgsDecoder::values`] has found for [`ArgKey::Exact`].
pub fn parse_value(json: &str) -> Value {
    if json.is_empty() { Value::Null } else { json::parse(json.as_bytes()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::json::random_value;

    /// The values under the key, and the scalars in those.
    fn naive(value: &Value, is_under: bool, found: &mut (Vec<Value>, Vec<String>)) {
        match value {
            Value::Array(items) => items.iter().for_each(|it| naive(it, is_under, found)),
            Value::Object(members) => members.iter().for_each(|(key, value)| {
                let is_it = !is_under && key.is_empty();
                found.0.extend(is_it.then(|| value.clone()));
                naive(value, is_under || is_it, found)
            }),
            _ if !is_under => {}
            scalar => found.1.push(scalar.as_str().map_or(scalar.to_string(), str::to_owned)),
        }
    }

    #[test]
    fn agrees_with_a_walk_over_the_decoded_value() {
        let (mut rng, mut total) = (fastrand::Rng::with_seed(4), 0);
        for _ in 0..3000 {
            let member = |key: &str| (key.to_owned(), random_value(&mut rng, 0));
            let args = Value::from_iter(["a", "", "b"].map(member));
            let (text, mut found, mut expected) =
                (format!("{args:#}"), Vec::new(), (Vec::new(), Vec::new()));
            let key = ArgKey::Nested(String::new());
            key.scan(&mut Scanner::new(text.as_bytes(), 0), 0, &mut found).unwrap();
            naive(&args, false, &mut expected);
            let mut scalars = Vec::new();
            any_scalar(&found, &mut |it| scalars.push_mut(it.to_owned()) == "never");
            total += scalars.len();
            assert_eq!(
                (parse_value(&format!("[{}]", str::from_utf8(&found).unwrap())), scalars),
                (Value::Array(expected.0), expected.1),
                "{text}"
            );
        }
        assert!(total > 3000);
    }

    #[test]
    fn a_path_leads_into_objects_and_lists() {
        let args = br#"{"a": {"b": [5, {"c": "x"}]}, "a.d": 1, "e": 2, "\u0065": 3} "#;
        for (path, expected) in
            [("a.b.0", "5"), ("a.b.1.c", "\"x\""), ("a.d", "1"), ("e", "3"), ("b", ""), ("a.", "")]
        {
            let mut found = Vec::new();
            scan_path(&mut Scanner::new(args, 0), path.as_bytes(), 0, &mut found).unwrap();
            assert_eq!(found, expected.as_bytes(), "{path}");
        }
    }
}
