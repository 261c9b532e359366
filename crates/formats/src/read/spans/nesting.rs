//! A span is nested in its parent if both belong to the same service and it fits after its earlier
//! siblings. Otherwise it starts a tree of its own, with a flow from its parent.

use std::cmp::Reverse;

use flamewalk_core::{
    Binding, CompactSort, EventId, FlowPoint, FlowRole, LabelId, Time, TraceBuilder, TrackId,
};
use foldhash::HashMap;

/// What is kept of a [`Span`](super::Span) once its name and arguments are stored.
pub(super) struct Frame {
    pub(super) trace_id: String,
    pub(super) span_id: String,
    pub(super) parent_span_id: String,
    pub(super) start: Time,
    pub(super) end: Time,
    pub(super) precision: i64,
    pub(super) track: TrackId,
    pub(super) label: LabelId,
    pub(super) event: EventId,
}

pub(super) fn draw(mut frames: Vec<Frame>, out: &mut TraceBuilder) {
    // An empty span goes before a sibling that starts with it, so that both fit.
    frames.sort_compactly_by_key(|it| (it.start, it.start < it.end, Reverse(it.end)));
    let parents = parents(&frames);
    let (nested, mut is_root) = (nest(&mut frames, &parents), vec![true; frames.len()]);
    nested.iter().flatten().for_each(|&child| is_root[child] = false);
    for root in (0..frames.len()).filter(|&at| is_root[at]) {
        let family = out.key(root.to_string().as_bytes());
        let mut pending = vec![(root, true)];
        while let Some((at, is_begin)) = pending.pop() {
            let Frame { start, end, track, label, event, .. } = frames[at];
            if is_begin {
                out.begin_async(track, family, start, label, event);
                pending.push((at, false));
                pending.extend(nested[at].iter().rev().map(|&child| (child, true)));
            } else {
                out.end_async(track, family, end, label, event);
            }
        }
        if let Some(parent) =
            parents[root].filter(|&it| it != root && frames[it].start <= frames[root].start)
        {
            for (at, role) in [(parent, FlowRole::Start), (root, FlowRole::Finish)] {
                let Frame { start: time, track, event, .. } = frames[at];
                out.flow(FlowPoint {
                    flow: family,
                    time,
                    track,
                    event,
                    role,
                    binding: Binding::Own,
                    is_correlation: false,
                });
            }
        }
    }
}

/// The index of each frame's parent.
fn parents(frames: &[Frame]) -> Vec<Option<usize>> {
    let places: HashMap<(&str, &str), usize> =
        (0..).zip(frames).map(|(at, it)| ((&*it.trace_id, &*it.span_id), at)).collect();
    let parent = |frame: &Frame| {
        let id = Some(&*frame.parent_span_id).filter(|id| !id.is_empty())?;
        places.get(&(&*frame.trace_id, id)).copied()
    };
    frames.iter().map(parent).collect()
}

/// The children that nest in each frame. Spans whose parents form a cycle get no children.
fn nest(frames: &mut [Frame], parents: &[Option<usize>]) -> Vec<Vec<usize>> {
    let (mut children, mut pending) = (vec![Vec::new(); frames.len()], Vec::new());
    for (at, parent) in parents.iter().enumerate() {
        parent.map_or(&mut pending, |parent| &mut children[parent]).push(at);
    }
    let mut nested = vec![Vec::new(); frames.len()];
    while let Some(parent) = pending.pop() {
        let Frame { start: mut free_from, end: free_to, track, .. } = frames[parent];
        for &at in &children[parent] {
            let child = &mut frames[at];
            // A child that sticks out only because its times were rounded is trimmed to fit.
            let miss = (free_from - child.start).max(child.end - free_to);
            if child.track == track && miss <= child.precision {
                child.start = child.start.clamp(free_from, free_to);
                child.end = child.end.clamp(child.start, free_to);
                free_from = child.end;
                nested[parent].push(at);
            }
        }
        pending.extend(&children[parent]);
    }
    nested
}
