//! Matches a whole line against a template such as `reduce {rule}: {array} -> {output}`.
//!
//! Vortex quotes nothing, and field names and rule labels may hold spaces, brackets and `=`, so a
//! line cannot be split. Each hole takes the shortest text that lets the rest of the line match.

use flamewalk_core::same_bytes;

/// What a hole accepts. It follows from the hole's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// `ENCODING(DTYPE, len=N)`
    Array,
    /// Any text.
    Label,
    Number,
    Boolean,
    /// Letters, digits and `_-[]`.
    Word,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Placeholder {
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    /// The literal text between this hole and the next.
    then: &'static str,
}

#[derive(Debug)]
pub(super) struct Template {
    prefix: &'static str,
    pub(super) holes: Vec<Placeholder>,
}

/// The text of each hole.
pub(super) type Captures<'a> = [&'a str; 7];

enum Failure {
    /// The match failed here, but an earlier hole could take more text and try again.
    Here,
    /// An open-ended hole found no end. Starting further right would not help, so matching gives up
    /// at once, which keeps it linear.
    Anywhere,
}

impl Template {
    pub(super) fn new(text: &'static str) -> Template {
        let mut pieces = text.split('{');
        let prefix = pieces.next().unwrap_or_default();
        let holes = pieces.filter_map(|piece| piece.split_once('}'));
        Template {
            prefix,
            holes: holes
                .map(|(name, then)| Placeholder { name, shape: shape(name), then })
                .collect(),
        }
    }

    /// Fills in the holes to make a line: the reverse of [`Self::matches`].
    pub(super) fn spell<'a>(&self, field: impl Fn(&str) -> &'a str) -> String {
        let rest = self.holes.iter().flat_map(|hole| [field(hole.name), hole.then]);
        [self.prefix].into_iter().chain(rest).collect()
    }

    #[inline]
    pub(super) fn matches<'a>(&self, line: &'a str) -> Option<Captures<'a>> {
        let rest = after(line, self.prefix)?;
        let mut captures = Captures::default();
        fill(&self.holes, rest, &mut captures).ok().map(|()| captures)
    }
}

/// Like [`str::strip_prefix`], but with no call to `memcmp`, which takes longer on such short text.
#[inline(always)]
fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    same_bytes(start.as_bytes(), prefix.as_bytes()).then_some(rest)
}

fn shape(name: &str) -> Shape {
    match name {
        "root" | "input" | "output" | "array" | "parent" | "child" | "current" | "stack_parent"
        | "encoding" => Shape::Array,
        "rule" | "kernel" | "target" => Shape::Label,
        "slot" | "number" => Shape::Number,
        "session" | "changed" | "builder_active" | "reached_target" | "canonical" => Shape::Boolean,
        _ => Shape::Word,
    }
}

fn fill<'a>(holes: &[Placeholder], text: &'a str, captures: &mut [&'a str]) -> Result<(), Failure> {
    let Some((hole, later)) = holes.split_first() else {
        return if text.is_empty() { Ok(()) } else { Err(Failure::Here) };
    };
    let mut attempt = |len: usize| {
        let rest = after(&text[len..], hole.then).ok_or(Failure::Here)?;
        captures[0] = &text[..len];
        fill(later, rest, &mut captures[1..])
    };
    match hole.shape {
        Shape::Number => attempt(leading(text, |byte| byte.is_ascii_digit())?),
        Shape::Word => attempt(leading(text, |byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'[' | b']')
        })?),
        Shape::Boolean => attempt(
            ["true", "false"]
                .iter()
                .find(|word| text.starts_with(*word))
                .ok_or(Failure::Here)?
                .len(),
        ),
        Shape::Label => {
            let first = hole.then.bytes().next().unwrap_or(b' ');
            // In `Push { limit: Some(3) }: …`, the first colon is followed by what
            // looks like an array.
            first_fit(outside_braces(text, first), &mut attempt)
                .or_else(|_| first_fit(memchr::memchr_iter(first, text.as_bytes()), attempt))
        }
        Shape::Array => {
            let encoding = leading(text, |byte| {
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
            })?;
            if !text[encoding..].starts_with('(') {
                return Err(Failure::Here);
            }
            let closers = memchr::memchr_iter(b')', text.as_bytes());
            first_fit(closers.filter(|&at| ends_in_length(&text[..at])).map(|at| at + 1), attempt)
        }
    }
}

fn first_fit(
    lengths: impl Iterator<Item = usize>,
    attempt: impl FnMut(usize) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let decided = lengths.map(attempt).find(|result| !matches!(result, Err(Failure::Here)));
    decided.unwrap_or(Err(Failure::Anywhere))
}

/// The positions of `wanted` that are outside the braces and strings of Rust's `Debug` output.
fn outside_braces(text: &str, wanted: u8) -> impl Iterator<Item = usize> {
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        match (byte, in_string) {
            (b'"', _) if !is_escaped => in_string = !in_string,
            (b'{', false) => depth += 1,
            (b'}', false) => depth -= 1,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
        (byte == wanted && depth == 0 && !in_string).then_some(at)
    })
}

/// The length of the run of accepted bytes that `text` starts with, which must not be empty.
fn leading(text: &str, accepts: impl Fn(u8) -> bool) -> Result<usize, Failure> {
    Some(text.bytes().take_while(|&byte| accepts(byte)).count())
        .filter(|&len| len > 0)
        .ok_or(Failure::Here)
}

fn ends_in_length(text: &str) -> bool {
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    digits > 0 && text.as_bytes()[..text.len() - digits].ends_with(b", len=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_take_the_least_that_fits() {
        let template = Template::new("reduce {rule}: {array} -> {output}");
        let line = r#"reduce Min { note: "a -> b: {c}" }: v.x({a -> b=i32, x, len=3) y}, len=6) -> v.y(i32, len=6)"#;
        let expected = [
            r#"Min { note: "a -> b: {c}" }"#,
            "v.x({a -> b=i32, x, len=3) y}, len=6)",
            "v.y(i32, len=6)",
        ];
        assert_eq!(template.matches(line).unwrap()[..3], expected);
        let line = "reduce Push { limit: Some(3) }: v.x(i32, len=6) -> v.y(i32, len=3)";
        assert_eq!(template.matches(line).unwrap()[0], "Push { limit: Some(3) }");
        assert!(template.matches("reduce v.x(i32, len=1) -> v.y(i32, len=1)").is_none());
    }

    #[test]
    fn a_line_of_near_misses_is_refused_without_trying_every_split() {
        let template = Template::new("reduce {rule}: {array} -> {output}");
        let line = format!("reduce {}!", "r: a(b, len=1) -> a(b, len=1) ".repeat(100_000));
        assert!(template.matches(&line).is_none());
    }
}
