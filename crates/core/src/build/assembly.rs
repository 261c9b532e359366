//! Finishes a trace by running the pairing, nesting and packing stages on every track.
//! Tracks are independent, so they are built on all cores.

use std::mem::take;

use super::families::Member;
use super::nesting::{Span, Stack, interleave, may_nest};
use super::ordering::display_order;
use super::packing::Packer;
use super::pairing::Pairing;
use super::{GroupId, TraceBuilder, TrackDraft, TrackId, families, flows};
use crate::model::forest::{Forest, Lane};
use crate::model::label::LabelOverlay;
use crate::model::series::Series;
use crate::model::time::{Time, Window};
use crate::model::trace::{Group, Role, Source, Trace, Track};
use crate::parallel;
use crate::store::BlockSorter;

impl TraceBuilder {
    pub fn finish(self) -> Trace {
        let TraceBuilder { unit, mut extent, tracks: drafts, mut labels, mut warnings, .. } = self;
        if extent.start > extent.end {
            extent = Window { start: Time::default(), end: Time::default() };
        }
        drop(self.keys);
        let new_pairing = |labels| Pairing::new(labels, extent.end, self.is_unterminated);
        let mut pairing = new_pairing(&labels);
        let members = families::pair(self.async_edges, drafts.len(), &mut pairing);
        let frames: Vec<usize> = (drafts.iter().zip(&members))
            .map(|(draft, members)| {
                draft.timed.len() + draft.edges.len() / 2 + draft.nested_len() + members.len()
            })
            .collect();
        let order = display_order(&self.groups, &drafts, &frames);
        let group_of: Vec<GroupId> = drafts.iter().map(|draft| draft.group).collect();

        // Async spans have the labels of the pairing that made them, so they stay with it.
        let numbered = drafts.into_iter().zip(members).enumerate();
        let (async_drafts, others): (Vec<_>, _) =
            numbered.partition(|it| it.1.0.role == Role::Async);
        let parts = parallel::split(others, |(number, _)| frames[*number]);
        let parts =
            parts.into_iter().map(|part| (part, None)).chain([(async_drafts, Some(pairing))]);
        let built = parallel::map(parts, |(part, pairing)| {
            let mut pairing = pairing.unwrap_or_else(|| new_pairing(&labels));
            let build = |(number, (draft, members))| {
                (number, assemble(self.track_ids.get(number as u32), draft, members, &mut pairing))
            };
            (part.into_iter().map(build).collect::<Vec<(usize, _)>>(), pairing.finish())
        });

        let mut by_draft = vec![Vec::new(); order.len()];
        for (part, (added_labels, own_warnings)) in built {
            warnings.merge(own_warnings);
            let new_ids = labels.adopt(added_labels);
            for (number, mut tracks) in part {
                if let Some(new_ids) = &new_ids {
                    tracks.iter_mut().for_each(|track| track.frames.renumber(new_ids, 0));
                }
                by_draft[number] = tracks;
            }
        }
        let (mut groups, mut tracks, mut last_group) = (Vec::new(), Vec::new(), None);
        let mut positions = vec![None; order.len()];
        for (number, group) in order.into_iter().map(|number| (number, group_of[number])) {
            for track in take(&mut by_draft[number]) {
                if last_group.replace(group) != Some(group) {
                    groups.push(Group { name: self.groups[group.0 as usize].title() });
                }
                positions[number].get_or_insert(tracks.len() as u32);
                tracks.push(Track { group: groups.len() - 1, ..track });
            }
        }
        let position = |track: TrackId| positions[track.0 as usize];
        let flows = flows::connect(self.flow_points, &tracks, position, &mut warnings);
        // Ignore a clock offset that would move the trace outside the range of `Time`.
        let fits = |&zero: &i64| {
            extent.start.checked_add(zero).and(extent.end.checked_add(zero)).is_some()
        };
        let source = Source {
            process: String::new(),
            name: String::new(),
            shift: 0,
            warnings: warnings.0,
            extent,
            clock: self.clock.filter(fits),
            resolution: self.resolution,
            file_metadata: self.file_metadata,
            repeats: self.repeats,
            sample_types: self.sample_types,
            line_shares: self.line_shares.into(),
            is_embedded: false,
            has_tracks: !tracks.is_empty(),
            events: 0..self.raw_args.events(),
        };
        Trace {
            unit,
            extent,
            sources: vec![source],
            alignment: None,
            tracks_before: None,
            normalized_names: Vec::new(),
            groups,
            tracks,
            flows,
            labels,
            raw_args: self.raw_args.finish().into(),
        }
    }
}

/// Turns the draft into a track and its overflow track, omitting either one if it is empty.
fn assemble(
    id: &str,
    mut draft: TrackDraft,
    members: BlockSorter<Member>,
    pairing: &mut Pairing,
) -> Vec<Track> {
    let (frames, overflow) = match draft.role {
        _ if !draft.nested.is_empty() => {
            (Forest::from_lanes(draft.nested.drain(..).map(|it| it.lane)), Forest::default())
        }
        Role::Async => (families::pack(members), Forest::default()),
        _ => {
            let paired = pairing.pair(take(&mut draft.edges).into_sorted());
            nest(interleave(paired.drain(), take(&mut draft.timed).into_sorted()), pairing.labels())
        }
    };
    let mut marks = Lane::default();
    take(&mut draft.marks).into_sorted().for_each(|mark| marks.push(0, mark.frame()));

    let track = |id: String, role: Role, frames: Forest| Track {
        id,
        name: draft.heading.title(),
        group: 0,
        source: 0,
        role,
        is_summed: draft.heading.is_summed,
        frames,
        marks: Forest::default(),
        samples: Series::default(),
    };
    let overflow = track(format!("{id}/overflow"), Role::Overflow, overflow);
    let mut own = match draft.heading.sampled_id.clone() {
        Some(id) => track(id, Role::Sampled, frames),
        None => track(id.to_owned(), draft.role, frames),
    };
    own.marks = Forest::from_lanes([marks]);
    own.samples = Series::from_sorted(take(&mut draft.samples).into_sorted());
    [own, overflow]
        .into_iter()
        .filter(|track| track.frames.len() + track.marks.len() + track.samples.len() > 0)
        .collect()
}

/// Returns a forest of the frames that nest, and a forest of the rest for the overflow track.
fn nest(mut spans: impl Iterator<Item = Span>, labels: &LabelOverlay) -> (Forest, Forest) {
    let (mut stack, mut overflow) = (Stack::default(), Packer::default());
    let mut place = |span: &Span, may_nest: bool| {
        stack.close_before(span);
        if !(may_nest && stack.try_push(span)) {
            overflow.nest(span);
        }
    };
    while let Some(span) = spans.next() {
        if labels.is_work(span.frame.label) {
            place(&span, true);
        } else {
            // Few tracks have `NOT_WORK` frames, so only those tracks pay for looking ahead.
            let rest: Vec<Span> = [span].into_iter().chain(spans.by_ref()).collect();
            let verdicts = may_nest(&rest, |span| !labels.is_work(span.frame.label));
            rest.iter().zip(verdicts).for_each(|(span, it)| place(span, it));
        }
    }
    (Forest::from_lanes([stack.lane]), overflow.finish())
}
