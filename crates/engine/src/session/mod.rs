//! One interactive client of a database: its filters, selection, lists and running jobs.

mod filters;
mod jobs;
mod list;
mod selection;

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use enum_map::EnumMap;
use flamewalk_core::{FrameRef, Layer};
use flamewalk_protocol::{
    Activity, ChartId, Details, ExportFormat, Filters, FrameHandle, HoverInfo, ListFolds, ListId,
    ListPage, NewTableWriter, Prefetched, Query, Reply, Request, Scene, Scope,
};

use self::filters::PendingFilters;
pub use self::filters::SessionSnapshot;
use self::jobs::{JobQueue, Results};
use crate::queries::details;
use crate::scope::{FilteredDatabase, handles};
use crate::{Database, ScopedTrace, export, render};

/// How many rows each table of the Markdown report has.
const MARKDOWN_ROWS: usize = 20;

/// More frames than a screen has room to name.
const MAX_PREFETCHED: usize = 4000;

/// A transport passes each request to [`Session::handle`], and calls [`Session::poll`] while the
/// session is busy.
pub struct Session {
    filtered: FilteredDatabase,
    /// The overview of all tracks, under the filters.
    overview: OnceCell<Vec<Activity>>,
    /// The frame that is selected on the timeline.
    selected: Option<FrameRef>,
    /// If no frame is, an idle gap may be: the index of a utilization track, and an offset in the gap.
    selected_gap: Option<(u32, i64)>,
    jobs: JobQueue,
    results: Results,
    folds: EnumMap<ListId, ListFolds>,
    pending: Option<PendingFilters>,
    /// The requests that came after the pending filters, and so must see their result.
    waiting: VecDeque<Request>,
}

impl Session {
    pub fn new(database: impl Into<Arc<Database>>) -> Session {
        Session {
            filtered: FilteredDatabase::new(database.into(), &Filters::default()),
            overview: OnceCell::new(),
            selected: None,
            selected_gap: None,
            jobs: JobQueue::default(),
            results: Results::default(),
            folds: Default::default(),
            pending: None,
            waiting: VecDeque::new(),
        }
    }

    /// The database as it was opened, whatever the session labels its frames by.
    pub fn source(&self) -> &Arc<Database> {
        &self.filtered.unlabelled
    }

    /// Answers a request. A job, or a slow change of filters, returns `None` here, and its reply comes
    /// from [`Session::poll`].
    pub fn handle(&mut self, request: Request) -> Option<Reply> {
        let is_urgent = matches!(request, Request::Query(Query::Scene(_)));
        if is_urgent || self.pending.is_none() && self.waiting.is_empty() {
            return self.handle_now(request);
        }
        self.waiting.push_back(request);
        None
    }

