//! A cursor over a piece of JSON that may end anywhere.

use std::borrow::Cow;

use super::text::Escape;
use super::{runs, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The text ended first.
    Incomplete,
    /// A syntax error. The string says what was expected at the cursor.
    Expected(&'static str),
}

/// The kinds of invalid JSON that the scanner has tolerated so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Anomalies {
    pub(crate) non_finite: bool,
    /// A bad escape, a lone surrogate, a control character or invalid UTF-8.
    pub(crate) bad_text: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// `null`, or a member that is not there.
    #[default]
    Absent,
    Plain,
    /// A string that holds backslashes.
    Escaped,
    /// A number, `true`, `false`, or a word such as `NaN`.
    Bare,
    Container,
}

/// One value, unparsed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token<'a> {
    /// The value's text. For a string, the quotes are left out.
    pub(crate) raw: &'a [u8],
    pub(crate) kind: TokenKind,
}

impl<'a> Token<'a> {
    pub(crate) fn is_present(self) -> bool {
        self.kind != TokenKind::Absent
    }

    /// A string's content, or any other value as it was written. It may be invalid UTF-8.
    #[inline]
    pub(crate) fn text(self) -> Cow<'a, [u8]> {
        match self.kind {
            TokenKind::Escaped => Cow::Owned(text::unescape(self.raw)),
            _ => Cow::Borrowed(self.raw),
        }
    }

    pub(crate) fn to_text_lossy(self) -> String {
        String::from_utf8_lossy(&self.text()).into_owned()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    pub(crate) at: usize,
    pub(crate) anomalies: Anomalies,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a [u8], at: usize) -> Self {
        Scanner { text, at, anomalies: Anomalies::default() }
    }

    /// Moves to the next byte that is not white space, and returns it.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match *self.text.get(self.at).ok_or(Stop::Incomplete)? {
                byte if byte > b' ' => return Ok(byte),
                b'\n' => self.at = runs::end_of_indent(self.text, self.at + 1),
                b' ' | b'\r' | b'\t' => self.at += 1,
                byte => return Ok(byte),
            }
        }
    }

    /// Runs `scan` on a copy of the scanner, then copies it back. If every call that is
    /// not inlined goes through here, the scanner can stay in registers. That saves a
    /// third of the time in wasm.
    #[inline(always)]
    pub(crate) fn with_copy<T>(&mut self, scan: impl FnOnce(&mut Self) -> T) -> T {
        let mut copy = *self;
        let result = scan(&mut copy);
        *self = copy;
        result
    }

    /// The text from `start` to the cursor.
    #[inline(always)]
    pub(crate) fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.at]
    }

    /// Scans the object at the cursor. Calls `member` with each key; `member` must
    /// consume the value.
    #[inline(always)]
    pub(crate) fn members(
        &mut self,
        member: impl FnMut(&mut Self, Token<'a>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.members_expecting(|_| None, member)
    }

    /// Like [`Self::members`], with a fast path for common keys. `usual_key` gets the next eight
    /// bytes, and returns the key's length if they start with a known quoted key and its colon. The
    /// processor can then predict where the value starts, without waiting for a search.
    #[inline(always)]
    pub(crate) fn members_expecting(
        &mut self,
        usual_key: impl Fn(&[u8; 8]) -> Option<usize>,
        mut member: impl FnMut(&mut Self, Token<'a>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.at += 1;
        while !self.closes(b'}')? {
            let key = match self.text[self.at..].first_chunk().and_then(&usual_key) {
                Some(len) => {
                    self.at += len + 3;
                    Token { raw: &self.text[self.at - len - 2..][..len], kind: TokenKind::Plain }
                }
                None => self.key()?,
            };
            member(self, key)?;
            self.separator(b'}')?;
        }
        Ok(())
    }

    /// Scans the array at the cursor. Calls `item` before each value; `item` must
    /// consume the value.
    pub(crate) fn items(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.at += 1;
        while !self.closes(b']')? {
            item(self)?;
            self.separator(b']')?;
        }
        Ok(())
    }

    /// Consumes a member's key and its colon.
    #[inline(always)]
    pub(crate) fn key(&mut self) -> Result<Token<'a>, Stop> {
        if self.peek()? != b'"' {
            return Err(Stop::Expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.peek()? != b':' {
            return Err(Stop::Expected("`:` after a key"));
        }
        self.at += 1;
        Ok(key)
    }

    #[inline(always)]
    pub(crate) fn value(&mut self) -> Result<Token<'a>, Stop> {
        match self.peek()? {
            b'"' => self.string(),
            b'{' | b'[' => self.with_copy(Self::container),
            _ => self.bare(),
        }
    }

    #[inline(always)]
    pub(crate) fn closes(&mut self, closer: u8) -> Result<bool, Stop> {
        let closes = self.peek()? == closer;
        self.at += usize::from(closes);
        Ok(closes)
    }

    /// Consumes a comma, or stops before the closing bracket.
    #[inline(always)]
    pub(crate) fn separator(&mut self, closer: u8) -> Result<(), Stop> {
        match self.peek()? {
            b',' => self.at += 1,
            byte if byte == closer => {}
            _ if closer == b'}' => return Err(Stop::Expected("`,` or `}`")),
            _ => return Err(Stop::Expected("`,` or `]`")),
        }
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Token<'a>, Stop> {
        let start = self.at + 1;
        let end = runs::end_of_plain_text(self.text, start);
        if self.text.get(end) != Some(&b'"') {
            return self.with_copy(|scanner| scanner.unusual_string(start, end));
        }
        self.at = end + 1;
        Ok(Token { raw: &self.text[start..end], kind: TokenKind::Plain })
    }

    /// The slow path for strings. `at` is the first backslash or byte that is not printable ASCII.
    #[inline(never)]
    fn unusual_string(&mut self, start: usize, mut at: usize) -> Result<Token<'a>, Stop> {
        let (mut kind, mut ascii) = (TokenKind::Plain, true);
        loop {
            let mut len = 1;
            match *self.text.get(at).ok_or(Stop::Incomplete)? {
                b'"' => break,
                b'\\' => {
                    let escape = Escape::read(&self.text[at..]);
                    self.anomalies.bad_text |= !escape.valid;
                    (kind, len) = (TokenKind::Escaped, escape.len);
                }
                0x80.. => ascii = false,
                _ => self.anomalies.bad_text = true,
            }
            at = runs::end_of_plain_text(self.text, at + len);
        }
        let raw = &self.text[start..at];
        self.anomalies.bad_text |= !ascii && str::from_utf8(raw).is_err();
        self.at = at + 1;
        Ok(Token { raw, kind })
    }

    #[inline(always)]
    fn bare(&mut self) -> Result<Token<'a>, Stop> {
        let start = self.at;
        let end = match self.text[start..].first_chunk() {
            Some(b"true") => start + 4,
            Some(b"fals") if self.text.get(start + 4) == Some(&b'e') => start + 5,
            _ => runs::end_of_decimal(self.text, start),
        };
        if end == start || !matches!(self.text.get(end), Some(b',' | b'}' | b']' | b'\n')) {
            return self.with_copy(Self::unusual_bare);
        }
        self.at = end;
        Ok(Token { raw: &self.text[start..end], kind: TokenKind::Bare })
    }

    /// The slow path, for anything but a plain decimal or a boolean followed directly
    /// by a delimiter.
    #[inline(never)]
    fn unusual_bare(&mut self) -> Result<Token<'a>, Stop> {
        let rest = &self.text[self.at..];
        let is_part =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-');
        let raw = &rest[..rest.iter().position(|byte| !is_part(byte)).ok_or(Stop::Incomplete)?];
        let unsigned = raw.strip_prefix(b"-").or(raw.strip_prefix(b"+")).unwrap_or(raw);
        let is_numeric = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
        let token = Token { raw, kind: TokenKind::Bare };
        let token = match (raw, unsigned) {
            (b"null", _) => Token::default(),
            (b"true" | b"false", _) => token,
            (_, [b'0'..=b'9' | b'.', ..]) if unsigned.iter().all(is_numeric) => token,
            _ if ["nan", "inf", "infinity"]
                .iter()
                .any(|word| unsigned.eq_ignore_ascii_case(word.as_bytes())) =>
            {
                self.anomalies.non_finite = true;
                token
            }
            _ => return Err(Stop::Expected("a value")),
        };
        self.at += raw.len();
        Ok(token)
    }

    /// Checks an object or array of any depth.
    #[inline(never)]
    fn container(&mut self) -> Result<Token<'a>, Stop> {
        // Work on a copy, so that the scanner stays in registers. See `with_copy`.
        self.with_copy(Self::container_in_place)
    }

    #[inline(always)]
    fn container_in_place(&mut self) -> Result<Token<'a>, Stop> {
        let start = self.at;
        let mut open = Brackets::default();
        loop {
            match self.peek()? {
                opener @ (b'{' | b'[') => {
                    open.push(opener);
                    self.at += 1;
                }
                first => {
                    if first == b'"' {
                        self.string()?
                    } else {
                        self.bare()?
                    };
                    self.separator(open.closer())?;
                }
            }
            while self.closes(open.closer())? {
                if open.pop_is_last() {
                    return Ok(Token { raw: self.since(start), kind: TokenKind::Container });
                }
                self.separator(open.closer())?;
            }
            if open.closer() == b'}' {
                self.key()?;
            }
        }
    }
}

/// The stack of open brackets. Each takes one bit, so only depths over 64 allocate.
#[derive(Default)]
struct Brackets {
    depth: usize,
    innermost: u64,
    outer: Vec<u64>,
}

impl Brackets {
    fn push(&mut self, opener: u8) {
        if self.depth > 0 && self.depth.is_multiple_of(64) {
            self.outer.push(self.innermost);
        }
        self.innermost = self.innermost << 1 | u64::from(opener == b'{');
        self.depth += 1;
    }

    fn closer(&self) -> u8 {
        if self.innermost & 1 == 1 { b'}' } else { b']' }
    }

    fn pop_is_last(&mut self) -> bool {
        self.depth -= 1;
        self.innermost >>= 1;
        if self.depth.is_multiple_of(64) {
            self.innermost = self.outer.pop().unwrap_or_default();
        }
        self.depth == 0
    }
}
