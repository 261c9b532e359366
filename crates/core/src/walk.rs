//! The depth-first walk, with an enter and an exit for each frame.
//!
//! Frames outside the window or under the minimum duration are skipped by search, not one by one,
//! so a walk costs O(log n) for each frame it visits, however many it leaves out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashSet;

use crate::forest::{Forest, FrameId};
use crate::label::{LabelId, Labels, NameId};
use crate::time::{Time, Window};

/// Which names a walk shows. A frame that goes leaves its children and self time to its parent.
#[derive(Clone, Debug, Default)]
pub struct NameFilter {
    hidden: HashSet<NameId>,
    only: Option<HashSet<NameId>>,
}

impl NameFilter {
    /// Hides the names in `hide` and, unless `only` is empty, all names that are not in it.
    pub fn new(labels: &Labels, hide: &[impl AsRef<str>], only: &[impl AsRef<str>]) -> NameFilter {
        let hidden = hide.iter().filter_map(|name| labels.find_name(name.as_ref())).collect();
        let kept = only.iter().filter_map(|name| labels.find_name(name.as_ref()));
        NameFilter { hidden, only: (!only.is_empty()).then(|| kept.collect()) }
    }

    #[inline]
    pub(crate) fn shows(&self, labels: &Labels, label: LabelId) -> bool {
        let name = labels.name_id(label);
        !self.hidden.contains(&name) && self.only.as_ref().is_none_or(|only| only.contains(&name))
    }

    /// The frame's duration, less that of the work that this filter leaves as its children.
    pub(crate) fn self_time(&self, forest: &Forest, labels: &Labels, frame: FrameId) -> i64 {
        let mut total = forest.self_time(frame);
        let mut pending = vec![forest.children(frame)];
        while let Some(children) = pending.last_mut() {
            let counts = |label| self.shows(labels, label) && labels.is_work(label);
            match children.find(|&child| !counts(forest[child].label)) {
                Some(hidden) => {
                    total += forest.self_time(hidden);
                    pending.push(forest.children(hidden));
                }
                None => drop(pending.pop()),
            }
        }
        total
    }
}

#[derive(Clone, Debug)]
pub struct Narrowing {
    /// A frame that does not touch it is left out, with its subtree.
    pub window: Window,
    /// A frame with a shorter duration is left out, with its subtree.
    pub min_duration: i64,
    pub names: NameFilter,
}

impl Narrowing {
    pub fn keeps_all(&self) -> bool {
        let NameFilter { hidden, only } = &self.names;
        self.window == Window::ALL && self.min_duration <= 0 && hidden.is_empty() && only.is_none()
    }
}

impl Default for Narrowing {
    fn default() -> Self {
        Narrowing { window: Window::ALL, min_duration: 0, names: NameFilter::default() }
    }
}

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
    labels: &'a Labels,
    narrowing: &'a Narrowing,
    /// The next root of each lane, so that roots come in time order however they were packed.
    roots: BinaryHeap<Reverse<NextRoot>>,
    open: Vec<Open>,
    depth: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NextRoot {
    start: Time,
    frame: FrameId,
    row_end: usize,
}

struct Open {
    frame: FrameId,
    shown: bool,
    children_left: Range<usize>,
}

impl<'a> Walk<'a> {
    /// Walks a whole track.
    pub fn new(forest: &'a Forest, labels: &'a Labels, narrowing: &'a Narrowing) -> Self {
        let lanes = forest.root_rows().map(|row| (row, forest.row(row).all()));
        Walk::over(forest, labels, narrowing, lanes)
    }

    /// Walks one frame and what is under it.
    pub fn from_frame(
        forest: &'a Forest,
        labels: &'a Labels,
        narrowing: &'a Narrowing,
        frame: FrameId,
    ) -> Self {
        let index = frame.index as usize;
        Walk::over(forest, labels, narrowing, [(frame.row, index..index + 1)])
    }

    pub(crate) fn over(
        forest: &'a Forest,
        labels: &'a Labels,
        narrowing: &'a Narrowing,
        roots: impl IntoIterator<Item = (u32, Range<usize>)>,
    ) -> Self {
        let mut walk = Walk {
            forest,
            labels,
            narrowing,
            roots: BinaryHeap::new(),
            open: Vec::new(),
            depth: 0,
        };
        for (row, range) in roots {
            walk.queue_root(row, forest.row(row).touching(range, narrowing.window));
        }
        walk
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
        if let Some(index) = self.forest.row(row).first_at_least(range, self.narrowing.min_duration)
        {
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
        let index = self.forest.row(row).first_at_least(left, self.narrowing.min_duration)?;
        open.children_left.start = index + 1;
        Some(FrameId::at(row, index))
    }

    fn enter(&mut self, frame: FrameId) -> Option<Visit> {
        let (window, entered) = (self.narrowing.window, &self.forest[frame]);
        let mut children_left = self.forest.child_range(frame);
        if !children_left.is_empty() && (entered.start < window.start || entered.end > window.end) {
            children_left = self.forest.row(frame.row + 1).touching(children_left, window);
        }
        let shown = self.narrowing.names.shows(self.labels, entered.label);
        self.open.push(Open { frame, shown, children_left });
        self.depth += u32::from(shown);
        shown.then(|| Visit::Enter { frame, depth: self.depth - 1 })
    }
}

impl Iterator for Walk<'_> {
    type Item = Visit;

