//! The optimizer and executor traces of `vortex-array`'s test harness, at either resolution.
//!
//! They have no times, so the axis counts steps. `grammar` parses a line, `tree`
//! decides which frame it belongs to, `naming` names the frame, and `raw_args` stores
//! the lines to be decoded on demand.

pub(crate) mod grammar;
mod naming;
pub(crate) mod raw_args;
mod template;
mod tree;

use flamewalk_core::{Place, Resolution, TraceBuilder, TrackId, WarningKind};

use self::grammar::Line;
use self::tree::Tree;
use crate::api::error::{ReadError, excerpt};
use crate::api::format::{FirstView, Format, Matching};
use crate::api::on_demand::on_demand;
use crate::common::text::{LineFormat, Lines, plain_spaces};
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) static FORMAT: Format = Format {
    id: "vortex",
    name: "Vortex trace text",
    first_view: FirstView::Timeline,
    matching: Matching::Counted,
    detect: |head| head.line(|line| Line::parse(&plain_spaces(line)).is_some()),
    new_reader: on_demand!("vortex", Lines::<Vortex>::reader()),
    decode_args: raw_args::read,
    ..Format::PLAIN
};

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that matches nothing in the trace grammar of Vortex 0.84 and 0.90 is left out. \
        It may be other output in the same file, a line that was cut or wrapped, or from a newer Vortex.",
};

#[derive(Clone, Default)]
struct Vortex {
    tree: Tree,
    /// Between the two `---` at the top of an `insta` snapshot.
    in_header: bool,
    /// Whether any line so far is of a kind that an executed-only trace never has.
    has_attempts: bool,
    first_unknown: Option<(u64, String)>,
}

impl LineFormat for Vortex {
    const TRACK: (&str, &str) = ("vortex", "Vortex");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        // Indentation is not nesting in this format, so a pasted trace's extra indent does no harm.
        // Vortex would have escaped a real no-break space.
        let text = plain_spaces(text.trim());
        if let Some(line) = Line::parse(&text) {
            self.in_header = false;
            self.has_attempts = self.has_attempts || line.is_of_attempts();
            self.tree.add(&line, number, out);
        } else if text == "---" && self.tree.is_empty() {
            self.in_header = !self.in_header;
        } else if !(text.is_empty() || self.in_header || is_snapshot_quote(&text)) {
            let is_of_trace = self.tree.is_inside_frame()
                || ["optimize", "execute"].iter().any(|it| text.starts_with(it));
            out.warn(if is_of_trace { &UNKNOWN_LINE } else { &OTHER_OUTPUT }, || {
                Place::Line(number)
            });
            self.first_unknown.get_or_insert_with(|| (number, excerpt(text.as_bytes())));
        }
        Ok(())
    }

    fn finish(self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if let Some((line, found)) = self.first_unknown.filter(|_| self.tree.is_empty()) {
            return Err(ReadError::Malformed {
                place: Place::Line(line),
                problem: format!("{found:?} is no line of a Vortex trace, nor is any other"),
                advice: "A trace starts with a line such as `optimize root=vortex.filter(i32, len=4) session=false`",
            });
        }
        out.set_resolution(match self.has_attempts {
            true => Resolution::WithAttempts,
            false => Resolution::ExecutedOnly,
        });
        self.tree.finish(track, out);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.tree.footprint()
    }

    fn snapshot(&self) -> Option<Self> {
        Some(self.clone())
    }
}

/// The line that opens an inline snapshot, `…, @r#"`, or the one that closes it, `"#);`.
fn is_snapshot_quote(text: &str) -> bool {
    let opens =
        text.strip_suffix('"').is_some_and(|rest| rest.trim_end_matches(['#', 'r']).ends_with('@'));
    opens || text.bytes().all(|byte| b"\"#);".contains(&byte))
}
