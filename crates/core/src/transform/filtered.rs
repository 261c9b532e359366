//! A trace at one resolution, with any transforms applied.

use std::ops::Index;
use std::sync::Arc;

use super::transforms::{Transform, TransformPass};
use crate::build::StepLane;
use crate::coop::{YIELD_INTERVAL, block_on, join_all, pause};
use crate::model::forest::{Forest, Frame, FrameId, Lane};
use crate::model::label::Flags;
use crate::model::resolution::{FrameAction, Resolution};
use crate::model::time::{Time, Unit, Window};
use crate::model::trace::{FrameRef, Layer, Origin, Trace};
use crate::model::walk::{Visit, Walk};
use crate::parallel;
use crate::store::Blocks;

/// The forests hold only visible frames, so scenes and walks need not know what is hidden. A
/// frame's [`FrameRef`] here differs from its reference in the unfiltered trace: see
/// [`FilteredTrace::original`].
#[derive(Debug)]
pub struct FilteredTrace {
    trace: Arc<Trace>,
    /// Indexed by track and layer. `None` means that the unfiltered forest is used as it is.
    forests: Vec<[Option<FilteredForest>; 2]>,
    extent: Window,
    resolution: Resolution,
    is_transformed: bool,
}

#[derive(Debug)]
struct FilteredForest {
    forest: Forest,
    /// Each frame's id in the unfiltered forest, indexed by row and index in `forest`.
    originals: Vec<Blocks<FrameId>>,
}

impl FilteredTrace {
    pub async fn new(trace: Arc<Trace>, resolution: Resolution) -> FilteredTrace {
        let (labels, restep) = (&trace.labels, trace.unit == Unit::Steps);
        let forests = trace.tracks.iter().map(|_| [None, None]).collect();
        let mut filtered = FilteredTrace {
            extent: trace.extent,
            trace: trace.clone(),
            forests,
            resolution,
            is_transformed: false,
        };
        let action_of = |label| resolution.action(labels.attrs(label));
        if labels.iter().all(|label| action_of(label) == FrameAction::Keep) {
            return filtered;
        }
        let is_concerned = |layer, frame: &Frame| {
            layer == Layer::Frames && action_of(frame.label) != FrameAction::Keep
        };
        filtered
            .filter(restep, is_concerned, |_, _| |frame: &Frame, _, _| action_of(frame.label))
            .await;
        if restep && filtered.forests.iter().flatten().any(Option::is_some) {
            let frames = (0..filtered.trace.tracks.len() as u32)
                .flat_map(|track| filtered.frames(track).frames());
            let end = frames.map(|frame| frame.end).max().unwrap_or_default();
            filtered.extent =
                Window { start: Time::default().min(filtered.extent.start).min(end), end };
        }
        filtered
    }

    /// Applies the transforms. Each forest that changes is copied, at 40 bytes per remaining frame.
    pub async fn transformed(mut self, transforms: &[Transform]) -> FilteredTrace {
        if transforms.is_empty() {
            return self;
        }
        let trace = self.trace.clone();
        let is_concerned =
            |_, frame: &Frame| transforms.iter().any(|it| it.concerns(&trace, frame.label));
        let new_judge = |track, layer| {
            let mut pass = TransformPass::new(transforms, &trace, track, layer);
            move |frame: &Frame, depth, original| pass.action(frame, depth, original)
        };
        self.filter(false, is_concerned, new_judge).await;
        FilteredTrace { is_transformed: true, ..self }
    }

