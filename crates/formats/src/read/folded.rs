//! Folded stacks: `main;parse;read 12`, a line for each.

use flamewalk_core::{Place, TraceBuilder, TrackId, Unit, WarningKind};

use crate::api::error::{ReadError, excerpt};
use crate::api::format::{FirstView, Format};
use crate::api::head::starts_as_json;
use crate::api::on_demand::on_demand;
use crate::common::json_args;
use crate::common::stacks::{NO_STACK, Stack, Stacks, sampled_track};
use crate::common::text::{LineFormat, Lines, is_prompt};
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) static FORMAT: Format = Format {
    first_view: FirstView::Merged,
    // Detected only as a last resort, by `may_be`: too many other files have lines
    // ending in a number.
    ..json_args::format(
        "folded",
        "folded stacks",
        |_| None,
        on_demand!("folded", Lines::<Folded>::reader()),
    )
};

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that does not end in a count is left out. Folded stacks look like `main;draw 12`.",
};

static TWO_COUNTS: WarningKind = WarningKind {
    id: "two-counts",
    is_data_loss: false,
    one: "file ends every line in two numbers",
    many: "files end every line in two numbers",
    explanation: "The last is read as the count, and the other as part of a name. If they are the counts \
        of two runs, as `difffolded` writes them, compare those runs' own files instead.",
};

/// How much a line looks like a folded stack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LineKind {
    NoCount,
    /// The line ends in a number, but so can a sentence.
    Count,
    /// The name of one function, and a count.
    Function,
    /// Names with `;` between them, and a count.
    Calls,
}

/// Whether the text looks like folded stacks. Called only if no other format matches.
pub(crate) fn may_be(head: &[u8]) -> bool {
    /// Text this long with no line ending may be one long stack, cut off by the end of the head.
    const LONG: usize = 4096;
    let head = String::from_utf8_lossy(head);
    let end = head.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let (whole, part) = if head.len() > LONG { head.split_at(end) } else { (&*head, "") };
    let lines = whole.split(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !is_ignored(line) && !is_prompt(line)).take(200);
    let mut lines: Vec<LineKind> = lines.map(evidence).collect();
    // JSON is often one long line, and its strings can hold anything.
    if part.len() > LONG
        && has_calls(part)
        && !(starts_as_json(part.as_bytes()) && part.contains("\":"))
    {
        lines.push(LineKind::Calls);
    }
    let at_least = |least| lines.iter().filter(|&&line| line >= least).count();
    let (all_have_counts, stacks) =
        (at_least(LineKind::Count) == lines.len(), at_least(LineKind::Function));
    !head.contains('\0')
        && match at_least(LineKind::Calls) {
            0 => all_have_counts && 2 * stacks > lines.len(),
            _ => all_have_counts || 2 * stacks >= lines.len(),
        }
}

fn evidence(line: &str) -> LineKind {
    match split(line) {
        // A terminal's colour codes have `;` in them.
        Some(_) if line.contains('\x1b') => LineKind::NoCount,
        Some((stack, _)) if has_calls(stack) => LineKind::Calls,
        Some((name, _)) if is_function(name) => LineKind::Function,
        Some(_) => LineKind::Count,
        None => LineKind::NoCount,
    }
}

/// Whether `;` separates calls here. Prose and source code put a space after `;`, so text with such
/// spaces counts only if every part looks like a function name.
fn has_calls(stack: &str) -> bool {
    let mut callees = stack.split(';').skip(1).peekable();
    callees.peek().is_some()
        && (callees.any(|name| name.starts_with(|first: char| !first.is_whitespace()))
            || stack.split_terminator(';').all(|name| is_function(name.trim())))
}

/// Whether `name` looks like a function: one word, or several with the punctuation of
/// code, as in `run (app.py:12)` or `<T as U>::next`. Words like `error:` or `=`
/// suggest a message or a setting.
fn is_function(name: &str) -> bool {
    let is_code =
        name.contains("::") || name.ends_with([')', ']', '>']) || name.ends_with(") const");
    name.contains(char::is_alphabetic)
        && !name.ends_with(',')
        && !name.split_whitespace().any(|word| word.ends_with(':') || word == "=")
        && (is_code || !name.contains(char::is_whitespace))
}