    fn handle_now(&mut self, request: Request) -> Option<Reply> {
        match request {
            Request::Query(query) => self.answer(query),
            Request::Job(job) => {
                self.jobs.start(self.scoped(&job.scope), *job, &self.filtered.filters, &self.folds);
                None
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some() || !self.waiting.is_empty() || self.jobs.is_busy()
    }

    /// Works for about a millisecond, and gives a reply if that finished a request.
    pub fn poll(&mut self) -> Option<Reply> {
        if self.pending.is_some() {
            return self.advance_filters();
        }
        match self.waiting.pop_front() {
            Some(request) => self.handle_now(request),
            None => self.jobs.advance(&mut self.results),
        }
    }

    fn scoped(&self, scope: &Scope) -> Result<ScopedTrace, String> {
        self.check_memory(&scope.filters).map(|()| ScopedTrace::of(&self.filtered, scope))
    }

    /// Writes the scope's frames to `out`. The result is that of [`Reply::Exported`].
    pub fn export(
        &self,
        format: ExportFormat,
        scope: &Scope,
        out: &mut (dyn Write + Send),
        parquet: NewTableWriter,
    ) -> Result<Vec<String>, String> {
        if !scope.search.is_empty() {
            self.filtered.database.check_room_for_copy()?;
        }
        let scoped = self.scoped(scope)?.searched_now()?;
        export::write(&scoped, format, out, parquet).map_err(|error| error.to_string())?;
        Ok(export::left_out(&scoped, format))
    }

    /// A missing frame, row or graph gets an empty reply, since the client may be a step behind.
    fn answer(&mut self, query: Query) -> Option<Reply> {
        let (filtered, database) = (&self.filtered, &self.filtered.database);
        let (unit, labels) = (database.unit(), database.trace.labels());
        let Results { search, comparison, graphs, table, lists, critical_path, .. } =
            &mut self.results;
        let (search, comparison) = (search.as_deref(), comparison.as_deref());
        Some(match query {
            Query::Filter { filters, spans } => return self.filter(filters, &spans),
            Query::Scene(request) => {
                Reply::Scene(match (request.chart, &mut graphs[request.chart]) {
                    (ChartId::Timeline, _) => {
                        let marked = search.map(|it| &*it.matches).or(critical_path.as_ref());
                        render::timeline_scene(filtered, &request, marked, comparison)
                    }
                    (_, Some(graph)) => graph.scene(request, labels, unit, search),
                    (_, None) => Scene { request, ..Scene::default() },
                })
            }
            Query::HoverInfo(chart, handle) => {
                Reply::HoverInfo(chart, self.hover_info(chart, handle))
            }
            Query::Prefetch(chart, handles) => {
                let found = handles
                    .into_iter()
                    .take(MAX_PREFETCHED)
                    .filter_map(|it| self.hover_info(chart, it));
                Reply::Prefetched(
                    chart,
                    found.map(|hover_info| Prefetched { hover_info, neighbours: None }).collect(),
                )
            }
            Query::PrefetchNeighbours => Reply::Prefetched(ChartId::Timeline, self.neighbourhood()),
            Query::Select(chart @ ChartId::Timeline, target) => {
                (self.selected_gap, self.selected) = (self.find_gap(&target), self.find(target));
                Reply::Selected(chart, self.selected_details())
            }
            Query::Select(chart, target) => Reply::Selected(
                chart,
                graphs[chart].as_mut().and_then(|graph| graph.select(target, labels, search)),
            ),
            Query::TableRows(range) => Reply::TableRows(
                range.start,
                table.as_ref().map(|it| it.rows(range)).unwrap_or_default(),
            ),
            Query::Locate(function) => {
                Reply::Located(table.as_ref().and_then(|it| it.locate(&function)))
            }
            Query::List(id, action, rows) => {
                let Some(list) = &mut lists[id] else {
                    return Some(Reply::List(id, ListPage::default()));
                };
                let old_folds = self.folds[id].clone();
                let has_chosen =
                    list.act(action, &mut self.folds[id], &mut self.selected, database);
                self.selected_gap.take_if(|_| has_chosen);
                let page = list.page(rows, search, database);
                Reply::List(
                    id,
                    ListPage {
                        selected: has_chosen.then(|| self.selected_details()),
                        folds: Some(self.folds[id].clone()).filter(|it| *it != old_folds),
                        ..page
                    },
                )
            }
            Query::SetFolds(id, folds) => {
                self.folds[id] = folds;
                return None;
            }
            Query::Markdown => Reply::Markdown(
                comparison
                    .map(|it| it.report(database).to_markdown(MARKDOWN_ROWS))
                    .unwrap_or_default(),
            ),
            Query::Csv => Reply::Csv(table.as_ref().map(|it| it.csv(unit)).unwrap_or_default()),
        })
    }

    fn hover_info(&mut self, chart: ChartId, handle: FrameHandle) -> Option<HoverInfo> {
        if chart != ChartId::Timeline {
            return self.results.graphs[chart]
                .as_mut()?
                .hover_info(handle, self.filtered.database.trace.labels());
        }
        let frame_ref = handles::resolve(&self.filtered.filtered_trace, handle)?;
        Some(details::hover_info(&self.filtered, frame_ref).0)
    }

    fn selected_details(&self) -> Option<Box<Details>> {
        let Some(frame_ref) = self.selected else { return self.gap_details().map(Box::new) };
        let Results { search, comparison, .. } = &self.results;
        let mut details = details::details(&self.filtered, frame_ref);
        let comparison = comparison.as_ref().filter(|_| frame_ref.layer == Layer::Frames);
        details.frame_diff =
            comparison.map(|it| it.frame_diff(frame_ref, &mut self.filtered.database.decoder()));
        details.match_rank =
            search.as_ref().and_then(|it| it.matches.rank(frame_ref)).map(|rank| rank as u64);
        Some(details)
    }
}
