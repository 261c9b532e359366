//! Runs the stages over every track, and puts groups and tracks in display order.

use super::nesting::{Span, Stack, interleave};
use super::packing::Packer;
use super::pairing::{AsyncEdge, Pairing};
use super::{Heading, TraceBuilder, TrackDraft, TrackId, flows};
use crate::forest::{Forest, Lane};
use crate::series::Series;
use crate::store::{EventId, Keyed, Runs};
use crate::time::{Time, Window};
use crate::trace::{Group, Role, Trace, Track};

impl TraceBuilder {
    pub fn finish(self) -> Trace {
        let TraceBuilder { unit, mut extent, mut labels, mut warnings, .. } = self;
        if extent.start > extent.end {
            extent = Window { start: Time::default(), end: Time::default() };
        }
        let mut pairing = Pairing::new(&mut labels, &mut warnings, extent.end);
        let async_spans = pair_async(self.async_edges, self.tracks.len(), &mut pairing);
        let mut drafts: Vec<_> = self.tracks.into_iter().zip(async_spans).enumerate().collect();
        let mut positions = vec![None; drafts.len()];

        let load = |draft: &TrackDraft, spans: &Runs<AsyncSpan>| {
            draft.timed.len() + draft.edges.len() / 2 + spans.len()
        };
        let mut group_loads = vec![0; self.groups.len()];
        let mut busiest_track = 0;
        for (_, (draft, spans)) in &drafts {
            group_loads[draft.group.0 as usize] += load(draft, spans);
            busiest_track = busiest_track.max(load(draft, spans));
        }
        drafts.sort_by_key(|(_, (draft, spans))| {
            let group = draft.group.0 as usize;
            let group_order = self.groups[group].order(group_loads[group], busiest_track);
            (group_order, group, draft.role, draft.heading.order(load(draft, spans), busiest_track))
        });

        let (mut groups, mut tracks, mut last_group) = (Vec::new(), Vec::new(), None);
        for (number, (draft, spans)) in drafts {
            let group = draft.group;
            let is_new_group = last_group != Some(group);
            let first = tracks.len();
            tracks.extend(assemble(
                draft,
                spans,
                groups.len() - usize::from(!is_new_group),
                &mut pairing,
            ));
            if tracks.len() > first {
                positions[number] = Some(first as u32);
                last_group = Some(group);
                groups.extend(
                    is_new_group
                        .then(|| Group { name: self.groups[group.0 as usize].name.clone() }),
                );
            }
        }
        let position = |track: TrackId| positions[track.0 as usize];
        let flows =
            flows::connect(self.flow_points.into_sorted(), &tracks, position, &mut warnings);
        Trace {
            unit,
            extent,
            groups,
            tracks,
            flows,
            labels,
            notes: self.notes.finish(),
            warnings: warnings.0,
        }
    }
}

impl Heading {
    /// The file's own order wins. Then the quiet go last, and the rest keep the order of their ids,
    /// so that the like threads or processes of one job are not shuffled.
    fn order(&self, frames: usize, busiest_track: usize) -> impl Ord + use<> {
        const QUIET: usize = 25;
        (self.sort_index, frames < busiest_track / QUIET, self.rank)
    }
}

#[derive(Clone, Copy)]
struct AsyncSpan {
    span: Span,
    family: u32,
}

impl Keyed for AsyncSpan {
    type Key = (Time, EventId);

    fn key(&self) -> Self::Key {
        (self.span.frame.start, self.span.frame.event)
    }
}

/// The spans of each track. Families are paired across tracks, as an id can cross processes.
fn pair_async(
    edges: Runs<AsyncEdge>,
    tracks: usize,
    pairing: &mut Pairing,
) -> Vec<Runs<AsyncSpan>> {
    let mut by_track = vec![Runs::default(); tracks];
    let mut edges = edges.into_sorted().peekable();
    let mut begun_on = Vec::new();
    while let Some(family) = edges.peek().map(|edge| edge.family) {
        let members = std::iter::from_fn(|| edges.next_if(|edge| edge.family == family));
        let spans = pairing.pair(members.map(|AsyncEdge { edge, track, .. }| {
            begun_on.extend((!edge.is_end()).then_some(track));
            edge
        }));
        for (span, track) in spans.drain().zip(begun_on.drain(..)) {
            by_track[track.0 as usize].push(AsyncSpan { span, family });
        }
    }
    by_track
}

/// The draft's track and its overflow track, less those that are empty.
fn assemble(
    draft: TrackDraft,
    async_spans: Runs<AsyncSpan>,
    group: usize,
    pairing: &mut Pairing,
) -> impl Iterator<Item = Track> + use<> {
    let (frames, misfits) = match draft.outline {
        Some(forest) => (forest, Forest::default()),
        None if draft.role == Role::Async => (pack(async_spans), Forest::default()),
        None => nest(interleave(
            pairing.pair(draft.edges.into_sorted()).drain(),
            draft.timed.into_sorted(),
        )),
    };
    let mut marks = Lane::default();
    draft.marks.into_sorted().for_each(|mark| marks.push(0, mark.frame()));

    let overflow = Track {
        id: format!("{}/overflow", draft.id),
        name: draft.heading.name.clone(),
        group,
        role: Role::Overflow,
        frames: misfits,
        marks: Forest::default(),
        samples: Series::default(),
    };
    let track = Track {
        id: draft.id,
        name: draft.heading.name,
        group,
        role: draft.role,
        frames,
        marks: Forest::from_lanes([marks]),
        samples: Series::from_sorted(draft.samples.into_sorted()),
    };
    let holds_something =
        |track: &Track| track.frames.len() + track.marks.len() + track.samples.len() > 0;
    [track, overflow].into_iter().filter(holds_something)
}

/// The frames that nest, and those that do not.
fn nest(spans: impl Iterator<Item = Span>) -> (Forest, Forest) {
    let (mut stack, mut misfits) = (Stack::default(), Packer::default());
    for span in spans {
        stack.close_before(&span);
        if !stack.try_push(&span) {
            misfits.push(0, &span);
        }
    }
    (Forest::from_lanes([stack.lane]), misfits.finish())
}

fn pack(spans: Runs<AsyncSpan>) -> Forest {
    let mut packer = Packer::default();
    spans.into_sorted().for_each(|AsyncSpan { span, family }| packer.push(family, &span));
    packer.finish()
}
