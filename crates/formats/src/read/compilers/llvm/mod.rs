//! LLVM's optimization record, `*.opt.yaml`: one YAML document for each remark.
//!
//! This module splits the file into documents, so the file is never held whole and a damaged
//! document does not affect the others. `yaml` parses a document, and `typical` does so faster
//! if it is laid out as LLVM does it. `anchors` places remarks
//! in the same compile's `-ftime-trace`.

mod anchors;
mod typical;
mod yaml;

use flamewalk_core::{Place, TraceBuilder, TrackId, WarningKind};

use super::collector::Collector;
use super::remark::{self, Remark};
use crate::api::error::{ReadError, excerpt};
use crate::api::format::{FirstView, Format, Matching};
use crate::api::limits::MAX_RECORD_MIB;
use crate::api::on_demand::on_demand;
use crate::common::text::{LineFormat, Lines, dedent, indent};
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) static FORMAT: Format = Format {
    id: "llvm",
    name: "LLVM remarks",
    first_view: FirstView::DecisionsByPass,
    matching: Matching::Aligned { location: &[], has_analyses: false },
    find_anchors: Some(anchors::find_anchors),
    detect: |head| head.line(|line| line.strip_prefix("--- !").and_then(remark::outcome).is_some()),
    new_reader: on_demand!("llvm", Lines::<Llvm>::reader()),
    decode_args: remark::decode_args,
    ..Format::PLAIN
};

static DAMAGED: WarningKind = WarningKind {
    id: "damaged",
    is_data_loss: true,
    one: "remark could not be read",
    many: "remarks could not be read",
    explanation: "A document that is not YAML, or lacks a known tag, `Pass`, `Name` or `Function`, \
        is left out. Two compiles may have written to one file at once.",
};

static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "remark has no end",
    many: "remarks have no end",
    explanation: "LLVM ends every remark with `...`, so this one may lack some of its arguments, \
        and others may be missing after it. Check that the compiler finished.",
};

#[derive(Default)]
struct Llvm {
    document: Option<Document>,
    collector: Collector,
    /// The line and cause of the first fault. It becomes the error if no remark can be read.
    first_fault: Option<(u64, String)>,
}

struct Document {
    line: u64,
    /// The indent that pasting has added to every line.
    indent: usize,
    text: String,
}

impl LineFormat for Llvm {
    const TRACK: (&str, &str) = ("llvm", "LLVM");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let is_marker = self.document.as_ref().is_none_or(|it| indent(text) <= it.indent);
        match (text.trim(), &mut self.document) {
            (start, _) if is_marker && start.starts_with("---") => {
                self.cut_short(out);
                const USUAL_BYTES: usize = 1024;
                let (indent, mut text) = (indent(text), String::with_capacity(USUAL_BYTES));
                text.extend([start, "\n"]);
                self.document = Some(Document { line: number, indent, text });
            }
            // The start of this remark is missing.
            ("...", None) => out.warn(&DAMAGED, || Place::Line(number)),
            ("...", _) if is_marker => self.end_document(out),
            (_, Some(document)) if document.text.len() > MAX_RECORD_MIB << 20 => {
                return Err(ReadError::RecordTooLarge { line: document.line });
            }
            ("", _) => {}
            (_, Some(document)) => document.text.extend([dedent(text, document.indent), "\n"]),
            (comment, None) if comment.starts_with('#') => {}
            (other, None) => {
                let cause = || format!("expected `--- !`, found {:?}", excerpt(other.as_bytes()));
                self.first_fault.get_or_insert_with(|| (number, cause()));
                out.warn(&OTHER_OUTPUT, || Place::Line(number));
            }
        }
        Ok(())
    }

    fn finish(mut self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        self.cut_short(out);
        if let Some((line, cause)) = self.first_fault.filter(|_| self.collector.is_empty()) {
            return Err(ReadError::Malformed {
                place: Place::Line(line),
                problem: format!("{cause}, and no remark can be read"),
                advice: "Compile again with `-fsave-optimization-record=yaml`",
            });
        }
        self.collector.finish(track, out);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.collector.footprint()
    }
}

impl Llvm {
    fn cut_short(&mut self, out: &mut TraceBuilder) {
        if let Some(document) = &self.document {
            out.warn(&CUT_SHORT, || Place::Line(document.line));
            self.end_document(out);
        }
    }

    fn end_document(&mut self, out: &mut TraceBuilder) {
        let Some(Document { line, text, .. }) = self.document.take() else { return };
        let fields = typical::parse(&text).map_or_else(|| yaml::parse(&text), Ok);
        match fields.and_then(|fields| Remark::new(fields, line)) {
            Ok(remark) => self.collector.take(remark, out),
            Err(cause) => {
                out.warn(&DAMAGED, || Place::Line(line));
                self.first_fault.get_or_insert((line, cause));
            }
        }
    }
}
