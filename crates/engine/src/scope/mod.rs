//! Turns a [`Scope`] into the frames that it means. Every query starts here.

mod cache;
mod filtered;
mod search;
pub(crate) mod spots;

use std::collections::HashSet;
use std::iter::successors;
use std::rc::Rc;
use std::sync::Arc;

use flamewalk_core::slices::finish;
use flamewalk_core::{Portion, Spot};
use flamewalk_protocol::Scope;

use self::cache::Cache;
pub(crate) use self::cache::Latest;
pub(crate) use self::filtered::FilteredDatabase;
pub(crate) use self::search::{OVERVIEW_COLUMNS, Searched};
use crate::Database;

/// A database, narrowed to one scope.
#[derive(Clone)]
pub struct ScopedTrace {
    database: Arc<Database>,
    /// Its filters are those in force, which a pair of runs may have added to.
    pub(crate) scope: Scope,
    /// The frames of the scope, whether or not they match its search.
    pub(crate) portion: Portion,
    pub(crate) search: Option<Arc<Searched>>,
    pub(crate) cache: Rc<Cache>,
}

impl ScopedTrace {
    /// It fails if the search is a faulty regular expression.
    pub fn new(database: impl Into<Arc<Database>>, scope: &Scope) -> Result<ScopedTrace, String> {
        ScopedTrace::of(&FilteredDatabase::new(database.into(), &scope.filters), scope)
            .searched_now()
    }

    /// The search has yet to be run, by [`Self::run_search`].
    pub(crate) fn of(filtered: &FilteredDatabase, scope: &Scope) -> ScopedTrace {
        let mut filtered = filtered.clone();
        filtered.set_filters(&scope.filters);
        ScopedTrace {
            portion: filtered.portion(scope),
            scope: Scope { filters: filtered.filters, ..scope.clone() },
            search: None,
            cache: filtered.cache,
            database: filtered.database,
        }
    }

    pub(crate) async fn run_search(&mut self) -> Result<(), String> {
        if !self.scope.search.is_empty() {
            let run = async {
                search::run(&self.scope.search, &self.portion, &self.database.formats)
                    .await
                    .map(Arc::new)
            };
            self.search = Some((*self.cache.search.get(self.scope.clone(), run).await).clone()?);
        }
        Ok(())
    }

    pub(crate) fn searched_now(mut self) -> Result<ScopedTrace, String> {
        finish(self.run_search()).map(|()| self)
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub fn has_tracks(&self) -> bool {
        !self.portion.tracks.is_empty()
    }

    /// Whether the frame matches the search. Without a search, every frame does.
    pub(crate) fn matches(&self, spot: Spot) -> bool {
        self.search.as_ref().is_none_or(|search| search.matches.contains(spot))
    }

    /// The frames that totals and graphs count. A search narrows them only if it tells frames of
    /// one name apart; a search by name picks rows and highlights nodes instead.
    pub(crate) fn counted(&self) -> Portion {
        let selective = self.search.as_ref().filter(|search| search.found.is_selective);
        Portion { only: selective.map(|it| it.matches.clone()), ..self.portion.clone() }
    }

    /// The key under which a result about [`Self::counted`] is cached.
    pub(crate) fn counted_scope(&self) -> Scope {
        if self.counted().only.is_some() { self.scope.clone() } else { self.scope.without_search() }
    }

    /// The same scope, as if every frame that does not match were hidden.
    pub(crate) fn only_matches(&self) -> ScopedTrace {
        self.retain(|spot| self.matches(spot))
    }

    /// The same, but the frames around a match stay, to show where it is.
    pub fn matches_and_ancestors(&self) -> ScopedTrace {
        let mut kept = HashSet::new();
        for spot in self.search.iter().flat_map(|search| search.matches.spots()) {
            let forest = self.portion.view.layer(spot.track, spot.layer);
            successors(Some(spot.frame), |&id| forest.parent(id))
                .all(|frame| kept.insert(Spot { frame, ..spot }));
        }
        self.retain(|spot| kept.contains(&spot))
    }

    fn retain(&self, test: impl Fn(Spot) -> bool) -> ScopedTrace {
        let mut retained = self.clone();
        if retained.search.take().is_some() {
            (retained.portion.view, retained.cache) =
                (Arc::new(self.portion.view.retain(test)), Rc::default());
        }
        retained
    }
}
