//! Trace Event JSON, as Chromium, PyTorch, clang, VizTracer and many others write it.
//!
//! `document` finds the events in the file, `fields` takes one apart, and `events` gives it meaning.
//! `slice` reads the middle of a file on its own, so that threads can share the work.

mod clock;
mod document;
mod events;
mod fields;
mod ids;
mod slice;
mod tracks;
mod vocabulary;
mod warnings;
mod write;

use serde_json::Value;

pub use self::write::write_trace_event;
use crate::format::{Description, Format};
use crate::json;

pub(crate) static FORMAT: Format = Format {
    id: "trace-event",
    name: "Trace Event JSON",
    recognises,
    new_reader: || Box::new(document::Document::new()),
    scan_slice: Some(slice::scan),
    read_note,
    is_literal: |note| note.starts_with(b"{") && !note.contains(&b'\\'),
};

/// `traceEvents` may come after megabytes of other keys, so any object is given a try.
fn recognises(head: &[u8]) -> bool {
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
    let text = |key| into.args.get(key).and_then(Value::as_str).map(str::to_owned);
    (into.input, into.output) = (text("input"), text("output"));
    let is_decision =
        text("outcome").is_some_and(|word| vocabulary::outcome(word.as_bytes()).is_some());
    into.reason = text("reason").filter(|_| is_decision);
}
