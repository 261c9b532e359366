//! Folded stacks: `main;parse;read 12`, a line for each.

use flamewalk_core::{Place, TraceBuilder, TrackId, Unit, WarningKind};

use crate::error::excerpt;
use crate::stacks::{Stack, Stacks, sampled_track};
use crate::text::{LineFormat, Lines};
use crate::{FirstView, Format, ReadError, trace_event};

pub(crate) static FORMAT: Format = Format {
    id: "folded",
    name: "folded stacks",
    first_view: FirstView::Merged,
    // Too much else ends in a number.
    recognises: |_| false,
    new_reader: Lines::<Folded>::reader,
    scan_slice: None,
    ..trace_event::FORMAT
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

/// For text that is of no other format.
pub(crate) fn may_be(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let lines: Vec<&str> =
        head.lines().map(str::trim).filter(|line| !is_ignored(line)).take(200).collect();
    let stacks: Vec<&str> = lines.iter().filter_map(|line| Some(split(line)?.0)).collect();
    let has_calls = stacks.iter().any(|stack| stack.contains(';'));
    !head.contains('\0')
        && !stacks.is_empty()
        && (stacks.len() == lines.len() || has_calls && 2 * stacks.len() >= lines.len())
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
}

impl LineFormat for Folded {
    const TRACK: (&str, &str) = ("folded", "");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        match split(text.trim()) {
            _ if is_ignored(text.trim()) => {}
            Some((names, count)) => {
                self.has_single_count |= split(names).is_none();
                let functions: Vec<_> = names
                    .split(';')
                    .map(|name| self.stacks.function(name, "", None, out))
                    .collect();
                self.lines.push((self.stacks.stack(functions), count));
            }
            None => {
                out.warn(&UNKNOWN_LINE, || Place::Line(number));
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
