//! Converts between the page's frame handles and core's frame references. The page sees a track's
//! marks as row 0, above its frames, while core keeps marks in a separate layer.

use flamewalk_core::{FilteredTrace, FrameId, FrameRef, Layer};
use flamewalk_protocol as protocol;

pub(crate) fn mark_rows(filtered: &FilteredTrace, track: u32) -> u32 {
    filtered.layer(track, Layer::Marks).row_count()
}

/// Converts the page's row number to a layer and a row within that layer.
pub(crate) fn resolve_row(filtered: &FilteredTrace, track: u32, row: u32) -> Option<(Layer, u32)> {
    filtered.trace().tracks().get(track as usize)?;
    let (layer, row) = row
        .checked_sub(mark_rows(filtered, track))
        .map_or((Layer::Marks, row), |row| (Layer::Frames, row));
    (row < filtered.layer(track, layer).row_count()).then_some((layer, row))
}

pub(crate) fn resolve(
    filtered: &FilteredTrace,
    protocol::FrameHandle { track, row, index }: protocol::FrameHandle,
) -> Option<FrameRef> {
    let (layer, row) = resolve_row(filtered, track, row)?;
    let frame = FrameId { row, index };
    filtered.layer(track, layer).get(frame).map(|_| FrameRef { track, layer, frame })
}

pub(crate) fn handle_of(
    filtered: &FilteredTrace,
    FrameRef { track, layer, frame }: FrameRef,
) -> protocol::FrameHandle {
    let above = if layer == Layer::Marks { 0 } else { mark_rows(filtered, track) };
    protocol::FrameHandle { track, row: above + frame.row, index: frame.index }
}
