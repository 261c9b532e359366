//! Questions that take a look at every frame. The worker answers them between other queries.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::compare::Compared;
use super::layout::Activity;
use super::list::ListKind;
use super::scene::{BarStyle, ChartId};
use super::summary::Decisions;
use crate::frame::{FrameHandle, Function, Origin};
use crate::scope::Scope;
use crate::text::quantity::{Unit, grouped};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Comes back with the answer.
    pub id: u32,
    pub scope: Scope,
    pub request: JobRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JobRequest {
    RangeSummary,
    /// Of the whole axis, whatever the range.
    Overview,
    Calls(Function),
    Table(Sort),
    Graph(GraphKind),
    List(ListKind),
    /// From its answer on, scenes and details can tell what changed between two runs.
    Compare,
    /// From its answer on, scenes say which bars match. An empty one ends that.
    Search,
}

impl JobRequest {
    /// A job cancels the one before it on the same topic.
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
    /// `None` if there are none.
    Calls(Option<Calls>),
    Table(Table),
    Graph(GraphSize),
    /// Its rows can be asked for. With the decisions that it is about, listed or not.
    List(Decisions),
    Compared(Compared),
    Search(Option<SearchResult>),
    /// Why there is no answer, and what to try.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GraphKind {
    TopDown,
    BottomUp,
    /// Top-down, of two runs at once.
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

/// The figures of one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub function: Function,
    pub style: BarStyle,
    pub count: u64,
    /// Recursion is counted once.
    pub total: i64,
    /// `None` if all its frames are on overflow tracks, or are no work.
    pub self_time: Option<i64>,
    pub max: i64,
    /// It includes frames that never ended.
    pub unfinished: bool,
}

impl Total {
    /// The words that go after its name.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> + use<> {
        let origin = (self.function.origin != Origin::Sync).then(|| self.function.origin.word());
        origin.into_iter().chain(self.unfinished.then_some("unfinished"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RangeSummary {
    pub frames: u64,
    /// The self times of all that `heaviest` is the top of.
    pub busy: i64,
    /// By self time. Async spans come in only if there are no thread frames.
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
    /// They are nodes of a plan, so `slowest` and `max` go by self time.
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
    /// Equal columns across the whole axis, and whether a match is in each.
    pub columns: Vec<bool>,
    /// It tells frames of one name apart, as by their arguments. Tables and graphs are then only
    /// of the frames that match.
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

    /// The figures worth a column for people.
    pub fn figures(has_calls: bool) -> impl Iterator<Item = Column> + Clone {
        Column::FIGURES.into_iter().filter(move |it| has_calls || !it.is_about_calls())
    }

    fn is_about_calls(self) -> bool {
        matches!(self, Column::Count | Column::Median | Column::P95 | Column::Max)
    }
}

/// Names go from A to Z and figures from high to low, unless reversed.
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

/// The worker keeps the rows, and the page asks for those on screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub rows: u32,
    /// The greatest figure of each column, in the order of [`Column::ALL`].
    pub maxima: [i64; 7],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub total: Total,
    pub median: i64,
    pub p95: i64,
}

impl TableRow {
    /// A figure, for people.
    pub fn text(&self, column: Column, unit: Unit) -> String {
        match self.shown_figure(column) {
            Some(count) if column == Column::Count => grouped(count as u64),
            Some(ticks) => unit.brief(ticks),
            None => "-".to_owned(),
        }
    }

    /// As [`Self::figure`], but `None` for one about calls if its frames are no calls.
    pub fn shown_figure(&self, column: Column) -> Option<i64> {
        self.figure(column)
            .filter(|_| self.total.function.origin.has_calls() || !column.is_about_calls())
    }

    /// `None` for the name, and where there is no self time.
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
