//! Parses one line of a sentence's tree, without its indent. Nothing in a line is quoted, so it is
//! parsed from the right.

use flamewalk_core::same_bytes;

const TYPES: [&str; 9] = [
    "boolean",
    "integer",
    "extended",
    "rational",
    "float",
    "complex",
    "character",
    "symbol",
    "boxed",
];
/// The known labels, without the number or parenthesized remark that may follow them.
const LABELS: [&str; 16] = [
    "x",
    "y",
    "in",
    "falls back to",
    "index",
    "value",
    "test",
    "body",
    "else",
    "otherwise",
    "source",
    "subject",
    "case",
    "catch",
    "catcht",
    "sentence",
];
/// The first words of control structures.
const CONTROLS: [&str; 16] = [
    "if",
    "while",
    "for",
    "select",
    "try",
    "return",
    "continue",
    "break",
    "until",
    "repeat",
    "branch",
    "guard",
    "conditional",
    "label",
    "goto",
    "throw",
];

#[derive(Debug, PartialEq)]
pub(super) enum Line<'a> {
    /// Describes the verb of the step above it.
    Verb,
    /// Names the edge to the lines under it.
    Label(&'a str),
    Step(Step<'a>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Step<'a> {
    pub(super) head: &'a str,
    pub(super) result: Option<Array<'a>>,
    /// The text in square brackets at the end of the line.
    pub(super) tag: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Array<'a> {
    pub(super) text: &'a str,
    /// Empty for a scalar.
    pub(super) shape: Vec<u64>,
    pub(super) element_type: &'a str,
}

impl<'a> Line<'a> {
    pub(super) fn parse(text: &'a str) -> Line<'a> {
        let is_rank = |rank: &str| {
            matches!(rank, "_" | "__") || rank.trim_start_matches('_').parse::<i64>().is_ok()
        };
        let ranks = split_at_last(text, "  ranks ").map(|(_, ranks)| ranks.split(' '));
        if ranks.is_some_and(|ranks| ranks.clone().count() == 3 && ranks.clone().all(is_rank)) {
            return Line::Verb;
        }
        match text.strip_suffix(':').filter(|label| is_label(label)) {
            Some(label) => Line::Label(label),
            None => Line::Step(Step::parse(text)),
        }
    }
}

/// Like [`str::rsplit_once`], whose preparation takes longer than searching one line.
fn split_at_last<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let at = text.as_bytes().windows(mark.len()).rposition(|it| same_bytes(it, mark.as_bytes()))?;
    Some((&text[..at], &text[at + mark.len()..]))
}

fn is_label(text: &str) -> bool {
    let bare = [" (falls through)", " (default)"].iter().find_map(|it| text.strip_suffix(it));
    LABELS
        .contains(&bare.unwrap_or(text).trim_end_matches(|it: char| it.is_ascii_digit()).trim_end())
}

impl<'a> Step<'a> {
    fn parse(text: &'a str) -> Step<'a> {
        let whole = Step { head: text, result: None, tag: None };
        let may_have_tag =
            whole.is_kernel() || whole.is_definition() || text.starts_with("assign ·");
        let tagged = text.strip_suffix(']').and_then(|rest| split_at_last(rest, "  ["));
        let (text, tag) =
            tagged.filter(|_| may_have_tag).map_or((text, None), |it| (it.0, Some(it.1)));
        match split_at_last(text, "  → ").and_then(|(head, rest)| Some((head, Array::parse(rest)?)))
        {
            Some((head, result)) => Step { head: head.trim_end(), result: Some(result), tag },
            None => Step { head: text, result: None, tag },
        }
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.head.starts_with("fused kernel (")
    }

    /// Whether libjay prints a result for this step once it has run.
    pub(super) fn yields(&self) -> bool {
        !self.is_definition() && !self.is_control()
    }

    pub(super) fn is_control(&self) -> bool {
        CONTROLS.contains(&self.head.split(' ').next().unwrap_or_default())
    }

    fn is_definition(&self) -> bool {
        let rest =
            ["verb", "adverb", "conjunction"].iter().find_map(|kind| self.head.strip_prefix(kind));
        rest.is_some_and(|rest| rest.starts_with(" definition "))
    }
}

impl<'a> Array<'a> {
    fn parse(text: &'a str) -> Option<Array<'a>> {
        let (shape, element_type) =
            text.strip_suffix(", column-major").unwrap_or(text).rsplit_once(' ')?;
        let shape = match shape {
            "scalar" => Vec::new(),
            _ => shape
                .strip_suffix(" $")?
                .split(' ')
                .map(str::parse)
                .collect::<Result<_, _>>()
                .ok()?,
        };
        TYPES.contains(&element_type).then_some(Array { text, shape, element_type })
    }
}