    /// Filters each forest that has a frame that `is_concerned`, on all cores. A forest's judge gets
    /// each frame, its depth and its id in the unfiltered trace.
    async fn filter<J: FnMut(&Frame, u32, FrameId) -> FrameAction + Send>(
        &mut self,
        restep: bool,
        is_concerned: impl Fn(Layer, &Frame) -> bool + Sync,
        new_judge: impl Fn(u32, Layer) -> J + Sync,
    ) {
        let (old, is_concerned, new_judge) = (&*self, &is_concerned, &new_judge);
        let of_part = |tracks: Vec<u32>| async move {
            let mut changed = Vec::new();
            for (track, layer) in
                tracks.into_iter().flat_map(|it| [(it, Layer::Frames), (it, Layer::Marks)])
            {
                let (forest, mut judge) = (old.layer(track, layer), new_judge(track, layer));
                if forest.frames().any(|frame| is_concerned(layer, frame)) {
                    let judge = |frame| {
                        let original = old.original(FrameRef { track, layer, frame }).frame;
                        (judge(&forest[frame], forest.depth(frame), original), original)
                    };
                    changed.push((track, layer, filter_forest(forest, restep, judge).await));
                }
            }
            changed
        };
        let parts =
            parallel::split((0..self.forests.len() as u32).collect(), |&it| self.frames(it).len());
        for (track, layer, forest) in
            join_all(parts.into_iter().map(of_part)).await.into_iter().flatten()
        {
            self.forests[track as usize][layer as usize] = Some(forest);
        }
    }

    /// A copy with only the frames and instants that pass `test`. A removed frame's children move
    /// up.
    pub fn retain(&self, test: impl Fn(FrameRef) -> bool) -> FilteredTrace {
        self.retain_on(&Vec::from_iter(0..self.forests.len() as u32), &test)
    }

    /// Like [`Self::retain`], but every track that is not in the ascending list becomes empty.
    pub(super) fn retain_on(
        &self,
        tracks: &[u32],
        test: &dyn Fn(FrameRef) -> bool,
    ) -> FilteredTrace {
        let empty = Forest::default();
        let retained = |track, layer| {
            let forest = if tracks.binary_search(&track).is_ok() {
                self.layer(track, layer)
            } else {
                &empty
            };
            Some(block_on(filter_forest(forest, false, |frame| {
                let frame_ref = FrameRef { track, layer, frame };
                (
                    if test(frame_ref) { FrameAction::Keep } else { FrameAction::Skip },
                    self.original(frame_ref).frame,
                )
            })))
        };
        let all = 0..self.forests.len() as u32;
        let forests = all.map(|track| [Layer::Frames, Layer::Marks].map(|it| retained(track, it)));
        FilteredTrace {
            trace: self.trace.clone(),
            forests: forests.collect(),
            is_transformed: true,
            ..*self
        }
    }

    pub fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// Whether anything but the resolution may have left frames out.
    pub(crate) fn is_transformed(&self) -> bool {
        self.is_transformed
    }

    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// The trace's extent. On a step axis it may be shorter, because hidden frames take no width.
    pub fn extent(&self) -> Window {
        self.extent
    }

    pub fn frames(&self, track: u32) -> &Forest {
        self.layer(track, Layer::Frames)
    }

    pub fn layer(&self, track: u32, layer: Layer) -> &Forest {
        match self.filtered_forest(track, layer) {
            Some(filtered) => &filtered.forest,
            None => self.trace.tracks[track as usize].layer(layer),
        }
    }

    pub fn origin(&self, frame_ref: FrameRef) -> Origin {
        self.trace.tracks[frame_ref.track as usize]
            .origin()
            .of_frame(&self.trace.labels, self[frame_ref].label)
    }

    /// The frame's duration minus that of the work under it. Returns `None` for an instant, a frame
    /// on an overflow track, or a [`NOT_WORK`](crate::Flags::NOT_WORK) frame.
    pub fn self_time(&self, frame_ref: FrameRef) -> Option<i64> {
        let (labels, forest) = (&self.trace.labels, self.frames(frame_ref.track));
        let has_any = frame_ref.layer == Layer::Frames
            && self.trace.tracks[frame_ref.track as usize].has_self_time()
            && labels.is_work(self[frame_ref].label);
        let (mut total, mut first, mut pending) =
            (0, Some(has_any.then_some(frame_ref.frame)?), Vec::new());
        while let Some(frame) = first.take().or_else(|| pending.pop()) {
            total += forest.self_time(frame);
            let children = forest.children(frame).take_while(|_| labels.any_has(Flags::NOT_WORK));
            pending.extend(children.filter(|&it| !labels.is_work(forest[it].label)));
        }
        Some(total)
    }

