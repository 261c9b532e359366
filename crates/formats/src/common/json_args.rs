//! The base of every format whose frames keep their arguments as a JSON object.

use serde_json::{Map, Value};

use super::{json, vocabulary};
use crate::api::description::Description;
use crate::api::format::{FirstView, Format, Matching, Reader};
use crate::api::head::{Evidence, Head};

/// A format that opens in the timeline, and whose decisions are compared by their counts.
pub(crate) const fn format(
    id: &'static str,
    name: &'static str,
    detect: fn(&Head) -> Option<Evidence>,
    new_reader: fn() -> Box<dyn Reader>,
) -> Format {
    Format {
        id,
        name,
        detect,
        new_reader,
        first_view: FirstView::Timeline,
        matching: Matching::Counted,
        pin: None,
        scan_slice: None,
        read_note,
        is_literal: |note| note.starts_with(b"{") && !note.contains(&b'\\'),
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
