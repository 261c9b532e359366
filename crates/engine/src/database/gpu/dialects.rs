//! Divides a trace's tracks among its ranks, and finds the dialect that each rank's events are in.

use std::collections::HashMap;
use std::sync::Arc;

use flamewalk_core::{Labels, Trace, Unit};
use flamewalk_formats::{GPU_DIALECTS, GpuDialect, GpuRole};

use super::Rank;

/// The role of each label, on other tracks and then on streams.
pub(super) type Roles = [Vec<Option<GpuRole>>; 2];

/// Returns each rank that may have GPU events, with only its tracks and its number filled in.
pub(super) fn empty_ranks(trace: &Trace) -> Vec<Rank> {
    let (mut places, mut tracks_of) = (HashMap::new(), Vec::<Vec<u32>>::new());
    for (index, track) in (0..).zip(trace.tracks()).filter(|_| trace.unit() == Unit::Nanoseconds) {
        let place =
            *places.entry((track.source, file_prefix(&track.id))).or_insert(tracks_of.len());
        tracks_of.resize_with(tracks_of.len().max(place + 1), Vec::new);
        tracks_of[place].push(index);
    }
    let has_category =
        GPU_DIALECTS.map(|dialect| trace.labels().categories().any(dialect.has_category));
    let mut known_roles = GPU_DIALECTS.map(|_| None);
    let rank = |tracks: Vec<u32>| {
        let tells_stream = |it: &&GpuDialect| {
            tracks.iter().any(|&track| device_by_title(trace, it, track).is_some())
        };
        let at = GPU_DIALECTS
            .iter()
            .position(tells_stream)
            .or(has_category.iter().position(|&it| it))?;
        let (dialect, first) = (GPU_DIALECTS[at], &trace.tracks()[tracks[0] as usize]);
        let prefix = file_prefix(&first.id);
        let member = prefix.rsplit('#').nth(1).and_then(|it| it.parse().ok());
        Some(Rank {
            number: (dialect.rank)(&trace.sources()[first.source], member),
            source: first.source,
            prefix: prefix.to_owned(),
            tracks,
            dialect,
            roles: known_roles[at]
                .get_or_insert_with(|| Arc::new(roles(trace.labels(), dialect)))
                .clone(),
            steps: Vec::new(),
            work: Vec::new(),
            devices: Vec::new(),
            streams: Vec::new(),
            operator_names: Vec::new(),
            collectives: Vec::new(),
            waits: Vec::new(),
            memory: Vec::new(),
        })
    };
    tracks_of.into_iter().filter_map(rank).collect()
}

/// What joining files and comparing runs have put before a track's own id, such as `after#3#`.
fn file_prefix(id: &str) -> &str {
    let is_added = |part: &&str| {
        part.strip_suffix('#')
            .is_some_and(|it| matches!(it, "before" | "after") || it.parse::<u32>().is_ok())
    };
    &id[..id.split_inclusive('#').take_while(is_added).map(str::len).sum()]
}

pub(super) fn device_by_title(trace: &Trace, dialect: &GpuDialect, track: u32) -> Option<i64> {
    let track = &trace.tracks()[track as usize];
    (dialect.device_of_title)(&format!("{} › {}", trace.groups()[track.group].name, track.name))
}

fn roles(labels: &Labels, dialect: &GpuDialect) -> Roles {
    [false, true].map(|is_stream| {
        labels
            .iter()
            .map(|it| (dialect.role)(labels.category(it), labels.true_name(it), is_stream))
            .collect()
    })
}
