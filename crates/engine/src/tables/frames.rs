//! The tables of frames, of instants and of decisions, which have the fields of `frames --json`.

use std::io;
use std::ops::Range;

use flamewalk_core::{Address, Addresses, FrameKey, FrameRef, Layer, Track};
use flamewalk_formats::FrameMetadata;
use serde_json::{Map, Value};

use super::arguments;
use super::builder::{TableBuilder, columns, push_cell};
use super::rows::RowSource;
use crate::queries::record::{Record, TreePosition};

columns! { |source: &RowSource, track: &Track, it: &Record, id: i64, parent: Option<i64>|
    "file": Text = source.file(it.file.unwrap_or_default()),
    "track": Text = it.track,
    "track_name": Text = &*track.name,
    "origin": Text = it.origin.word(),
    "name": Text = it.name,
    "path": Text = it.path,
    "depth": Integer = it.depth,
    "unit": Text = source.unit(),
    "start": Integer = it.start,
    "offset": Integer = it.offset,
    "duration": Integer = it.duration,
    "self": Integer = it.self_time,
    "unfinished": Flag = it.unfinished,
    "kind": Text = it.kind.word(),
    "outcome": Text = it.outcome.map(|it| it.word()),
    "reason": Text = it.reason.as_deref(),
    "key": Text = it.decision.as_ref().and_then(|it| json_text(&it.key)),
    "args": Text = it.args.as_ref().and_then(json_text),
    "category": Text = it.category,
    "times": Integer = it.decision.as_ref().map(|it| it.times),
    "pass": Text = it.decision.as_ref().and_then(|it| it.pass.as_deref()),
    "location": Text = it.decision.as_ref().and_then(|it| it.location.as_deref()),
    "id": Integer = id,
    "parent": Integer = parent,
    "label": Text = it.label,
}

/// The columns for which a frame's arguments must be decoded.
const DECODED: [&str; 6] = ["reason", "key", "args", "times", "pass", "location"];

/// Whether the column takes many times as long to fill as the others.
pub(super) fn is_costly(column: &str) -> bool {
    column == "path" || DECODED.contains(&column)
}

pub(super) fn suits_instants(column: &str) -> bool {
    !matches!(column, "origin" | "path" | "depth" | "duration" | "self" | "unfinished" | "parent")
}

fn json_text(object: &Map<String, Value>) -> Option<String> {
    serde_json::to_string(object).ok()
}

/// Which frames a table lists.
#[derive(Clone)]
pub(super) struct Listing {
    pub(super) layer: Layer,
    /// If set, only the decisions with these outcomes, indexed by outcome.
    pub(super) outcomes: Option<[bool; 4]>,
    /// Positions in a walk over the tracks, in which each track takes as many as it has frames.
    pub(super) part: Range<usize>,
}

impl Listing {
    pub(super) fn all(layer: Layer) -> Listing {
        Listing { layer, outcomes: None, part: 0..usize::MAX }
    }
}

pub(super) fn write(
    source: &RowSource,
    Listing { layer, outcomes, part }: Listing,
    table: &mut TableBuilder,
) -> io::Result<()> {
    let (resolved, mut decoder) = (source.resolved(), source.database.decoder());
    let (filtered, labels, mut end) = (&resolved.filtered, resolved.labels(), 0);
    let (has_paths, is_decoded) = (table.has_any(&["path"]), table.has_any(&DECODED));
    for (index, track) in resolved.tracks() {
        let start = end;
        end += filtered.layer(index, layer).len();
        if end <= part.start || start >= part.end {
            continue;
        }
        let mut addresses = has_paths.then(|| Addresses::new(&track.frames, labels));
        let mut ancestors = Vec::new();
        for (position, (frame, depth)) in
            (start..part.end).zip(resolved.walk(index, layer).entered())
        {
            let frame_ref = FrameRef { track: index, layer, frame };
            let (frame, original) = (&filtered[frame_ref], filtered.original(frame_ref));
            ancestors.truncate(depth as usize);
            let (id, parent) = (source.ids.of(original), ancestors.last().copied());
            ancestors.push(id);
            let outcome = || labels.attrs(frame.label()).outcome.map(crate::convert::outcome);
            if position < part.start
                || source.selection.matches.is_some_and(|it| !it.contains(frame_ref))
                || outcomes.is_some_and(|listed| !outcome().is_some_and(|it| listed[it as usize]))
            {
                continue;
            }
            let address = match &mut addresses {
                Some(addresses) => addresses.of(original.frame),
                None => Address { path: "", scope_path: "" },
            };
            let metadata = if is_decoded { decoder.frame(frame) } else { FrameMetadata::default() };
            let position = TreePosition { depth, self_time: filtered.self_time(frame_ref) };
            let record = Record::new(filtered, frame_ref, position, address, metadata);
            push(table, source, track, &record, id, parent);
            for (at, (key, kind)) in (COLUMNS.len()..).zip(&source.args) {
                if let (Some(column), FrameKey::Argument(values)) = (table.column(at), key) {
                    push_cell(column, arguments::cell(values.text(key.of(index, frame)), *kind));
                }
            }
            table.end_row()?;
        }
    }
    Ok(())
}
