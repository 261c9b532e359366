//! A trace at one resolution, and perhaps reshaped.

use std::ops::Index;
use std::sync::Arc;

use super::reshaping::{Reshaping, Sieve};
use crate::build::StepLane;
use crate::model::forest::{Forest, Frame, FrameId, Lane};
use crate::model::resolution::{Fate, Resolution};
use crate::model::time::{Time, Unit, Window};
use crate::model::trace::{Layer, Origin, Spot, Trace};
use crate::model::walk::{Visit, Walk};
use crate::store::Blocks;

/// Its forests hold only the frames that show, so scenes and walks need not know what is hidden.
/// A [`Spot`] in a view is not the same as in the trace: see [`View::original`].
#[derive(Debug)]
pub struct View {
    trace: Arc<Trace>,
    /// By track and layer. `None` where the trace's own forest serves.
    sifted: Vec<[Option<Sifted>; 2]>,
    extent: Window,
    resolution: Resolution,
    is_reshaped: bool,
}

#[derive(Debug)]
struct Sifted {
    forest: Forest,
    /// Where each frame came from, in rows like the forest's.
    originals: Vec<Blocks<FrameId>>,
}

impl View {
    pub fn new(trace: Arc<Trace>, resolution: Resolution) -> View {
        let (labels, restep) = (&trace.labels, trace.unit == Unit::Steps);
        let may_hide = labels.iter().any(|it| resolution.fate(labels.traits(it)) != Fate::Stays);
        let resolved = |forest: &Forest| {
            let fate_of = |frame: &Frame| resolution.fate(labels.traits(frame.label));
            (may_hide && forest.frames().any(|frame| fate_of(frame) != Fate::Stays))
                .then(|| sift(forest, restep, |id| (fate_of(&forest[id]), id)))
        };
        let sifted = trace.tracks.iter().map(|track| [resolved(&track.frames), None]).collect();
        let mut view = View { extent: trace.extent, trace, sifted, resolution, is_reshaped: false };
        if restep && view.sifted.iter().flatten().any(Option::is_some) {
            let frames =
                (0..view.trace.tracks.len() as u32).flat_map(|track| view.frames(track).frames());
            let end = frames.map(|frame| frame.end).max().unwrap_or_default();
            view.extent = Window { start: Time::default().min(view.extent.start).min(end), end };
        }
        view
    }

    /// It takes 40 bytes for each frame that stays in a forest that changes.
    pub fn reshaped(mut self, reshapings: &[Reshaping]) -> View {
        self.is_reshaped |= !reshapings.is_empty();
        let is_concerned =
            |frame: &Frame| reshapings.iter().any(|it| it.concerns(&self.trace, frame.label));
        for track in (0..self.sifted.len() as u32).filter(|_| !reshapings.is_empty()) {
            for layer in [Layer::Frames, Layer::Marks] {
                let (forest, mut sieve) =
                    (self.layer(track, layer), Sieve::new(reshapings, &self.trace, track, layer));
                if forest.frames().any(is_concerned) {
                    let sifted = sift(forest, false, |frame| {
                        let original = self.original(Spot { track, layer, frame }).frame;
                        (sieve.fate(forest[frame].label, forest.depth(frame), original), original)
                    });
                    self.sifted[track as usize][layer as usize] = Some(sifted);
                }
            }
        }
        self
    }

    /// A copy with only the frames and instants that pass the test. The children of the others move up.
    pub fn retain(&self, test: impl Fn(Spot) -> bool) -> View {
        let retained = |track, layer| {
            Some(sift(self.layer(track, layer), false, |frame| {
                let spot = Spot { track, layer, frame };
                (if test(spot) { Fate::Stays } else { Fate::Goes }, self.original(spot).frame)
            }))
        };
        let tracks = 0..self.sifted.len() as u32;
        let sifted =
            tracks.map(|track| [Layer::Frames, Layer::Marks].map(|it| retained(track, it)));
        View { trace: self.trace.clone(), sifted: sifted.collect(), is_reshaped: true, ..*self }
    }

