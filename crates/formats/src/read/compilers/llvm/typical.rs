//! A fast path for a document that is laid out just as LLVM writes it.
//!
//! It gives up at the first surprise. The document is then read by [`yaml`](super::yaml), which is
//! also its oracle in the tests.

use crate::read::compilers::remark::{DebugLoc, Fields};

/// Deeper than any key that a wrapped location can belong to.
const WRAPPED: &str = "\n        ";

pub(super) fn parse(text: &str) -> Option<Fields> {
    let mut cursor = Cursor(text.strip_prefix("--- !")?);
    let tag = cursor.word()?.to_owned();
    let (pass, name) = (cursor.field("\nPass:")?, cursor.field("\nName:")?);
    let place = cursor.place("\nDebugLoc:")?;
    let (function, hotness) = (cursor.field("\nFunction:")?, cursor.field("\nHotness:")?);
    let (has_args, mut args) = (cursor.takes("\nArgs:"), Vec::with_capacity(16));
    while has_args && cursor.takes("\n  - ") {
        let key = cursor.word().filter(|&key| key != "DebugLoc")?.to_owned();
        args.push((key, cursor.field(":")??, cursor.place("\n    DebugLoc:")?));
    }
    (cursor.0 == "\n").then_some(Fields {
        tag,
        pass,
        name,
        function,
        place,
        hotness,
        args: Some(args),
    })
}

/// The text that is left.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn takes(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    /// Consumes a run of ASCII, which must not be empty.
    #[inline(always)]
    fn run(&mut self, accepts: impl Fn(u8) -> bool) -> Option<&'a str> {
        let run;
        (run, self.0) = self.0.split_at(self.0.bytes().take_while(|&it| accepts(it)).count());
        (!run.is_empty()).then_some(run)
    }

    fn word(&mut self) -> Option<&'a str> {
        const MAX_KEY_BYTES: usize = 1000;
        self.run(|byte| byte.is_ascii_alphanumeric()).filter(|word| word.len() < MAX_KEY_BYTES)
    }

    /// The inner `None` means that the key is not there.
    #[inline(always)]
    fn field(&mut self, key: &str) -> Option<Option<String>> {
        if !self.takes(key) {
            return Some(None);
        }
        self.run(|byte| byte == b' ')?;
        self.scalar().map(Some)
    }

    fn scalar(&mut self) -> Option<String> {
        if !self.takes("'") {
            let is_plain = |byte: u8| {
                byte.is_ascii_alphanumeric()
                    || matches!(byte, b'_' | b'.' | b'/' | b'$' | b'-' | b' ')
            };
            let text = self.run(is_plain).filter(|it| !it.starts_with('-') && !it.ends_with(' '));
            return text.map(str::to_owned);
        }
        let mut text = String::new();
        loop {
            text.extend(self.run(|byte| matches!(byte, b' '..=b'~') && byte != b'\''));
            if !self.takes("''") {
                return self.takes("'").then_some(text);
            }
            text.push('\'');
        }
    }

    #[inline(always)]
    fn place(&mut self, key: &str) -> Option<Option<DebugLoc>> {
        if !self.takes(key) {
            return Some(None);
        }
        self.run(|byte| byte == b' ')?;
        let file = self.field("{ File:")??;
        let (line, column) = (self.number("Line: ")?, self.number("Column: ")?);
        self.takes(" }").then(|| DebugLoc::new(file, line, column))
    }

    /// Consumes a comma, and a later member of a location.
    #[inline(always)]
    fn number(&mut self, key: &str) -> Option<&'a str> {
        self.takes(",").then_some(())?;
        let is_apart = self.takes(" ") | self.takes(WRAPPED);
        self.run(|byte| byte == b' ');
        (is_apart && self.takes(key)).then(|| self.run(|byte| byte.is_ascii_digit()))?
    }
}

#[cfg(test)]
mod tests {
    use super::super::yaml;

    const REMARK: &str = "--- !Missed
Pass:            loop-vectorize
Name:            NoDefinition
DebugLoc:        { File: 'a, ''b'': c.cpp', \n                   Line: 5, Column: 27 }
Function:        _Z5chaini
Hotness:         30
Args:
  - String:          ''' will not be: '''
  - Callee:          a.b
    DebugLoc:        { File: src/a.c, Line: 0, Column: 1 }
  - Reason:          always inline attribute
  - Empty:           ''
";

    #[test]
    fn whatever_it_accepts_is_what_the_yaml_parser_reads() {
        assert!(super::parse(REMARK).is_some());
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..30_000 {
            let mut text = REMARK.to_owned();
            for _ in 0..rng.usize(1..3) {
                let at = rng.usize(..text.len() - 1);
                let new = rng.choice([
                    "", "", " ", "\n", "'", ",", "-", ":", "#", "x", "0", "}", ".", "\t", "\"",
                ]);
                text.replace_range(at..at + rng.usize(..2), new.unwrap());
            }
            let Some(fields) = super::parse(&text) else { continue };
            assert_eq!(Ok(fields), yaml::parse(&text), "{text}");
            accepted += 1;
        }
        assert!(accepted > 3000, "{accepted}");
    }
}
