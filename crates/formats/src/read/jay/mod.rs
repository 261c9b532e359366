//! The text of libjay's `explain`, for J and APL. It has no times, so the axis counts steps.
//!
//! A file may hold several programs. `sections` splits a program into its parts, `line`
//! parses one line of a tree, `tree` makes the frames, and `truncation` detects a
//! program whose end is missing.

mod line;
mod sections;
mod tree;
mod truncation;

use flamewalk_core::{Place, TraceBuilder, TrackId, WarningKind};
use serde_json::{Map, Value, json};

use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format, Matching};
use crate::api::metadata::{AttachedText, FrameMetadata, object};
use crate::api::on_demand::on_demand;
use crate::common::text::{LineFormat, Lines, dedent, indent, plain_spaces};
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) static FORMAT: Format = Format {
    id: "jay",
    name: "libjay explain text",
    first_view: FirstView::Outline,
    matching: Matching::Aligned { location: &[], has_analyses: true },
    detect: |head| {
        // If other text comes first, also require `sentence 1`: YAML can have a `source:` line too.
        head.line(|line| line == FIRST_LINE).filter(|_| {
            head.bytes.trim_ascii_start().starts_with(FIRST_LINE.as_bytes())
                || memchr::memmem::find(head.bytes, b"sentence 1").is_some()
        })
    },
    new_reader: on_demand!("jay", Lines::<Jay>::reader()),
    decode_args,
    ..Format::PLAIN
};

const FIRST_LINE: &str = "source:";

/// The arguments that are shown under their frame in an outline.
const VERB: &str = "verb";
const FALLBACK: &str = "falls back to";
const REWRITTEN: &str = "it was";
const ERROR: &str = "error";
const ATTACHED_TEXTS: [&str; 4] = [VERB, FALLBACK, REWRITTEN, ERROR];

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that has no place in libjay's explain text is left out. It may be other \
        output in the same file, or a line that was wrapped.",
};

/// A line's number, counting from 1, and its text.
type Numbered = (u64, Box<str>);

/// Keeps the whole text, since the start of a tree can only be found from the end of its section.
#[derive(Default)]
struct Jay {
    /// The lines from `source:` on, with that line's indent removed.
    lines: Vec<Numbered>,
    indent: Option<usize>,
    bytes: u64,
}

impl LineFormat for Jay {
    const TRACK: (&str, &str) = ("jay", "libjay");
    const KEEPS_TEXT: bool = true;

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if text.trim() == FIRST_LINE {
            self.indent.get_or_insert(indent(text));
        }
        match self.indent {
            Some(common) => {
                let text = Box::<str>::from(plain_spaces(dedent(text, common).trim_end()));
                self.bytes += text.len() as u64;
                self.lines.push((number, text));
            }
            None if text.trim().is_empty() => {}
            // The start of a program is missing.
            None if text.contains("fused kernel (") => {
                out.warn(&UNKNOWN_LINE, || Place::Line(number))
            }
            None => out.warn(&OTHER_OUTPUT, || Place::Line(number)),
        }
        Ok(())
    }

    fn finish(self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if self.lines.is_empty() {
            return Err(ReadError::Malformed {
                place: Place::Line(1),
                problem: format!(
                    "no line reads `{FIRST_LINE}`, which starts libjay's explain text"
                ),
                advice: "A program that does not parse gives no such text",
            });
        }
        let mut tree = tree::Tree::default();
        for lines in sections::programs(&self.lines) {
            let program = sections::cut(lines, out);
            if truncation::is_cut_short(&program) {
                out.warn(&sections::CUT_SHORT, || Place::Line(lines[lines.len() - 1].0));
            }
            tree.add_program(&program, out);
        }
        tree.finish(track, out);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        2 * self.bytes + 120 * self.lines.len() as u64
    }
}

/// The raw arguments are the JSON of a line's number and the frame's arguments.
fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    let Ok((line, args)) = serde_json::from_slice::<(u64, Map<String, Value>)>(raw_args) else {
        return;
    };
    (into.line, into.args) = (Some(line), args);
    (into.role, into.status) = (into.text("role"), into.text("status"));
    (into.input, into.output) = (into.text("text"), into.text("result"));
    into.reason = into.text("reason");
    into.attached_texts = attached_texts(&into.args).collect();
    if let Some(kernel) = into.args.shift_remove("kernel") {
        into.owner = into.text("sentence").filter(|sentence| !sentence.is_empty());
        into.key =
            object(json!({"sentence": into.args.shift_remove("sentence"), "kernel": kernel}));
        // Shapes and types depend on the input data, so they are not compared between runs.
        let state = ["reason", "text"].map(|name| into.args.get_key_value(name));
        into.state = Some(
            state.into_iter().flatten().map(|(name, it)| (name.clone(), it.clone())).collect(),
        );
        into.pass = Some("fusion".to_owned());
    }
}

/// The argument's text, if it is one to show under its frame. A one-line `verb` is not: for a
/// primitive it only repeats the name.
fn attached_text<'a>(name: &str, value: &'a Value) -> Option<&'a str> {
    value
        .as_str()
        .filter(|text| ATTACHED_TEXTS.contains(&name) && (name != VERB || text.contains('\n')))
}

fn attached_texts(args: &Map<String, Value>) -> impl Iterator<Item = AttachedText> {
    ATTACHED_TEXTS.into_iter().filter_map(|title| {
        let text = attached_text(title, args.get(title)?)?.to_owned();
        let is_taken = title == ERROR || title == FALLBACK && args.contains_key("reason");
        Some(AttachedText { title, text, is_taken })
    })
}
