//! Jobs: slow requests that visit every frame. The worker runs them in between quick queries.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::compare::DiffSummary;
use super::layout::Activity;
use super::list::ListKind;
use super::scene::{BarStyle, ChartId};
use super::summary::Decisions;
use crate::frame::{FrameHandle, Function, Origin};
use crate::scope::Scope;
use crate::text::quantity::{Unit, grouped};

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
    Table(Sort),
    Graph(GraphKind),
    List(ListKind),
    /// Compares two runs. Once it finishes, scenes and details can show what changed.
    Compare,
    /// Runs the scope's search. Once it finishes, scenes mark the bars that match. An empty search
    /// clears the marks.
    Search,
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
    Graph(GraphSize),
    /// The list is ready, and its rows can be requested. The counts include unlisted decisions.
    List(Decisions),
    DiffSummary(DiffSummary),
    Search(Option<SearchResult>),
    /// Why the job failed, and what to try.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GraphKind {
    TopDown,
    BottomUp,
    /// A top-down graph of two runs at once.
    Differential,
    Callers(Function),
    Callees(Function),
}

impl GraphKind {
    pub fn chart(&self) -> ChartId {
        match self {
            GraphKind::TopDown | GraphKind::BottomUp | GraphKind::Differential => ChartId::Merged,
            GraphKind::Callers(_) => ChartId::Callers,
            GraphKind::Callees(_) => ChartId::Callees,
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

/// The statistics of one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub function: Function,
    pub style: BarStyle,
    pub count: u64,
    /// Recursion is counted once.
    pub total: i64,
    /// `None` if all its frames are on overflow tracks, or only mark time ranges.
    pub self_time: Option<i64>,
    pub max: i64,
    /// At least one of the frames never ended.
    pub unfinished: bool,
}

impl Total {
    /// The tags to show after the function's name, such as `async` or `unfinished`.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> + use<> {
        let origin = (self.function.origin != Origin::Sync).then(|| self.function.origin.word());
        origin.into_iter().chain(self.unfinished.then_some("unfinished"))
    }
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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bin {
    pub durations: Range<i64>,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchResult {
    pub count: u64,
    /// For each equal-width column of the whole axis, whether it contains a match.
    pub columns: Vec<bool>,
    /// The search can match some frames of a name and not others, for example by their arguments.
    /// Tables and graphs then cover only the matching frames.
    pub is_selective: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Column {
    Name,
    Count,
    Total,
    #[strum(serialize = "self")]
    SelfTime,
    Median,
    #[strum(serialize = "p95")]
    P95,
    Max,
}

variants!(Column, word);

impl Column {
    pub const FIGURES: [Column; 6] =
        [Column::Count, Column::Total, Column::SelfTime, Column::Median, Column::P95, Column::Max];

    /// The numeric columns to show. Per-call columns are left out unless `has_calls` is true.
    pub fn figures(has_calls: bool) -> impl Iterator<Item = Column> + Clone {
        Column::FIGURES.into_iter().filter(move |it| has_calls || !it.is_about_calls())
    }

    fn is_about_calls(self) -> bool {
        matches!(self, Column::Count | Column::Median | Column::P95 | Column::Max)
    }
}

/// Names go from A to Z and numbers from high to low, unless reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: Column,
    pub reversed: bool,
}

impl Default for Sort {
    fn default() -> Sort {
        Sort { column: Column::SelfTime, reversed: false }
    }
}

/// The size of the Functions table. The worker keeps the rows, and the page requests those on
/// screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub rows: u32,
    /// The largest value in each column, in the order of [`Column::ALL`].
    pub maxima: [i64; 7],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub total: Total,
    pub median: i64,
    pub p95: i64,
}

impl TableRow {
    /// The column's value, formatted for display.
    pub fn text(&self, column: Column, unit: Unit) -> String {
        match self.shown_figure(column) {
            Some(count) if column == Column::Count => grouped(count as u64),
            Some(ticks) => unit.brief(ticks),
            None => "-".to_owned(),
        }
    }

    /// Like [`Self::figure`], but `None` for a per-call column if the frames are sampled.
    pub fn shown_figure(&self, column: Column) -> Option<i64> {
        self.figure(column)
            .filter(|_| self.total.function.origin.has_calls() || !column.is_about_calls())
    }

    /// The column's value. `None` for the name column, and for a missing self time.
    pub fn figure(&self, column: Column) -> Option<i64> {
        match column {
            Column::Name => None,
            Column::Count => Some(self.total.count as i64),
            Column::Total => Some(self.total.total),
            Column::SelfTime => self.total.self_time,
            Column::Median => Some(self.median),
            Column::P95 => Some(self.p95),
            Column::Max => Some(self.total.max),
        }
    }
}
