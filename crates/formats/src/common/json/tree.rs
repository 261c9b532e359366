//! A JSON value that borrows its text. It takes a tenth of the memory of a `serde_json` value.

use std::borrow::Cow;
use std::ops::Index;

use flamewalk_core::CompactSort;

use super::scanner::{Scanner, Stop, Token, TokenKind};
use super::writer::write_string;

/// An object with more members is sorted by key, so that looking one up stays quick.
const MAX_UNSORTED: usize = 256;

type Member<'a> = (Cow<'a, str>, Json<'a>);

#[derive(Default)]
pub(crate) enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(&'a str),
    Text(Cow<'a, str>),
    List(Box<[Json<'a>]>),
    Object(Box<[Member<'a>]>),
}

impl<'a> Json<'a> {
    /// `text` is valid JSON of bounded depth, as [`buffering`](crate::common::buffering) gives it.
    pub(crate) fn parse(text: &'a str) -> Json<'a> {
        let mut parser = Parser { text, members: Vec::with_capacity(32) };
        parser.value(&mut Scanner::new(text.as_bytes(), 0)).unwrap_or_default()
    }

    /// If the key occurs twice, the last wins.
    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&Json<'a>> {
        let mut members = self.members();
        if members.len() > MAX_UNSORTED {
            let end = members.partition_point(|it| *it.0 <= *key);
            members = &members[end.saturating_sub(1)..end];
        }
        members.iter().rfind(|it| it.0 == key).map(|it| &it.1)
    }

    /// The value of the first of `keys` that is present and not null.
    pub(crate) fn first(&self, keys: &[&str]) -> &Json<'a> {
        keys.iter().map(|&key| &self[key]).find(|it| !it.is_null()).unwrap_or(&Json::Null)
    }

    /// Empty unless this is an object.
    pub(crate) fn members(&self) -> &[Member<'a>] {
        if let Json::Object(members) = self { members } else { &[] }
    }

    /// Empty unless this is a list.
    pub(crate) fn items(&self) -> &[Json<'a>] {
        self.as_array().unwrap_or_default()
    }

    pub(crate) fn as_array(&self) -> Option<&[Json<'a>]> {
        if let Json::List(items) = self { Some(items) } else { None }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Json::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_f64(&self) -> Option<f64> {
        let Json::Number(digits) = self else { return None };
        digits.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The digits of a number, which may be in a string.
    pub(crate) fn digits(&self) -> Option<&str> {
        if let Json::Number(digits) = self { Some(digits) } else { self.as_str() }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }

    pub(crate) fn is_true(&self) -> bool {
        matches!(self, Json::Bool(true))
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Json::Number(_))
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self, Json::Object(_))
    }

    /// Writes the value with no white space.
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        match self {
            Json::Null => out.extend(b"null"),
            Json::Bool(flag) => out.extend(if *flag { &b"true"[..] } else { b"false" }),
            Json::Number(digits) => out.extend(digits.as_bytes()),
            Json::Text(text) => write_string(text.as_bytes(), out),
            Json::List(items) => super::write_list(items, out, Json::write),
            Json::Object(members) => {
                super::write_object(members.iter().map(|it| (&*it.0, &it.1)), out, Json::write)
            }
        }
    }
}

/// A missing member is null.
impl<'a> Index<&str> for Json<'a> {
    type Output = Json<'a>;

    #[inline]
    fn index(&self, key: &str) -> &Json<'a> {
        self.get(key).unwrap_or(&Json::Null)
    }
}

impl PartialEq<&str> for Json<'_> {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == Some(text)
    }
}

struct Parser<'a> {
    text: &'a str,
    /// The members of the objects that are open. Each object is then allocated once, at its size.
    members: Vec<Member<'a>>,
}

impl<'a> Parser<'a> {
    fn value(&mut self, scanner: &mut Scanner<'a>) -> Result<Json<'a>, Stop> {
        Ok(match scanner.peek()? {
            b'{' => {
                let outer = self.members.len();
                scanner.members(|scanner, key| {
                    let member = (self.text_of(key), self.value(scanner)?);
                    self.members.push(member);
                    Ok(())
                })?;
                let mut members: Box<[Member]> = self.members.drain(outer..).collect();
                if members.len() > MAX_UNSORTED {
                    members.sort_compactly(|a, b| a.0.cmp(&b.0));
                }
                Json::Object(members)
            }
            b'[' => {
                let mut items = Vec::new();
                scanner.items(|scanner| self.value(scanner).map(|item| items.push(item)))?;
                Json::List(items.into())
            }
            _ => match scanner.value()? {
                Token { kind: TokenKind::Absent, .. } => Json::Null,
                Token { kind: TokenKind::Bare, raw: [first @ (b't' | b'f'), ..] } => {
                    Json::Bool(*first == b't')
                }
                Token { kind: TokenKind::Bare, raw } => Json::Number(self.part(raw)),
                string => Json::Text(self.text_of(string)),
            },
        })
    }

    #[inline]
    fn text_of(&self, string: Token<'a>) -> Cow<'a, str> {
        match string.kind {
            TokenKind::Escaped => string.to_text_lossy().into(),
            _ => self.part(string.raw).into(),
        }
    }

    /// The text of bytes that lie within `self.text`, without checking them again.
    #[inline]
    fn part(&self, raw: &[u8]) -> &'a str {
        &self.text[raw.as_ptr().addr() - self.text.as_ptr().addr()..][..raw.len()]
    }
}
