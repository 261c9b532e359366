//! One entry: `STAGE.PASS KIND NAME @START:END KEY=VALUE ...`

use std::str::FromStr;

use flamewalk_core::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::api::error::excerpt;

#[derive(Serialize, Deserialize)]
pub(super) struct Remark {
    pub(super) path: Option<String>,
    pub(super) stage: String,
    pub(super) pass: String,
    pub(super) outcome: Outcome,
    pub(super) name: String,
    /// Byte offsets in the source. The display form of a remarks page leaves them out.
    pub(super) span: Option<(u32, u32)>,
    pub(super) args: Map<String, Value>,
    pub(super) line: Option<u64>,
    /// Whether the entry is from the `explained` section. It then excuses a regression, and is not
    /// a real remark.
    pub(super) is_waiver: bool,
}

impl Remark {
    pub(super) fn stage_and_pass(&self) -> String {
        format!("{}.{}", self.stage, self.pass)
    }

    pub(super) fn is_fit_to_explain(&self) -> bool {
        self.outcome == Outcome::Declined
            && self.args.len() == 1
            && self.args.get("reason").is_some_and(Value::is_string)
    }
}

pub(super) fn outcome(kind: &str) -> Option<Outcome> {
    match kind {
        "applied" => Some(Outcome::Applied),
        "missed" => Some(Outcome::Declined),
        "analysis" => Some(Outcome::Analysis),
        _ => None,
    }
}

/// The part of a line that is still to be read. Errors say what was expected there.
pub(super) struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Cursor(line)
    }

    /// The quoted path before an entry.
    pub(super) fn path(&mut self) -> Result<String, String> {
        let path = self.string()?;
        self.expect(' ').map(|()| path)
    }

    pub(super) fn only_path(&mut self) -> Result<String, String> {
        let path = self.string()?;
        if self.0.is_empty() { Ok(path) } else { Err(self.expected("the end of the line")) }
    }

    pub(super) fn remark(&mut self) -> Result<Remark, String> {
        let stage = self.word_before('.')?;
        let pass = self.word_before(' ')?;
        let outcome = self.token("`applied`, `missed` or `analysis`", outcome)?;
        self.expect(' ')?;
        let name = self.word()?;
        let span = self.skip(" @").then(|| self.span()).transpose()?;
        let mut args = Map::new();
        while !self.0.is_empty() {
            self.expect(' ')?;
            let key = self.word_before('=')?;
            if args.insert(key.clone(), self.value()?).is_some() {
                return Err(format!("the argument {key:?} is given twice"));
            }
        }
        Ok(Remark {
            path: None,
            stage,
            pass,
            outcome,
            name,
            span,
            args,
            line: None,
            is_waiver: false,
        })
    }

    fn span(&mut self) -> Result<(u32, u32), String> {
        const OFFSET: &str = "an offset below 2^32, with no leading zero";
        let start = self.token(OFFSET, number)?;
        self.expect(':')?;
        let end = self.token(OFFSET, number)?;
        if start <= end { Ok((start, end)) } else { Err("the span ends before it starts".into()) }
    }

    fn value(&mut self) -> Result<Value, String> {
        if self.0.starts_with('"') {
            return self.string().map(Value::from);
        }
        self.token("`true`, `false`, a 64-bit integer or a quoted string", |text| {
            text.parse::<bool>().ok().map(Value::from).or(number::<i64>(text).map(Value::from))
        })
    }

    fn string(&mut self) -> Result<String, String> {
        self.expect('"')?;
        let mut text = String::new();
        loop {
            let (plain, rest) = self.0.split_at(self.0.find(['"', '\\']).unwrap_or(self.0.len()));
            text.push_str(plain);
            self.0 = rest;
            if !self.skip("\\") {
                return self.expect('"').map(|()| text);
            }
            text.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char, String> {
        const ESCAPES: [(&str, char); 5] =
            [("\"", '"'), ("\\", '\\'), ("n", '\n'), ("r", '\r'), ("t", '\t')];
        if let Some((_, character)) = ESCAPES.into_iter().find(|(letter, _)| self.skip(letter)) {
            return Ok(character);
        }
        let digits = self.0.strip_prefix('u').and_then(|rest| rest.get(..4));
        let digits = digits.filter(|digits| digits.bytes().all(|it| it.is_ascii_hexdigit()));
        let character = digits.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        let character = character.ok_or_else(|| self.expected("an escape that vize knows"))?;
        self.0 = &self.0["uXXXX".len()..];
        Ok(character)
    }

    fn word_before(&mut self, separator: char) -> Result<String, String> {
        let word = self.word()?;
        self.expect(separator).map(|()| word)
    }

    fn word(&mut self) -> Result<String, String> {
        self.token("a name of small letters, digits and inner hyphens", |text| {
            (!text.is_empty() && text.trim_matches('-') == text).then(|| text.to_owned())
        })
    }

    /// Takes a run of the characters that names and numbers are made of.
    fn token<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let rest = self.0.trim_start_matches(|it| matches!(it, 'a'..='z' | '0'..='9' | '-'));
        let value =
            parse(&self.0[..self.0.len() - rest.len()]).ok_or_else(|| self.expected(what))?;
        self.0 = rest;
        Ok(value)
    }

    fn expect(&mut self, character: char) -> Result<(), String> {
        let rest = self.0.strip_prefix(character);
        self.0 = rest.ok_or_else(|| self.expected(&format!("{character:?}")))?;
        Ok(())
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.0 {
            "" => format!("expected {what}, found the end of the line"),
            rest => format!("expected {what}, found {:?}", excerpt(rest.as_bytes())),
        }
    }
}

/// Parses a number only as vize writes it: no leading zero, and no `-0`.
fn number<T: FromStr + ToString>(text: &str) -> Option<T> {
    text.parse().ok().filter(|number: &T| number.to_string() == text)
}
