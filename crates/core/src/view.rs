//! A trace at one resolution.

use std::sync::Arc;

use crate::build::StepLane;
use crate::forest::{Forest, FrameId, Lane};
use crate::label::{Flags, Kind, Labels, Outcome, Traits};
use crate::store::Blocks;
use crate::time::{Time, Unit, Window};
use crate::trace::{Layer, Spot, Trace};
use crate::walk::{Narrowing, Visit, Walk};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resolution {
    /// Every frame.
    #[default]
    WithAttempts,
    /// Without declined and unmatched attempts, bookkeeping, and passes that changed nothing.
    ExecutedOnly,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Stays,
    /// What ran inside it did run, so its children move up.
    Goes,
    GoesWithSubtree,
}

/// What [`Resolution::ExecutedOnly`] does with such a frame.
pub(crate) fn fate(traits: Traits) -> Fate {
    let led_nowhere = matches!(traits.outcome, Some(Outcome::Declined | Outcome::NoMatch));
    if traits.kind == Kind::Optimize && traits.flags.contains(Flags::UNCHANGED) {
        Fate::GoesWithSubtree
    } else if led_nowhere || traits.flags.contains(Flags::BOOKKEEPING) {
        Fate::Goes
    } else {
        Fate::Stays
    }
}

/// Its forests hold only the frames that show, so scenes and walks need not know what is hidden.
/// A [`Spot`] in a view is not the same as in the trace: see [`View::original`].
#[derive(Debug)]
pub struct View {
    trace: Arc<Trace>,
    /// By track. `None` where the trace's own forest serves.
    reshaped: Vec<Option<Reshaped>>,
    extent: Window,
}

#[derive(Debug)]
struct Reshaped {
    forest: Forest,
    /// Where each frame came from, in rows like the forest's.
    originals: Vec<Blocks<FrameId>>,
}

impl View {
    pub fn new(trace: Arc<Trace>, resolution: Resolution) -> View {
        let reshape = |forest: &Forest| {
            let mut fates = forest.frames().map(|frame| fate(trace.labels.traits(frame.label)));
            (resolution == Resolution::ExecutedOnly && fates.any(|fate| fate != Fate::Stays))
                .then(|| executed_only(forest, &trace.labels, trace.unit))
        };
        let reshaped = trace.tracks.iter().map(|track| reshape(&track.frames)).collect();
        let mut view = View { extent: trace.extent, trace, reshaped };
        if view.trace.unit == Unit::Steps && view.reshaped.iter().any(Option::is_some) {
            let frames =
                (0..view.trace.tracks.len() as u32).flat_map(|track| view.frames(track).frames());
            let end = frames.map(|frame| frame.end).max().unwrap_or_default();
            view.extent = Window { start: Time::default().min(view.extent.start).min(end), end };
        }
        view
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
        match self.reshaped(track, layer) {
            Some(reshaped) => &reshaped.forest,
            None => self.trace.tracks[track as usize].layer(layer),
        }
    }

    /// Where a spot of this view is in the trace.
    pub fn original(&self, spot: Spot) -> Spot {
        let FrameId { row, index } = spot.frame;
        match self.reshaped(spot.track, spot.layer) {
            Some(reshaped) => {
                Spot { frame: reshaped.originals[row as usize][index as usize], ..spot }
            }
            None => spot,
        }
    }

    /// Where a spot of the trace is in this view, if it shows.
    pub fn find(&self, original: Spot) -> Option<Spot> {
        let Some(reshaped) = self.reshaped(original.track, original.layer) else {
            return Some(original);
        };
        (0..).zip(&reshaped.originals).find_map(|(row, originals)| {
            let index = originals.iter().position(|&frame| frame == original.frame)?;
            Some(Spot { frame: FrameId::at(row, index), ..original })
        })
    }

    /// The same place on the axis of another view of the trace. On a step axis, that is the start
    /// of the first frame from here on that shows in both.
    pub fn translate(&self, time: Time, other: &View) -> Time {
        if self.trace.unit != Unit::Steps {
            return time;
        }
        let next =
            self.starts().filter(|&(shown, _)| shown >= time).map(|(_, original)| original).min();
        let later =
            other.starts().filter(|&(_, original)| next.is_some_and(|next| original >= next));
        later.map(|(shown, _)| shown).min().unwrap_or(other.extent.end)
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

    fn reshaped(&self, track: u32, layer: Layer) -> Option<&Reshaped> {
        self.reshaped[track as usize].as_ref().filter(|_| layer == Layer::Frames)
    }
}

fn executed_only(forest: &Forest, labels: &Labels, unit: Unit) -> Reshaped {
    let mut originals: Vec<Blocks<FrameId>> = Vec::new();
    let lanes = forest.root_rows().map(|root_row| {
        let first_row = originals.len();
        let (mut timed, mut stepped) = (Lane::default(), StepLane::default());
        for (depth, id) in executed_frames(forest, labels, root_row, &Narrowing::default()) {
            match unit {
                Unit::Steps => stepped.push(depth, forest[id]),
                Unit::Nanoseconds => timed.push(depth, forest[id]),
            }
            if first_row + depth == originals.len() {
                originals.push(Blocks::default());
            }
            originals[first_row + depth].push(id);
        }
        if unit == Unit::Steps { stepped.finish() } else { timed }
    });
    Reshaped { forest: Forest::from_lanes(lanes), originals }
}

/// The frames of one lane that stay, parents first, each with its new depth.
fn executed_frames<'a>(
    forest: &'a Forest,
    labels: &'a Labels,
    root_row: u32,
    everything: &'a Narrowing,
) -> impl Iterator<Item = (usize, FrameId)> {
    let mut walk = Walk::over(forest, labels, everything, [(root_row, forest.row(root_row).all())]);
    let fate_of = |frame: FrameId| fate(labels.traits(forest[frame].label));
    let mut depth = 0;
    std::iter::from_fn(move || {
        loop {
            match walk.next()? {
                Visit::Enter { frame, .. } => match fate_of(frame) {
                    Fate::Stays => {
                        depth += 1;
                        return Some((depth - 1, frame));
                    }
                    Fate::Goes => {}
                    Fate::GoesWithSubtree => walk.skip_children(),
                },
                Visit::Exit { frame } => depth -= usize::from(fate_of(frame) == Fate::Stays),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{all_frames, for_seeds, random_trace, sketch, window};
    use crate::{OutlineNode, Role, TraceBuilder};

    #[test]
    fn agrees_with_asking_each_frame_about_its_ancestors() {
        for_seeds(300, |rng| {
            let view = View::new(Arc::new(random_trace(rng)), Resolution::ExecutedOnly);
            for (track, source) in (0..).zip(view.trace().tracks()) {
                let (forest, shown) = (&source.frames, view.frames(track));
                let fate_of = |id: FrameId| fate(view.trace().labels().traits(forest[id].label));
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
            |outcome| Traits { kind: Kind::Rule, outcome: Some(outcome), flags: Flags::NONE };
        let nodes = [
            ("idle", None, pass(Flags::UNCHANGED)),
            ("inner", Some(0), rule(Outcome::Applied)),
            ("pass", None, pass(Flags::NONE)),
            ("loop", Some(2), pass(Flags::BOOKKEEPING)),
            ("no", Some(3), rule(Outcome::Declined)),
            ("yes", Some(3), rule(Outcome::Applied)),
        ]
        .map(|(name, parent, traits)| OutlineNode {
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