    /// Maps a frame of this filtered trace to the same frame in the unfiltered trace.
    pub fn original(&self, frame_ref: FrameRef) -> FrameRef {
        let FrameId { row, index } = frame_ref.frame;
        match self.filtered_forest(frame_ref.track, frame_ref.layer) {
            Some(filtered) => {
                FrameRef { frame: filtered.originals[row as usize][index as usize], ..frame_ref }
            }
            None => frame_ref,
        }
    }

    /// Maps a frame of the unfiltered trace to this filtered trace. Returns `None` if it is hidden.
    pub fn find(&self, original: FrameRef) -> Option<FrameRef> {
        let Some(filtered) = self.filtered_forest(original.track, original.layer) else {
            return Some(original);
        };
        let source = self.trace.tracks[original.track as usize].layer(original.layer);
        let start = source[original.frame].start;
        (0..).zip(&filtered.originals).find_map(|(row, originals)| {
            let first =
                originals.partition_point(0..originals.len(), |&id| source[id].start < start);
            let mut tied =
                (first..originals.len()).take_while(|&at| source[originals[at]].start == start);
            let index = tied.find(|&at| originals[at] == original.frame)?;
            Some(FrameRef { frame: FrameId::at(row, index), ..original })
        })
    }

    /// Maps a position on a filtered step axis to the unfiltered axis, using the first frame that
    /// starts at or after `time`.
    pub fn original_time(&self, time: Time) -> Time {
        let later = self.starts().filter(|&(shown, _)| shown >= time);
        later.map(|(_, original)| original).min().unwrap_or(Time::MAX)
    }

    /// The reverse of [`Self::original_time`].
    pub fn shown_time(&self, time: Time) -> Time {
        let later = self.starts().filter(|&(_, original)| original >= time);
        later.map(|(shown, _)| shown).min().unwrap_or(self.extent.end)
    }

    /// Each frame's start in this filtered trace and in the unfiltered trace.
    fn starts(&self) -> impl Iterator<Item = (Time, Time)> {
        (0..).zip(&self.trace.tracks).flat_map(move |(track, source)| {
            let original =
                move |frame| self.original(FrameRef { track, layer: Layer::Frames, frame }).frame;
            self.frames(track)
                .ids()
                .map(move |id| (self.frames(track)[id].start, source.frames[original(id)].start))
        })
    }

    fn filtered_forest(&self, track: u32, layer: Layer) -> Option<&FilteredForest> {
        self.forests[track as usize][layer as usize].as_ref()
    }
}

impl Index<FrameRef> for FilteredTrace {
    type Output = Frame;

    #[inline]
    fn index(&self, frame_ref: FrameRef) -> &Frame {
        &self.layer(frame_ref.track, frame_ref.layer)[frame_ref.frame]
    }
}

