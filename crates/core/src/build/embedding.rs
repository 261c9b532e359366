//! Puts whole traces inside frames of another, such as each compile inside its step of a build.
//!
//! An embedded trace's main thread and its async spans become one tree. Where the two cross, the
//! span nests, and the thread's frame goes to the overflow track. So do the frames of other threads.

use std::cmp::Reverse;
use std::mem::take;

use foldhash::HashMap;

use super::nesting::{Span, Stack, may_nest};
use super::packing::Packer;
use crate::model::forest::{Forest, Frame, FrameId, Lane};
use crate::model::time::{Time, Window};
use crate::model::trace::{FrameRef, Role, Source, Trace, Track};
use crate::model::walk::Walk;
use crate::parallel;
use crate::sort::CompactSort;

pub struct Embedded {
    /// A root with no children on a thread, which is at least as long as the trace.
    pub parent: FrameRef,
    pub name: String,
    /// It must have no flows or counters.
    pub trace: Trace,
}

impl Trace {
    /// Each embedded trace becomes a source with no tracks. It is placed by the two clocks if both
    /// are known, but always within its parent. This trace must be of one file, named `name`, with
    /// no instants, flows or overflow tracks. Every [`FrameRef`] into it becomes invalid.
    pub fn embed(&mut self, name: String, embedded: Vec<Embedded>) {
        let mut by_track = vec![HashMap::default(); self.tracks.len()];
        for Embedded { parent, name, trace } in embedded {
            let shift = self.place(&trace, parent) - trace.extent.start;
            let (labels, earlier) = self.absorb(trace.labels, trace.raw_args);
            self.sources.extend(trace.sources.into_iter().map(|source| Source {
                name: if source.name.is_empty() { name.clone() } else { source.name },
                events: earlier + source.events.start..earlier + source.events.end,
                shift,
                is_embedded: source.has_tracks,
                has_tracks: false,
                ..source
            }));
            by_track[parent.track as usize]
                .insert(parent.frame, (trace.tracks, labels, earlier, shift));
        }
        self.sources[0].name = name;
        let rebuilt = parallel::map(
            take(&mut self.tracks).into_iter().zip(by_track),
            |(track, mut inner)| {
                with_inner_tracks(track, |parent| {
                    let Some((mut tracks, labels, earlier, shift)) = inner.remove(&parent) else {
                        return Vec::new();
                    };
                    for forest in tracks.iter_mut().flat_map(|it| [&mut it.frames, &mut it.marks]) {
                        forest.renumber(&labels, earlier);
                        forest.shift(shift);
                    }
                    tracks
                })
            },
        );
        self.tracks = rebuilt.into_iter().flatten().collect();
    }

    /// Where the inner trace starts on this trace's axis.
    fn place(&self, inner: &Trace, parent: FrameRef) -> Time {
        let Window { start, end } =
            self.tracks[parent.track as usize].frames[parent.frame].window();
        let clocks = inner.sources[0].clock.zip(self.sources[0].clock);
        let by_clock =
            clocks.map_or(start, |(own, outer)| inner.extent.start + own.saturating_sub(outer));
        by_clock.min(end + -inner.extent.duration()).max(start)
    }
}

/// Returns the track with the frames of `inner_tracks` under each root, and any overflow track.
fn with_inner_tracks(
    track: Track,
    mut inner_tracks: impl FnMut(FrameId) -> Vec<Track>,
) -> Vec<Track> {
    let (mut stack, mut overflow, mut marks) =
        (Stack::default(), Packer::default(), Lane::default());
    for root in track.frames.ids() {
        let (inner, mut misfits) = (inner_tracks(root), Vec::new());
        let threads = inner.iter().filter(|it| it.role == Role::Thread);
        let main = threads.max_by_key(|it| it.frames.len()).map(|it| &it.id);
        let (mut of_thread, mut spans) = (Vec::new(), Vec::new());
        for Track { id, role, frames, .. } in &inner {
            let walk = Walk::new(frames, Window::ALL, 0).entered();
            let own =
                walk.map(|(id, depth)| Span { frame: frames[id], stated_depth: Some(depth + 1) });
            match role {
                _ if Some(id) == main => of_thread.extend(own),
                Role::Async => spans.extend(own.map(|span| Span { stated_depth: None, ..span })),
                _ => misfits.extend(own),
            }
        }
        spans.sort_compactly_by_key(order);
        let spans = merged(of_thread, spans);
        stack.start_root(&Span { frame: track.frames[root], stated_depth: Some(0) });
        for (span, may_nest) in spans.iter().zip(may_nest(&spans, |it| it.stated_depth.is_some())) {
            stack.close_before(span);
            if !(may_nest && stack.room().is_some() && stack.try_push(span)) {
                misfits.push(*span);
            }
        }
        misfits.sort_compactly_by_key(order);
        misfits.iter().for_each(|span| overflow.nest(span));
        let mut instants: Vec<&Frame> = inner.iter().flat_map(|it| it.marks.frames()).collect();
        instants.sort_compactly_by_key(|it| it.start);
        instants.into_iter().for_each(|instant| marks.push(0, *instant));
    }
    let (id, frames) = (format!("{}/overflow", track.id), overflow.finish());
    let empty = Track { frames: Forest::default(), ..track };
    let overflow =
        (!frames.is_empty()).then(|| Track { id, role: Role::Overflow, frames, ..empty.clone() });
    let [frames, marks] = [stack.lane, marks].map(|lane| Forest::from_lanes([lane]));
    [Track { frames, marks, ..empty }].into_iter().chain(overflow).collect()
}

