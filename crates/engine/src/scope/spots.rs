//! The page sees a track's marks as its row 0, above its frames. Core keeps them in a layer apart.

use flamewalk_core::{FrameId, Layer, Spot, View};
use flamewalk_protocol as protocol;

pub(crate) fn mark_rows(view: &View, track: u32) -> u32 {
    view.layer(track, Layer::Marks).row_count()
}

/// The layer of a row as the page numbers them, and its number in that layer.
pub(crate) fn resolve_row(view: &View, track: u32, row: u32) -> Option<(Layer, u32)> {
    view.trace().tracks().get(track as usize)?;
    let (layer, row) = row
        .checked_sub(mark_rows(view, track))
        .map_or((Layer::Marks, row), |row| (Layer::Frames, row));
    (row < view.layer(track, layer).row_count()).then_some((layer, row))
}

pub(crate) fn resolve(
    view: &View,
    protocol::Spot { track, row, index }: protocol::Spot,
) -> Option<Spot> {
    let (layer, row) = resolve_row(view, track, row)?;
    let frame = FrameId { row, index };
    view.layer(track, layer).get(frame).map(|_| Spot { track, layer, frame })
}

pub(crate) fn for_page(view: &View, Spot { track, layer, frame }: Spot) -> protocol::Spot {
    let above = if layer == Layer::Marks { 0 } else { mark_rows(view, track) };
    protocol::Spot { track, row: above + frame.row, index: frame.index }
}
