//! Attaches compiler remarks, which are decisions with no time, to the timed frames they concern.

use foldhash::HashMap;

use crate::model::forest::{Forest, Frame, FrameId, Lane};
use crate::model::trace::{FrameRef, Layer, Source, Trace};
use crate::model::walk::Walk;
use crate::model::warning::Warning;

impl Trace {
    /// Adds `remarks`, a trace of one file, as a source with no tracks.
    ///
    /// Each anchor is a pair: (frame of `remarks`, frame of this trace). The remark and its subtree
    /// become zero-length children at the start of the second frame. This invalidates every
    /// existing [`FrameRef`] into this trace.
    pub fn attach_remarks(
        &mut self,
        name: String,
        mut remarks: Trace,
        anchors: &[(FrameRef, FrameRef)],
        warning: Option<Warning>,
    ) {
        let (labels, earlier) = self.absorb(remarks.labels, remarks.raw_args);
        remarks.tracks.iter_mut().for_each(|track| track.frames.renumber(&labels, earlier));
        let mut source = remarks.sources.remove(0);
        source.warnings.extend(warning);
        let events = earlier..self.raw_args.events();
        self.sources.push(Source { name, events, has_tracks: false, ..source });

        let mut subtrees: HashMap<u32, Subtrees> = HashMap::default();
        for &(from, onto) in anchors {
            let forest = &remarks.tracks[from.track as usize].frames;
            let index = from.frame.index as usize;
            let walk = Walk::subtrees(forest, from.frame.row, index..index + 1);
            let frames = walk.entered().map(|(id, depth)| (forest[id], depth as usize));
            subtrees.entry(onto.track).or_default().entry(onto.frame).or_default().extend(frames);
        }
        for (track, subtrees) in subtrees {
            let old = &mut self.tracks[track as usize].frames;
            let new = with_subtrees(old, &subtrees);
            let ends = self.flows.iter_mut().flat_map(|flow| [&mut flow.from, &mut flow.to]);
            for end in ends.filter(|end| (end.track, end.layer) == (track, Layer::Frames)) {
                end.frame = new.find(&old[end.frame]).expect("no frame is taken away");
            }
            *old = new;
        }
    }
}

/// The frames to attach under each frame, parents first, with their depths (0 for a direct child).
type Subtrees = HashMap<FrameId, Vec<(Frame, usize)>>;

fn with_subtrees(forest: &Forest, subtrees: &Subtrees) -> Forest {
    Forest::from_lanes(forest.root_rows().map(|row| {
        let mut lane = Lane::default();
        let walk = Walk::subtrees(forest, row, forest.row(row).all());
        for (id, depth) in walk.entered().map(|(id, depth)| (id, depth as usize)) {
            lane.push(depth, forest[id]);
            for &(mut attached, below) in subtrees.get(&id).into_iter().flatten() {
                (attached.start, attached.end) = (forest[id].start, forest[id].start);
                lane.push(depth + 1 + below, attached);
            }
        }
        lane
    }))
}
