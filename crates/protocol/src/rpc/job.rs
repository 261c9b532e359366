//! Jobs: slow requests that visit every frame. The worker runs them in between quick queries.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::code::{Code, SourceNotes, SourcePlace, TextView};
use super::compare::DiffSummary;
use super::critical_path::{PathSummary, PathTarget};
use super::functions::{RowFolds, Table, TableQuery, Total};
use super::gpu::GpuReport;
use super::layout::Activity;
use super::list::ListKind;
use super::plan::PlanSummary;
use super::runs::{RunsSummary, Timed};
use super::scene::{BarStyle, ChartId};
use super::summary::Decisions;
use crate::field::ArgumentKey;
use crate::frame::{FrameHandle, Function};
use crate::note::{NotePlace, NoteTarget};
use crate::scope::Scope;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The worker returns this id with the result.
    pub id: u32,
    pub scope: Scope,
    pub request: JobRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobRequest {
    RangeSummary,
    /// The overview always covers the whole axis, and ignores the scope's range.
    Overview,
    Calls(Function),
    Table(TableQuery, RowFolds),
    /// Lists the keys of all the trace's arguments, whatever the scope.
    ArgumentKeys,
    Graph(GraphKind),
    List(ListKind),
    /// Compares two runs. Once it finishes, scenes and details can show what changed.
    Compare,
    /// Runs the scope's search. Once it finishes, scenes mark the bars that match. An empty search
    /// clears the marks.
    Search,
    Gpu,
    /// Once it finishes, the timeline marks the path while there is no search. `None` clears it.
    CriticalPath(Option<PathTarget>),
    /// Compares the two sides as repeated runs, against a threshold in percent.
    Runs(Timed, f64),
    Plan,
    /// The texts that a frame changed. With no frame, each text as the last rule left it.
    Rewrite(Option<FrameHandle>, TextView),
    /// The remarks and times of the source file with this path.
    Source(String),
    Notes(Vec<NoteTarget>),
}

impl JobRequest {
    /// Whether two requests compute the same thing. A new job cancels an earlier job on its topic.
    pub fn shares_topic(&self, other: &JobRequest) -> bool {
        match (self, other) {
            (JobRequest::Graph(one), JobRequest::Graph(other)) => one.chart() == other.chart(),
            (JobRequest::List(one), JobRequest::List(other)) => one.id() == other.id(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobResult {
    RangeSummary(RangeSummary),
    Overview(Vec<Activity>),
    /// `None` if the function has no calls in the scope.
    Calls(Option<Calls>),
    Table(Table),
    ArgumentKeys(Vec<ArgumentKey>),
    Graph(GraphSize),
    /// The list is ready, and its rows can be requested. The counts include unlisted decisions.
    List(Decisions),
    DiffSummary(DiffSummary),
    Search(Option<SearchResult>),
    Gpu(GpuReport),
    CriticalPath(Option<PathSummary>),
    Runs(Box<RunsSummary>),
    Plan(PlanSummary),
    Rewrite(Code),
    Source(SourceNotes),
    /// The place of each note, and the scope's range as a note would hold it.
    Notes(Vec<NotePlace>, Option<(i64, i64)>),
    /// Why the job failed, and what to try.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GraphKind {
    TopDown,
    BottomUp,
    /// The same two, with each frame as wide as the GPU work that it launched.
    GpuTopDown,
    GpuBottomUp,
    /// A top-down graph of two runs at once.
    Differential,
    Callers(Function),
    Callees(Function),
}

impl GraphKind {
    pub fn chart(&self) -> ChartId {
        match self {
            GraphKind::Callers(_) => ChartId::Callers,
            GraphKind::Callees(_) => ChartId::Callees,
            _ => ChartId::Merged,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphSize {
    pub width: i64,
    pub rows: u32,
    /// See [`SearchResult::is_selective`].
    pub is_of_matches: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeSummary {
    pub frames: u64,
    /// The total self time of all functions of the main origin, not only those in `heaviest`.
    pub busy: i64,
    /// The functions with the most self time. Uses thread frames, or else samples, or else async
    /// spans.
    pub heaviest: Vec<Total>,
    pub longest: Vec<LongFrame>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongFrame {
    pub handle: FrameHandle,
    pub name: String,
    pub style: BarStyle,
    pub duration: i64,
}

/// The durations of one function's frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    pub count: u64,
    pub decisions: Decisions,
    pub median: i64,
    pub p95: i64,
    pub max: i64,
    pub slowest: FrameHandle,
    /// The frames are nodes of a query plan, so `slowest` and `max` are by self time.
    pub is_by_self_time: bool,
    pub unfinished: bool,
    pub histogram: Vec<Bin>,
    /// Where the function is. Decisions have none, since each is at a place of its own.
    pub source: Option<SourcePlace>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bin {
    pub durations: Range<i64>,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchResult {
    pub count: u64,
    /// How many of the matches are instants, are decisions, and are part of the merged graph.
    pub instants: u64,
    pub decisions: Decisions,
    pub in_graph: u64,
    /// For each equal-width column of the whole axis, whether it contains a match.
    pub columns: Vec<bool>,
    /// The search can match some frames of a name and not others, for example by their arguments.
    /// Tables and graphs then cover only the matching frames.
    pub is_selective: bool,
}
