//! Two ways to iterate over a scope's frames: depth first (`sweep`) and row by row (`scan`).
//!
//! Both yield a batch at a time. That keeps the hot loops in non-async functions of this crate,
//! which are optimized for speed even if the crate that awaits them is optimized for size.

use std::ops::Range;

use super::matches::Matches;
use super::scope::ResolvedScope;
use crate::coop::{join_all, pause};
use crate::model::forest::{Forest, Frame, FrameId, Row};
use crate::model::frame_test::FrameTest;
use crate::model::label::LabelId;
use crate::model::trace::{FrameRef, Layer};
use crate::store::EventId;

/// Few enough calls to stay in the first-level cache.
const BATCH: usize = if cfg!(test) { 5 } else { 512 };
const BATCHES_IN_A_STEP: usize = if cfg!(test) { 2 } else { 64 };

/// A frame, with its duration clipped to the scope's window.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) frame: FrameId,
    pub(super) label: LabelId,
    pub(super) events: [EventId; 2],
    pub(super) depth: u32,
    /// The depth, not counting `NOT_WORK` ancestors.
    pub(super) work_depth: u32,
    pub(super) is_work: bool,
    pub(super) duration: i64,
    /// The frame is under the minimum duration. Subtract it from its parent's self time, but do not
    /// count it otherwise.
    pub(super) is_left_out: bool,
}

impl ResolvedScope {
    /// Calls `take` with each frame that has an outcome, track by track and parents first.
    pub async fn decisions(&self, mut take: impl FnMut(FrameRef)) {
        /// A small batch, because callers read each decision's raw arguments, which is slow.
        const AT_ONCE: usize = 256;
        let labels = self.labels();
        if labels.iter().all(|label| labels.attrs(label).outcome.is_none()) {
            return;
        }
        for &track in &self.tracks {
            let mut found = Vec::new();
            let is_decision =
                |call: &&Call| !call.is_left_out && labels.attrs(call.label).outcome.is_some();
            self.sweep(track, |calls| {
                found.extend(calls.iter().filter(is_decision).map(|it| it.frame))
            })
            .await;
            for frames in found.chunks(AT_ONCE) {
                frames
                    .iter()
                    .for_each(|&frame| take(FrameRef { track, layer: Layer::Frames, frame }));
                pause().await;
            }
        }
    }

    /// Finds the frames in `layers` that pass `test`. The minimum duration does not apply to
    /// instants.
    pub async fn find(&self, layers: &[Layer], test: &FrameTest) -> Matches {
        let parts = self.parts();
        let found = join_all(parts.iter().map(|part| part.find_in_part(layers, test))).await;
        found.into_iter().reduce(Matches::followed_by).expect("a scope has at least one part")
    }

    async fn find_in_part(&self, layers: &[Layer], test: &FrameTest) -> Matches {
        let (mut matches, mut verdicts) = (Matches::empty(self.filtered.clone()), Vec::new());
        for &track in &self.tracks {
            for layer in [Layer::Frames, Layer::Marks].into_iter().filter(|it| layers.contains(it))
            {
                let take = |frame: FrameId, run: &[Frame]| {
                    verdicts.clear();
                    verdicts.resize(run.len(), false);
                    test.mark(track, run, &mut verdicts);
                    self.add_matches(
                        FrameRef { track, layer, frame },
                        run,
                        &verdicts,
                        &mut matches,
                    );
                };
                self.scan(self.filtered.layer(track, layer), take).await;
            }
        }
        matches
    }

    #[inline(never)]
    fn add_matches(
        &self,
        first: FrameRef,
        run: &[Frame],
        verdicts: &[bool],
        matches: &mut Matches,
    ) {
        let FrameRef { track, layer, frame: FrameId { row, index } } = first;
        let mut at = 0;
        while let Some(skipped) = verdicts[at..].iter().position(|&passes| passes) {
            at += skipped + 1;
            let (frame, index) = (&run[at - 1], index + at as u32 - 1);
            if layer == Layer::Marks
                || frame.duration() >= self.min_duration
                    && self.counts(track, FrameId { row, index })
            {
                matches.push((track, layer, row), index, frame.label);
            }
        }
    }

