//! Changes to the shape of the tree that a user asks for. None of them moves a frame in time.

use crate::model::forest::FrameId;
use crate::model::label::{LabelId, Labels, NameId};
use crate::model::resolution::Fate;
use crate::model::trace::{Layer, Spot, Trace};

/// Each works on what those before it have left. A frame that goes leaves its children and its self
/// time to its parent. Names are [stems](Trace::stem).
#[derive(Clone, Debug)]
pub enum Reshaping {
    /// For each label, whether its frames stay. See [`Reshaping::keep`].
    KeepLabels(Vec<bool>),
    /// A frame of this name goes if it is inside another.
    FoldRecursion(NameId),
    /// Only the outermost frames of this name stay, with what is inside them.
    FocusOnName(NameId),
    /// Likewise the frames that are reached from a root by these names.
    FocusOnStack(Vec<NameId>),
    /// Likewise some frames of the trace. With none, nothing stays.
    FocusOnFrames(Vec<Spot>),
}

impl Reshaping {
    /// Keeps only the frames whose label passes the test.
    pub fn keep(labels: &Labels, test: impl Fn(LabelId) -> bool) -> Reshaping {
        Reshaping::KeepLabels(labels.iter().map(test).collect())
    }

    /// Whether a forest can change for having a frame with this label.
    pub(crate) fn concerns(&self, trace: &Trace, label: LabelId) -> bool {
        match self {
            Reshaping::KeepLabels(kept) => !kept[label.index()],
            Reshaping::FoldRecursion(name) => trace.stem(label) == *name,
            _ => true,
        }
    }
}

