//! A note that the user has put on a frame, an instant or a range. Links carry notes, so a note
//! names its target in the trace's own terms, which no filter changes.

use serde::{Deserialize, Serialize};

use crate::frame::{FrameAddress, FrameHandle};
use crate::scope::Side;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub target: NoteTarget,
    pub text: String,
}

impl Note {
    /// The most notes that a view has, and the most characters in one.
    pub const MAX_COUNT: usize = 500;
    pub const MAX_CHARS: usize = 2000;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NoteTarget {
    /// A decision is a frame too.
    Frame(FrameAddress),
    /// `at` counts from the start of the track's own file, so that aligning files does not change it.
    Instant { track: String, name: String, at: i64 },
    /// On an axis of steps, this is the range as it would be if no frame were hidden.
    Range(Side, (i64, i64)),
}

impl NoteTarget {
    /// The run of a pair that the target is in. A pair puts the run before the id of each track.
    pub fn side(&self) -> Side {
        match self {
            NoteTarget::Range(side, _) => *side,
            NoteTarget::Frame(FrameAddress { track, .. }) | NoteTarget::Instant { track, .. } => {
                if track.starts_with(Side::Before.word()) {
                    Side::Before
                } else {
                    Side::After
                }
            }
        }
    }
}

/// Where a note's target is under the filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NotePlace {
    /// A range has no handle.
    Shown {
        handle: Option<FrameHandle>,
        span: (i64, i64),
    },
    Hidden,
    /// The trace has no such frame.
    Missing,
}
