//! The tracks to draw: those of the trace under its filters, and those that are derived from them.

use flamewalk_core::{self as core, CompactSort, Layer};
use flamewalk_protocol::{CounterRange, Layout, Role, Side, Track};

use super::{FilteredDatabase, handles};
use crate::convert;
use crate::database::gpu::{Derived, Rank};

impl FilteredDatabase {
    /// The tracks, without the overview.
    pub(crate) fn layout(&self) -> Layout {
        let (trace, gpu) = (&self.database.trace, self.database.gpu());
        let mut tracks =
            Vec::from_iter((0..).zip(trace.tracks()).map(|(index, it)| self.track(index, it)));
        for &[before, after] in self.database.runs.iter().flat_map(|runs| &runs.partners) {
            tracks[before as usize].partner = Some(after);
            tracks[after as usize].partner = Some(before);
        }
        let (own, has_ranks) = (tracks.len(), gpu.info().ranks > 1);
        for (_, rank, derived) in gpu.derived_tracks() {
            tracks.push(derived_track(rank, derived, &tracks, has_ranks));
        }
        // A track's id holds the number of its file, so only the display goes by rank.
        let mut order = Vec::from_iter(0..tracks.len());
        order.sort_compactly_by_key(|&at| {
            let Track { side, rank, place, .. } = tracks[at];
            (
                side == Some(Side::After),
                rank.filter(|_| has_ranks).unwrap_or(i64::MAX),
                place,
                at < own,
            )
        });
        (0..).zip(order).for_each(|(place, at)| tracks[at].place = place);
        Layout {
            duration: self.filtered_trace.extent().duration(),
            alignment: trace.alignment().map(convert::alignment),
            groups: self.group_names(&tracks, has_ranks),
            tracks,
            overview: Vec::new(),
        }
    }

    /// A group whose tracks are all of one rank says so.
    fn group_names(&self, tracks: &[Track], has_ranks: bool) -> Vec<String> {
        let mut ranks = vec![None; self.database.trace.groups().len()];
        for track in tracks.iter().filter(|_| has_ranks) {
            let rank = ranks[track.group as usize].get_or_insert(track.rank);
            *rank = rank.filter(|_| *rank == track.rank);
        }
        let name = |(group, rank): (&core::Group, Option<Option<i64>>)| match rank.flatten() {
            Some(rank) if self.database.runs.is_some() => format!("{} · Rank {rank}", group.name),
            Some(rank) => format!("Rank {rank} · {}", group.name),
            None => group.name.clone(),
        };
        self.database.trace.groups().iter().zip(ranks).map(name).collect()
    }

    fn track(&self, index: u32, track: &core::Track) -> Track {
        let (frames, gpu) = (self.filtered_trace.frames(index), self.database.gpu());
        let role = match (track.samples.overall(), track.role) {
            (Some(level), _) => counter(level, false),
            (_, core::Role::Thread) => Role::Thread,
            (_, core::Role::Overflow) => Role::Overflow,
            (_, core::Role::Sampled) => Role::Sampled,
            (_, core::Role::Async) => Role::Async,
            (_, core::Role::Marks | core::Role::Counter) => Role::Marks,
        };
        Track {
            id: track.id.clone(),
            name: track.name.clone(),
            group: track.group as u32,
            place: index,
            rank: gpu.rank_of(index).and_then(|it| it.number),
            is_stream: gpu.is_stream(index),
            is_summed: track.is_summed,
            side: self.database.runs.as_ref().map(|_| Side::ALL[self.database.trace.side(index)]),
            partner: None,
            role,
            file_start: self.database.trace.sources()[track.source].start()
                - self.database.trace.extent().start,
            frames: frames.len() as u64,
            marks: self.filtered_trace.layer(index, Layer::Marks).len() as u64,
            rows: match role {
                Role::Counter(_) => 1,
                _ => {
                    handles::mark_rows(&self.filtered_trace, index)
                        + frames.rows_needed(self.filters.min_duration)
                }
            },
        }
    }
}

/// It has no rows if the filters have emptied the tracks that it is made from.
fn derived_track(rank: &Rank, derived: Derived, tracks: &[Track], names_rank: bool) -> Track {
    let ((id, name), behind) = (rank.heading(derived, names_rank), rank.tracks_behind(derived));
    let Track { group, place, side, file_start, .. } = tracks[behind[0] as usize];
    let role = match derived {
        Derived::Utilization(_) => Role::Utilization,
        Derived::Memory(at) => {
            rank.memory[at].series.overall().map_or(Role::Marks, |it| counter(it, true))
        }
    };
    let rows = behind.iter().any(|&it| tracks[it as usize].rows > 0).into();
    Track {
        id,
        name,
        group,
        place,
        side,
        file_start,
        role,
        rows,
        rank: rank.number,
        ..Track::default()
    }
}

fn counter(core::Level { low, high, .. }: core::Level, is_memory: bool) -> Role {
    Role::Counter(CounterRange { low, high, is_memory })
}
