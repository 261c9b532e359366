//! Holds an open trace and answers questions about it.
//!
//! The worker and the command line are both thin shells around [`Engine`], so they cannot disagree.

mod args;
mod inspect;
mod layout;
mod listing;
mod looks;
mod scene;
mod summary;
mod vocabulary;

use std::sync::Arc;

use flamewalk_core::{Layer, Resolution, Spot, Trace, View};
pub use flamewalk_formats::{FORMATS, Format, Loader, ReadError, Step};
use flamewalk_protocol::{self as protocol, Filters, Look, Query, Reply};
pub use listing::{FrameQuery, Listed};

pub struct Engine {
    format: &'static Format,
    filters: Filters,
    view: View,
    /// By label.
    looks: Vec<Look>,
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

    fn new((trace, format): (Trace, &'static Format)) -> Engine {
        let looks = looks::of(trace.labels());
        let view = View::new(Arc::new(trace), Resolution::WithAttempts);
        Engine { format, filters: Filters::default(), view, looks }
    }

    /// A spot or row that does not exist gets an empty answer: the page may be a step behind.
    pub fn answer(&mut self, query: Query) -> Reply {
        match query {
            Query::Filter { filters, selected } => {
                let original = selected
                    .and_then(|spot| self.resolve(spot))
                    .map(|spot| self.view.original(spot));
                self.set_filters(filters);
                let selected =
                    original.and_then(|spot| self.view.find(spot)).filter(|&spot| self.shows(spot));
                Reply::Filtered {
                    layout: self.layout(),
                    selected: selected.map(|spot| self.details(spot)),
                }
            }
            Query::Scene(request) => Reply::Scene(self.scene(request)),
            Query::Glance(spot) => {
                Reply::Glance(self.resolve(spot).map(|spot| self.glance(spot).0))
            }
            Query::Select(spot) => {
                Reply::Selected(self.resolve(spot).map(|spot| self.details(spot)))
            }
            Query::Move(spot, direction) => {
                let moved =
                    self.resolve(spot).map(|spot| self.neighbour(spot, direction).unwrap_or(spot));
                Reply::Selected(moved.map(|spot| self.details(spot)))
            }
        }
    }

    fn set_filters(&mut self, filters: Filters) {
        if filters.executed_only != self.filters.executed_only {
            self.view = self.view_at(filters.executed_only);
        }
        self.filters = filters;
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

    fn shows(&self, spot: Spot) -> bool {
        self.view.layer(spot.track, spot.layer)[spot.frame].duration()
            >= self.min_duration(spot.layer)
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
