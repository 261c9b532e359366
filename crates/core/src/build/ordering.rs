//! The order in which groups and tracks are shown.

use super::{Heading, TrackDraft};
use crate::model::trace::Role;

/// A track or group is quiet if the busiest track has this many times its frames.
const QUIET: usize = 25;

/// Returns the indexes of `tracks` in display order. `frames` is each track's rough frame count.
pub(super) fn display_order(
    groups: &[Heading],
    tracks: &[TrackDraft],
    frames: &[usize],
) -> Vec<usize> {
    let mut group_frames = vec![0; groups.len()];
    for (track, frames) in tracks.iter().zip(frames) {
        group_frames[track.group.0 as usize] += frames;
    }
    let busy = frames.iter().max().map_or(0, |busiest| busiest / QUIET);
    // Sort by the file's sort index, then put quiet tracks and groups last, then sort by id.
    // Sorting by frame count would shuffle the similar threads or processes of one job.
    let place = |heading: &Heading, frames: usize| {
        (heading.sort_index.unwrap_or(0), frames < busy, heading.rank)
    };

    let mut order: Vec<usize> = (0..tracks.len()).collect();
    order.sort_by_cached_key(|&number| {
        let (track, group) = (&tracks[number], tracks[number].group.0 as usize);
        (
            place(&groups[group], group_frames[group]),
            group,
            if track.role == Role::Sampled { Role::Thread } else { track.role },
            place(&track.heading, frames[number]),
        )
    });
    order
}
