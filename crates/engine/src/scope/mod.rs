//! Turns a [`Scope`] into the frames that it means. Every query starts here.

mod cache;
pub(crate) mod decisions;
pub(crate) mod fields;
mod filtered;
pub(crate) mod handles;
mod layout;
mod search;
mod selection;
mod transforms;

use std::collections::HashSet;
use std::iter::successors;
use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::coop::block_on;
use flamewalk_core::{FilteredTrace, FrameRef, ResolvedScope, Trace};
use flamewalk_protocol::{Function, Scope, Transform};

use self::cache::Cache;
pub(crate) use self::cache::Latest;
pub(crate) use self::filtered::{FilteredDatabase, copies_needed};
pub(crate) use self::search::{OVERVIEW_COLUMNS, SearchMatches};
pub(crate) use self::selection::Selection;
use crate::Database;

/// A database, narrowed to one scope.
#[derive(Clone)]
pub struct ScopedTrace {
    database: Arc<Database>,
    /// The scope in force. Comparing two runs may have turned on `executed_only` in its filters.
    pub(crate) scope: Scope,
    /// The frames of the scope, whether or not they match its search.
    pub(crate) resolved: ResolvedScope,
    pub(crate) search: Option<Arc<SearchMatches>>,
    pub(crate) cache: Rc<Cache>,
}

impl ScopedTrace {
    /// Fails if the search is not valid, or if there is no memory for the filters.
    pub fn new(database: impl Into<Arc<Database>>, scope: &Scope) -> Result<ScopedTrace, String> {
        let database = database.into();
        database.check_room_for_copies(copies_needed(&scope.filters))?;
        let scoped = ScopedTrace::of(&FilteredDatabase::new(database, &scope.filters), scope);
        scoped.searched_now().map_err(|cause| format!("the search is {cause}"))
    }

    /// Applies the scope without its search. Call [`Self::run_search`] next.
    pub(crate) fn of(filtered: &FilteredDatabase, scope: &Scope) -> ScopedTrace {
        let mut filtered = filtered.clone();
        block_on(filtered.set_filters(&scope.filters));
        ScopedTrace {
            resolved: filtered.resolved(scope),
            scope: Scope { filters: filtered.filters, ..scope.clone() },
            search: None,
            cache: filtered.cache,
            database: filtered.database,
        }
    }

    pub(crate) async fn run_search(&mut self) -> Result<(), String> {
        if !self.scope.search.is_empty() {
            let run = async {
                search::run(&self.scope.search, &self.resolved, &self.database).await.map(Arc::new)
            };
            self.search = Some((*self.cache.search.get(self.scope.clone(), run).await).clone()?);
        }
        Ok(())
    }

    pub(crate) fn searched_now(mut self) -> Result<ScopedTrace, String> {
        block_on(self.run_search()).map(|()| self)
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub fn has_tracks(&self) -> bool {
        !self.resolved.tracks.is_empty()
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { resolved: &self.resolved, matches: self.search.as_ref().map(|it| &*it.matches) }
    }

    /// The scope's filters and search, applied to a trace that was made from this one's frames.
    pub(crate) async fn over(&self, trace: Trace) -> ScopedTrace {
        let mut resolved = Vec::new();
        for transform in &self.scope.filters.transforms {
            if !matches!(transform, Transform::FocusOnFrame(_)) {
                resolved.push(transforms::resolve(transform, &self.database).await);
            }
        }
        let filtered = FilteredTrace::new(trace.into(), self.resolved.filtered.resolution()).await;
        let resolved = ResolvedScope::whole(filtered.transformed(&resolved).await.into());
        let mut scoped =
            ScopedTrace { resolved, search: None, cache: Rc::default(), ..self.clone() };
        // An invalid search is reported by its own job.
        let _ = scoped.run_search().await;
        scoped
    }

    /// Whether the frame matches the search. Without a search, every frame does.
    pub(crate) fn matches(&self, frame_ref: FrameRef) -> bool {
        self.search.as_ref().is_none_or(|search| search.matches.contains(frame_ref))
    }

    /// The frames that totals and graphs count. A search narrows them only if it can tell apart
    /// frames with the same name, as `rows:42` does. A search by name just filters table rows and
    /// highlights nodes.
    pub(crate) fn counted(&self) -> ResolvedScope {
        let selective = self.search.as_ref().filter(|search| search.found.is_selective);
        ResolvedScope { only: selective.map(|it| it.matches.clone()), ..self.resolved.clone() }
    }

    /// The frames that count where they are grouped by more than their names, so that any search
    /// narrows them.
    pub(crate) fn matched(&self) -> ResolvedScope {
        ResolvedScope {
            only: self.search.as_ref().map(|it| it.matches.clone()),
            ..self.resolved.clone()
        }
    }

    /// The frames among which those of a function are sought, and a key to cache a result under.
    pub(crate) fn counted_for(&self, function: &Function) -> (ResolvedScope, Scope) {
        match function.group.is_empty() {
            true => (self.counted(), self.counted_scope()),
            false => (self.matched(), self.scope.clone()),
        }
    }

    /// The key under which a result about [`Self::counted`] is cached.
    pub(crate) fn counted_scope(&self) -> Scope {
        let is_selective = self.search.as_ref().is_some_and(|search| search.found.is_selective);
        if is_selective { self.scope.clone() } else { self.scope.without_search() }
    }

    /// The same scope, as if every frame that does not match were hidden.
    pub(crate) fn only_matches(&self) -> ScopedTrace {
        self.retain(|frame_ref| self.matches(frame_ref))
    }

    /// The same scope with only the matches and their ancestors, which show where each match is.
    pub fn matches_and_ancestors(&self) -> ScopedTrace {
        let mut kept = HashSet::new();
        for frame_ref in self.search.iter().flat_map(|search| search.matches.frame_refs()) {
            let forest = self.resolved.filtered.layer(frame_ref.track, frame_ref.layer);
            successors(Some(frame_ref.frame), |&id| forest.parent(id))
                .all(|frame| kept.insert(FrameRef { frame, ..frame_ref }));
        }
        self.retain(|frame_ref| kept.contains(&frame_ref))
    }

    fn retain(&self, test: impl Fn(FrameRef) -> bool) -> ScopedTrace {
        let mut retained = self.clone();
        if retained.search.take().is_some() {
            (retained.resolved.filtered, retained.cache) =
                (Arc::new(self.resolved.filtered.retain(test)), Rc::default());
        }
        retained
    }
}
