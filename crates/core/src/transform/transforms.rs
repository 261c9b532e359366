//! Changes to the shape of the tree that a user asks for. None of them moves a frame in time.

use super::normalized_names::NameSet;
use crate::model::forest::{Frame, FrameId};
use crate::model::frame_test::FrameTest;
use crate::model::label::{LabelId, Labels};
use crate::model::resolution::FrameAction;
use crate::model::trace::{FrameRef, Layer, Trace};

/// Transforms apply in order, each to the result of the previous one. A removed frame's children
/// and self time go to its parent.
#[derive(Clone, Debug)]
pub enum Transform {
    /// Keeps only the frames that pass the test.
    Keep(FrameTest),
    /// Removes a frame of this name if it is inside another frame of this name.
    FoldRecursion(NameSet),
    /// Keeps only the outermost frames of this name, and their subtrees.
    FocusOnName(NameSet),
    /// Keeps only the frames reached from a root by this path of names, and their subtrees.
    FocusOnStack(Vec<NameSet>),
    /// Keeps only these frames of the unfiltered trace, and their subtrees. An empty list keeps
    /// nothing.
    FocusOnFrames(Vec<FrameRef>),
}

impl Transform {
    /// Keeps only the frames whose label passes the test.
    pub fn keep(labels: &Labels, test: impl FnMut(LabelId) -> bool) -> Transform {
        Transform::Keep(FrameTest::of_labels(labels, test))
    }

    /// Whether this transform might change a forest that has a frame with this label.
    pub(crate) fn concerns(&self, trace: &Trace, label: LabelId) -> bool {
        match self {
            Transform::Keep(test) => test.verdict_on(label) != Some(true),
            Transform::FoldRecursion(names) => names.covers(trace.labels(), label),
            _ => true,
        }
    }
}

/// Decides the action of each frame of one forest, parents first.
pub(crate) struct TransformPass<'a> {
    trace: &'a Trace,
    place: (u32, Layer),
    /// Each transform, with the depths of the open frames that have matched it.
    stages: Vec<(&'a Transform, Vec<u32>)>,
}

impl<'a> TransformPass<'a> {
    pub(crate) fn new(
        transforms: &'a [Transform],
        trace: &'a Trace,
        track: u32,
        layer: Layer,
    ) -> Self {
        let stages = transforms.iter().map(|transform| (transform, Vec::new())).collect();
        TransformPass { trace, place: (track, layer), stages }
    }

