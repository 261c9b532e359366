//! GCC's optimization record, `*.opt-record.json.gz`: a header, a tree of passes, and the records.
//!
//! Only the successes and failures at the top level are read, which are what `-fopt-info` prints.
//! The notes and scopes are GCC's own debugging output.

use flamewalk_core::{Outcome, Role, TraceBuilder, TrackId, Unit};
use foldhash::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::collector::Collector;
use super::message::{self, Source};
use super::remark::{self, DebugLoc, Remark};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format, Matching};
use crate::api::on_demand::on_demand;
use crate::common::buffering::{self, BufferingReader};

pub(crate) static FORMAT: Format = Format {
    id: "gcc",
    name: "GCC optimization record",
    first_view: FirstView::DecisionsByPass,
    matching: Matching::Aligned { location: &[], has_analyses: false },
    detect: |head| head.keys(&[], &["generator.pkgversion"]).filter(|_| head.has("format")),
    new_reader: on_demand!("gcc", BufferingReader::reader(read)),
    decode_args: remark::decode_args,
    ..Format::PLAIN
};

/// The remark whose reason is in another remark.
const UNEXPLAINED: &str = "couldn't vectorize loop";

#[derive(Deserialize)]
struct Pass {
    id: String,
    name: String,
    #[serde(default)]
    children: Vec<Pass>,
}

#[derive(Deserialize)]
struct Record {
    kind: String,
    /// Each piece is text, or an object with the text of an expression, a statement or a function.
    message: Vec<Value>,
    pass: Option<String>,
    function: Option<String>,
    location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    file: String,
    line: u32,
    column: u32,
}

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (_, mut pending, records): (IgnoredAny, Vec<Pass>, Vec<Record>) = buffering::value(bytes)?;
    let (mut passes, mut remarks) = (HashMap::default(), Vec::<Remark>::new());
    while let Some(Pass { id, name, children }) = pending.pop() {
        passes.insert(id, name);
        pending.extend(children);
    }
    for Record { kind, message, pass, function, location } in records {
        let tag = match &*kind {
            "success" => "Passed",
            "failure" => "Missed",
            _ => continue,
        };
        let pieces =
            message.iter().flat_map(|it| [it, &it["expr"], &it["stmt"], &it["symtab_node"]]);
        let source = Source {
            tag,
            pass: pass.and_then(|it| passes.get(&it)).map_or("", String::as_str),
            function: function.as_deref(),
            place: location.and_then(|it| {
                DebugLoc::new(it.file, &it.line.to_string(), &it.column.to_string())
            }),
            line: 1,
        };
        let text: String = pieces.filter_map(Value::as_str).collect();
        // GCC appends any text that has no location, such as its statistics, to the last record.
        let first_line = text.trim_start().lines().next().unwrap_or_default();
        remarks.extend(message::remark(first_line, source));
        // A record has the reason before the loop's remark, and a log has it after.
        if let [.., reason, remark] = &mut *remarks
            && remark.name == UNEXPLAINED
            && remark.explanations.is_empty()
            && reason.name != UNEXPLAINED
            && (reason.outcome, &reason.pass) == (Outcome::Declined, &remark.pass)
        {
            remark.explanations.push(reason.message());
        }
    }
    let mut collector = Collector::default();
    remarks.into_iter().for_each(|it| collector.take(it, out));
    out.set_unit(Unit::Steps);
    let group = out.group(b"", String::new(), 0);
    collector.finish(out.track(b"gcc", group, Role::Thread, "GCC".to_owned(), 0), out);
    Ok(())
}

/// A collector for remarks among which GCC's may be. GCC gives the reason why a loop was not
/// vectorized in the remark after it.
#[derive(Default)]
pub(super) struct GccRemarks {
    pub(super) collector: Collector,
    unexplained: Option<Remark>,
}

impl GccRemarks {
    pub(super) fn take(&mut self, remark: Remark, out: &mut TraceBuilder) {
        let lacks_reason = remark.name == UNEXPLAINED;
        if let Some(mut earlier) = self.unexplained.take() {
            let explains = remark.outcome == Outcome::Declined && !lacks_reason;
            earlier.explanations.extend(explains.then(|| remark.message()));
            self.collector.take(earlier, out);
        }
        if lacks_reason {
            self.unexplained = Some(remark)
        } else {
            self.collector.take(remark, out)
        }
    }

    pub(super) fn finish(mut self, track: TrackId, out: &mut TraceBuilder) {
        self.unexplained.into_iter().for_each(|it| self.collector.take(it, out));
        self.collector.finish(track, out);
    }
}
