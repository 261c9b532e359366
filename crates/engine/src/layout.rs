//! The tracks and the overview under the current filters.

use flamewalk_core::{self as core, Layer, View, overview, pair_tracks};
use flamewalk_protocol::{Activity, CounterRange, Layout, Role, Side, Track};

use crate::{Engine, filtering, spots, vocabulary};

/// About one for each pixel of a wide chart.
pub(crate) const OVERVIEW_COLUMNS: usize = 1024;

impl Engine {
    pub fn layout(&self) -> Layout {
        let tracks =
            (0..self.trace().tracks().len() as u32).filter(|&it| self.trace().side(it) == 1);
        let overview =
            self.overview.get_or_init(|| activity(&self.view, &Vec::from_iter(tracks))).clone();
        let mut tracks: Vec<Track> = (0..)
            .zip(self.trace().tracks())
            .map(|(index, track)| self.track(index, track))
            .collect();
        if self.runs.is_some() {
            for [before, after] in pair_tracks(&filtering::unfiltered(self.view.trace())) {
                tracks[before as usize].partner = Some(after);
                tracks[after as usize].partner = Some(before);
            }
        }
        Layout {
            duration: self.view.extent().duration(),
            alignment: self.trace().alignment().map(vocabulary::alignment),
            groups: self.trace().groups().iter().map(|group| group.name.clone()).collect(),
            tracks,
            overview,
        }
    }

    fn track(&self, index: u32, track: &core::Track) -> Track {
        let frames = self.view.frames(index);
        let role = match (track.samples.overall(), track.role) {
            (Some(core::Level { low, high, .. }), _) => Role::Counter(CounterRange { low, high }),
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
            is_summed: track.is_summed,
            side: self.runs.as_ref().map(|_| [Side::Before, Side::After][self.trace().side(index)]),
            partner: None,
            role,
            frames: frames.len() as u64,
            marks: self.view.layer(index, Layer::Marks).len() as u64,
            rows: match role {
                Role::Counter(_) => 1,
                _ => {
                    spots::mark_rows(&self.view, index)
                        + frames.rows_needed(self.filters.min_duration)
                }
            },
        }
    }
}

/// A track that is busy for a third of each column is a third as high.
pub(crate) fn activity(view: &View, tracks: &[u32]) -> Vec<Activity> {
    let columns = overview(view, tracks, OVERVIEW_COLUMNS);
    let busiest = columns.iter().map(|column| column.frames).fold(1.0, f64::max);
    let activity = |column: core::Activity| Activity {
        level: (column.frames / busiest) as f32,
        kind: vocabulary::kind(column.kind),
    };
    columns.into_iter().map(activity).collect()
}
