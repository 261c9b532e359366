//! What one text of a search matches. Case is always ignored.

use flamewalk_core::{normalized_name, same_bytes};
use flamewalk_formats::any_scalar;
use regex_lite::{Regex, RegexBuilder};

pub(super) enum Pattern {
    /// In lower case.
    Text(String),
    /// The text, and its [`number`].
    Number(String, String),
    Regex(Regex),
}

impl Pattern {
    pub(super) fn new(text: &str, is_regex: bool) -> Result<Pattern, String> {
        if !is_regex {
            let text = text.to_lowercase();
            let number =
                number(&text).map(|number| Pattern::Number(text.clone(), number.to_owned()));
            return Ok(number.unwrap_or(Pattern::Text(text)));
        }
        let regex = RegexBuilder::new(text).case_insensitive(true).build();
        regex.map(Pattern::Regex).map_err(|error| format!("not a regular expression: {error}"))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        match self {
            Pattern::Text(pattern) if text.is_ascii() && !pattern.is_empty() => text
                .as_bytes()
                .windows(pattern.len())
                .any(|it| it.eq_ignore_ascii_case(pattern.as_bytes())),
            Pattern::Text(pattern) => text.to_lowercase().contains(pattern),
            Pattern::Number(pattern, _) => text.contains(pattern),
            Pattern::Regex(regex) => regex.is_match(text),
        }
    }

    /// In a name, a star also stands for a number, so that `Step#*` finds `Step#12`.
    pub(super) fn is_in_name(&self, name: &str) -> bool {
        let has_star = matches!(self, Pattern::Text(text) if text.len() > 1 && text.contains('*'));
        self.is_in(name) || has_star && self.is_in(&normalized_name(name))
    }

    /// Whether the pattern is all of the text. Numbers are compared by value.
    pub(super) fn equals(&self, text: &str) -> bool {
        match self {
            Pattern::Text(pattern) => {
                text.len() == pattern.len() && text.eq_ignore_ascii_case(pattern)
                    || !text.is_ascii() && text.to_lowercase() == *pattern
            }
            Pattern::Number(_, sought) => {
                number(text).is_some_and(|it| same_bytes(sought.as_bytes(), it.as_bytes()))
            }
            Pattern::Regex(regex) => regex.find(text).is_some_and(|it| it.len() == text.len()),
        }
    }

    /// Matches the JSON of an argument's values. Numbers must be equal, so that 42 does not find
    /// 420. With `is_whole`, so must texts.
    pub(super) fn is_in_values(&self, json: &str, is_whole: bool) -> bool {
        let is_in_scalar = &mut |scalar: &str| match self {
            _ if is_whole => self.equals(scalar),
            Pattern::Number(..) if number(scalar).is_some() => self.equals(scalar),
            _ => self.is_in(scalar),
        };
        any_scalar(json.as_bytes(), is_in_scalar) || self.is_in_structure(json, is_whole)
    }

    /// A list or an object, such as `[8, 3]`, matches whatever its spaces.
    fn is_in_structure(&self, json: &str, is_whole: bool) -> bool {
        let Pattern::Text(text) = self else { return false };
        text.starts_with(['[', '{']) && json.contains(['[', '{']) && {
            let [sought, json] =
                [text, json].map(|it| it.split_whitespace().collect::<String>().to_lowercase());
            if is_whole { json == sought } else { json.contains(&sought) }
        }
    }
}

/// If `text` is a decimal number, returns it without trailing zeros: `1.50` becomes `1.5`.
fn number(text: &str) -> Option<&str> {
    if !text.is_empty() && text.as_bytes().iter().all(u8::is_ascii_digit) {
        return Some(text);
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_number =
        !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit());
    is_number.then(|| {
        if whole == digits { text } else { text.trim_end_matches('0').trim_end_matches('.') }
    })
}