    /// Calls `take` with batches of the track's frames, depth first and parents first.
    pub(super) async fn sweep(&self, track: u32, mut take: impl FnMut(&[Call])) {
        let forest = self.filtered.frames(track);
        let (mut sweep, mut calls) =
            (Sweep { scope: self, forest, next_row: 0, levels: Vec::new() }, Vec::new());
        for batch in 1.. {
            sweep.fill(&mut calls);
            take(&calls);
            if batch % BATCHES_IN_A_STEP == 0 || calls.len() < BATCH {
                pause().await;
            }
            if calls.len() < BATCH {
                break;
            }
        }
    }

    /// Visits frames row by row, which is several times faster than [`Self::sweep`]. `take` gets
    /// the id of a first frame and a slice of adjacent frames in the window. The minimum duration
    /// is not applied.
    pub(super) async fn scan(&self, forest: &Forest, mut take: impl FnMut(FrameId, &[Frame])) {
        let mut since_pause = 0;
        for (number, mut left) in self.rows(forest) {
            let row = forest.row(number);
            while !left.is_empty() {
                let run = row.frames.run(left.clone());
                take(FrameId::at(number, left.start), run);
                (left.start, since_pause) = (left.start + run.len(), since_pause + run.len());
                if since_pause >= BATCH * BATCHES_IN_A_STEP {
                    since_pause = 0;
                    pause().await;
                }
            }
        }
        pause().await;
    }
}

struct Sweep<'a> {
    scope: &'a ResolvedScope,
    forest: &'a Forest,
    /// Where to look for the next lane.
    next_row: u32,
    /// The rows being visited, indexed by depth.
    levels: Vec<Level<'a>>,
}

struct Level<'a> {
    number: u32,
    row: &'a Row,
    /// The siblings still to visit.
    left: Range<usize>,
    work_depth: u32,
}

impl Sweep<'_> {
    /// Refills `calls` with the next batch. Only the last batch has fewer than `BATCH` calls.
    #[inline(never)]
    fn fill(&mut self, calls: &mut Vec<Call>) {
        let Sweep { scope, forest, .. } = *self;
        let labels = scope.labels();
        calls.clear();
        while calls.len() < BATCH {
            let depth = self.levels.len().saturating_sub(1) as u32;
            let Some(level) = self.levels.last_mut() else {
                let Some(number) =
                    (self.next_row..forest.row_count()).find(|&row| forest.row(row).is_top())
                else {
                    return;
                };
                let row = forest.row(number);
                self.next_row = number + 1;
                let left = scope.inside(row, row.all());
                self.levels.push(Level { number, row, left, work_depth: 0 });
                continue;
            };
            let Some(index) = level.left.next() else {
                self.levels.pop();
                continue;
            };
            let (id, frame) = (FrameId::at(level.number, index), &level.row.frames[index]);
            let (duration, is_left_out) =
                (scope.clip(frame), frame.duration() < scope.min_duration);
            let (label, work_depth) = (frame.label, level.work_depth);
            let is_work = labels.is_work(label);
            calls.push(Call {
                frame: id,
                label,
                events: [frame.event, frame.end_event],
                depth,
                work_depth,
                is_work,
                duration,
                is_left_out,
            });
            let children = forest.children_of(id.row, level.row, index);
            if !children.is_empty() && !is_left_out {
                let row = forest.row(id.row + 1);
                let left = if duration < frame.duration() {
                    scope.inside(row, children)
                } else {
                    children
                };
                let work_depth = work_depth + u32::from(is_work);
                self.levels.push(Level { number: id.row + 1, row, left, work_depth });
            }
        }
    }
}
