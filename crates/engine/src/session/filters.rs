//! Keeps the user's place when the filters change, or when more of a file arrives.

use std::pin::Pin;

use flamewalk_core::coop::{advance, block_on};
use flamewalk_core::{Frame, FrameRef, Layer, Time, Unit};
use flamewalk_protocol::{FilterResult, Filters, Layout, Reply};

use super::Session;
use crate::Memory;
use crate::queries::overview::activity;
use crate::scope::{FilteredDatabase, copies_needed};

/// A change of filters that is under way. The session draws its old tree until the new one is ready.
pub(super) struct PendingFilters {
    /// Gives the new tree, and whether that differs from the old one.
    work: Pin<Box<dyn Future<Output = (FilteredDatabase, bool)>>>,
    /// The spans that the result must locate, on the unfiltered axis.
    spans: Option<Vec<(Time, Time)>>,
    /// The selected frame, in the unfiltered trace.
    selected: Option<FrameRef>,
}

/// The filters and selection of a preview, in a form that stays valid for the next database.
#[derive(Default)]
pub struct SessionSnapshot {
    filters: Filters,
    /// A track's id, and a frame of its unfiltered forest.
    selected: Option<(String, Layer, Frame)>,
}

impl Session {
    /// Also returns the replies that the session still owed.
    pub fn into_snapshot(mut self) -> (SessionSnapshot, Vec<Reply>) {
        let mut owed = Vec::new();
        while self.pending.is_some() || !self.waiting.is_empty() {
            owed.extend(self.poll());
        }
        let selected = self.selected.map(|frame_ref| {
            let FrameRef { track, layer, frame } = self.filtered.filtered_trace.original(frame_ref);
            let track = &self.filtered.database.trace.tracks()[track as usize];
            (track.id.clone(), layer, track.layer(layer)[frame])
        });
        (SessionSnapshot { filters: self.filtered.filters, selected }, owed)
    }

    /// Restores the snapshot, and returns the [`Reply::Opened`] for this trace.
    pub fn opened_reply(
        &mut self,
        SessionSnapshot { filters, selected }: SessionSnapshot,
    ) -> Reply {
        let filters = self.with_default_label(filters);
        if self.check_memory(&filters).is_ok() {
            block_on(self.filtered.set_filters(&filters));
        }
        self.select_original(selected.and_then(|(id, layer, frame)| {
            let (track, source) = self.filtered.database.trace.find_track(&id)?;
            Some(FrameRef { track, layer, frame: source.layer(layer).find(&frame)? })
        }));
        Reply::Opened(Box::new(self.source().info()), self.filter_result(None))
    }

    /// Starts to apply the filters, and returns the reply if that is quick. On an axis of steps,
    /// hiding frames shifts the rest, so the result also gives the new positions of `spans`.
    pub(super) fn filter(&mut self, filters: Filters, spans: &[(i64, i64)]) -> Option<Reply> {
        const QUICK_STEPS: usize = 4;
        let filters = self.with_default_label(filters);
        if let Err(cause) = self.check_memory(&filters) {
            return Some(Reply::Filtered(Err(cause)));
        }
        let (filtered_trace, old) = (&self.filtered.filtered_trace, &self.filtered.filters);
        let recounts = filtered_trace.trace().unit() == Unit::Steps
            && (old.executed_only, old.statistics) != (filters.executed_only, filters.statistics);
        let to_trace =
            |offset| filtered_trace.original_time(filtered_trace.extent().start + offset);
        let spans =
            recounts.then(|| spans.iter().map(|it| (to_trace(it.0), to_trace(it.1))).collect());
        let selected = self.selected.map(|frame_ref| filtered_trace.original(frame_ref));
        let (mut next, database) = (self.filtered.clone(), self.source());
        // Files are aligned in place, and a large trace has no room for two trees.
        let gives_up_tree = filters.alignment.is_some_and(|it| database.would_move(it))
            || database
                .check_room_for_copies(
                    2.max(copies_needed(&filters) + copies_needed(&next.filters)),
                )
                .is_err();
        if gives_up_tree {
            self.filtered = FilteredDatabase::new(database.blank().into(), &Filters::default());
            self.results = Default::default();
        }
        self.jobs = Default::default();
        let work = Box::pin(async move {
            let is_changed = next.set_filters(&filters).await;
            (next, is_changed)
        });
        self.pending = Some(PendingFilters { work, spans, selected });
        let steps = if gives_up_tree { usize::MAX } else { QUICK_STEPS };
        (0..steps).find_map(|_| self.advance_filters())
    }

    /// Returns the reply once the pending filters have been applied.
    pub(super) fn advance_filters(&mut self) -> Option<Reply> {
        let (filtered, is_changed) = advance(self.pending.as_mut()?.work.as_mut())?;
        let PendingFilters { spans, selected, .. } = self.pending.take()?;
        (self.filtered, self.results) = (filtered, Default::default());
        if is_changed {
            self.overview.take();
        }
        self.select_original(selected);
        let filtered_trace = &self.filtered.filtered_trace;
        let to_view = |time| filtered_trace.shown_time(time) - filtered_trace.extent().start;
        let moved =
            spans.map(|all| all.into_iter().map(|it| (to_view(it.0), to_view(it.1))).collect());
        Some(Reply::Filtered(Ok(self.filter_result(moved))))
    }

    /// If the filters do not say what to label frames by, the format does, memory permitting.
    fn with_default_label(&self, filters: Filters) -> Filters {
        let mut labelled = filters.clone();
        labelled.labelling.by = labelled.labelling.by.or_else(|| self.source().default_label());
        if self.check_memory(&labelled).is_ok() { labelled } else { filters }
    }

    pub(super) fn check_memory(&self, filters: &Filters) -> Result<(), String> {
        let database = self.source();
        // Aligning moves the frames in place, unless other sessions are using them.
        let copies_to_align = matches!(database.memory, Memory::Native(_))
            && filters.alignment.is_some_and(|it| database.would_move(it));
        match *filters == self.filtered.filters {
            true => Ok(()),
            false => {
                database.check_room_for_copies(copies_needed(filters).max(copies_to_align.into()))
            }
        }
    }

    /// Takes a frame of the unfiltered trace, and selects it if the filters show it.
    fn select_original(&mut self, frame_ref: Option<FrameRef>) {
        self.selected = frame_ref.and_then(|frame_ref| self.filtered.find(frame_ref));
    }

    fn filter_result(&self, spans: Option<Vec<(i64, i64)>>) -> FilterResult {
        let (filtered_trace, trace) =
            (&self.filtered.filtered_trace, &self.filtered.database.trace);
        let tracks = (0..trace.tracks().len() as u32).filter(|&it| trace.side(it) == 1);
        let measure = || activity(filtered_trace, &Vec::from_iter(tracks));
        let overview =
            match self.filtered.filters.statistics || copies_needed(&self.filtered.filters) > 0 {
                true => self.overview.get_or_init(measure).clone(),
                false => self.filtered.database.unfiltered_overview.get_or_init(measure).clone(),
            };
        let mut layout = Layout { overview, ..self.filtered.layout() };
        let least = self.filtered.filters.min_duration;
        for (index, track) in
            (0..trace.tracks().len() as u32).zip(&mut layout.tracks).filter(|_| least > 0)
        {
            track.frames =
                filtered_trace.frames(index).frames().filter(|it| it.duration() >= least).count()
                    as u64;
        }
        FilterResult {
            filters: self.filtered.filters.clone(),
            layout,
            selected: self.selected_details(),
            spans,
        }
    }
}
