//! The tracks to draw.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

use crate::frame::Kind;
use crate::scope::{Alignment, Side, TrackFilter};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The length of the axis.
    pub duration: i64,
    /// How the files are aligned. `None` for a single file.
    pub alignment: Option<Alignment>,
    /// The name of each group: a process, or a file if several files are open.
    pub groups: Vec<String>,
    /// The tracks of the trace, and then those that the engine derives from them.
    pub tracks: Vec<Track>,
    /// Activity in equal-width columns across the whole axis. In a comparison, it covers only the
    /// second run.
    pub overview: Vec<Activity>,
}

/// `*` is the only wildcard, since a track's name may hold a question mark.
type Pattern = WildMatchPattern<'*', '\0'>;

impl Layout {
    /// For each track, whether the filter keeps it.
    pub fn shown_tracks(&self, filter: &TrackFilter) -> Vec<bool> {
        let patterns = filter.patterns.iter().map(|text| text.trim());
        let patterns: Vec<_> = patterns
            .map(|it| (Pattern::new(it), Pattern::new_case_insensitive(&format!("*{it}*"))))
            .collect();
        let is_named = |track: &Track| {
            let group = &self.groups[track.group as usize];
            patterns.is_empty()
                || patterns.iter().any(|(id, name)| {
                    id.matches(&track.id) || name.matches(&track.name) || name.matches(group)
                })
        };
        let only =
            filter.only.as_ref().filter(|&id| self.tracks.iter().any(|track| track.id == *id));
        let is_in =
            |ids: &BTreeSet<String>, track| self.with_partner(track).any(|it| ids.contains(&it.id));
        let is_shown = |index| {
            let track = self.owner(index);
            track.side.zip(filter.side).is_none_or(|(own, wanted)| own == wanted)
                && (only.is_none_or(|only| *only == track.id)
                    && self.with_partner(track).any(is_named)
                    || is_in(&filter.exceptions, track))
                && !is_in(&filter.hidden, track)
                && !is_in(&filter.hidden, &self.tracks[index as usize])
        };
        (0..self.tracks.len() as u32).map(is_shown).collect()
    }

    /// The track itself or, for an overflow track, the thread that it goes with.
    pub fn owner(&self, index: u32) -> &Track {
        let track = &self.tracks[index as usize];
        if track.role == Role::Overflow { &self.tracks[index as usize - 1] } else { track }
    }

    /// The track and its partner, if any. The two are shown or hidden together, so that a
    /// comparison always has both.
    pub fn with_partner<'a>(&'a self, track: &'a Track) -> impl Iterator<Item = &'a Track> {
        [track].into_iter().chain(track.partner.map(|index| &self.tracks[index as usize]))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub id: String,
    pub name: String,
    pub group: u32,
    pub role: Role,
    /// Its position in the default order of display.
    pub place: u32,
    pub rank: Option<i64>,
    /// Whether its frames are the work of a GPU.
    pub is_stream: bool,
    /// The frames' widths are sums, as in a flame graph, so their positions are not clock times.
    pub is_summed: bool,
    /// `None` unless two runs are compared.
    pub side: Option<Side>,
    /// The index of the matching track in the other run.
    pub partner: Option<u32>,
    /// The offset at which its file starts.
    pub file_start: i64,
    /// How many frames the filters keep.
    pub frames: u64,
    /// The number of marks. If there are any, they take row 0 and the frames start in row 1.
    pub marks: u64,
    /// The number of rows, including the row of marks.
    pub rows: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Thread,
    /// Frames that do not nest on their thread, which is the preceding track.
    Overflow,
    Sampled,
    Async,
    Counter(CounterRange),
    Marks,
    /// How busy a GPU is.
    Utilization,
    /// The one track of a merged graph.
    Merged,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CounterRange {
    pub low: f64,
    pub high: f64,
    /// The values are bytes in use, and each leads to the operator that reached it.
    pub is_memory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// From 0 to 1: the mean number of open frames, relative to the busiest column. If no column
    /// averages a whole frame, it is relative to one frame.
    pub level: f32,
    pub kind: Kind,
}
