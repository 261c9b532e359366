//! The conversation. A worker opens one trace, then answers each query in order.

use serde::{Deserialize, Serialize};

use crate::frame::{Details, Glance, Kind, Spot};
use crate::layout::{Filters, Layout};
use crate::scene::{Scene, SceneRequest};
use crate::summary::Summary;

/// Posted as an array: the request, then the `Blob` that [`Request::OpenBlob`] refers to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    OpenBlob,
    /// The address must be absolute: a worker that was started from a `Blob` has no base.
    OpenUrl(String),
    Query(Query),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// Filters move frames, so the reply says where `selected` went.
    Filter {
        filters: Filters,
        selected: Option<Spot>,
    },
    Scene(SceneRequest),
    Glance(Spot),
    Select(Spot),
    /// Selects a neighbour, or the same frame if it has none that way.
    Move(Spot, Direction),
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
    Opened(Box<Opened>, Layout),
    Filtered {
        layout: Layout,
        selected: Option<Box<Details>>,
    },
    Scene(Scene),
    Glance(Option<Glance>),
    Selected(Option<Box<Details>>),
}

/// In bytes of the file as it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u64,
    pub total: Option<u64>,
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
}
