//! A database under one set of [`Filters`]. Applying them is costly, so a session keeps the result.

use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::slices::finish;
use flamewalk_core::{
    self as core, Addresses, LabelId, Layer, Partners, Portion, Resolution, Spot, View, Window,
};
use flamewalk_protocol::{
    CounterRange, Filters, Layout, Reshaping, Role, Scope, Side, Track, TrackFilter,
};

use super::cache::Cache;
use super::spots;
use crate::{Database, vocabulary};

#[derive(Clone)]
pub(crate) struct FilteredDatabase {
    pub(crate) database: Arc<Database>,
    pub(crate) filters: Filters,
    pub(crate) view: Arc<View>,
    pub(super) cache: Rc<Cache>,
}

impl FilteredDatabase {
    pub(crate) fn new(mut database: Arc<Database>, filters: &Filters) -> FilteredDatabase {
        let filters = in_force(&database, filters);
        let view = apply(&mut database, &filters);
        FilteredDatabase { database, filters, view, cache: Rc::default() }
    }

    /// Returns whether the tree of frames was made anew.
    pub(crate) fn set_filters(&mut self, filters: &Filters) -> bool {
        let old = std::mem::replace(&mut self.filters, in_force(&self.database, filters));
        if old != self.filters {
            self.cache = Rc::default();
        }
        let changes_tree =
            Filters { min_duration: self.filters.min_duration, ..old } != self.filters;
        if changes_tree {
            // The old tree goes first, so that the new one can have its memory.
            self.view = self.database.blank().unfiltered().view;
            self.view = apply(&mut self.database, &self.filters);
        }
        changes_tree
    }

    pub(super) fn portion(&self, Scope { range, tracks, .. }: &Scope) -> Portion {
        let (origin, mut portion) = (self.view.extent().start, Portion::whole(self.view.clone()));
        portion.min_duration = self.filters.min_duration;
        if let &Some((start, end)) = range {
            portion.window = Window { start: origin + start, end: origin + end.max(start) };
        }
        if *tracks != TrackFilter::default() {
            let shown = self.layout().shown_tracks(tracks);
            portion.tracks.retain(|&track| shown[track as usize]);
        }
        portion
    }

    /// Instants have no duration to fall short of.
    pub(crate) fn min_duration(&self, layer: Layer) -> i64 {
        if layer == Layer::Marks { 0 } else { self.filters.min_duration }
    }

    /// Where a frame of the unfiltered trace is, if the filters show it.
    pub(crate) fn find(&self, original: Spot) -> Option<Spot> {
        self.view
            .find(original)
            .filter(|&spot| self.view[spot].duration() >= self.min_duration(spot.layer))
    }

    /// The tracks, without the overview.
    pub(crate) fn layout(&self) -> Layout {
        let trace = &self.database.trace;
        let mut tracks: Vec<Track> =
            (0..).zip(trace.tracks()).map(|(index, track)| self.track(index, track)).collect();
        for &[before, after] in self.database.runs.iter().flat_map(|runs| &runs.partners) {
            tracks[before as usize].partner = Some(after);
            tracks[after as usize].partner = Some(before);
        }
        Layout {
            duration: self.view.extent().duration(),
            alignment: trace.alignment().map(vocabulary::alignment),
            groups: trace.groups().iter().map(|group| group.name.clone()).collect(),
            tracks,
            overview: Vec::new(),
        }
    }

    fn track(&self, index: u32, track: &core::Track) -> Track {
        let frames = self.view.frames(index);
        let role = match (track.samples.overall(), track.role) {
            (Some(core::Level { low, high, .. }), _) => Role::Counter(CounterRange { low, high }),
            (_, core::Role::Thread) => Role::Thread,
            (_, core::Role::Overflow) => Role::Overflow,
            (_, core::Role::Sampled) => Role::Sampled,
            (_, core::Role::Async) => Role::Async,
            (_, core::Role::Marks | core::Role::Counter) => Role::Marks,
        };
        Track {
            id: track.id.clone(),
            name: track.name.clone(),
            group: track.group as u32,
            is_summed: track.is_summed,
            side: self
                .database
                .runs
                .as_ref()
                .map(|_| [Side::Before, Side::After][self.database.trace.side(index)]),
            partner: None,
            role,
            frames: frames.len() as u64,
            marks: self.view.layer(index, Layer::Marks).len() as u64,
            rows: match role {
                Role::Counter(_) => 1,
                _ => {
                    spots::mark_rows(&self.view, index)
                        + frames.rows_needed(self.filters.min_duration)
                }
            },
        }
    }
}

fn in_force(database: &Database, filters: &Filters) -> Filters {
    Filters {
        executed_only: filters.executed_only || database.is_executed_only(),
        ..filters.clone()
    }
}

fn apply(database: &mut Arc<Database>, filters: &Filters) -> Arc<View> {
    if let Some(alignment) = filters.alignment.filter(|&it| database.would_move(it)) {
        Arc::make_mut(database).align(alignment);
    }
    let resolution = match (filters.executed_only, filters.statistics) {
        (true, _) => Resolution::ExecutedOnly,
        (false, false) => Resolution::WithAttempts,
        (false, true) => Resolution::WithStatistics,
    };
    let reshapings: Vec<_> =
        filters.reshapings.iter().filter_map(|it| resolve(it, database)).collect();
    Arc::new(View::new(database.trace.clone(), resolution).reshaped(&reshapings))
}

/// It is `None` if it can change nothing. A focus on what the trace does not have leaves nothing.
/// In a trace of two runs it applies to both, or the comparison would show what it left out of one.
fn resolve(reshaping: &Reshaping, database: &Database) -> Option<core::Reshaping> {
    let (trace, labels) = (&database.trace, database.trace.labels());
    let keep = |test: &dyn Fn(LabelId) -> bool| Some(core::Reshaping::keep(labels, test));
    let focus = match reshaping {
        Reshaping::Hide(name) => {
            let hidden = trace.find_stem(name);
            keep(&|label| Some(trace.stem(label)) != hidden)
        }
        Reshaping::OnlyNames(names) => {
            let kept: Vec<_> = names.iter().filter_map(|name| trace.find_stem(name)).collect();
            keep(&|label| kept.contains(&trace.stem(label)))
        }
        // A Trace Event's `cat` is a list with commas.
        Reshaping::OnlyCategories(names) => keep(&|label| {
            let all = labels.category(label);
            names.iter().any(|name| all == name || all.split(',').any(|one| one.trim() == name))
        }),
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
                let partner = database
                    .runs
                    .is_some()
                    .then(|| finish(Partners::of(&database.unfiltered())).get(spot));
                Some(core::Reshaping::FocusOnFrames(
                    [spot].into_iter().chain(partner.flatten()).collect(),
                ))
            })
        }
    };
    focus.or(Some(core::Reshaping::FocusOnFrames(Vec::new())))
}
