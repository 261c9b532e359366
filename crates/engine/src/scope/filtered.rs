//! A database under one set of [`Filters`]. Applying them is costly, so a session keeps the result.

use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::coop::block_on;
use flamewalk_core::{FilteredTrace, FrameRef, Layer, Resolution, ResolvedScope, Window};
use flamewalk_protocol::{Filters, Scope, TrackFilter};

use super::cache::Cache;
use super::transforms;
use crate::Database;

#[derive(Clone)]
pub(crate) struct FilteredDatabase {
    /// The database with the names that its files give.
    pub(crate) unlabelled: Arc<Database>,
    /// The same, labelled as the filters say.
    pub(crate) database: Arc<Database>,
    pub(crate) filters: Filters,
    pub(crate) filtered_trace: Arc<FilteredTrace>,
    pub(super) cache: Rc<Cache>,
}

impl FilteredDatabase {
    pub(crate) fn new(database: Arc<Database>, filters: &Filters) -> FilteredDatabase {
        let mut filtered = FilteredDatabase {
            filters: in_force(&database, filters),
            filtered_trace: database.blank().unfiltered().filtered,
            unlabelled: database.clone(),
            database,
            cache: Rc::default(),
        };
        block_on(filtered.rebuild(true));
        filtered
    }

    /// Returns whether the tree of frames was rebuilt.
    pub(crate) async fn set_filters(&mut self, filters: &Filters) -> bool {
        let old = std::mem::replace(&mut self.filters, in_force(&self.database, filters));
        if old != self.filters {
            self.cache = Rc::default();
        }
        let changes_labels = old.labelling != self.filters.labelling;
        let changes_tree =
            Filters { min_duration: self.filters.min_duration, ..old } != self.filters;
        if changes_tree {
            self.rebuild(changes_labels).await;
        }
        changes_tree
    }

    async fn rebuild(&mut self, changes_labels: bool) {
        // The old tree goes first, so that the new one can have its memory.
        let (blank, filters) = (Arc::new(self.database.blank()), &self.filters);
        self.filtered_trace = blank.unfiltered().filtered;
        let alignment = filters.alignment.filter(|&it| self.unlabelled.would_move(it));
        if changes_labels || alignment.is_some() {
            self.database = blank;
            alignment.into_iter().for_each(|it| Arc::make_mut(&mut self.unlabelled).align(it));
            self.database = match filters.labelling.changes_names() {
                true => Arc::new(self.unlabelled.labelled(&filters.labelling).await),
                false => self.unlabelled.clone(),
            };
        }
        let resolution = match (filters.executed_only, filters.statistics) {
            (true, _) => Resolution::ExecutedOnly,
            (false, false) => Resolution::WithAttempts,
            (false, true) => Resolution::WithStatistics,
        };
        let mut resolved = Vec::new();
        for transform in &filters.transforms {
            resolved.push(transforms::resolve(transform, &self.database).await);
        }
        let at_resolution = FilteredTrace::new(self.database.trace.clone(), resolution).await;
        self.filtered_trace = Arc::new(at_resolution.transformed(&resolved).await);
    }

    pub(crate) fn resolved(&self, Scope { range, tracks, .. }: &Scope) -> ResolvedScope {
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
}

fn in_force(database: &Database, filters: &Filters) -> Filters {
    Filters {
        executed_only: filters.executed_only || database.is_executed_only(),
        ..filters.clone()
    }
}

/// How many copies of the frames the filters take, besides the trace's own.
pub(crate) fn copies_needed(filters: &Filters) -> u64 {
    u64::from(filters.executed_only || !filters.transforms.is_empty())
        + u64::from(filters.labelling.changes_names())
}
