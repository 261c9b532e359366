//! A fast path for the typical event: a frame, its begin or its end, with only the common members,
//! and with no escapes in its name. It reads each member straight into its final form.
//!
//! It gives up at the first surprise, and the event is then read by [`Fields`](super::fields::Fields),
//! which is also its oracle in the tests.

use flamewalk_core::{Flags, Outcome, Time};

use crate::common::json::{Anomalies, Scanner, end_of_plain_text, leading_thousandths};
use crate::common::vocabulary::interpret_arg;

#[derive(Debug, PartialEq)]
pub(super) struct TypicalEvent<'a> {
    /// `X`, `B` or `E`.
    pub(super) phase: u8,
    pub(super) name: &'a [u8],
    pub(super) category: &'a [u8],
    pub(super) start: Time,
    /// The same as `start`, unless the event has a duration.
    pub(super) end: Time,
    pub(super) pid: &'a [u8],
    pub(super) tid: &'a [u8],
    /// The JSON of `args`, and what that says about the frame.
    pub(super) args: &'a [u8],
    pub(super) outcome: Option<Outcome>,
    pub(super) flags: Flags,
}

impl<'a> TypicalEvent<'a> {
    /// Reads the event whose `{` is at `at`. Returns it with the offset just after its `}`.
    #[inline(always)]
    pub(super) fn scan(text: &'a [u8], at: usize) -> Option<(TypicalEvent<'a>, usize)> {
        let mut cursor = Cursor { text, at: at + 1 };
        let (mut phase, mut time, mut duration) = (0, None, None);
        let [mut name, mut category, mut args]: [&[u8]; 3] = [b""; 3];
        let [mut pid, mut tid]: [&[u8]; 2] = [b"0"; 2];
        let (mut outcome, mut flags) = (None, Flags::empty());
        loop {
            cursor.peek()?;
            let word = u64::from_le_bytes(*text[cursor.at..].first_chunk()?);
            if cursor.takes(word, b"\"name\":") {
                name = cursor.string()?;
            } else if cursor.takes(word, b"\"ph\":") {
                let &[letter @ (b'X' | b'B' | b'E')] = cursor.string()? else { return None };
                phase = letter;
            } else if cursor.takes(word, b"\"ts\":") {
                time = Some(cursor.thousandths()?);
            } else if cursor.takes(word, b"\"pid\":") {
                pid = cursor.identifier()?;
            } else if cursor.takes(word, b"\"tid\":") {
                tid = cursor.identifier()?;
            } else if cursor.takes(word, b"\"cat\":") {
                category = cursor.string()?;
            } else if cursor.takes(word, b"\"dur\":") {
                duration = Some(cursor.thousandths()?);
            } else if cursor.takes(word, b"\"args\":") {
                args = cursor.args(&mut outcome, &mut flags)?;
            } else if cursor.takes(word, b"\"tts\":") || cursor.takes(word, b"\"tdur\":") {
                cursor.thousandths()?;
            } else {
                return None;
            }
            if cursor.closes()? {
                break;
            }
        }
        let start = Time::new(time?)?;
        let end = match phase {
            // clang's totals start at 0, and are no frames.
            b'X' if start.ticks() != 0 => start.checked_add(duration?)?,
            b'B' | b'E' => start,
            _ => return None,
        };
        let event =
            TypicalEvent { phase, name, category, start, end, pid, tid, args, outcome, flags };
        Some((event, cursor.at))
    }
}

struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    /// Moves to the next byte that is not white space, and returns it.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        let mut scanner = Scanner::new(self.text, self.at);
        let byte = scanner.peek().ok()?;
        self.at = scanner.at;
        Some(byte)
    }

    /// Consumes `key` if `word`, which holds the next eight bytes, starts with it.
    #[inline(always)]
    fn takes<const N: usize>(&mut self, word: u64, key: &[u8; N]) -> bool {
        let mut padded = [0; 8];
        padded[..N].copy_from_slice(key);
        let is_there = word & (u64::MAX >> (64 - 8 * N)) == u64::from_le_bytes(padded);
        if is_there {
            self.at += N;
        }
        is_there
    }

    /// Consumes the comma or brace after a member. Returns true for the brace.
    #[inline(always)]
    fn closes(&mut self) -> Option<bool> {
        let byte = self.peek()?;
        self.at += 1;
        matches!(byte, b',' | b'}').then_some(byte == b'}')
    }

    #[inline(always)]
    fn string(&mut self) -> Option<&'a [u8]> {
        let start = (self.peek()? == b'"').then_some(self.at + 1)?;
        let end = end_of_plain_text(self.text, start);
        self.at = (*self.text.get(end)? == b'"').then_some(end + 1)?;
        Some(&self.text[start..end])
    }

    #[inline(always)]
    fn thousandths(&mut self) -> Option<i64> {
        self.peek()?;
        let (value, length) = leading_thousandths(self.text[self.at..].first_chunk()?)?;
        self.at += length;
        Some(value)
    }

    /// A string, or an integer with no sign.
    #[inline(always)]
    fn identifier(&mut self) -> Option<&'a [u8]> {
        if self.peek()? == b'"' {
            return self.string();
        }
        // Ids repeat, so the processor predicts where this loop ends, and need not wait for it.
        let bytes: &[u8; 20] = self.text[self.at..].first_chunk()?;
        let length = bytes.iter().position(|byte| !byte.is_ascii_digit()).filter(|&it| it > 0)?;
        self.at += length;
        Some(&bytes[..length])
    }

    #[inline(always)]
    fn args(&mut self, outcome: &mut Option<Outcome>, flags: &mut Flags) -> Option<&'a [u8]> {
        let start = (self.peek()? == b'{').then_some(self.at)?;
        self.at += 1;
        if self.text.get(self.at) == Some(&b'}') {
            self.at += 1;
            return Some(b"");
        }
        loop {
            let key = self.string()?;
            self.at = (self.peek()? == b':').then_some(self.at + 1)?;
            let mut scanner = Scanner::new(self.text, self.at);
            interpret_arg(key, scanner.value().ok()?.raw, outcome, flags);
            self.at = (scanner.anomalies == Anomalies::default()).then_some(scanner.at)?;
            if self.closes()? {
                return Some(&self.text[start..self.at]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::json::thousandths;
    use crate::read::trace_event::fields::Fields;
    use crate::read::trace_event::ids::identifier;

    const MEMBERS: [(&str, &[&str]); 9] = [
        ("name", &[r#""a::b""#, r#""a name of more than sixteen bytes""#, r#""""#]),
        ("cat", &[r#""rule""#]),
        ("ph", &[r#""X""#, r#""B""#, r#""E""#]),
        ("ts", &["7", "86400012.345", "1798198191468107.1", "12345678.05", "0.0005"]),
        ("dur", &["0", "1.25", "66812.74799999967"]),
        ("tdur", &["3"]),
        ("pid", &["41872", r#""GPU 0""#]),
        ("tid", &["007"]),
        ("args", &["{}", r#"{"outcome": "applied", "of": [1, {"a": null}]}"#, r#"{"input":"\n"}"#]),
    ];

    #[test]
    fn whatever_it_accepts_is_what_the_full_scanner_reads() {
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..40_000 {
            let mut members = Vec::new();
            for (key, values) in MEMBERS.iter().chain(rng.choice(&MEMBERS)) {
                let (space, value) =
                    (rng.choice(["", "", " ", "\n  "]).unwrap(), rng.choice(*values).unwrap());
                members
                    .extend((rng.u8(..12) > 0).then(|| format!("{space}\"{key}\":{space}{value}")));
            }
            rng.shuffle(&mut members);
            let mut text = format!("{{{}}},{:40}", members.join(","), "").into_bytes();
            for _ in 0..rng.usize(..3) {
                let at = rng.usize(1..text.len());
                text[at] = *rng.choice(b"\"\\{}[]:,.-e0 \nN\xe9\x01").unwrap();
            }
            let Some((event, end)) = TypicalEvent::scan(&text, 0) else { continue };
            let (mut scanner, mut fields) = (Scanner::new(&text, 0), Fields::default());
            let text = String::from_utf8_lossy(&text);
            assert_eq!(fields.scan(&mut scanner), Ok(()), "{text}");
            assert_eq!((scanner.at, scanner.anomalies), (end, Anomalies::default()), "{text}");
            let start = Time::new(thousandths(fields.time.raw).unwrap()).unwrap();
            let is_complete = fields.phase.raw == b"X";
            let expected = TypicalEvent {
                phase: fields.phase.raw[0],
                name: &fields.name.text(),
                category: &fields.category.text(),
                start,
                end: if is_complete {
                    start + thousandths(fields.duration.raw).unwrap()
                } else {
                    start
                },
                pid: &identifier(fields.pid),
                tid: &identifier(fields.tid),
                args: fields.args,
                outcome: fields.outcome,
                flags: fields.flags,
            };
            assert_eq!(event, expected, "{text}");
            accepted += 1;
        }
        assert!(accepted > 10_000, "{accepted}");
    }
}
