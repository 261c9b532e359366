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
    /// The argument with exactly this name.
    Exact(String),
    /// Every member with this name, at any depth and in any case. The name is in lower case.
    Nested(String),
    /// Every argument.
    Any,
}

impl ArgKey {
    #[inline(always)]
    fn is(&self, key: Token) -> bool {
        match self {
            ArgKey::Any => true,
            // Nearly every key is plain, and either the very one or of another length.
            ArgKey::Exact(name) | ArgKey::Nested(name)
                if key.kind == TokenKind::Plain && same_bytes(name.as_bytes(), key.raw) =>
            {
                true
            }
            ArgKey::Exact(name) | ArgKey::Nested(name)
                if key.kind == TokenKind::Plain && name.len() != key.raw.len() =>
            {
                false
            }
            ArgKey::Exact(name) => name.as_bytes() == &*key.text(),
            ArgKey::Nested(name) if name.is_ascii() => {
                name.as_bytes().eq_ignore_ascii_case(&key.text())
            }
            ArgKey::Nested(name) => *name == key.to_text_lossy().to_lowercase(),
        }
    }

    #[inline]
    fn add(&self, value: &[u8], found: &mut Vec<u8>) {
        match self {
            ArgKey::Exact(_) => found.clear(),
            _ => found.extend((!found.is_empty()).then_some(b',')),
        }
        found.extend_from_slice(value);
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
                self.add(scanner.since(start), found);
            }
            scanner.separator(closer)?;
        }
        Ok(())
    }
}

impl ArgsDecoder<'_> {
    /// Replaces `found` with the values that an event of this source has under the key.
    pub fn values(&mut self, event: (usize, EventId), key: &ArgKey, found: &mut Vec<u8>) {
        found.clear();
        let Some(json) = self.json(event) else { return };
        let scanned = key.scan(&mut Scanner::new(&json, 0), 0, found);
        debug_assert!(scanned.is_ok(), "the reader has checked these arguments");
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

/// Decodes the values that [`ArgsDecoder::values`] has found.
pub fn parse_values(values: &str) -> Vec<Value> {
    match json::parse(format!("[{values}]").as_bytes()) {
        Value::Array(items) => items,
        other => vec![other],
    }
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
                (format!("{args:#}"), Vec::new(), Default::default());
            let key = ArgKey::Nested(String::new());
            key.scan(&mut Scanner::new(text.as_bytes(), 0), 0, &mut found).unwrap();
            naive(&args, false, &mut expected);
            let mut scalars = Vec::new();
            any_scalar(&found, &mut |it| scalars.push_mut(it.to_owned()) == "never");
            total += scalars.len();
            assert_eq!(
                (parse_values(str::from_utf8(&found).unwrap()), scalars),
                expected,
                "{text}"
            );
        }
        assert!(total > 3000);
    }
}
