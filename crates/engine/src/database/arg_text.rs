//! The text of an argument's value, which a column holds as JSON.

use std::borrow::Cow;

use flamewalk_core::Number;
use flamewalk_formats::{parse_value, with_symbols_demangled};
use serde_json::Value;

/// What takes the place of template arguments.
pub(crate) const FOLDED_TEMPLATE: &str = "<…>";

/// The one spelling of a value, or `None` if `json` is known to be that. `null` becomes empty.
pub(super) fn compact_json(json: &str) -> Option<String> {
    let is_plain = match json.as_bytes() {
        [b'"', inner @ .., b'"'] => inner.iter().all(|&byte| byte >= b' ' && byte != b'\\'),
        digits => digits.iter().all(u8::is_ascii_digit),
    };
    let compact = |value: Value| if value.is_null() { String::new() } else { value.to_string() };
    (!is_plain).then(|| compact(parse_value(json)))
}

/// A string's content, or `None` if the value is no string.
pub(crate) fn string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') {
        parse_value(json).as_str().map(|it| it.to_owned().into())
    } else {
        Some(inner.into())
    }
}

/// The value as a label or a row of the table shows it.
pub(crate) fn shown(json: &str) -> String {
    match string(json) {
        Some(text) => with_symbols_demangled(&text).into_owned(),
        None if json.contains('"') => json.to_owned(),
        None => json.replace(',', ", "),
    }
}

/// Many producers write every argument as a string, so a number in quotes counts too.
pub(crate) fn number(json: &str) -> Option<Number> {
    let text = json.trim_matches('"');
    let real = || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Number::Real);
    text.parse().ok().map(Number::Whole).or_else(real)
}

/// The JSON of a string with its template arguments folded, if it is a string that has any.
pub(crate) fn json_without_templates(json: &str) -> Option<String> {
    let folded = without_templates(&with_symbols_demangled(&string(json)?))?;
    Some(Value::String(folded).to_string())
}

/// Turns `map<int, vector<char>>::find` into `map<…>::find`. Returns `None` if nothing changes.
pub(crate) fn without_templates(text: &str) -> Option<String> {
    let (mut folded, mut copied, mut depth, mut opened) = (String::new(), 0, 0, 0);
    for (at, mark) in text.match_indices(['<', '>']) {
        let before = &text[..at];
        let is_operator = before.trim_end_matches(['<', '>', '=', '-']).ends_with("operator");
        let follows_name = before.ends_with(|it: char| it.is_alphanumeric() || it == '_');
        match mark {
            _ if is_operator => {}
            "<" if depth > 0 => {
                depth += u32::from(
                    !before.ends_with([' ', '<']) || !text[at + 1..].starts_with([' ', '<', '=']),
                )
            }
            "<" if follows_name => (depth, opened) = (1, at),
            ">" if depth > 0 && !before.ends_with('-') => {
                depth -= 1;
                if depth == 0 {
                    folded.extend([&text[copied..opened], FOLDED_TEMPLATE]);
                    copied = at + 1;
                }
            }
            _ => {}
        }
    }
    (copied > 0).then(|| folded + &text[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_template_arguments_are_folded() {
        for (name, expected) in [
            ("std::__and_<std::is_same<A, B>, C>", Some("std::__and_<…>")),
            ("map<int, vector<char> >::find<K>(K)", Some("map<…>::find<…>(K)")),
            ("ostream<char>::operator<<(int)", Some("ostream<…>::operator<<(int)")),
            ("f<&A::operator>, (1 < 2), auto() -> int>", Some("f<…>")),
            ("ptr<T>::operator->", Some("ptr<…>::operator->")),
            ("<module>", None),
            ("a<b", None),
        ] {
            assert_eq!(without_templates(name).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn equal_values_have_one_spelling() {
        let spellings = ["[1, 2]", r#""\u0061""#, "null", "12", r#""a""#].map(compact_json);
        assert_eq!(
            spellings.each_ref().map(Option::as_deref),
            [Some("[1,2]"), Some(r#""a""#), Some(""), None, None]
        );
    }
}
