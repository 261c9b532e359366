//! The messages between a client and a worker. A worker opens one trace, answers each query
//! immediately and in order, and runs jobs in between.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::details::{Details, HoverInfo, Prefetched};
use super::export::ExportFormat;
use super::functions::TableRow;
use super::info::TraceInfo;
use super::job::{Job, JobResult};
use super::layout::Layout;
use super::list::{ListAction, ListFolds, ListId, ListPage};
use super::scene::{ChartId, Scene, SceneRequest};
use crate::checksum::InputRead;
use crate::frame::{FrameAddress, FrameHandle, Function};
use crate::scope::{Alignment, Filters, Scope, Side};

/// Encodes a message. The encoding is unstable, so both ends must come from the same build.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every list in a message has a known length")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// A message to the engine. To a worker, it is posted as an array: the encoded request, then the
/// `Blob` of each input that has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum EngineRequest {
    Open(Open),
    Session(Request),
    /// The exported file comes back as the reply's attachment.
    Export(ExportFormat, Scope),
}

/// What a client asks of an open trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// A query is answered immediately.
    Query(Query),
    /// A job is answered later, and can be cancelled.
    Job(Box<Job>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Open {
    pub inputs: Vec<Input>,
    pub reading: ReadSettings,
    pub alignment: Option<Alignment>,
}

/// The user's options for reading files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadSettings {
    /// The format's id, such as `pprof`. If set, detection is skipped.
    pub format: Option<String>,
    pub sample_type: Option<String>,
    /// Two parts of the trace to compare, as if they were the earlier and the later run.
    pub parts: Option<[Part; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Rank(i64),
    /// A frame's subtree, and the GPU work that it launched. A step has the frames of all threads.
    Frame(FrameAddress),
}

impl Part {
    pub fn title(&self) -> String {
        match self {
            Part::Rank(rank) => format!("Rank {rank}"),
            Part::Frame(frame) => frame.name.clone(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// The URL must be absolute, because a worker started from a `Blob` has no base URL.
    pub url: Option<String>,
    /// If any input is on [`Side::Before`], the two sides are compared.
    pub side: Side,
    /// The checksum from when the file was first read or linked. A file that differs is refused.
    pub checksum: Option<crate::checksum::Checksum>,
    /// The file might change later, so the worker should keep a copy if it is small enough.
    pub needs_copy: bool,
    /// The file was found in a folder, so it is left out, with a warning, if it is not a trace.
    pub is_optional: bool,
}

impl Input {
    /// A title for the run made of the inputs on `side`, such as `a.json and 2 more`.
    pub fn title(inputs: &[Input], side: Side) -> String {
        let mut own = inputs.iter().filter(|input| input.side == side);
        match (own.next(), own.count()) {
            (Some(first), more @ 1..) => format!("{} and {more} more", first.name),
            (only, _) => only.map(|it| it.name.clone()).unwrap_or_default(),
        }
    }
}

/// A request that is answered immediately. The engine holds each chart's selection, so that rapid
/// changes to it apply in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// Sets the filters. `spans` holds the visible window and the selected range. Filtering can
    /// renumber a step axis, so the reply gives their new positions.
    Filter {
        filters: Filters,
        spans: Vec<(i64, i64)>,
    },
    Scene(SceneRequest),
    HoverInfo(ChartId, FrameHandle),
    /// Asks ahead for the tooltips of these frames.
    Prefetch(ChartId, Vec<FrameHandle>),
    /// Asks ahead for the frames that the next few arrow keys could select on the timeline.
    PrefetchNeighbours,
    Select(ChartId, SelectTarget),
    TableRows(Range<u32>),
    /// Finds the function's row in the Functions table.
    Locate(Function),
    Csv,
    /// Asks for the last comparison as a Markdown report.
    Markdown,
    /// Applies an action to a list, then asks for a range of its rows.
    List(ListId, ListAction, Range<u32>),
    /// Sets the folds of a list that has yet to be made. It has no reply.
    SetFolds(ListId, ListFolds),
}

/// What to select. If there is nothing in the requested direction, the selection is unchanged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SelectTarget {
    Nothing,
    /// Keeps the current selection, and refreshes its details.
    Same,
    Handle(FrameHandle),
    /// `Frame`, `Instant` and `Stack` identify a target as a link does. `track` is a track's id.
    Frame {
        track: String,
        path: String,
    },
    Instant {
        track: String,
        name: String,
        at: i64,
    },
    /// On a stream or a utilization track: the idle gap in the middle of the span. On a memory
    /// track: the operator that reached the highest level in the span.
    Within {
        track: u32,
        span: (i64, i64),
    },
    /// A node of a graph, as the names from the root down.
    Stack(Vec<String>),
    /// The selection's neighbour in `direction`. If nothing is selected, selects `start`.
    Neighbour {
        direction: Direction,
        start: Option<FrameHandle>,
    },
    /// `Match` and `Call` step from left to right, and wrap around. `Call` does nothing in a graph.
    Match {
        forwards: bool,
    },
    Call {
        forwards: bool,
        scope: Box<Scope>,
    },
    /// The next or previous decision that changed a text.
    Rewrite {
        forwards: bool,
        scope: Box<Scope>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Parent,
    FirstChild,
    Previous,
    Next,
}

impl Direction {
    pub const ALL: [Direction; 4] =
        [Direction::Parent, Direction::FirstChild, Direction::Previous, Direction::Next];
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    /// An input has been read to its end. The attachment is its copy, if one was made.
    InputRead(InputRead),
    /// The optional input with this index is not a trace, and has been left out.
    InputSkipped(usize),
    /// `Ok` lists what the format could not represent. `Err` says why the export failed.
    Exported(Result<Vec<String>, String>),
    /// A fatal error: the cause, the place and what to try. The worker cannot be used afterwards.
    Failed(String),
    /// The trace is open. A long load sends previews first, each replacing the one before.
    Opened(Box<TraceInfo>, FilterResult),
    /// `Err` says why the filters were refused, in which case nothing has changed.
    Filtered(Result<FilterResult, String>),
    Scene(Scene),
    HoverInfo(ChartId, Option<HoverInfo>),
    Prefetched(ChartId, Vec<Prefetched>),
    Selected(ChartId, Option<Box<Details>>),
    /// The number of the first row, and the rows.
    TableRows(u32, Vec<TableRow>),
    Located(Option<(u32, TableRow)>),
    Csv(String),
    Markdown(String),
    List(ListId, ListPage),
    /// The job's id and its result.
    JobDone(u32, JobResult),
}

/// The result of setting filters. All earlier rows and handles are invalid, and all jobs are
/// cancelled.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FilterResult {
    pub filters: Filters,
    pub layout: Layout,
    pub selected: Option<Box<Details>>,
    /// The new positions of the query's `spans`, if a step axis was renumbered.
    pub spans: Option<Vec<(i64, i64)>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// Bytes read so far, counted before decompression.
    pub done: u64,
    pub total: Option<u64>,
    pub seconds_left: Option<u32>,
}

/// What to do about a trace that is too large for the browser.
pub const TOO_LARGE_ADVICE: &str = "Run `flamewalk FILE` in a terminal, which shows this same page and can use all the machine's memory";