    fn next(&mut self) -> Option<Visit> {
        loop {
            let visit = if let Some(child) = self.next_child() {
                self.enter(child)
            } else if let Some(Open { frame, shown, .. }) = self.open.pop() {
                self.depth -= u32::from(shown);
                shown.then_some(Visit::Exit { frame })
            } else {
                let root = self.next_root()?;
                self.enter(root)
            };
            if visit.is_some() {
                return visit;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{NAMES, for_seeds, random_detail, random_trace, roots, thread, window};

    const NO_NAMES: &[&str] = &[];

    fn naive_walk(walk: &Walk, frame: FrameId, depth: u32, out: &mut Vec<Visit>) {
        let (this, narrowing) = (&walk.forest[frame], walk.narrowing);
        if !this.window().touches(narrowing.window) || this.duration() < narrowing.min_duration {
            return;
        }
        let shown = narrowing.names.shows(walk.labels, this.label);
        out.extend(shown.then_some(Visit::Enter { frame, depth }));
        for child in walk.forest.children(frame) {
            naive_walk(walk, child, depth + u32::from(shown), out);
        }
        out.extend(shown.then_some(Visit::Exit { frame }));
    }

    fn random_names(rng: &mut fastrand::Rng, labels: &Labels) -> NameFilter {
        let mut some =
            |most| (0..rng.usize(..=most)).map(|_| NAMES[rng.usize(..4)]).collect::<Vec<_>>();
        NameFilter::new(labels, &some(1), &some(2))
    }

    #[test]
    fn agrees_with_a_recursive_walk() {
        for_seeds(500, |rng| {
            let trace = random_trace(rng);
            let (labels, detail) = (trace.labels(), random_detail(rng));
            let names = random_names(rng, labels);
            let narrowing =
                Narrowing { window: detail.window, min_duration: detail.min_duration, names };
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                let (walk, mut expected) = (Walk::new(forest, labels, &narrowing), Vec::new());
                roots(forest)
                    .into_iter()
                    .for_each(|root| naive_walk(&walk, root, 0, &mut expected));
                assert_eq!(walk.collect::<Vec<_>>(), expected);

                let row = rng.u32(..forest.row_count());
                let frame = FrameId::at(row, rng.usize(forest.row(row).all()));
                let (walk, mut expected) =
                    (Walk::from_frame(forest, labels, &narrowing, frame), Vec::new());
                naive_walk(&walk, frame, 0, &mut expected);
                assert_eq!(walk.collect::<Vec<_>>(), expected);
            }
        });
    }

    #[test]
    fn self_times_add_up_to_the_roots_under_any_name_filter() {
        for_seeds(300, |rng| {
            let trace = random_trace(rng);
            let labels = trace.labels();
            let narrowing = Narrowing { names: random_names(rng, labels), ..Narrowing::default() };
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                let (mut selves, mut roots) = (0, 0);
                for visit in Walk::new(forest, labels, &narrowing) {
                    let Visit::Enter { frame, depth } = visit else { continue };
                    selves += narrowing.names.self_time(forest, labels, frame);
                    roots += if depth == 0 { forest[frame].duration() } else { 0 };
                }
                assert_eq!(selves, roots);
            }
        });
    }

    #[test]
    fn narrowing_by_example() {
        let trace =
            thread(&[("run", 0, 1000), ("long", 10, 500), ("empty", 600, 600), ("late", 990, 995)]);
        let (forest, labels) = (&trace.tracks()[0].frames, trace.labels());
        let all = Narrowing::default;
        for (why, narrowing, expected) in [
            ("short but late is still short", Narrowing { min_duration: 100, ..all() }, "run long"),
            ("the minimum is included", Narrowing { min_duration: 5, ..all() }, "run long late"),
            ("ends touch", Narrowing { window: window(500, 600), ..all() }, "run long empty"),
            (
                "a name that the trace lacks keeps nothing",
                Narrowing { names: NameFilter::new(labels, NO_NAMES, &["absent"]), ..all() },
                "",
            ),
        ] {
            let entered = Walk::new(forest, labels, &narrowing).filter_map(|visit| match visit {
                Visit::Enter { frame, .. } => Some(labels.name(forest[frame].label)),
                Visit::Exit { .. } => None,
            });
            assert_eq!(entered.collect::<Vec<_>>().join(" "), expected, "{why}");
        }
    }
}
