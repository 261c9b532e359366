//! Trace Event JSON, as Chromium, PyTorch, clang, VizTracer and many others write it.
//!
//! `document` finds the events in the file, `fields` takes one apart, and `events` gives it meaning.
//! `slice` reads the middle of a file on its own, so that threads can share the work.

mod clock;
mod document;
mod events;
mod fields;
mod ids;
mod kineto;
mod metadata;
mod samples;
mod slice;
mod tracks;
mod vocabulary;
mod warnings;
mod write;

use serde_json::{Map, Value};

pub(crate) use self::document::Document;
pub(crate) use self::events::{Events, Naming};
pub(crate) use self::ids::compose;
pub(crate) use self::samples::Samples;
pub(crate) use self::slice::scan;
pub(crate) use self::tracks::process;
pub(crate) use self::vocabulary::{heed, kind};
pub use self::write::write_trace_event;
use crate::description::Description;
use crate::format::{FirstView, Format, Matching};
use crate::json;

pub(crate) static FORMAT: Format = Format {
    id: "trace-event",
    name: "Trace Event JSON",
    first_view: FirstView::Timeline,
    matching: Matching::Counted,
    pin: None,
    detect: |head| head.keys(&[], &["traceEvents", "ph", "stackFrames"]),
    new_reader: || Box::new(Document::new(None)),
    scan_slice: Some(|slice| scan(slice, None)),
    read_note,
    is_literal: |note| note.starts_with(b"{") && !note.contains(&b'\\'),
};

pub(crate) fn may_start(head: &[u8]) -> bool {
    match head.trim_ascii_start() {
        [b'{', ..] => true,
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b']', ..]),
        _ => false,
    }
}

/// A note is the JSON of an event's `args`.
fn read_note(note: &[u8], into: &mut Description) {
    if note.is_empty() {
        return;
    }
    match json::parse(note) {
        Value::Object(members) => into.args.extend(members),
        Value::Null => {}
        other => into.args.extend([("value".to_owned(), other)]),
    }
    (into.input, into.output) = (into.text("input"), into.text("output"));
    if into.text("outcome").is_some_and(|word| vocabulary::outcome(word.as_bytes()).is_some()) {
        (into.reason, into.pass) = (into.text("reason"), into.text("pass"));
        into.key = match into.args.get("key").cloned() {
            Some(Value::Object(fields)) => fields,
            None | Some(Value::Null) => Map::new(),
            Some(key) => Map::from_iter([("key".to_owned(), key)]),
        };
    }
}
