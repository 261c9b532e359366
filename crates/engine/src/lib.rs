//! Holds an open trace and answers questions about it.
//!
//! The worker and the command line are both thin shells around [`Engine`], so they cannot disagree.

mod args;
mod inspect;
mod layout;
mod listing;
mod looks;
mod pace;
mod scene;
mod selection;
mod summary;
mod vocabulary;

use std::cell::OnceCell;
use std::sync::Arc;

use flamewalk_core::{Layer, Resolution, Spot, Trace, View};
pub use flamewalk_formats::{
    Crew, FORMATS, Format, Loader, MAX_HELPERS, Piece, ReadError, Step, Threads,
};
use flamewalk_protocol::{self as protocol, Activity, Filters, Look, Query, Reply};
pub use listing::{FrameQuery, Listed};
pub use pace::{Pace, Pacer};
pub use selection::Bookmark;

pub struct Engine {
    format: &'static Format,
    filters: Filters,
    view: View,
    /// By label.
    looks: Vec<Look>,
    /// Of `view`.
    overview: OnceCell<Vec<Activity>>,
    selected: Option<Spot>,
    is_preview: bool,
}

impl Engine {
    /// Reads a whole trace. `format` overrides detection.
    pub fn read(
        source: impl std::io::Read,
        format: Option<&'static Format>,
    ) -> Result<Engine, ReadError> {
        flamewalk_formats::read(source, format).map(Engine::new)
    }

    /// For a loader that has reached [`Step::Ended`].
    pub fn from_loader(loader: Loader) -> Result<Engine, ReadError> {
        loader.finish().map(Engine::new)
    }

    /// Over what the loader has read so far, once it has recognised the format.
    pub fn preview(loader: &Loader) -> Option<Engine> {
        loader.preview().map(|read| Engine { is_preview: true, ..Engine::new(read) })
    }

    fn new((trace, format): (Trace, &'static Format)) -> Engine {
        let looks = looks::of(trace.labels());
        let view = View::new(Arc::new(trace), Resolution::WithAttempts);
        Engine {
            format,
            filters: Filters::default(),
            view,
            looks,
            overview: OnceCell::new(),
            selected: None,
            is_preview: false,
        }
    }

    /// A spot or row that does not exist gets an empty answer: the page may be a step behind.
    pub fn answer(&mut self, query: Query) -> Reply {
        match query {
            Query::Filter { filters, window } => Reply::Filtered(self.filter(filters, window)),
            Query::Scene(request) => Reply::Scene(self.scene(request)),
            Query::Glance(spot) => {
                Reply::Glance(self.resolve(spot).map(|spot| self.glance(spot).0))
            }
            Query::Select(spot) => self.select(spot.and_then(|spot| self.resolve(spot))),
            Query::Move { direction, start } => self.select(self.step(direction, start)),
        }
    }

    fn view_at(&self, executed_only: bool) -> View {
        let resolution =
            if executed_only { Resolution::ExecutedOnly } else { Resolution::WithAttempts };
        View::new(self.view.trace().clone(), resolution)
    }

    fn trace(&self) -> &Trace {
        self.view.trace()
    }

    /// Marks have no duration to fall short of.
    fn min_duration(&self, layer: Layer) -> i64 {
        if layer == Layer::Marks { 0 } else { self.filters.min_duration }
    }

    /// The page sees a track's marks as its row 0, above its frames.
    fn mark_rows(&self, track: u32) -> u32 {
        self.view.layer(track, Layer::Marks).row_count()
    }

    /// The layer of a row as the page numbers them, and its number in that layer.
    fn resolve_row(&self, track: u32, row: u32) -> Option<(Layer, u32)> {
        self.trace().tracks().get(track as usize)?;
        let (layer, row) = row
            .checked_sub(self.mark_rows(track))
            .map_or((Layer::Marks, row), |row| (Layer::Frames, row));
        (row < self.view.layer(track, layer).row_count()).then_some((layer, row))
    }

    fn resolve(&self, spot: protocol::Spot) -> Option<Spot> {
        let (layer, row) = self.resolve_row(spot.track, spot.row)?;
        let frame = flamewalk_core::FrameId { row, index: spot.index };
        self.view.layer(spot.track, layer).get(frame).map(|_| Spot {
            track: spot.track,
            layer,
            frame,
        })
    }

    fn page_spot(&self, spot: Spot) -> protocol::Spot {
        let above = if spot.layer == Layer::Marks { 0 } else { self.mark_rows(spot.track) };
        protocol::Spot { track: spot.track, row: above + spot.frame.row, index: spot.frame.index }
    }
}