/// `judge` is called for each frame, parents first, and returns its action and its id in the
/// unfiltered trace. If `restep` is set, steps are renumbered so that hidden frames take no width.
async fn filter_forest(
    forest: &Forest,
    restep: bool,
    mut judge: impl FnMut(FrameId) -> (FrameAction, FrameId),
) -> FilteredForest {
    let (mut originals, mut lanes, mut visited) = (Vec::<Blocks<FrameId>>::new(), Vec::new(), 0);
    for root_row in forest.root_rows() {
        let mut walk = Walk::subtrees(forest, root_row, forest.row(root_row).all());
        let (mut timed, mut stepped) = (Lane::default(), StepLane::default());
        // `kept` holds the input rows of the open frames that are kept.
        let (first_row, mut kept) = (originals.len(), Vec::new());
        while let Some(visit) = walk.next() {
            let Visit::Enter { frame, .. } = visit else { continue };
            visited += 1;
            if visited % YIELD_INTERVAL == 0 {
                pause().await;
            }
            while kept.pop_if(|row| *row >= frame.row).is_some() {}
            match judge(frame) {
                (FrameAction::Keep, original) => {
                    let depth = kept.len();
                    if restep {
                        stepped.push(depth, forest[frame])
                    } else {
                        timed.push(depth, forest[frame])
                    }
                    originals
                        .resize_with(originals.len().max(first_row + depth + 1), Blocks::default);
                    originals[first_row + depth].push(original);
                    kept.push(frame.row);
                }
                (FrameAction::Skip, _) => {}
                (FrameAction::SkipSubtree, _) => walk.skip_children(),
            }
        }
        lanes.push(if restep { stepped.finish() } else { timed });
    }
    FilteredForest { forest: Forest::from_lanes(lanes), originals }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{OutlineNode, TraceBuilder};
    use crate::model::label::{Flags, Kind, LabelAttrs, Outcome};
    use crate::model::trace::Role;
    use crate::testing::{all_frames, filtered_by, for_seeds, random_trace, sketch, window};

    #[test]
    fn agrees_with_asking_each_frame_about_its_ancestors() {
        for_seeds(300, |rng| {
            let filtered = filtered_by(Arc::new(random_trace(rng)), Resolution::ExecutedOnly, &[]);
            for (track, source) in (0..).zip(filtered.trace().tracks()) {
                let (forest, shown) = (&source.frames, filtered.frames(track));
                let action_of = |id: FrameId| {
                    Resolution::ExecutedOnly
                        .action(filtered.trace().labels().attrs(forest[id].label))
                };
                let frame_ref = |frame| FrameRef { track, layer: Layer::Frames, frame };
                for id in all_frames(forest) {
                    let ancestors =
                        || std::iter::successors(forest.parent(id), |&id| forest.parent(id));
                    let stays = action_of(id) == FrameAction::Keep
                        && ancestors().all(|id| action_of(id) != FrameAction::SkipSubtree);
                    let found = filtered.find(frame_ref(id));
                    assert_eq!(found.is_some(), stays);
                    let Some(found) = found else { continue };
                    assert_eq!(shown[found.frame].window(), forest[id].window());
                    let parent =
                        shown.parent(found.frame).map(|id| filtered.original(frame_ref(id)).frame);
                    assert_eq!(parent, ancestors().find(|&id| action_of(id) == FrameAction::Keep));
                }
            }
        });
    }

    #[test]
    fn hidden_frames_give_up_their_steps() {
        let mut builder = TraceBuilder::new(Unit::Steps);
        let group = builder.group(b"", String::new(), 0);
        let track = builder.track(b"t", group, Role::Thread, "t".into(), 0);
        let pass = |flags| LabelAttrs { kind: Kind::Optimize, outcome: None, flags };
        let rule = |outcome| LabelAttrs {
            kind: Kind::Rule,
            outcome: Some(outcome),
            flags: Flags::empty(),
        };
        let nodes = [
            ("idle", None, pass(Flags::UNCHANGED)),
            ("inner", Some(0), rule(Outcome::Applied)),
            ("pass", None, pass(Flags::empty())),
            ("loop", Some(2), pass(Flags::BOOKKEEPING)),
            ("no", Some(3), rule(Outcome::Declined)),
            ("yes", Some(3), rule(Outcome::Applied)),
        ]
        .map(|(name, parent, attrs)| OutlineNode {
            second_event: None,
            parent,
            label: builder.label(name.as_bytes(), b"", attrs),
            event: builder.event(b""),
        });
        builder.outline(track, nodes);
        let trace = Arc::new(builder.finish());

        let all = filtered_by(trace.clone(), Resolution::WithAttempts, &[]);
        let rows = "idle[0,2) pass[2,6) / inner[1,2) loop[3,6) / no[4,5) yes[5,6)";
        assert_eq!(sketch(all.frames(0), trace.labels()), rows);
        let executed = filtered_by(trace.clone(), Resolution::ExecutedOnly, &[]);
        assert_eq!(sketch(executed.frames(0), trace.labels()), "pass[0,2) / yes[1,2)");
        assert_eq!((all.extent(), executed.extent()), (window(0, 6), window(0, 2)));
    }
}
