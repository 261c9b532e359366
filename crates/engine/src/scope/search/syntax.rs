//! Cuts a search into terms, and a term into a key, an operator and a value.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Contains,
    Equals,
    Differs,
    /// Holds if the frame's number compares so with the value, or, if the flag is set, equals it.
    Compares(Ordering, bool),
}

/// The longer signs come first.
const OPERATORS: [(&str, Operator); 7] = [
    ("!=", Operator::Differs),
    (">=", Operator::Compares(Ordering::Greater, true)),
    ("<=", Operator::Compares(Ordering::Less, true)),
    (":", Operator::Contains),
    ("=", Operator::Equals),
    (">", Operator::Compares(Ordering::Greater, false)),
    ("<", Operator::Compares(Ordering::Less, false)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition<'a> {
    pub(super) key: &'a str,
    pub(super) operator: Operator,
    pub(super) value: &'a str,
}

pub(super) fn unquoted(text: &str) -> &str {
    let inner = text.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inner.filter(|it| !it.contains('"')).unwrap_or(text)
}

/// Each way to read the text as a condition. A key may contain `:`, but `::` is never split.
pub(super) fn conditions(text: &str) -> impl Iterator<Item = Condition<'_>> {
    const MOST: usize = 4;
    let quoted_key =
        text.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |end| end + 2);
    let at_sign = move |(at, _): (usize, &str)| {
        let (key, rest) = text.split_at(at);
        let (sign, operator) = OPERATORS.into_iter().find(|(sign, _)| rest.starts_with(sign))?;
        let value = &rest[sign.len()..];
        let is_part_of_sign = match operator {
            Operator::Contains => key.ends_with(':') || value.starts_with(':'),
            _ => key.ends_with(['!', '<', '>', '=']),
        };
        let (key, value) = (unquoted(key.trim()), unquoted(value.trim()));
        (at >= quoted_key && !is_part_of_sign && !key.is_empty()).then_some(Condition {
            key,
            operator,
            value,
        })
    };
    text.match_indices([':', '=', '<', '>', '!']).filter_map(at_sign).take(MOST)
}

/// Cuts the text at the spaces that are outside quotes and brackets. Words stay together around a
/// lone operator, as in `rows > 5`, and where they make a key that `is_key` knows.
pub(super) fn terms(text: &str, is_key: impl Fn(&str) -> bool) -> Vec<&str> {
    const MAX_WORDS_OF_A_KEY: usize = 8;
    let (mut terms, mut depth, mut is_quoted) = (Vec::<(usize, usize)>::new(), 0_u32, false);
    let is_space = |it: char| {
        is_quoted ^= it == '"';
        match it {
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        it.is_whitespace() && depth == 0 && !is_quoted
    };
    let (mut at, mut joins_next) = (0, false);
    for piece in text.split_inclusive(is_space) {
        let (mut start, word) = (at, piece.trim_end());
        at += piece.len();
        if word.is_empty() {
            continue;
        }
        let (end, is_sign) = (start + word.len(), OPERATORS.iter().any(|it| it.0 == word));
        let follows_colon =
            text[..start].trim_end().ends_with(':') && word.starts_with(['[', '{', '"']);
        if is_sign || joins_next || follows_colon {
            start = terms.pop().map_or(start, |last| last.0);
        }
        joins_next = is_sign;
        let starts_key = |&(from, _): &(usize, usize)| {
            conditions(text[from..end].trim_start_matches('-'))
                .any(|it| is_key(it.key) && it.key.len() > start - from - 1)
        };
        let nearby = terms.len().saturating_sub(MAX_WORDS_OF_A_KEY);
        if let Some(first) = terms[nearby..].iter().position(starts_key) {
            start = terms[nearby + first].0;
            terms.truncate(nearby + first);
        }
        terms.push((start, end));
    }
    terms.into_iter().map(|(start, end)| &text[start..end]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_end_at_spaces_outside_keys_quotes_and_brackets() {
        for (text, expected) in [
            (" scan  -rows>5 ", "scan|-rows>5"),
            ("rows >= 5 scan", "rows >= 5|scan"),
            ("mm Input Dims:[8, 3] x", "mm|Input Dims:[8, 3]|x"),
            ("-Input Dims: [8, 3]", "-Input Dims: [8, 3]"),
            ("Input Dims > 4 Input", "Input Dims > 4|Input"),
            (r#""Seq Scan" why:"no [ key" rows: x"#, r#""Seq Scan"|why:"no [ key"|rows:|x"#),
        ] {
            assert_eq!(terms(text, |key| key == "Input Dims").join("|"), expected);
        }
    }

    #[test]
    fn a_term_is_split_at_each_operator() {
        let read =
            |text| Vec::from_iter(conditions(text).map(|it| (it.key, it.operator, it.value)));
        assert_eq!(
            read("a:b:c"),
            [("a", Operator::Contains, "b:c"), ("a:b", Operator::Contains, "c")]
        );
        assert_eq!(read("rows <= 5"), [("rows", Operator::Compares(Ordering::Less, true), "5")]);
        assert_eq!(read(r#""a:b"!="c d""#), [("a:b", Operator::Differs, "c d")]);
        assert_eq!((read("aten::mm"), read(r#""a:b""#)), (vec![], vec![]));
    }
}
