//! The members of the top-level object that describe the whole run, such as `distributedInfo`.
//! They are not shown, but an export passes them on.

use flamewalk_core::{Source, TraceBuilder};
use serde_json::{Map, Value, json};

use super::clock::clock_reader;
use crate::common::json;

/// A member that would go over this total is not kept.
const MAX_BYTES: usize = 16 << 20;

/// The members kept when only part of a trace is exported, because analysis tools need them. Others
/// may hold host names, command lines or source code that the user does not mean to share.
const KEPT_IN_A_PART: [&str; 9] = [
    "deviceProperties",
    "displayTimeUnit",
    "distributedInfo",
    "profile_memory",
    "record_shapes",
    "schemaVersion",
    "with_flops",
    "with_modules",
    "with_stack",
];

/// Collects one top-level member at a time, as its text streams in.
#[derive(Default)]
pub(super) struct Collector {
    member: Option<(String, Vec<u8>)>,
    kept_bytes: usize,
}

impl Collector {
    pub(super) fn begin(&mut self, key: &[u8]) {
        let is_content =
            matches!(key, b"traceEvents" | b"stackFrames" | b"samples" | b"systemTraceEvents");
        self.member = (!is_content && clock_reader(key).is_none())
            .then(|| (String::from_utf8_lossy(key).into_owned(), Vec::new()));
    }

    pub(super) fn extend(&mut self, text: &[u8], is_last: bool, out: &mut TraceBuilder) {
        let Some((key, mut value)) = self.member.take() else { return };
        let bytes = size_of::<(String, Vec<u8>)>() + key.len() + value.len() + text.len();
        if self.kept_bytes + bytes > MAX_BYTES {
            return;
        }
        value.extend_from_slice(text);
        if is_last {
            self.kept_bytes += bytes;
            out.add_file_metadata(key, value);
        } else {
            self.member = Some((key, value));
        }
    }
}

/// The top-level members for an export. With several sources, each one's are listed under `files`.
pub(crate) fn for_export(sources: &[Source], is_whole: bool) -> Map<String, Value> {
    let of_file = |source: &Source| {
        let kept = source
            .file_metadata
            .iter()
            .filter(|(key, _)| is_whole || KEPT_IN_A_PART.contains(&&**key));
        let clock = source.clock.map(|zero| ("baseTimeNanoseconds".to_owned(), zero.into()));
        kept.map(|(key, value)| (key.clone(), json::parse(value)))
            .chain(clock)
            .collect::<Map<_, _>>()
    };
    match sources {
        [only] => of_file(only),
        several => {
            let files = several.iter().map(|it| json!({"name": it.name, "metadata": of_file(it)}));
            Map::from_iter([("files".to_owned(), files.collect())])
        }
    }
}
