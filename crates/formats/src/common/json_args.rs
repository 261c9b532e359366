//! Defaults for every format that stores a frame's raw arguments as a JSON object.

use serde_json::{Map, Value};

use super::{json, vocabulary};
use crate::api::format::{Format, NewReader};
use crate::api::head::{Evidence, Head};
use crate::api::metadata::FrameMetadata;
use crate::api::rewrite::Rewrite;

/// A format that opens in the timeline, and whose decisions are compared by their counts.
pub(crate) const fn format(
    id: &'static str,
    name: &'static str,
    detect: fn(&Head) -> Option<Evidence>,
    new_reader: NewReader,
) -> Format {
    Format {
        id,
        name,
        detect,
        new_reader,
        decode_args,
        has_json_args: true,
        row_text_keys: &["input", "output", "reason"],
        ..Format::PLAIN
    }
}

/// The raw arguments are the JSON of an event's `args`.
fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    if raw_args.is_empty() {
        return;
    }
    match json::parse(raw_args) {
        Value::Object(members) if into.args.is_empty() => into.args = members,
        Value::Object(members) => into.args.extend(members),
        Value::Null => {}
        other => into.args.extend([("value".to_owned(), other)]),
    }
    (into.input, into.output) = (into.text("input"), into.text("output"));
    into.rewrites =
        Vec::from_iter(into.text("after").map(|it| Rewrite::of(into.text("before"), it)));
    if into.text("outcome").is_some_and(|word| vocabulary::outcome(word.as_bytes()).is_some()) {
        (into.reason, into.pass) = (into.text("reason"), into.text("pass"));
        into.key = match into.args.get("key").cloned() {
            Some(Value::Object(fields)) => fields,
            None | Some(Value::Null) => Map::new(),
            Some(key) => Map::from_iter([("key".to_owned(), key)]),
        };
    }
}
