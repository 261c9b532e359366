//! Keeps the user's place when the filters change, or when more of a file arrives.

use flamewalk_core::{Frame, FrameRef, Layer, Unit};
use flamewalk_protocol::{FilterResult, Filters, Layout, Reply};

use super::Session;
use crate::Memory;
use crate::queries::overview::activity;

/// The filters and selection of a preview, in a form that stays valid for the next database.
#[derive(Default)]
pub struct SessionSnapshot {
    filters: Filters,
    /// A track's id, and a frame of its unfiltered forest.
    selected: Option<(String, Layer, Frame)>,
}

impl Session {
    pub fn into_snapshot(self) -> SessionSnapshot {
        let selected = self.selected.map(|frame_ref| {
            let FrameRef { track, layer, frame } = self.filtered.filtered_trace.original(frame_ref);
            let track = &self.database().trace.tracks()[track as usize];
            (track.id.clone(), layer, track.layer(layer)[frame])
        });
        SessionSnapshot { filters: self.filtered.filters, selected }
    }

    /// Restores the snapshot, and returns the [`Reply::Opened`] for this trace.
    pub fn opened_reply(
        &mut self,
        SessionSnapshot { filters, selected }: SessionSnapshot,
    ) -> Reply {
        if self.check_memory(&filters).is_ok() {
            self.set_filters(&filters);
        }
        self.select_original(selected.and_then(|(id, layer, frame)| {
            let (track, source) = self.database().trace.find_track(&id)?;
            Some(FrameRef { track, layer, frame: source.layer(layer).find(&frame)? })
        }));
        Reply::Opened(Box::new(self.database().info()), self.filter_result(None))
    }

    /// Applies the filters. On an axis of steps, hiding frames shifts the rest, so the result also
    /// gives the new positions of `spans`.
    pub(super) fn filter(
        &mut self,
        filters: &Filters,
        spans: &[(i64, i64)],
    ) -> Result<FilterResult, String> {
        self.check_memory(filters)?;
        let (filtered_trace, old) = (&self.filtered.filtered_trace, &self.filtered.filters);
        let recounts = filtered_trace.trace().unit() == Unit::Steps
            && (old.executed_only, old.statistics) != (filters.executed_only, filters.statistics);
        let to_trace =
            |offset| filtered_trace.original_time(filtered_trace.extent().start + offset);
        let originals: Option<Vec<_>> = recounts
            .then(|| spans.iter().map(|span| (to_trace(span.0), to_trace(span.1))).collect());
        self.set_filters(filters);
        let filtered_trace = &self.filtered.filtered_trace;
        let to_view = |time| filtered_trace.shown_time(time) - filtered_trace.extent().start;
        let moved = originals.map(|spans| {
            spans.into_iter().map(|span| (to_view(span.0), to_view(span.1))).collect()
        });
        Ok(self.filter_result(moved))
    }

    pub(super) fn check_memory(&self, filters: &Filters) -> Result<(), String> {
        let database = self.database();
        // Aligning moves the frames in place, unless other sessions are using them.
        let copies_to_align = matches!(database.memory, Memory::Native(_))
            && filters.alignment.is_some_and(|it| database.would_move(it));
        let needs_copy = filters.executed_only || !filters.transforms.is_empty() || copies_to_align;
        if needs_copy && *filters != self.filtered.filters {
            database.check_room_for_copy()
        } else {
            Ok(())
        }
    }

    fn set_filters(&mut self, filters: &Filters) {
        (self.jobs, self.results) = Default::default();
        let selected =
            self.selected.map(|frame_ref| self.filtered.filtered_trace.original(frame_ref));
        if self.filtered.set_filters(filters) {
            self.overview.take();
        }
        self.select_original(selected);
    }

    /// Takes a frame of the unfiltered trace, and selects it if the filters show it.
    fn select_original(&mut self, frame_ref: Option<FrameRef>) {
        self.selected = frame_ref.and_then(|frame_ref| self.filtered.find(frame_ref));
    }

    fn filter_result(&self, spans: Option<Vec<(i64, i64)>>) -> FilterResult {
        let (filtered_trace, trace) = (&self.filtered.filtered_trace, &self.database().trace);
        let tracks = (0..trace.tracks().len() as u32).filter(|&it| trace.side(it) == 1);
        let measure = || activity(filtered_trace, &Vec::from_iter(tracks));
        let Filters { executed_only, statistics, transforms, .. } = &self.filtered.filters;
        let overview = match *executed_only || *statistics || !transforms.is_empty() {
            true => self.overview.get_or_init(measure).clone(),
            false => self.database().unfiltered_overview.get_or_init(measure).clone(),
        };
        let layout = Layout { overview, ..self.filtered.layout() };
        FilterResult {
            filters: self.filtered.filters.clone(),
            layout,
            selected: self.selected_details(),
            spans,
        }
    }
}
