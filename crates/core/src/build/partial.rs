//! Part of a file, read by another thread or worker into a builder of its own.
//!
//! Builders only append, so merging a partial trace only means renumbering its labels, tracks and
//! events. The result is exactly what one builder would have made of the whole text.

use serde::{Deserialize, Serialize};

use super::nesting::CompleteEvent;
use super::pairing::AsyncEdge;
use super::{FlowPoint, GroupId, Heading, TraceBuilder, TrackDraft, TrackId};
use crate::model::label::LabelList;
use crate::model::resolution::Resolution;
use crate::model::time::{Unit, Window};
use crate::model::warning::Warning;
use crate::store::{BlockSorter, RawArgs, Strings};

/// The serialized form is unstable: use it only between workers of the same build.
#[derive(Debug, Serialize, Deserialize)]
pub struct PartialTrace {
    unit: Unit,
    resolution: Option<Resolution>,
    extent: Window,
    groups: Vec<Heading>,
    group_keys: Strings,
    tracks: Vec<TrackDraft>,
    track_ids: Strings,
    keys: Strings,
    async_edges: BlockSorter<AsyncEdge>,
    flow_points: BlockSorter<FlowPoint>,
    labels: LabelList,
    raw_args: RawArgs,
}

impl TraceBuilder {
    /// Warnings are returned separately, because only the reader can turn their positions in the
    /// chunk into positions in the file.
    pub fn into_partial(mut self) -> (PartialTrace, Vec<Warning>) {
        for track in &mut self.tracks {
            track.timed.sort_blocks();
        }
        let partial = PartialTrace {
            unit: self.unit,
            resolution: self.resolution,
            extent: self.extent,
            groups: self.groups,
            group_keys: self.group_keys.into_strings(),
            tracks: self.tracks,
            track_ids: self.track_ids.into_strings(),
            keys: self.keys.into_strings(),
            async_edges: self.async_edges,
            flow_points: self.flow_points,
            labels: self.labels.into_list(),

            raw_args: self.raw_args.finish(),
        };
        (partial, self.warnings.0)
    }

    /// Adds the events that come next in the file.
    pub fn append(&mut self, partial: PartialTrace) {
        let PartialTrace { unit, extent, .. } = partial;
        if unit != Unit::Nanoseconds {
            self.unit = unit;
        }
        self.resolution = partial.resolution.or(self.resolution);
        self.extent = Window {
            start: self.extent.start.min(extent.start),
            end: self.extent.end.max(extent.end),
        };
        let earlier = self.raw_args.append(partial.raw_args);
        let labels = self.labels.absorb(&partial.labels);
        let keys: Vec<u32> = partial.keys.iter().map(|key| self.keys.intern(key)).collect();

        let mut groups: Vec<GroupId> = Vec::new();
        for (key, heading) in partial.group_keys.iter().zip(partial.groups) {
            let group =
                *groups.push_mut(self.group(key, heading.default_name.clone(), heading.rank));
            self.groups[group.0 as usize].update(heading);
        }
        let mut tracks: Vec<TrackId> = Vec::new();
        for (id, later) in partial.track_ids.iter().zip(partial.tracks) {
            let (name, rank) = (later.heading.default_name.clone(), later.heading.rank);
            let track = *tracks.push_mut(self.track(
                id,
                groups[later.group.0 as usize],
                later.role,
                name,
                rank,
            ));
            let renumber = |timed: CompleteEvent| CompleteEvent {
                label: labels[timed.label.index()],
                event: timed.event.after(earlier),
                ..timed
            };
            let draft = self.draft(track);
            draft.heading.update(later.heading);
            draft.timed.append(later.timed, renumber);
            draft.marks.append(later.marks, renumber);
            draft.edges.append(later.edges, |edge| edge.renumbered(&labels, earlier));
            draft.samples.append(later.samples, |sample| sample);
        }
        self.async_edges.append(partial.async_edges, |AsyncEdge { edge, family, track }| {
            AsyncEdge {
                edge: edge.renumbered(&labels, earlier),
                family: keys[family as usize],
                track: tracks[track.0 as usize],
            }
        });
        self.flow_points.append(partial.flow_points, |point| FlowPoint {
            flow: keys[point.flow as usize],
            track: tracks[point.track.0 as usize],
            event: point.event.after(earlier),
            ..point
        });
    }
}

impl Heading {
    /// Merges in a later chunk's heading. Any value that the later chunk sets wins.
    fn update(&mut self, later: Heading) {
        self.name = later.name.or(self.name.take());
        self.subtitle = later.subtitle.or(self.subtitle.take());
        self.sort_index = later.sort_index.or(self.sort_index);
        self.sampled_id = later.sampled_id.or(self.sampled_id.take());
        self.is_summed |= later.is_summed;
    }
}
