//! The frames that figures are about, and the two ways of going through them.

use std::ops::Range;
use std::sync::Arc;

use crate::forest::{Forest, Frame, FrameId};
use crate::label::{LabelId, Labels};
use crate::slices::{SLICE, pause};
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

/// A frame, with its times clipped.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) frame: FrameId,
    pub(super) label: LabelId,
    pub(super) depth: usize,
    pub(super) duration: i64,
    pub(super) self_time: i64,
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

    /// How much of a frame that touches the window is inside it.
    #[inline]
    pub fn clip(&self, frame: &Frame) -> i64 {
        frame.end.min(self.window.end) - frame.start.max(self.window.start)
    }

    /// Depth first, parents first. Unlike a walk it knows self times, at O(1) a frame.
    pub(super) async fn sweep(&self, track: u32, mut visit: impl FnMut(Call)) {
        let forest = self.view.frames(track);
        let mut sweep = Sweep { portion: self, forest, root_row: 0, left: Vec::new() };
        let mut root_rows = forest.root_rows();
        while sweep.slice(&mut root_rows, &mut visit) {
            pause().await;
        }
        pause().await;
    }

    /// Row by row, which is several times quicker.
    pub(super) async fn scan(
        &self,
        forest: &Forest,
        min_duration: i64,
        mut visit: impl FnMut(FrameId, &Frame),
    ) {
        let mut since_pause = 0;
        for number in 0..forest.row_count() {
            let row = forest.row(number);
            let mut left = row.touching(row.all(), self.window);
            while !left.is_empty() {
                let run = row.frames.run(left.clone());
                for (index, frame) in (left.start..).zip(run) {
                    if frame.duration() >= min_duration {
                        visit(FrameId::at(number, index), frame);
                    }
                }
                left.start += run.len();
                since_pause += run.len();
                if since_pause >= SLICE {
                    since_pause = 0;
                    pause().await;
                }
            }
        }
        pause().await;
    }
}

struct Sweep<'a> {
    portion: &'a Portion,
    forest: &'a Forest,
    root_row: u32,
    /// The siblings still to visit at each depth.
    left: Vec<Range<usize>>,
}

impl Sweep<'_> {
    /// Returns whether there is more.
    fn slice(
        &mut self,
        root_rows: &mut impl Iterator<Item = u32>,
        visit: &mut impl FnMut(Call),
    ) -> bool {
        for _ in 0..SLICE {
            match self.left.last_mut().map(Iterator::next) {
                Some(Some(index)) => self.enter(index, visit),
                Some(None) => drop(self.left.pop()),
                None => {
                    let Some(root_row) = root_rows.next() else { return false };
                    let row = self.forest.row(root_row);
                    self.root_row = root_row;
                    self.left.push(row.touching(row.all(), self.portion.window));
                }
            }
        }
        true
    }

    #[inline]
    fn enter(&mut self, index: usize, visit: &mut impl FnMut(Call)) {
        let (portion, depth) = (self.portion, self.left.len() - 1);
        let id = FrameId::at(self.root_row + depth as u32, index);
        let frame = &self.forest[id];
        if frame.duration() < portion.min_duration {
            return;
        }
        let duration = portion.clip(frame);
        let (mut children, mut self_time) = (self.forest.child_range(id), duration);
        if !children.is_empty() {
            let below = self.forest.row(id.row + 1);
            if duration < frame.duration() {
                children = below.touching(children, portion.window);
            }
            self_time -= children.clone().map(|at| portion.clip(&below.frames[at])).sum::<i64>();
            self.left.push(children);
        }
        visit(Call { frame: id, label: frame.label, depth, duration, self_time });
    }
}
