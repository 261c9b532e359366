//! Runs the long queries a step at a time, and keeps the results that later requests refer to.

use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

use enum_map::EnumMap;
use flamewalk_core::Matches;
use flamewalk_core::coop::advance;
use flamewalk_protocol::{
    ChartId, Decisions, DiffSummary, Filters, Function, Job, JobRequest, JobResult, ListFolds,
    ListId, ListKind, Reply, Scope, TrackFilter,
};

use super::list::List;
use crate::ScopedTrace;
use crate::diff::{Comparison, Listing, summary_of_runs};
use crate::queries::decisions::Groups;
use crate::queries::outline::Outline;
use crate::queries::plan::{PlanList, PlanTable};
use crate::queries::table::{TableCache, UnfoldedTable};
use crate::queries::tree::Tree;
use crate::queries::{
    GpuReportBuilder, calls, critical_path, gpu_excerpt, notes, overview, range_summary, rewrites,
    source,
};
use crate::render::{self, Merged};
use crate::scope::{Latest, SearchMatches, handles};

/// How many gaps of each device, and how many names of a critical path, the page lists.
const LISTED_GAPS: usize = 10;
const LISTED_PATH_NAMES: usize = 30;
/// How many lines of a plan or a program the page shows at once.
const LISTED_LINES: usize = 5000;

/// The result of the last job of each kind.
#[derive(Default)]
pub(super) struct Results {
    pub(super) search: Option<Arc<SearchMatches>>,
    pub(super) calls: Option<(Function, Scope, Matches)>,
    pub(super) critical_path: Option<Matches>,
    pub(super) table: Option<UnfoldedTable>,
    pub(super) comparison: Option<Arc<Comparison>>,
    pub(super) graphs: EnumMap<ChartId, Option<Merged>>,
    pub(super) lists: EnumMap<ListId, Option<List>>,
}

impl Results {
    /// Drops the last result of this kind, so that a job which stores nothing leaves nothing stale.
    fn forget(&mut self, request: &JobRequest) {
        match request {
            JobRequest::Search => self.search = None,
            JobRequest::Calls(_) => self.calls = None,
            JobRequest::CriticalPath(_) => self.critical_path = None,
            JobRequest::Table(..) => self.table = None,
            JobRequest::Compare => self.comparison = None,
            JobRequest::Graph(kind) => self.graphs[kind.chart()] = None,
            JobRequest::List(kind) => self.lists[kind.id()] = None,
            JobRequest::RangeSummary
            | JobRequest::Overview
            | JobRequest::ArgumentKeys
            | JobRequest::Gpu
            | JobRequest::Runs(..)
            | JobRequest::Plan
            | JobRequest::Notes(_)
            | JobRequest::Rewrite(..)
            | JobRequest::Source(_) => {}
        }
    }
}

#[derive(Default)]
pub(super) struct JobQueue {
    /// The last job runs first. That is the newest, so that a search does not delay a click.
    running: Vec<RunningJob>,
    caches: Rc<Caches>,
}

/// Results that several jobs have in common.
#[derive(Default)]
struct Caches {
    comparison: Latest<(Filters, TrackFilter), Comparison>,
    table: TableCache,
    plan: Latest<Scope, PlanTable>,
}

struct RunningJob {
    job: Job,
    /// Its frames are those of the session, so later requests can refer to its result.
    has_session_filters: bool,
    work: Pin<Box<dyn Future<Output = Finish>>>,
}

/// Stores a finished job's data in [`Results`], and returns the result for the client.
type Finish = Box<dyn FnOnce(&mut Results) -> JobResult>;

fn storing(result: JobResult, store: impl FnOnce(&mut Results) + 'static) -> Finish {
    Box::new(|results| {
        store(results);
        result
    })
}

fn just(result: JobResult) -> Finish {
    Box::new(|_| result)
}

