//! What shapes the frames that every view shows and counts.

use serde::{Deserialize, Serialize};

/// Everything here is in the file's own terms, so it holds while more of the file arrives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filters {
    pub executed_only: bool,
    /// Shows the figures that a compiler's back end reports as remarks, unless `executed_only`.
    pub statistics: bool,
    /// Shorter frames are left out.
    pub min_duration: i64,
    /// Each works on what those before it have left.
    pub reshapings: Vec<Reshaping>,
    /// Of several files. With `None`, they stay as they are.
    pub alignment: Option<Alignment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reshaping {
    Hide(String),
    FoldRecursion(String),
    FocusOnName(String),
    /// The names from a root down.
    FocusOnStack(Vec<String>),
    /// By its track's id and its path. `name` is only for showing.
    FocusOnFrame {
        track: String,
        path: String,
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alignment {
    Clock,
    Start,
}

impl Alignment {
    pub const ALL: [Alignment; 2] = [Alignment::Clock, Alignment::Start];

    pub fn word(self) -> &'static str {
        ["clock", "start"][self as usize]
    }
}

/// The part of the filtered trace that figures are about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    /// Frames are clipped to it.
    pub range: Option<(i64, i64)>,
    /// In ascending order.
    pub hidden_tracks: Vec<u32>,
}
