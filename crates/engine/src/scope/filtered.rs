//! A database under one set of [`Filters`]. Applying them is costly, so a session keeps the result.

use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::coop::block_on;
use flamewalk_core::{
    self as core, Addresses, FilteredTrace, FrameMatching, FrameRef, LabelId, Layer, Resolution,
    ResolvedScope, Window,
};
use flamewalk_protocol::{
    CounterRange, Filters, Layout, Role, Scope, Side, Track, TrackFilter, Transform,
};

use super::cache::Cache;
use super::handles;
use crate::{Database, convert};

#[derive(Clone)]
pub(crate) struct FilteredDatabase {
    pub(crate) database: Arc<Database>,
    pub(crate) filters: Filters,
    pub(crate) filtered_trace: Arc<FilteredTrace>,
    pub(super) cache: Rc<Cache>,
}

impl FilteredDatabase {
    pub(crate) fn new(mut database: Arc<Database>, filters: &Filters) -> FilteredDatabase {
        let filters = in_force(&database, filters);
        let filtered_trace = block_on(apply(&mut database, &filters));
        FilteredDatabase { database, filters, filtered_trace, cache: Rc::default() }
    }

    /// Returns whether the tree of frames was rebuilt.
    pub(crate) async fn set_filters(&mut self, filters: &Filters) -> bool {
        let old = std::mem::replace(&mut self.filters, in_force(&self.database, filters));
        if old != self.filters {
            self.cache = Rc::default();
        }
        let changes_tree =
            Filters { min_duration: self.filters.min_duration, ..old } != self.filters;
        if changes_tree {
            // The old tree goes first, so that the new one can have its memory.
            self.filtered_trace = self.database.blank().unfiltered().filtered;
            self.filtered_trace = apply(&mut self.database, &self.filters).await;
        }
        changes_tree
    }

    pub(super) fn resolved(&self, Scope { range, tracks, .. }: &Scope) -> ResolvedScope {
        let (origin, mut resolved) =
            (self.filtered_trace.extent().start, ResolvedScope::whole(self.filtered_trace.clone()));
        resolved.min_duration = self.filters.min_duration;
        if let &Some((start, end)) = range {
            resolved.window = Window { start: origin + start, end: origin + end.max(start) };
        }
        if *tracks != TrackFilter::default() {
            let shown = self.layout().shown_tracks(tracks);
            resolved.tracks.retain(|&track| shown[track as usize]);
        }
        resolved
    }

    /// The minimum duration for a layer. It does not apply to instants.
    pub(crate) fn min_duration(&self, layer: Layer) -> i64 {
        if layer == Layer::Marks { 0 } else { self.filters.min_duration }
    }

    /// Where a frame of the unfiltered trace is, if the filters show it.
    pub(crate) fn find(&self, original: FrameRef) -> Option<FrameRef> {
        self.filtered_trace.find(original).filter(|&frame_ref| {
            self.filtered_trace[frame_ref].duration() >= self.min_duration(frame_ref.layer)
        })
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
            duration: self.filtered_trace.extent().duration(),
            alignment: trace.alignment().map(convert::alignment),
            groups: trace.groups().iter().map(|group| group.name.clone()).collect(),
            tracks,
            overview: Vec::new(),
        }
    }

    fn track(&self, index: u32, track: &core::Track) -> Track {
        let frames = self.filtered_trace.frames(index);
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
            marks: self.filtered_trace.layer(index, Layer::Marks).len() as u64,
            rows: match role {
                Role::Counter(_) => 1,
                _ => {
                    handles::mark_rows(&self.filtered_trace, index)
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

async fn apply(database: &mut Arc<Database>, filters: &Filters) -> Arc<FilteredTrace> {
    if let Some(alignment) = filters.alignment.filter(|&it| database.would_move(it)) {
        Arc::make_mut(database).align(alignment);
    }
    let resolution = match (filters.executed_only, filters.statistics) {
        (true, _) => Resolution::ExecutedOnly,
        (false, false) => Resolution::WithAttempts,
        (false, true) => Resolution::WithStatistics,
    };
    let transforms: Vec<_> =
        filters.transforms.iter().filter_map(|it| resolve(it, database)).collect();
    Arc::new(
        FilteredTrace::new(database.trace.clone(), resolution).await.transformed(&transforms).await,
    )
}

/// Converts a transform to core's type, or to `None` if it can have no effect. Focusing on
/// something that the trace lacks leaves no frames. With two runs, a focus applies to both;
/// otherwise the comparison would report the hidden frames as changes.
fn resolve(transform: &Transform, database: &Database) -> Option<core::Transform> {
    let (trace, labels) = (&database.trace, database.trace.labels());
    let keep = |test: &dyn Fn(LabelId) -> bool| Some(core::Transform::keep(labels, test));
    let focus = match transform {
        Transform::Hide(name) => {
            let hidden = trace.find_normalized_name(name);
            keep(&|label| Some(trace.normalized_name(label)) != hidden)
        }
        Transform::OnlyNames(names) => {
            let kept: Vec<_> =
                names.iter().filter_map(|name| trace.find_normalized_name(name)).collect();
            keep(&|label| kept.contains(&trace.normalized_name(label)))
        }
        // A Trace Event's `cat` is a list with commas.
        Transform::OnlyCategories(names) => keep(&|label| {
            let all = labels.category(label);
            names.iter().any(|name| all == name || all.split(',').any(|one| one.trim() == name))
        }),
        Transform::FoldRecursion(name) => {
            return trace.find_normalized_name(name).map(core::Transform::FoldRecursion);
        }
        Transform::FocusOnName(name) => {
            trace.find_normalized_name(name).map(core::Transform::FocusOnName)
        }
        Transform::FocusOnStack(names) => names
            .iter()
            .map(|name| trace.find_normalized_name(name))
            .collect::<Option<_>>()
            .map(core::Transform::FocusOnStack),
        Transform::FocusOnFrame { track, path, .. } => {
            trace.find_track(track).and_then(|(track, source)| {
                let frame = Addresses::new(&source.frames, labels).find(path)?;
                let frame_ref = FrameRef { track, layer: Layer::Frames, frame };
                let partner = database
                    .runs
                    .is_some()
                    .then(|| block_on(FrameMatching::of(&database.unfiltered())).get(frame_ref));
                Some(core::Transform::FocusOnFrames(
                    [frame_ref].into_iter().chain(partner.flatten()).collect(),
                ))
            })
        }
    };
    focus.or(Some(core::Transform::FocusOnFrames(Vec::new())))
}
