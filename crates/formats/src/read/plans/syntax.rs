//! What the plans that are printed as text have in common: brackets, numbers and indented trees.

use flamewalk_core::Place;
use serde_json::Value;

use crate::api::error::ReadError;

/// The readers recurse, and a browser gives them 1 MB of stack.
const MAX_DEPTH: usize = 290;

/// Follows the brackets and quotes of an expression.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    depth: usize,
    quote: Option<char>,
}

impl Nesting {
    pub(super) fn after(mut self, text: &str) -> Nesting {
        text.chars().for_each(|it| self.push(it));
        self
    }

    pub(super) fn is_open(self) -> bool {
        self.depth > 0 || self.quote.is_some()
    }

    fn push(&mut self, character: char) {
        match character {
            _ if self.quote.is_some() => _ = self.quote.take_if(|it| *it == character),
            '\'' | '"' => self.quote = Some(character),
            '(' | '[' | '{' => self.depth += 1,
            ')' | ']' | '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

/// Splits at each `separator` that is outside brackets and quotes, and drops empty parts.
pub(super) fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut nesting) = (Vec::new(), 0, Nesting::default());
    for (at, character) in text.char_indices() {
        if !nesting.is_open() && at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
        nesting.push(character);
    }
    parts.push(&text[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// A number if the text is one, and otherwise a string.
pub(super) fn scalar(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Number)
}

/// The seconds of a time such as `20.0ms`.
pub(super) fn seconds(text: &str) -> Option<f64> {
    let units = [("ns", 1e9), ("µs", 1e6), ("μs", 1e6), ("us", 1e6), ("ms", 1e3), ("s", 1.0)];
    let read =
        |(unit, size): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? / size);
    units.into_iter().find_map(read).filter(|it| it.is_finite())
}

/// A line, and the lines that are indented under it.
pub(super) struct Indented<'a> {
    pub(super) text: &'a str,
    pub(super) number: u64,
    pub(super) children: Vec<Indented<'a>>,
}

/// Each line is its number, its indent and its text. Returns the lines that are under no other.
pub(super) fn nest<'a>(
    lines: impl IntoIterator<Item = (u64, usize, &'a str)>,
) -> Result<Vec<Indented<'a>>, ReadError> {
    let (mut open, mut roots) = (Vec::<(usize, Indented)>::new(), Vec::new());
    for line in lines.into_iter().map(Some).chain([None]) {
        while let Some((_, closed)) = open.pop_if(|it| line.is_none_or(|line| it.0 >= line.1)) {
            open.last_mut().map_or(&mut roots, |it| &mut it.1.children).push(closed);
        }
        if let Some((number, indent, text)) = line {
            check_depth(open.len(), number)?;
            open.push((indent, Indented { text, number, children: Vec::new() }));
        }
    }
    Ok(roots)
}

pub(super) fn check_depth(depth: usize, line: u64) -> Result<(), ReadError> {
    if depth < MAX_DEPTH {
        return Ok(());
    }
    Err(ReadError::Malformed {
        place: Place::Line(line),
        problem: format!("the plan is nested more than {MAX_DEPTH} deep, which is the limit"),
        advice: "Explain a part of the query",
    })
}
