//! Decisions that have no time, moved into the timed frames that they concern.

use foldhash::HashMap;

use crate::model::forest::{Forest, Frame, FrameId, Lane};
use crate::model::trace::{Layer, Source, Spot, Trace};
use crate::model::walk::Walk;
use crate::model::warning::Warning;

impl Trace {
    /// Adds `scion`, a trace of one file, as a source with no tracks. Each graft names one of its
    /// frames and a frame of this trace: the first, with all under it, becomes empty frames at the
    /// start of the second. Every earlier [`Spot`] of this trace is void.
    pub fn graft(
        &mut self,
        name: String,
        mut scion: Trace,
        grafts: &[(Spot, Spot)],
        warning: Option<Warning>,
    ) {
        let labels = self.labels.absorb(&scion.labels.into_list());
        let earlier = self.notes.append(scion.notes);
        scion.tracks.iter_mut().for_each(|track| track.frames.renumber(&labels, earlier));
        let mut source = scion.sources.remove(0);
        source.warnings.extend(warning);
        let events = earlier..self.notes.events();
        self.sources.push(Source { name, events, has_tracks: false, ..source });

        let mut shoots: HashMap<u32, Shoots> = HashMap::default();
        for &(from, onto) in grafts {
            let forest = &scion.tracks[from.track as usize].frames;
            let index = from.frame.index as usize;
            let walk = Walk::subtrees(forest, from.frame.row, index..index + 1);
            let frames = walk.entered().map(|(id, depth)| (forest[id], depth as usize));
            shoots.entry(onto.track).or_default().entry(onto.frame).or_default().extend(frames);
        }
        for (track, shoots) in shoots {
            let old = &mut self.tracks[track as usize].frames;
            let new = with_shoots(old, &shoots);
            let ends = self.flows.iter_mut().flat_map(|flow| [&mut flow.from, &mut flow.to]);
            for end in ends.filter(|end| (end.track, end.layer) == (track, Layer::Frames)) {
                end.frame = new.find(&old[end.frame]).expect("no frame is taken away");
            }
            *old = new;
        }
    }
}

/// What goes under each frame, parents first, with its depth below that frame's children.
type Shoots = HashMap<FrameId, Vec<(Frame, usize)>>;

fn with_shoots(forest: &Forest, shoots: &Shoots) -> Forest {
    Forest::from_lanes(forest.root_rows().map(|row| {
        let mut lane = Lane::default();
        let walk = Walk::subtrees(forest, row, forest.row(row).all());
        for (id, depth) in walk.entered().map(|(id, depth)| (id, depth as usize)) {
            lane.push(depth, forest[id]);
            for &(mut shoot, below) in shoots.get(&id).into_iter().flatten() {
                (shoot.start, shoot.end) = (forest[id].start, forest[id].start);
                lane.push(depth + 1 + below, shoot);
            }
        }
        lane
    }))
}