impl JobQueue {
    /// Starts a job, and cancels any earlier job on the same topic.
    pub(super) fn start(
        &mut self,
        scoped: Result<ScopedTrace, String>,
        job: Job,
        session_filters: &Filters,
        folds: &EnumMap<ListId, ListFolds>,
    ) {
        let has_session_filters =
            scoped.as_ref().is_ok_and(|it| it.scope.filters == *session_filters);
        self.running.retain(|it| !it.job.request.shares_topic(&job.request));
        // The user did not ask for these, so they run after all other jobs.
        let is_unasked = matches!(job.request, JobRequest::RangeSummary | JobRequest::ArgumentKeys);
        let place = if is_unasked { 0 } else { self.running.len() };
        let (request, caches) = (job.request.clone(), self.caches.clone());
        let folds = if let JobRequest::List(kind) = &request {
            folds[kind.id()].clone()
        } else {
            ListFolds::default()
        };
        let work = async move {
            let outcome = async { run(scoped?, request, folds, &caches).await };
            outcome.await.unwrap_or_else(|cause| just(JobResult::Refused(cause)))
        };
        self.running.insert(place, RunningJob { work: Box::pin(work), job, has_session_filters });
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub(super) fn advance(&mut self, results: &mut Results) -> Option<Reply> {
        let finish = advance(self.running.last_mut()?.work.as_mut())?;
        let RunningJob { job, has_session_filters, .. } = self.running.pop()?;
        results.forget(&job.request);
        let result =
            if has_session_filters { finish(results) } else { finish(&mut Results::default()) };
        Some(Reply::JobDone(job.id, result))
    }
}

async fn run(
    mut scoped: ScopedTrace,
    request: JobRequest,
    folds: ListFolds,
    caches: &Caches,
) -> Result<Finish, String> {
    // While a regular expression is half typed, only the search itself is refused.
    let searched = scoped.run_search().await;
    let (resolved, database, search) = (&scoped.resolved, scoped.database(), scoped.search.clone());
    let compare = async || {
        database.runs.as_ref().ok_or("only one run is open")?;
        let comparison = Comparison::of(resolved, &database.formats, false);
        Ok::<_, String>(
            caches
                .comparison
                .get((scoped.scope.filters.clone(), scoped.scope.tracks.clone()), comparison)
                .await,
        )
    };
    let plan =
        async || caches.plan.get(scoped.scope.without_search(), PlanTable::of(&scoped)).await;
    Ok(match request {
        JobRequest::Search => {
            let found = search.as_ref().map(|it| it.found.clone());
            let result = searched.map_or_else(JobResult::Refused, |()| JobResult::Search(found));
            storing(result, |results| results.search = search)
        }
        JobRequest::RangeSummary => {
            just(JobResult::RangeSummary(range_summary::range_summary(&scoped).await))
        }
        JobRequest::Overview => {
            just(JobResult::Overview(overview::activity(&resolved.filtered, &resolved.tracks)))
        }
        JobRequest::Calls(function) => {
            let (resolved, scope) = (scoped.counted_for(&function).0, scoped.scope.clone());
            let calls = calls::find_calls(database, &resolved, &function).await;
            let result = JobResult::Calls(calls::describe_calls(database, &resolved, &calls).await);
            storing(result, |results| results.calls = Some((function, scope, calls)))
        }
        JobRequest::ArgumentKeys => just(JobResult::ArgumentKeys(database.all_keys().await.list())),
        JobRequest::Gpu => {
            let mut report = GpuReportBuilder::default();
            report.add(gpu_excerpt(&scoped, LISTED_GAPS).await, &str::to_owned);
            just(JobResult::Gpu(report.finish()))
        }
        JobRequest::Plan => just(JobResult::Plan(plan().await.summary(&scoped))),
        JobRequest::Rewrite(None, _) => {
            just(JobResult::Rewrite(rewrites::final_texts(&scoped, LISTED_LINES).await))
        }
        JobRequest::Rewrite(Some(handle), view) => {
            let frame_ref =
                handles::resolve(&resolved.filtered, handle).ok_or("the frame is not shown")?;
            just(JobResult::Rewrite(
                rewrites::of_frame(&scoped, frame_ref, view, LISTED_LINES).await,
            ))
        }
        JobRequest::Source(file) => {
            just(JobResult::Source(source::source_notes(&scoped, &file).await))
        }
        JobRequest::Notes(targets) => just(JobResult::Notes(
            notes::places(&scoped, &targets).await,
            notes::unfiltered_range(&scoped),
        )),
        JobRequest::CriticalPath(None) => just(JobResult::CriticalPath(None)),
        _ if let Err(cause) = database.memory.check_job(resolved.frame_count() as u64) => {
            return Err(cause);
        }
        JobRequest::CriticalPath(Some(target)) => {
            let path = critical_path(&scoped, &target).await?;
            let (summary, matches) = (path.summary(LISTED_PATH_NAMES).await, path.matches());
            storing(JobResult::CriticalPath(Some(summary)), |results| {
                results.critical_path = Some(matches)
            })
        }
        JobRequest::Table(query, folds) => {
            let table =
                UnfoldedTable::new(caches.table.table(&scoped, &query).await?, &folds).await;
            storing(JobResult::Table(table.describe().await), |results| results.table = Some(table))
        }
        JobRequest::Graph(kind) => {
            let graph = render::graph(&scoped, &kind).await;
            storing(JobResult::Graph(graph.size()), move |results| {
                results.graphs[kind.chart()] = Some(graph)
            })
        }
        JobRequest::Runs(timed, threshold) => {
            just(JobResult::Runs(summary_of_runs(&scoped, timed, threshold).await?.into()))
        }
        JobRequest::Compare => {
            let comparison = compare().await?;
            let result = JobResult::DiffSummary(DiffSummary {
                notes: database.comparison_notes(),
                ..comparison.brief()
            });
            storing(result, |results| results.comparison = Some(comparison))
        }
        JobRequest::List(kind) => {
            let (id, search, mut counts) = (kind.id(), search.as_deref(), Decisions::default());
            let tree: Box<dyn Tree> = match kind {
                ListKind::Outline => Box::new(Outline::new(scoped.clone())),
                ListKind::Plan(order) => {
                    Box::new(PlanList::new(scoped.clone(), plan().await, order))
                }
                ListKind::Decisions(query) => {
                    let groups = Groups::of(&scoped, query).await;
                    counts = groups.counts;
                    Box::new(groups)
                }
                ListKind::Changes(only) => Box::new(Listing::changes(
                    compare().await?,
                    only,
                    search,
                    &mut database.decoder(),
                )),
                ListKind::Names(order) => Box::new(Listing::names(compare().await?, order, search)),
            };
            let list = List::new(tree, folds, database).await;
            storing(JobResult::List(counts), move |results| results.lists[id] = Some(list))
        }
    })
}
