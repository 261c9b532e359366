//! The conversation. A worker opens one trace, then answers each query at once and in order, and
//! works on jobs in between.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::details::{Details, HoverInfo};
use super::export::ExportFormat;
use super::info::TraceInfo;
use super::job::{Job, JobResult, TableRow, Total};
use super::layout::Layout;
use super::list::{ListAction, ListId, ListPage};
use super::scene::{ChartId, Scene, SceneRequest};
use crate::checksum::InputRead;
use crate::frame::{FrameHandle, Function};
use crate::scope::{Alignment, Filters, Scope, Side};

/// The bytes that a message crosses as. They are only for passing between the parts of one build.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every list in a message has a known length")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// What a worker is sent. It is posted as an array: this, then the `Blob` of each input that has one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum WorkerRequest {
    Open(Open),
    Session(Request),
}

/// What a client asks of an open trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// It is answered at once.
    Query(Query),
    /// It is answered later, and can be cancelled.
    Job(Job),
    /// The file is the reply's attachment.
    Export(ExportFormat, Scope),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Open {
    pub inputs: Vec<Input>,
    pub reading: ReadSettings,
    pub alignment: Option<Alignment>,
}

/// What the user has said about how files are to be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadSettings {
    /// The id of one, which overrides detection.
    pub format: Option<String>,
    pub sample_type: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// It must be absolute: a worker that was started from a `Blob` has no base.
    pub url: Option<String>,
    /// If any input is of the run before, the two are compared.
    pub side: Side,
    /// What it was when it was first read, or when its link was made. Other bytes are refused.
    pub checksum: Option<crate::checksum::Checksum>,
    /// Whether it can change, so that the worker is to copy it if it is small enough.
    pub needs_copy: bool,
}

impl Input {
    /// What to call the run that some of these make up.
    pub fn title(inputs: &[Input], side: Side) -> String {
        let mut own = inputs.iter().filter(|input| input.side == side);
        match (own.next(), own.count()) {
            (Some(first), more @ 1..) => format!("{} and {more} more", first.name),
            (only, _) => only.map(|it| it.name.clone()).unwrap_or_default(),
        }
    }
}

/// The engine holds each chart's selection, so that quick changes cannot overtake one another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// `spans` are the window and the range, for the reply to say where they went.
    Filter {
        filters: Filters,
        spans: Vec<(i64, i64)>,
    },
    Scene(SceneRequest),
    HoverInfo(ChartId, FrameHandle),
    Select(ChartId, SelectTarget),
    TableRows(Range<u32>),
    /// Which row of the table this is.
    Locate(Function),
    Csv,
    /// The last comparison, as a report.
    Markdown,
    /// Acts on a list, and asks for these of its rows.
    List(ListId, ListAction, Range<u32>),
}

/// What to select. If there is nothing that way, the selection stays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SelectTarget {
    Nothing,
    /// What is selected already, for fresh details.
    Same,
    Handle(FrameHandle),
    /// These three are as a link gives them. A track is given by its id.
    Frame {
        track: String,
        path: String,
    },
    Instant {
        track: String,
        name: String,
        at: i64,
    },
    /// In a graph: the names from its top down.
    Stack(Vec<String>),
    /// With nothing selected, it is `start`.
    Neighbour {
        direction: Direction,
        start: Option<FrameHandle>,
    },
    /// These two go from left to right, and round from the last to the first. A graph has no calls.
    Match {
        forwards: bool,
    },
    Call {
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Progress(Progress),
    /// An input has been read to its end. The attachment is its copy, if one was made.
    InputRead(InputRead),
    /// It lists what the format could not hold, or says why there is no file.
    Exported(Result<Vec<String>, String>),
    /// The cause, the place and what to try. The worker is of no further use.
    Failed(String),
    /// During a long load there are previews first, each replacing the one before.
    Opened(Box<TraceInfo>, FilterResult),
    /// If it is refused, with the reason, nothing has changed.
    Filtered(Result<FilterResult, String>),
    Scene(Scene),
    HoverInfo(ChartId, Option<HoverInfo>),
    Selected(ChartId, Option<Box<Details>>),
    /// With the number of the first.
    TableRows(u32, Vec<TableRow>),
    Located(Option<(u32, Total)>),
    Csv(String),
    Markdown(String),
    List(ListId, ListPage),
    /// With the job's id.
    JobDone(u32, JobResult),
}

/// Every row and handle from before this is void, and every job is dropped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FilterResult {
    pub filters: Filters,
    pub layout: Layout,
    pub selected: Option<Box<Details>>,
    /// Where the spans went, if the steps of the axis were counted anew.
    pub spans: Option<Vec<(i64, i64)>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// In bytes of the file as it is stored.
    pub done: u64,
    pub total: Option<u64>,
    pub seconds_left: Option<u32>,
}

/// What to do about a trace that is too large for the browser.
pub const TOO_LARGE_ADVICE: &str = "Cut out a piece that opens, by time or by leaving out short frames: \
    `flamewalk export FILE --as trace-event --from 0s --to 10s --min-duration 5us -o piece.json`";
