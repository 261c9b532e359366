//! The conversation. A worker opens one trace, then answers each query in order.

use serde::{Deserialize, Serialize};

use crate::frame::{Details, Glance, Kind, Spot};
use crate::layout::{Filters, Layout};
use crate::scene::{Scene, SceneRequest};
use crate::summary::Summary;

/// Posted as an array: the request, then the `Blob` that an `Open` with no address refers to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Open {
        /// It must be absolute: a worker that was started from a `Blob` has no base.
        url: Option<String>,
        /// Overrides detection.
        format: Option<String>,
    },
    Query(Query),
}

/// The engine holds the selection, so that quick changes to it cannot overtake one another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// `window` is what is on screen, for the reply to say where that went.
    Filter {
        filters: Filters,
        window: (i64, i64),
    },
    Scene(SceneRequest),
    Glance(Spot),
    Select(Option<Spot>),
    /// Selects a neighbour, if there is one that way. With nothing selected, it selects `start`.
    Move {
        direction: Direction,
        start: Option<Spot>,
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
    /// The cause, the place and what to try. The worker is of no further use.
    Failed(String),
    /// During a long load there are previews first, each replacing the one before.
    Opened(Box<Opened>, Reshaped),
    Filtered(Reshaped),
    Scene(Scene),
    Glance(Option<Glance>),
    Selected(Option<Box<Details>>),
}

/// Every row and spot from before this is void.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reshaped {
    pub layout: Layout,
    pub selected: Option<Box<Details>>,
    /// Where the window went, if the axis was laid out anew.
    pub window: Option<(i64, i64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// In bytes of the file as it is stored.
    pub done: u64,
    pub total: Option<u64>,
    pub seconds_left: Option<u32>,
}

/// What stays true of a trace whatever is filtered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub summary: Summary,
    pub format_name: String,
    /// The number of frames of each kind that occurs.
    pub kinds: Vec<(Kind, u64)>,
    /// Whether executed-only hides anything.
    pub has_attempts: bool,
    /// It is only what has been read so far.
    pub is_preview: bool,
}

/// What to do about a trace that is too large for the browser.
pub const WAY_OUT: &str = "Cut out a piece that opens, by time or by leaving out short frames: \
    `flamewalk export FILE --as trace-event --from 0s --to 10s --min-duration 5us -o piece.json`";
