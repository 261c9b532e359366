//! The optimizer and executor traces of `vortex-array`'s test harness, at either resolution.
//!
//! They hold no times, so the axis counts steps. `grammar` reads a line, `tree` decides where it
//! goes, `naming` says what its frame is called, and `note` keeps the lines for when someone looks.

mod grammar;
mod naming;
mod note;
mod template;
mod tree;
mod write;

use std::borrow::Cow;

use flamewalk_core::{Place, Role, Trace, TraceBuilder, Unit, WarningKind};

use self::grammar::Line;
use self::tree::Tree;
pub use self::write::write_vortex;
use crate::error::{ReadError, excerpt};
use crate::format::{Format, Reader};

pub(crate) static FORMAT: Format = Format {
    id: "vortex",
    name: "Vortex trace text",
    recognises,
    new_reader: || Box::new(Lines::new()),
    scan_slice: None,
    read_note: note::read,
    is_literal: |_| false,
};

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that matches nothing in the trace grammar of Vortex 0.84 and 0.90 is left out. \
        It may be other output in the same file, a line that was cut or wrapped, or from a newer Vortex.",
};

static BAD_TEXT: WarningKind = WarningKind {
    id: "bad-text",
    one: "line is not UTF-8",
    many: "lines are not UTF-8",
    explanation: "The invalid bytes are shown as U+FFFD. Save the trace as UTF-8 to keep them.",
};

/// A snapshot's header, the source of a test, or a test runner's output may come first.
const LINES_BEFORE_A_TRACE: usize = 40;

fn recognises(head: &[u8]) -> bool {
    let head = decode(head);
    let lines = head.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    lines.take(LINES_BEFORE_A_TRACE).any(|line| Line::parse(line).is_some())
}

struct Lines {
    builder: TraceBuilder,
    tree: Tree,
    lines_read: u64,
    /// Between the two `---` at the top of an `insta` snapshot.
    in_header: bool,
    first_unknown: Option<ReadError>,
}

impl Reader for Lines {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text) {
            // A carriage return ends a line only if no line feed follows.
            if text[end] == b'\r' && matches!(text.get(end + 1), None | Some(b'\n')) {
                continue;
            }
            self.read_line(&text[start..end]);
            start = end + 1;
        }
        Ok(start)
    }

    fn finish(mut self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError> {
        self.read_line(rest);
        match self.first_unknown.filter(|_| self.tree.is_empty()) {
            Some(error) => Err(error),
            None => Ok(assemble(self.tree, self.builder)),
        }
    }

    fn preview(&self) -> Trace {
        assemble(self.tree.clone(), self.builder.clone())
    }

    fn footprint(&self) -> u64 {
        self.builder.footprint() + self.tree.footprint()
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.builder
    }

    fn line(&self) -> u64 {
        self.lines_read + 1
    }
}

impl Lines {
    fn new() -> Self {
        let builder = TraceBuilder::new(Unit::Steps);
        Lines {
            builder,
            tree: Tree::default(),
            lines_read: 0,
            in_header: false,
            first_unknown: None,
        }
    }

    fn read_line(&mut self, bytes: &[u8]) {
        self.lines_read += 1;
        let number = self.lines_read;
        // Indentation is not nesting in this format, so a pasted trace's extra indent does no harm.
        let text = decode(bytes);
        if matches!(text, Cow::Owned(_)) && str::from_utf8(bytes).is_err() {
            self.builder.warn(&BAD_TEXT, || Place::Line(number));
        }
        let text = text.trim();
        if let Some(line) = Line::parse(text) {
            self.in_header = false;
            self.tree.add(&line, number, &mut self.builder);
        } else if text == "---" && self.tree.is_empty() {
            self.in_header = !self.in_header;
        } else if !(text.is_empty() || self.in_header || is_snapshot_quote(text)) {
            self.builder.warn(&UNKNOWN_LINE, || Place::Line(number));
            self.first_unknown.get_or_insert_with(|| ReadError::Malformed {
                place: Place::Line(number),
                problem: format!("{:?} is no line of a Vortex trace, nor is any other", excerpt(text.as_bytes())),
                advice: "A trace starts with a line such as `optimize root=vortex.filter(i32, len=4) session=false`",
            });
        }
    }
}

fn assemble(tree: Tree, mut builder: TraceBuilder) -> Trace {
    let group = builder.group(b"", String::new(), 0);
    let track = builder.track(b"vortex", group, Role::Thread, "Vortex".to_owned(), 0);
    tree.finish(track, &mut builder);
    builder.finish()
}

/// Copying from a web page turns spaces into no-break spaces. Vortex would have escaped a real one.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if text.is_ascii() { text } else { text.replace('\u{a0}', " ").into() }
}

/// The line that opens an inline snapshot, `…, @r#"`, or the one that closes it, `"#);`.
fn is_snapshot_quote(text: &str) -> bool {
    let opens =
        text.strip_suffix('"').is_some_and(|rest| rest.trim_end_matches(['#', 'r']).ends_with('@'));
    opens || text.bytes().all(|byte| b"\"#);".contains(&byte))
}