    pub fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// Whether anything but the resolution may have left frames out.
    pub(crate) fn is_reshaped(&self) -> bool {
        self.is_reshaped
    }

    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// The trace's, except on a step axis, where hidden frames give up their width.
    pub fn extent(&self) -> Window {
        self.extent
    }

    pub fn frames(&self, track: u32) -> &Forest {
        self.layer(track, Layer::Frames)
    }

    pub fn layer(&self, track: u32, layer: Layer) -> &Forest {
        match self.sifted(track, layer) {
            Some(sifted) => &sifted.forest,
            None => self.trace.tracks[track as usize].layer(layer),
        }
    }

    pub fn origin(&self, spot: Spot) -> Origin {
        self.trace.tracks[spot.track as usize]
            .origin()
            .of_frame(&self.trace.labels, self[spot].label)
    }

    /// The frame's duration, less that of the work under it. It is `None` for an instant, on an
    /// overflow track, and for a frame that is no work.
    pub fn self_time(&self, spot: Spot) -> Option<i64> {
        let (labels, forest) = (&self.trace.labels, self.frames(spot.track));
        let has_any = spot.layer == Layer::Frames
            && self.trace.tracks[spot.track as usize].has_self_time()
            && labels.is_work(self[spot].label);
        let (mut total, mut pending) = (0, vec![has_any.then_some(spot.frame)?]);
        while let Some(frame) = pending.pop() {
            total += forest.self_time(frame);
            pending.extend(forest.children(frame).filter(|&it| !labels.is_work(forest[it].label)));
        }
        Some(total)
    }

    /// Where a spot of this view is in the trace.
    pub fn original(&self, spot: Spot) -> Spot {
        let FrameId { row, index } = spot.frame;
        match self.sifted(spot.track, spot.layer) {
            Some(sifted) => Spot { frame: sifted.originals[row as usize][index as usize], ..spot },
            None => spot,
        }
    }

    /// Where a spot of the trace is in this view, if it shows.
    pub fn find(&self, original: Spot) -> Option<Spot> {
        let Some(sifted) = self.sifted(original.track, original.layer) else {
            return Some(original);
        };
        let source = self.trace.tracks[original.track as usize].layer(original.layer);
        let start = source[original.frame].start;
        (0..).zip(&sifted.originals).find_map(|(row, originals)| {
            let first =
                originals.partition_point(0..originals.len(), |&id| source[id].start < start);
            let mut tied =
                (first..originals.len()).take_while(|&at| source[originals[at]].start == start);
            let index = tied.find(|&at| originals[at] == original.frame)?;
            Some(Spot { frame: FrameId::at(row, index), ..original })
        })
    }

    /// On a step axis: where in the trace the first frame from `time` on starts.
    pub fn original_time(&self, time: Time) -> Time {
        let later = self.starts().filter(|&(shown, _)| shown >= time);
        later.map(|(_, original)| original).min().unwrap_or(Time::MAX)
    }

    /// The reverse of [`Self::original_time`].
    pub fn shown_time(&self, time: Time) -> Time {
        let later = self.starts().filter(|&(_, original)| original >= time);
        later.map(|(shown, _)| shown).min().unwrap_or(self.extent.end)
    }

    /// Where each frame starts in this view, and in the trace.
    fn starts(&self) -> impl Iterator<Item = (Time, Time)> {
        (0..).zip(&self.trace.tracks).flat_map(move |(track, source)| {
            let original =
                move |frame| self.original(Spot { track, layer: Layer::Frames, frame }).frame;
            self.frames(track)
                .ids()
                .map(move |id| (self.frames(track)[id].start, source.frames[original(id)].start))
        })
    }

    fn sifted(&self, track: u32, layer: Layer) -> Option<&Sifted> {
        self.sifted[track as usize][layer as usize].as_ref()
    }
}

impl Index<Spot> for View {
    type Output = Frame;

    fn index(&self, spot: Spot) -> &Frame {
        &self.layer(spot.track, spot.layer)[spot.frame]
    }
}

