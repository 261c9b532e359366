//! The tracks to draw.

use serde::{Deserialize, Serialize};

use crate::Side;
use crate::filters::Alignment;
use crate::frame::Kind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The length of the axis.
    pub duration: i64,
    /// `None` for a single file.
    pub alignment: Option<Alignment>,
    /// The name of each process or, among several, of each file.
    pub groups: Vec<String>,
    /// In display order, group by group.
    pub tracks: Vec<Track>,
    /// Equal columns across the whole axis, for all tracks or, of two runs, those of the second.
    pub overview: Vec<Activity>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub id: String,
    pub name: String,
    pub group: u32,
    pub role: Role,
    /// Its left to right is not the clock.
    pub is_summed: bool,
    /// `None` unless two runs are compared.
    pub side: Option<Side>,
    /// The track of the other run that it is compared with.
    pub partner: Option<u32>,
    pub frames: u64,
    /// If there are any, they take row 0 and the frames start in row 1.
    pub marks: u64,
    /// The row of marks included.
    pub rows: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Thread,
    /// Frames that partly overlap others on the thread before it.
    Overflow,
    Sampled,
    Async,
    Counter(CounterRange),
    Marks,
    /// The one track of a merged graph.
    Merged,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CounterRange {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// From 0 to 1, where 1 is the busiest column, or a full one if that is more.
    pub level: f32,
    pub kind: Kind,
}
