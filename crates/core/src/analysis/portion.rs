//! The frames that figures are about.

use std::sync::Arc;

use crate::forest::Frame;
use crate::label::Labels;

use crate::time::Window;
use crate::trace::{Origin, Track};
use crate::view::View;

/// The frames that a [`Walk`](crate::Walk) would visit on some tracks, clipped to its window.
#[derive(Clone, Debug)]
pub struct Portion {
    pub view: Arc<View>,
    pub window: Window,
    /// Compared with a frame's whole duration. What it leaves out is nobody's self time.
    pub min_duration: i64,
    /// In ascending order.
    pub tracks: Vec<u32>,
}

impl Portion {
    pub fn labels(&self) -> &Labels {
        self.view.trace().labels()
    }

    pub fn tracks(&self) -> impl Iterator<Item = (u32, &Track)> {
        self.tracks.iter().map(|&index| (index, &self.view.trace().tracks()[index as usize]))
    }

    /// Async spans lie over the threads' work, so they stand for the whole only if there is none.
    pub fn main_origin(&self) -> Origin {
        let has_threads = self.tracks().any(|(index, track)| {
            track.origin() == Origin::Sync && !self.view.frames(index).is_empty()
        });
        if has_threads { Origin::Sync } else { Origin::Async }
    }

    /// Overflow tracks lie over work that their threads count already, so they stay out of graphs.
    pub(super) fn merged_tracks(&self, origin: Origin) -> impl Iterator<Item = u32> {
        self.tracks()
            .filter(move |(_, it)| it.origin() == origin && it.has_self_time())
            .map(|(index, _)| index)
    }

    /// How much of a frame that touches the window is inside it.
    #[inline]
    pub fn clip(&self, frame: &Frame) -> i64 {
        frame.end.min(self.window.end) - frame.start.max(self.window.start)
    }
}
