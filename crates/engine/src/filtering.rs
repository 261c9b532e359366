//! Changing the filters, and keeping the user's place when they change or more of a file arrives.

use std::sync::Arc;

use flamewalk_core::slices::finish;
use flamewalk_core::{
    self as core, Addresses, Frame, Layer, NameFilter, Partners, Portion, Resolution, Spot, Trace,
    Unit, View,
};
use flamewalk_protocol::{Filters, Reply, Reshaped, Reshaping, WAY_OUT, grouped};

use crate::{Engine, vocabulary};

/// A reshaped view is a second copy of the frames, which must fit in a browser beside the first.
const MAX_RESHAPED_FRAMES: u64 = 40_000_000;

/// What the user had set in a preview, in terms that hold for the engine that replaces it.
#[derive(Default)]
pub struct Bookmark {
    filters: Filters,
    /// A track's id, and a frame of its unfiltered forest.
    selected: Option<(String, Layer, Frame)>,
}

impl Engine {
    pub fn into_bookmark(self) -> Bookmark {
        let selected = self.selected.map(|spot| {
            let Spot { track, layer, frame } = self.view.original(spot);
            let track = &self.trace().tracks()[track as usize];
            (track.id.clone(), layer, track.layer(layer)[frame])
        });
        Bookmark { filters: self.filters, selected }
    }

    /// Carries on from the bookmark, and gives the reply that announces this trace.
    pub fn announce(&mut self, Bookmark { filters, selected }: Bookmark) -> Reply {
        self.selected = selected.and_then(|(id, layer, frame)| {
            let (track, source) = self.trace().find_track(&id)?;
            Some(Spot { track, layer, frame: source.layer(layer).find(&frame)? })
        });
        if self.can_afford(&filters).is_ok() {
            self.set_filters(filters);
        }
        Reply::Opened(Box::new(self.opened()), self.reshaped(None))
    }

    /// Moves several files along the axis. It does nothing to one alone.
    pub fn align(&mut self, alignment: flamewalk_protocol::Alignment) {
        self.set_filters(Filters { alignment: Some(alignment), ..self.filters.clone() });
    }

    /// For a screen, and a user who has not chosen: files that are far apart start together instead.
    pub fn align_to_be_seen(&mut self) {
        if self.trace().is_sparse() {
            self.align(flamewalk_protocol::Alignment::Start);
        }
    }

    pub(crate) fn filter(
        &mut self,
        filters: Filters,
        spans: &[(i64, i64)],
    ) -> Result<Reshaped, String> {
        self.can_afford(&filters)?;
        let recounts = self.trace().unit() == Unit::Steps
            && resolution(filters.executed_only, filters.statistics) != self.resolution();
        let to_trace = |offset| self.view.original_time(self.view.extent().start + offset);
        let originals = recounts.then(|| {
            spans.iter().map(|span| (to_trace(span.0), to_trace(span.1))).collect::<Vec<_>>()
        });
        self.set_filters(filters);
        let to_view = |time| self.view.shown_time(time) - self.view.extent().start;
        let moved = originals.map(|spans| {
            spans.into_iter().map(|span| (to_view(span.0), to_view(span.1))).collect()
        });
        Ok(self.reshaped(moved))
    }

    fn can_afford(&self, filters: &Filters) -> Result<(), String> {
        let frames: u64 = self.trace().tracks().iter().map(|track| track.frames.len() as u64).sum();
        if frames <= MAX_RESHAPED_FRAMES || !filters.executed_only && filters.reshapings.is_empty()
        {
            return Ok(());
        }
        Err(format!(
            "that takes a second copy of the frames, for which a browser has room up to {}, and this trace has {}. {WAY_OUT}",
            grouped(MAX_RESHAPED_FRAMES),
            grouped(frames)
        ))
    }

    fn set_filters(&mut self, mut filters: Filters) {
        filters.executed_only |= self.runs.as_ref().is_some_and(|runs| runs.is_executed_only);
        self.studies = Default::default();
        let old = std::mem::replace(&mut self.filters, filters);
        if (Filters { min_duration: self.filters.min_duration, ..old }) != self.filters {
            let selected = self.selected.map(|spot| self.view.original(spot));
            // The old view goes first, so that the new one can have its memory.
            let view = Arc::get_mut(&mut self.view).expect("only studies share the view");
            view.reset(self.filters.alignment.map(vocabulary::core_alignment));
            let trace = view.trace().clone();
            let reshapings: Vec<_> = self
                .filters
                .reshapings
                .iter()
                .filter_map(|it| resolve(it, &trace, self.runs.is_some()))
                .collect();
            *view =
                View::new(trace, resolution(self.filters.executed_only, self.filters.statistics))
                    .reshaped(&reshapings);
            self.selected = selected.and_then(|spot| view.find(spot));
            self.overview = Default::default();
        }
        self.selected = self.selected.filter(|&spot| self.shows(spot));
    }

    fn resolution(&self) -> Resolution {
        resolution(self.filters.executed_only, self.filters.statistics)
    }

    fn reshaped(&self, spans: Option<Vec<(i64, i64)>>) -> Reshaped {
        let selected = self.selected.map(|spot| self.details(spot));
        Reshaped { filters: self.filters.clone(), layout: self.layout(), selected, spans }
    }
}

pub(crate) fn resolution(executed_only: bool, statistics: bool) -> Resolution {
    match (executed_only, statistics) {
        (true, _) => Resolution::ExecutedOnly,
        (false, false) => Resolution::WithAttempts,
        (false, true) => Resolution::WithStatistics,
    }
}

/// `None` if it can change nothing. A focus on what the trace does not have leaves nothing.
/// In a trace of two runs it applies to both, or the comparison would show what it left out of one.
fn resolve(
    reshaping: &Reshaping,
    trace: &Arc<Trace>,
    has_two_runs: bool,
) -> Option<core::Reshaping> {
    let labels = trace.labels();
    let focus = match reshaping {
        Reshaping::Hide(name) => {
            return Some(core::Reshaping::Names(NameFilter::new(
                labels,
                &trace.namesakes(&[name]),
                &[""; 0],
            )));
        }
        Reshaping::FoldRecursion(name) => {
            return trace.find_stem(name).map(core::Reshaping::FoldRecursion);
        }
        Reshaping::FocusOnName(name) => trace.find_stem(name).map(core::Reshaping::FocusOnName),
        Reshaping::FocusOnStack(names) => names
            .iter()
            .map(|name| trace.find_stem(name))
            .collect::<Option<_>>()
            .map(core::Reshaping::FocusOnStack),
        Reshaping::FocusOnFrame { track, path, .. } => {
            trace.find_track(track).and_then(|(track, source)| {
                let frame = Addresses::new(&source.frames, labels).find(path)?;
                let spot = Spot { track, layer: Layer::Frames, frame };
                let partner =
                    has_two_runs.then(|| finish(Partners::of(&unfiltered(trace))).get(spot));
                Some(core::Reshaping::FocusOnFrames(
                    [spot].into_iter().chain(partner.flatten()).collect(),
                ))
            })
        }
    };
    focus.or(Some(core::Reshaping::FocusOnFrames(Vec::new())))
}

pub(crate) fn unfiltered(trace: &Arc<Trace>) -> Portion {
    Portion::whole(Arc::new(View::new(trace.clone(), Resolution::WithStatistics)))
}