    /// `depth` refers to the forest being filtered, and `original` to the unfiltered trace.
    pub(crate) fn action(&mut self, frame: &Frame, depth: u32, original: FrameId) -> FrameAction {
        let (labels, label, (track, layer)) = (self.trace.labels(), frame.label, self.place);
        let mut action = FrameAction::Keep;
        for (transform, open_depths) in &mut self.stages {
            while open_depths.pop_if(|open| *open >= depth).is_some() {}
            if action != FrameAction::Keep {
                continue;
            }
            let stays_if = |stays: bool| if stays { FrameAction::Keep } else { FrameAction::Skip };
            let is_notable;
            (action, is_notable) = match transform {
                Transform::Keep(test) => (stays_if(test.passes(track, frame)), false),
                Transform::FoldRecursion(folded) => {
                    let is_it = folded.covers(labels, label);
                    (stays_if(!is_it || open_depths.is_empty()), is_it)
                }
                Transform::FocusOnName(focus) => {
                    let is_it = focus.covers(labels, label);
                    (stays_if(is_it || !open_depths.is_empty()), is_it)
                }
                Transform::FocusOnFrames(focus) => {
                    let is_it = focus.contains(&FrameRef { track, layer, frame: original });
                    (stays_if(is_it || !open_depths.is_empty()), is_it)
                }
                Transform::FocusOnStack(stack) => match stack.get(open_depths.len()) {
                    None => (FrameAction::Keep, false),
                    Some(next) if next.covers(labels, label) => {
                        (stays_if(open_depths.len() + 1 == stack.len()), true)
                    }
                    // The stacks of a merged graph omit `NOT_WORK` frames, so look through them.
                    Some(_) if !labels.is_work(label) => (FrameAction::Skip, false),
                    Some(_) => (FrameAction::SkipSubtree, false),
                },
            };
            open_depths.extend(is_notable.then_some(depth));
        }
        action
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::resolution::Resolution;
    use crate::testing::{NAMES, filtered_by, for_seeds, random_trace, sketch, thread};
    use crate::transform::filtered::FilteredTrace;

    /// Each frame is the list of its ancestors and itself, and each transform rewrites the lists.
    fn naive(filtered: &FilteredTrace, track: u32, transforms: &[Transform]) -> Vec<Vec<FrameRef>> {
        let (forest, labels) = (filtered.frames(track), filtered.trace().labels());
        let frame = |frame_ref: &FrameRef| {
            filtered.trace().tracks()[track as usize].frames[frame_ref.frame]
        };
        let is_named = |frame_ref: &FrameRef, names: &NameSet| {
            names.contains(labels.name_id(frame(frame_ref).label))
        };
        let line = |id| {
            let upwards = std::iter::successors(Some(id), |&id| forest.parent(id));
            let mut line: Vec<FrameRef> = upwards
                .map(|frame| filtered.original(FrameRef { track, layer: Layer::Frames, frame }))
                .collect();
            line.reverse();
            line
        };
        let rewrite = |line: Vec<FrameRef>, transform: &Transform| {
            let first =
                |sought: &NameSet| line.iter().position(|frame_ref| is_named(frame_ref, sought));
            let stays = |at: usize| match transform {
                Transform::Keep(test) => test.passes(track, &frame(&line[at])),
                Transform::FoldRecursion(it) => !is_named(&line[at], it) || first(it) == Some(at),
                Transform::FocusOnName(it) => first(it).is_some_and(|first| first <= at),
                Transform::FocusOnFrames(it) => {
                    line[..=at].iter().any(|frame_ref| it.contains(frame_ref))
                }
                Transform::FocusOnStack(it) => {
                    at + 1 >= it.len()
                        && line.iter().zip(it).all(|(frame_ref, names)| is_named(frame_ref, names))
                }
            };
            stays(line.len() - 1)
                .then(|| (0..line.len()).filter(|&at| stays(at)).map(|at| line[at]).collect())
        };
        let mut lines: Vec<_> =
            forest.ids().filter_map(|id| transforms.iter().try_fold(line(id), rewrite)).collect();
        lines.sort();
        lines
    }

    #[test]
    fn agrees_with_rewriting_every_stack() {
        for_seeds(1000, |rng| {
            let trace = Arc::new(random_trace(rng));
            let labels = trace.labels();
            let names = NAMES.map(|name| NameSet::like(&trace, name));
            let frames: Vec<FrameId> = trace.tracks()[0].frames.ids().collect();
            let transforms: Vec<Transform> =
                (0..rng.usize(1..4))
                    .map(|_| {
                        let [name, other] = [0; 2].map(|_| rng.choice(&names).unwrap().clone());
                        match rng.u8(..7) {
                            0 | 1 => Transform::keep(labels, |label| !name.covers(labels, label)),
                            2 | 3 => Transform::FoldRecursion(name),
                            4 => Transform::FocusOnName(name),
                            5 => Transform::FocusOnStack([name, other][..rng.usize(1..3)].to_vec()),
                            _ => {
                                Transform::FocusOnFrames(Vec::from_iter(rng.choice(&frames).map(
                                    |&frame| FrameRef { track: 0, layer: Layer::Frames, frame },
                                )))
                            }
                        }
                    })
                    .collect();
            let resolution =
                rng.choice([Resolution::WithAttempts, Resolution::ExecutedOnly]).unwrap();
            let plain = filtered_by(trace.clone(), resolution, &[]);
            let transformed = filtered_by(trace.clone(), resolution, &transforms);
            for track in 0..trace.tracks().len() as u32 {
                assert_eq!(
                    naive(&transformed, track, &[]),
                    naive(&plain, track, &transforms),
                    "{transforms:?}"
                );
            }
        });
    }

    #[test]
    fn self_times_add_up_to_the_roots_whatever_is_hidden() {
        for_seeds(300, |rng| {
            let trace = Arc::new(random_trace(rng));
            let kept = Transform::keep(trace.labels(), |_| rng.bool());
            let filtered = filtered_by(trace.clone(), Resolution::WithAttempts, &[kept]);
            for track in 0..trace.tracks().len() as u32 {
                let forest = filtered.frames(track);
                let self_times: i64 = forest.ids().map(|id| forest.self_time(id)).sum();
                let roots = forest.ids().filter(|&id| forest.parent(id).is_none());
                assert_eq!(self_times, roots.map(|id| forest[id].duration()).sum::<i64>());
            }
        });
    }

    #[test]
    fn folding_keeps_the_outermost_call() {
        let trace =
            Arc::new(thread(&[("a", 0, 9), ("a", 1, 8), ("b", 2, 7), ("a", 3, 6), ("c", 4, 5)]));
        let fold = Transform::FoldRecursion(NameSet::like(&trace, "a"));
        let filtered = filtered_by(trace.clone(), Resolution::WithAttempts, &[fold]);
        assert_eq!(sketch(filtered.frames(0), trace.labels()), "a[0,9) / b[2,7) / c[4,5)");
    }
}