fn order(span: &Span) -> (Time, Reverse<Time>) {
    (span.frame.start, Reverse(span.frame.end))
}

/// Keeps the order within each list. An empty frame is not delayed by a span that starts with it.
fn merged(of_thread: Vec<Span>, spans: Vec<Span>) -> Vec<Span> {
    let (mut all, mut spans) = (Vec::new(), spans.into_iter().peekable());
    for frame in of_thread {
        let is_earlier = |span: &Span| match frame.frame.duration() {
            0 => span.frame.start < frame.frame.start,
            _ => order(span) < order(&frame),
        };
        all.extend(std::iter::from_fn(|| spans.next_if(is_earlier)));
        all.push(frame);
    }
    all.extend(spans);
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::label::LabelAttrs;
    use crate::model::trace::Layer;
    use crate::testing::{
        builder_with_track, for_seeds, random_trace, sketch, thread, time, window,
    };

    fn embedded(index: u32, trace: Trace) -> Embedded {
        let parent = FrameRef { track: 0, layer: Layer::Frames, frame: FrameId { row: 0, index } };
        Embedded { parent, name: "inner".to_owned(), trace }
    }

    #[test]
    fn async_spans_nest_and_the_frames_that_cross_them_overflow() {
        let (mut builder, main) = builder_with_track(Role::Thread);
        let group = builder.group(b"1", String::new(), 0);
        let spans = builder.track(b"async", group, Role::Async, String::new(), 0);
        for (name, start, end) in
            [("all", 0, 50), ("into", 5, 15), ("within", 16, 18), ("out", 19, 30), ("H", 10, 20)]
        {
            let label = builder.label(name.as_bytes(), b"", LabelAttrs::default());
            let event = builder.event(b"");
            if name == "H" {
                builder.begin_async(spans, 0, time(start), label, event);
                builder.end_async(spans, 0, time(end), label, event);
            } else {
                builder.complete(main, window(start, end), label, event);
            }
        }
        let mut outer = thread(&[("first", 0, 100), ("second", 100, 200)]);
        outer.embed("log".to_owned(), vec![embedded(1, builder.finish())]);
        assert_eq!(
            Vec::from_iter(outer.tracks().iter().map(|it| sketch(&it.frames, outer.labels()))),
            [
                "first[0,100) second[100,200) / all[100,150) / H[110,120) / within[116,118)",
                "into[105,115) out[119,130)"
            ]
        );
    }

    #[test]
    fn every_frame_is_kept_within_its_parent_with_its_length_and_source() {
        for_seeds(200, |rng| {
            let (inner, mut outer) =
                ([0, 1].map(|_| random_trace(rng)), thread(&[("0", 0, 400), ("1", 400, 800)]));
            let lengths = |trace: &Trace, source| {
                let frames = trace.tracks().iter().flat_map(|it| it.frames.frames());
                let own = frames.filter(|it| trace.source_of(it) == source);
                let mut lengths = Vec::from_iter(
                    own.map(|it| (trace.labels().name(it.label).to_owned(), it.duration())),
                );
                lengths.sort();
                lengths
            };
            let expected = inner.each_ref().map(|it| lengths(it, 0));
            outer.embed(String::new(), (0..).zip(inner).map(|(at, it)| embedded(at, it)).collect());
            assert_eq!([1, 2].map(|source| lengths(&outer, source)), expected);
            let forest = &outer.tracks()[0].frames;
            for id in forest.ids().filter(|id| id.row > 0) {
                let root = std::iter::successors(Some(id), |&it| forest.parent(it)).last().unwrap();
                assert_eq!(root.index as usize + 1, outer.source_of(&forest[id]));
                assert_eq!(
                    forest[id].window().overlap(forest[forest.parent(id).unwrap()].window()),
                    forest[id].duration()
                );
            }
        });
    }
}