fn is_ignored(line: &str) -> bool {
    line.is_empty() || line == "#" || line.starts_with("# ") || line.starts_with("// ")
}

fn split(line: &str) -> Option<(&str, f64)> {
    let (stack, count) = line.rsplit_once(char::is_whitespace)?;
    let is_count = count.bytes().all(|it| it.is_ascii_digit() || it == b'.');
    Some((stack.trim_end(), count.parse().ok().filter(|_| is_count)?))
}

#[derive(Default)]
struct Folded {
    stacks: Stacks,
    lines: Vec<(Stack, f64)>,
    first_unknown: Option<(u64, String)>,
    has_single_count: bool,
    /// The names of the last line, and the stack up to each `;` in them, with the offset after it.
    last_names: String,
    last_callers: Vec<(usize, Stack)>,
}

impl Folded {
    /// Neighbouring lines share most of their callers, so only the names that differ are looked up.
    fn stack(&mut self, names: &str, out: &mut TraceBuilder) -> Stack {
        let (old, new) = (self.last_names.as_bytes(), names.as_bytes());
        let is_shared = |&(end, _): &(usize, _)| new.get(..end) == Some(&old[..end]);
        self.last_callers.truncate(self.last_callers.partition_point(is_shared));
        names.clone_into(&mut self.last_names);
        let (mut end, mut stack) = self.last_callers.last().copied().unwrap_or_default();
        for name in names[end..].split(';') {
            end += name.len() + 1;
            if !name.trim().is_empty() {
                let function = self.stacks.function(name.trim(), "", None, out);
                stack = self.stacks.call(stack, function);
            }
            self.last_callers.extend((end <= names.len()).then_some((end, stack)));
        }
        let no_stack =
            (stack == Stack::EMPTY).then(|| self.stacks.function(NO_STACK, "", None, out));
        no_stack.map_or(stack, |function| self.stacks.stack([function]))
    }
}

impl LineFormat for Folded {
    const TRACK: (&str, &str) = ("folded", "");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let line = text.trim();
        // A sample with no frames is written as a space and its count.
        match split(line).or_else(|| split(text.trim_end())) {
            _ if is_ignored(line) => {}
            Some((names, count)) if !is_prompt(line) || names.contains(';') => {
                self.has_single_count = self.has_single_count || split(names).is_none();
                let stack = self.stack(names, out);
                self.lines.push((stack, count));
            }
            _ => {
                let is_other = is_prompt(line) || self.lines.is_empty() && !has_calls(line);
                out.warn(if is_other { &OTHER_OUTPUT } else { &UNKNOWN_LINE }, || {
                    Place::Line(number)
                });
                self.first_unknown.get_or_insert_with(|| (number, excerpt(text.as_bytes())));
            }
        }
        Ok(())
    }

    fn finish(mut self, _: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if self.lines.is_empty() {
            return Err(self.first_unknown.map_or(ReadError::Empty, |(line, found)| {
                ReadError::Malformed {
                    place: Place::Line(line),
                    problem: format!("{found:?} does not end in a count, nor does any other line"),
                    advice: "Folded stacks look like `main;draw 12`",
                }
            }));
        }
        if !self.has_single_count {
            out.warn(&TWO_COUNTS, || Place::Line(1));
        }
        out.set_unit(Unit::Samples);
        self.stacks.draw_summed(sampled_track("0", "0", "Stacks", out), self.lines.into_iter(), out)
    }

    fn footprint(&self) -> u64 {
        self.stacks.footprint() + 400 * self.lines.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_does_not_depend_on_the_line_before() {
        let (mut rng, mut folded) = (fastrand::Rng::with_seed(1), Folded::default());
        let out = &mut TraceBuilder::new(Unit::Samples);
        for _ in 0..5000 {
            let names: String =
                (0..rng.usize(..7)).filter_map(|_| rng.choice(['a', 'é', ';', ';', ' '])).collect();
            let mut parts =
                Vec::from_iter(names.split(';').map(str::trim).filter(|it| !it.is_empty()));
            parts.extend(parts.is_empty().then_some(NO_STACK));
            let functions =
                Vec::from_iter(parts.iter().map(|it| folded.stacks.function(it, "", None, out)));
            assert!(folded.stack(&names, out) == folded.stacks.stack(functions), "{names:?}");
        }
    }
}