/// `judge` gets the frames parents first, and gives each one's fate and its place in the trace.
/// With `restep`, frames that go give up their width.
fn sift(
    forest: &Forest,
    restep: bool,
    mut judge: impl FnMut(FrameId) -> (Fate, FrameId),
) -> Sifted {
    let mut originals = Vec::<Blocks<FrameId>>::new();
    let lanes = forest.root_rows().map(|root_row| {
        let mut walk = Walk::subtrees(forest, root_row, forest.row(root_row).all());
        let (mut timed, mut stepped) = (Lane::default(), StepLane::default());
        // The rows of the open frames that stay.
        let (first_row, mut kept) = (originals.len(), Vec::new());
        while let Some(visit) = walk.next() {
            let Visit::Enter { frame, .. } = visit else { continue };
            while kept.pop_if(|row| *row >= frame.row).is_some() {}
            match judge(frame) {
                (Fate::Stays, original) => {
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
                (Fate::Goes, _) => {}
                (Fate::GoesWithSubtree, _) => walk.skip_children(),
            }
        }
        if restep { stepped.finish() } else { timed }
    });
    Sifted { forest: Forest::from_lanes(lanes), originals }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{OutlineNode, TraceBuilder};
    use crate::model::label::{Flags, Kind, Outcome, Traits};
    use crate::model::trace::Role;
    use crate::testing::{all_frames, for_seeds, random_trace, sketch, window};

    #[test]
    fn agrees_with_asking_each_frame_about_its_ancestors() {
        for_seeds(300, |rng| {
            let view = View::new(Arc::new(random_trace(rng)), Resolution::ExecutedOnly);
            for (track, source) in (0..).zip(view.trace().tracks()) {
                let (forest, shown) = (&source.frames, view.frames(track));
                let fate_of = |id: FrameId| {
                    Resolution::ExecutedOnly.fate(view.trace().labels().traits(forest[id].label))
                };
                let spot = |frame| Spot { track, layer: Layer::Frames, frame };
                for id in all_frames(forest) {
                    let ancestors =
                        || std::iter::successors(forest.parent(id), |&id| forest.parent(id));
                    let stays = fate_of(id) == Fate::Stays
                        && ancestors().all(|id| fate_of(id) != Fate::GoesWithSubtree);
                    let found = view.find(spot(id));
                    assert_eq!(found.is_some(), stays);
                    let Some(found) = found else { continue };
                    assert_eq!(shown[found.frame].window(), forest[id].window());
                    let parent = shown.parent(found.frame).map(|id| view.original(spot(id)).frame);
                    assert_eq!(parent, ancestors().find(|&id| fate_of(id) == Fate::Stays));
                }
            }
        });
    }

    #[test]
    fn hidden_frames_give_up_their_steps() {
        let mut builder = TraceBuilder::new(Unit::Steps);
        let group = builder.group(b"", String::new(), 0);
        let track = builder.track(b"t", group, Role::Thread, "t".into(), 0);
        let pass = |flags| Traits { kind: Kind::Optimize, outcome: None, flags };
        let rule =
            |outcome| Traits { kind: Kind::Rule, outcome: Some(outcome), flags: Flags::empty() };
        let nodes = [
            ("idle", None, pass(Flags::UNCHANGED)),
            ("inner", Some(0), rule(Outcome::Applied)),
            ("pass", None, pass(Flags::empty())),
            ("loop", Some(2), pass(Flags::BOOKKEEPING)),
            ("no", Some(3), rule(Outcome::Declined)),
            ("yes", Some(3), rule(Outcome::Applied)),
        ]
        .map(|(name, parent, traits)| OutlineNode {
            second_event: None,
            parent,
            label: builder.label(name.as_bytes(), b"", traits),
            event: builder.event(b""),
        });
        builder.outline(track, nodes);
        let trace = Arc::new(builder.finish());

        let all = View::new(trace.clone(), Resolution::WithAttempts);
        let rows = "idle[0,2) pass[2,6) / inner[1,2) loop[3,6) / no[4,5) yes[5,6)";
        assert_eq!(sketch(all.frames(0), trace.labels()), rows);
        let executed = View::new(trace.clone(), Resolution::ExecutedOnly);
        assert_eq!(sketch(executed.frames(0), trace.labels()), "pass[0,2) / yes[1,2)");
        assert_eq!((all.extent(), executed.extent()), (window(0, 6), window(0, 2)));
    }
}