/// Decides the fate of each frame of one forest, parents first.
pub(crate) struct Sieve<'a> {
    trace: &'a Trace,
    place: (u32, Layer),
    /// Each reshaping, with the depths of the open frames that it has taken note of.
    stages: Vec<(&'a Reshaping, Vec<u32>)>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(
        reshapings: &'a [Reshaping],
        trace: &'a Trace,
        track: u32,
        layer: Layer,
    ) -> Self {
        let stages = reshapings.iter().map(|reshaping| (reshaping, Vec::new())).collect();
        Sieve { trace, place: (track, layer), stages }
    }

    /// `depth` is in the forest that is being sifted, and `original` in the trace's own.
    pub(crate) fn fate(&mut self, label: LabelId, depth: u32, original: FrameId) -> Fate {
        let (name, (track, layer)) = (self.trace.stem(label), self.place);
        let mut fate = Fate::Stays;
        for (reshaping, noted) in &mut self.stages {
            while noted.pop_if(|open| *open >= depth).is_some() {}
            if fate != Fate::Stays {
                continue;
            }
            let stays_if = |stays: bool| if stays { Fate::Stays } else { Fate::Goes };
            let is_notable;
            (fate, is_notable) = match reshaping {
                Reshaping::KeepLabels(kept) => (stays_if(kept[label.index()]), false),
                Reshaping::FoldRecursion(folded) => {
                    (stays_if(name != *folded || noted.is_empty()), name == *folded)
                }
                Reshaping::FocusOnName(focus) => {
                    (stays_if(name == *focus || !noted.is_empty()), name == *focus)
                }
                Reshaping::FocusOnFrames(focus) => {
                    let is_it = focus.contains(&Spot { track, layer, frame: original });
                    (stays_if(is_it || !noted.is_empty()), is_it)
                }
                Reshaping::FocusOnStack(stack) => match stack.get(noted.len()) {
                    None => (Fate::Stays, false),
                    Some(&next) if next == name => (stays_if(noted.len() + 1 == stack.len()), true),
                    // The stacks of a merged graph leave such frames out.
                    Some(_) if !self.trace.labels().is_work(label) => (Fate::Goes, false),
                    Some(_) => (Fate::GoesWithSubtree, false),
                },
            };
            noted.extend(is_notable.then_some(depth));
        }
        fate
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::resolution::Resolution;
    use crate::testing::{NAMES, for_seeds, random_trace, sketch, thread};
    use crate::transform::view::View;

    /// Each frame is the list of its ancestors and itself, and each reshaping rewrites the lists.
    fn naive(view: &View, track: u32, reshapings: &[Reshaping]) -> Vec<Vec<Spot>> {
        let (forest, labels) = (view.frames(track), view.trace().labels());
        let label = |spot: &Spot| view.trace().tracks()[track as usize].frames[spot.frame].label;
        let name = |spot: &Spot| labels.name_id(label(spot));
        let line = |id| {
            let upwards = std::iter::successors(Some(id), |&id| forest.parent(id));
            let mut line: Vec<Spot> = upwards
                .map(|frame| view.original(Spot { track, layer: Layer::Frames, frame }))
                .collect();
            line.reverse();
            line
        };
        let rewrite = |line: Vec<Spot>, reshaping: &Reshaping| {
            let first = |sought: NameId| line.iter().position(|spot| name(spot) == sought);
            let stays = |at: usize| match reshaping {
                Reshaping::KeepLabels(kept) => kept[label(&line[at]).index()],
                Reshaping::FoldRecursion(it) => name(&line[at]) != *it || first(*it) == Some(at),
                Reshaping::FocusOnName(it) => first(*it).is_some_and(|first| first <= at),
                Reshaping::FocusOnFrames(it) => line[..=at].iter().any(|spot| it.contains(spot)),
                Reshaping::FocusOnStack(it) => {
                    at + 1 >= it.len()
                        && line.iter().map(name).take(it.len()).eq(it.iter().copied())
                }
            };
            stays(line.len() - 1)
                .then(|| (0..line.len()).filter(|&at| stays(at)).map(|at| line[at]).collect())
        };
        let mut lines: Vec<_> =
            forest.ids().filter_map(|id| reshapings.iter().try_fold(line(id), rewrite)).collect();
        lines.sort();
        lines
    }

    #[test]
    fn agrees_with_rewriting_every_stack() {
        for_seeds(1000, |rng| {
            let trace = Arc::new(random_trace(rng));
            let labels = trace.labels();
            let names: Vec<NameId> =
                NAMES.iter().filter_map(|name| labels.find_name(name)).collect();
            let frames: Vec<FrameId> = trace.tracks()[0].frames.ids().collect();
            let reshapings: Vec<Reshaping> = (0..rng.usize(1..4))
                .map(|_| {
                    let [name, other] = [0; 2].map(|_| *rng.choice(&names).unwrap());
                    match rng.u8(..7) {
                        0 | 1 => Reshaping::keep(labels, |label| labels.name_id(label) != name),
                        2 | 3 => Reshaping::FoldRecursion(name),
                        4 => Reshaping::FocusOnName(name),
                        5 => Reshaping::FocusOnStack([name, other][..rng.usize(1..3)].to_vec()),
                        _ => Reshaping::FocusOnFrames(Vec::from_iter(
                            rng.choice(&frames).map(|&frame| Spot {
                                track: 0,
                                layer: Layer::Frames,
                                frame,
                            }),
                        )),
                    }
                })
                .collect();
            let resolution =
                rng.choice([Resolution::WithAttempts, Resolution::ExecutedOnly]).unwrap();
            let plain = View::new(trace.clone(), resolution);
            let reshaped = View::new(trace.clone(), resolution).reshaped(&reshapings);
            for track in 0..trace.tracks().len() as u32 {
                assert_eq!(
                    naive(&reshaped, track, &[]),
                    naive(&plain, track, &reshapings),
                    "{reshapings:?}"
                );
            }
        });
    }

    #[test]
    fn self_times_add_up_to_the_roots_whatever_is_hidden() {
        for_seeds(300, |rng| {
            let trace = Arc::new(random_trace(rng));
            let kept = Reshaping::KeepLabels(trace.labels().iter().map(|_| rng.bool()).collect());
            let view = View::new(trace.clone(), Resolution::WithAttempts).reshaped(&[kept]);
            for track in 0..trace.tracks().len() as u32 {
                let forest = view.frames(track);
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
        let fold = Reshaping::FoldRecursion(trace.labels().find_name("a").unwrap());
        let view = View::new(trace.clone(), Resolution::WithAttempts).reshaped(&[fold]);
        assert_eq!(sketch(view.frames(0), trace.labels()), "a[0,9) / b[2,7) / c[4,5)");
    }
}
