//! The depth-first walk, with an enter and an exit for each frame.
//!
//! Frames outside the window or under the minimum duration are skipped by search, not one by one,
//! so a walk costs O(log n) for each frame it visits, however many it leaves out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::forest::{Forest, FrameId};
use super::time::{Time, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// `depth` counts the frames that this walk has entered and not yet left.
    Enter {
        frame: FrameId,
        depth: u32,
    },
    Exit {
        frame: FrameId,
    },
}

pub struct Walk<'a> {
    forest: &'a Forest,
    /// A frame that does not touch this window is left out, with its subtree.
    window: Window,
    /// A shorter frame is left out, with its subtree.
    min_duration: i64,
    /// The next root of each lane, so that roots come in time order however they were packed.
    roots: BinaryHeap<Reverse<NextRoot>>,
    open: Vec<Open>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NextRoot {
    start: Time,
    frame: FrameId,
    row_end: usize,
}

struct Open {
    frame: FrameId,
    children_left: Range<usize>,
}

impl<'a> Walk<'a> {
    /// Walks the frames of a track that touch the window and last at least `min_duration`.
    pub fn new(forest: &'a Forest, window: Window, min_duration: i64) -> Self {
        let mut walk = Walk { window, min_duration, ..Walk::empty(forest) };
        for row in forest.root_rows() {
            walk.queue_root(row, forest.row(row).touching(forest.row(row).all(), window));
        }
        walk
    }

    /// Walks the frames at indexes `roots` of `row`, and all their descendants.
    pub(crate) fn subtrees(forest: &'a Forest, row: u32, roots: Range<usize>) -> Self {
        let mut walk = Walk::empty(forest);
        walk.queue_root(row, roots);
        walk
    }

    fn empty(forest: &'a Forest) -> Self {
        Walk {
            forest,
            window: Window::ALL,
            min_duration: 0,
            roots: BinaryHeap::new(),
            open: Vec::new(),
        }
    }

    /// Each frame and its depth, parents first.
    pub fn entered(self) -> impl Iterator<Item = (FrameId, u32)> {
        self.filter_map(|visit| match visit {
            Visit::Enter { frame, depth } => Some((frame, depth)),
            Visit::Exit { .. } => None,
        })
    }

    /// Leaves out what is under the frame that was just entered. Its exit comes next.
    pub(crate) fn skip_children(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.children_left = 0..0;
        }
    }

    fn queue_root(&mut self, row: u32, range: Range<usize>) {
        let row_end = range.end;
        if let Some(index) = self.forest.row(row).first_at_least(range, self.min_duration) {
            let frame = FrameId::at(row, index);
            self.roots.push(Reverse(NextRoot { start: self.forest[frame].start, frame, row_end }));
        }
    }

    fn next_root(&mut self) -> Option<FrameId> {
        let Reverse(NextRoot { frame, row_end, .. }) = self.roots.pop()?;
        self.queue_root(frame.row, frame.index as usize + 1..row_end);
        Some(frame)
    }

    fn next_child(&mut self) -> Option<FrameId> {
        let open = self.open.last_mut().filter(|open| !open.children_left.is_empty())?;
        let (row, left) = (open.frame.row + 1, open.children_left.clone());
        let index = self.forest.row(row).first_at_least(left, self.min_duration)?;
        open.children_left.start = index + 1;
        Some(FrameId::at(row, index))
    }

    fn enter(&mut self, frame: FrameId) -> Visit {
        let (window, entered) = (self.window, &self.forest[frame]);
        let mut children_left = self.forest.child_range(frame);
        if !children_left.is_empty() && (entered.start < window.start || entered.end > window.end) {
            children_left = self.forest.row(frame.row + 1).touching(children_left, window);
        }
        let depth = self.open.len() as u32;
        self.open.push(Open { frame, children_left });
        Visit::Enter { frame, depth }
    }
}

impl Iterator for Walk<'_> {
    type Item = Visit;

    fn next(&mut self) -> Option<Visit> {
        if let Some(child) = self.next_child() {
            Some(self.enter(child))
        } else if let Some(Open { frame, .. }) = self.open.pop() {
            Some(Visit::Exit { frame })
        } else {
            self.next_root().map(|root| self.enter(root))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_detail, random_trace, roots, thread, window};

    fn naive_walk(walk: &Walk, frame: FrameId, depth: u32, out: &mut Vec<Visit>) {
        let this = &walk.forest[frame];
        if this.window().touches(walk.window) && this.duration() >= walk.min_duration {
            out.push(Visit::Enter { frame, depth });
            walk.forest.children(frame).for_each(|child| naive_walk(walk, child, depth + 1, out));
            out.push(Visit::Exit { frame });
        }
    }

    #[test]
    fn agrees_with_a_recursive_walk() {
        for_seeds(500, |rng| {
            let (trace, detail) = (random_trace(rng), random_detail(rng));
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                let (walk, mut expected) =
                    (Walk::new(forest, detail.window, detail.min_duration), Vec::new());
                roots(forest)
                    .into_iter()
                    .for_each(|root| naive_walk(&walk, root, 0, &mut expected));
                assert_eq!(walk.collect::<Vec<_>>(), expected);

                let row = rng.u32(..forest.row_count());
                let index = rng.usize(forest.row(row).all());
                let (walk, mut expected) =
                    (Walk::subtrees(forest, row, index..index + 1), Vec::new());
                naive_walk(&walk, FrameId::at(row, index), 0, &mut expected);
                assert_eq!(walk.collect::<Vec<_>>(), expected);
            }
        });
    }

    #[test]
    fn limits_by_example() {
        let trace =
            thread(&[("run", 0, 1000), ("long", 10, 500), ("empty", 600, 600), ("late", 990, 995)]);
        let (forest, labels) = (&trace.tracks()[0].frames, trace.labels());
        for (why, window, min_duration, expected) in [
            ("short but late is still short", Window::ALL, 100, "run long"),
            ("the minimum is included", Window::ALL, 5, "run long late"),
            ("ends touch", window(500, 600), 0, "run long empty"),
        ] {
            let entered = Walk::new(forest, window, min_duration).entered();
            let names: Vec<_> =
                entered.map(|(frame, _)| labels.name(forest[frame].label)).collect();
            assert_eq!(names.join(" "), expected, "{why}");
        }
    }
}
