//! Keeps the user's place when the filters change, or when more of a file arrives.

use flamewalk_core::{Frame, Layer, Spot, Unit};
use flamewalk_protocol::{Filters, Layout, Reply, Reshaped, WAY_OUT, grouped};

use super::Session;
use crate::queries::overview::activity;

/// A reshaped trace is a second copy of the frames, which must fit in a browser beside the first.
const MAX_RESHAPED_FRAMES: u64 = 40_000_000;

/// What the user had set in a preview, in terms that hold for the database that replaces it.
#[derive(Default)]
pub struct Bookmark {
    filters: Filters,
    /// A track's id, and a frame of its unfiltered forest.
    selected: Option<(String, Layer, Frame)>,
}

impl Session {
    pub fn into_bookmark(self) -> Bookmark {
        let selected = self.selected.map(|spot| {
            let Spot { track, layer, frame } = self.filtered.view.original(spot);
            let track = &self.database().trace.tracks()[track as usize];
            (track.id.clone(), layer, track.layer(layer)[frame])
        });
        Bookmark { filters: self.filtered.filters, selected }
    }

    /// Carries on from the bookmark, and gives the reply that announces the trace.
    pub fn announce(&mut self, Bookmark { filters, selected }: Bookmark) -> Reply {
        if self.can_afford(&filters).is_ok() {
            self.set_filters(&filters);
        }
        self.select_original(selected.and_then(|(id, layer, frame)| {
            let (track, source) = self.database().trace.find_track(&id)?;
            Some(Spot { track, layer, frame: source.layer(layer).find(&frame)? })
        }));
        Reply::Opened(Box::new(self.database().opened()), self.reshaped(None))
    }

    /// On an axis of steps, hidden frames give up their width, so the reply says where `spans` went.
    pub(super) fn filter(
        &mut self,
        filters: &Filters,
        spans: &[(i64, i64)],
    ) -> Result<Reshaped, String> {
        self.can_afford(filters)?;
        let (view, old) = (&self.filtered.view, &self.filtered.filters);
        let recounts = view.trace().unit() == Unit::Steps
            && (old.executed_only, old.statistics) != (filters.executed_only, filters.statistics);
        let to_trace = |offset| view.original_time(view.extent().start + offset);
        let originals: Option<Vec<_>> = recounts
            .then(|| spans.iter().map(|span| (to_trace(span.0), to_trace(span.1))).collect());
        self.set_filters(filters);
        let view = &self.filtered.view;
        let to_view = |time| view.shown_time(time) - view.extent().start;
        let moved = originals.map(|spans| {
            spans.into_iter().map(|span| (to_view(span.0), to_view(span.1))).collect()
        });
        Ok(self.reshaped(moved))
    }

    pub(super) fn can_afford(&self, filters: &Filters) -> Result<(), String> {
        let frames: u64 =
            self.database().trace.tracks().iter().map(|track| track.frames.len() as u64).sum();
        let needs_copy = filters.executed_only || !filters.reshapings.is_empty();
        if frames <= MAX_RESHAPED_FRAMES || !needs_copy || *filters == self.filtered.filters {
            return Ok(());
        }
        Err(format!(
            "that takes a second copy of the frames, for which a browser has room up to {}, and this trace has {}. {WAY_OUT}",
            grouped(MAX_RESHAPED_FRAMES),
            grouped(frames)
        ))
    }

    fn set_filters(&mut self, filters: &Filters) {
        (self.studies, self.results) = Default::default();
        let selected = self.selected.map(|spot| self.filtered.view.original(spot));
        if self.filtered.set_filters(filters) {
            self.overview.take();
        }
        self.select_original(selected);
    }

    /// Takes a frame of the unfiltered trace, and selects it if the filters show it.
    fn select_original(&mut self, spot: Option<Spot>) {
        self.selected = spot.and_then(|spot| self.filtered.find(spot));
    }

    fn reshaped(&self, spans: Option<Vec<(i64, i64)>>) -> Reshaped {
        let (view, trace) = (&self.filtered.view, &self.database().trace);
        let tracks = (0..trace.tracks().len() as u32).filter(|&it| trace.side(it) == 1);
        let overview =
            self.overview.get_or_init(|| activity(view, &Vec::from_iter(tracks))).clone();
        let layout = Layout { overview, ..self.filtered.layout() };
        Reshaped {
            filters: self.filtered.filters.clone(),
            layout,
            selected: self.selected_details(),
            spans,
        }
    }
}
