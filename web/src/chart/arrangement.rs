//! Where each group and track is, from top to bottom.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use flamewalk_protocol::{Layout, Role, Rows, Track};

pub(crate) const ROW_HEIGHT: f64 = 20.0;
pub(crate) const HEADER_HEIGHT: f64 = 22.0;
pub(crate) const COUNTER_HEIGHT: f64 = 48.0;
/// A folded track keeps a sliver, which shows when it was busy.
pub(crate) const SLIVER_HEIGHT: f64 = 6.0;
/// A device's line in the compact mode.
pub(crate) const COMPACT_HEIGHT: f64 = 15.0;
/// Above a track's first row, and below its last.
const PADDING: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Section {
    Group(u32),
    Track(u32),
}

/// The sections that show only their headers.
pub(crate) type Folds = HashSet<Section>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Band {
    pub(crate) section: Section,
    pub(crate) body: Body,
    pub(crate) top: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    None,
    /// A folded track, which shows only this row, drawn thin.
    Sliver(u32),
    Rows(u32),
    Counter,
    Usage,
    /// A utilization track with no header.
    Compact,
}

impl Band {
    pub(crate) fn bottom(&self) -> f64 {
        let body = match self.body {
            Body::None | Body::Rows(0) => 0.0,
            Body::Sliver(_) => SLIVER_HEIGHT,
            Body::Rows(rows) => f64::from(rows) * ROW_HEIGHT + 2.0 * PADDING,
            Body::Counter => COUNTER_HEIGHT + 2.0 * PADDING,
            Body::Usage => ROW_HEIGHT + 2.0 * PADDING,
            Body::Compact => COMPACT_HEIGHT,
        };
        self.top + self.header_height() + body
    }

    pub(crate) fn header_height(&self) -> f64 {
        if self.body == Body::Compact { 0.0 } else { HEADER_HEIGHT }
    }

    pub(crate) fn row_height(&self) -> f64 {
        if self.body == Body::Compact { COMPACT_HEIGHT } else { ROW_HEIGHT }
    }

    /// Whether it has rows in which something can be selected.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.body, Body::Rows(_) | Body::Usage | Body::Compact)
    }

    pub(crate) fn row_top(&self, row: u32) -> f64 {
        if self.body == Body::Compact {
            self.top
        } else {
            self.top + HEADER_HEIGHT + PADDING + f64::from(row) * ROW_HEIGHT
        }
    }

    /// The track's rows that have some part between these heights.
    pub(crate) fn rows_within(&self, heights: &Range<f64>) -> Option<Rows> {
        let Section::Track(track) = self.section else { return None };
        let row_at = |y: f64| ((y - self.row_top(0)) / ROW_HEIGHT).floor();
        let range = match self.body {
            Body::None => 0..0,
            Body::Sliver(row) => row..row + 1,
            Body::Counter | Body::Usage | Body::Compact => 0..1,
            Body::Rows(rows) => {
                row_at(heights.start) as u32..rows.min((row_at(heights.end) + 1.0) as u32)
            }
        };
        (!range.is_empty()).then_some(Rows { track, range })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Arrangement {
    bands: Vec<Band>,
}

impl Arrangement {
    /// `tracks` are indexes into the layout's, group by group.
    pub(crate) fn new(layout: &Layout, tracks: &[u32], folds: &Folds) -> Arrangement {
        let (mut arrangement, mut group) = (Arrangement::default(), None);
        for &index in tracks {
            let track = &layout.tracks[index as usize];
            if layout.groups.len() > 1 && group.replace(track.group) != Some(track.group) {
                arrangement.push(Section::Group(track.group), Body::None);
            }
            if !folds.contains(&Section::Group(track.group)) {
                arrangement.push_track(layout, index, folds);
            }
        }
        arrangement
    }

    pub(crate) fn ungrouped(layout: &Layout, tracks: &[u32], folds: &Folds) -> Arrangement {
        let mut arrangement = Arrangement::default();
        tracks.iter().for_each(|&index| arrangement.push_track(layout, index, folds));
        arrangement
    }

    /// One line for each utilization track, and nothing else.
    pub(crate) fn compact(layout: &Layout, tracks: &[u32], _: &Folds) -> Arrangement {
        let mut arrangement = Arrangement::default();
        let devices =
            tracks.iter().filter(|&&it| layout.tracks[it as usize].role == Role::Utilization);
        devices.for_each(|&it| arrangement.push(Section::Track(it), Body::Compact));
        arrangement
    }

    pub(crate) fn height(&self) -> f64 {
        self.bands.last().map_or(0.0, Band::bottom)
    }

    pub(crate) fn within(&self, heights: &Range<f64>) -> &[Band] {
        let rest = &self.bands[self.bands.partition_point(|band| band.bottom() <= heights.start)..];
        &rest[..rest.partition_point(|band| band.top <= heights.end)]
    }

    /// Like [`Self::within`], plus one band at each end, so that the Tab key can move off screen.
    pub(crate) fn around(&self, heights: &Range<f64>) -> &[Band] {
        let first = self.bands.partition_point(|band| band.bottom() <= heights.start);
        &self.bands
            [first.saturating_sub(1)..self.bands.len().min(first + self.within(heights).len() + 1)]
    }

    pub(crate) fn band(&self, section: Section) -> Option<&Band> {
        self.bands.iter().find(|band| band.section == section)
    }

    fn push_track(&mut self, layout: &Layout, index: u32, folds: &Folds) {
        let section = Section::Track(index);
        self.push(section, body(&layout.tracks[index as usize], folds.contains(&section)));
    }

    fn push(&mut self, section: Section, body: Body) {
        self.bands.push(Band { section, body, top: self.height() });
    }
}

fn body(track: &Track, folded: bool) -> Body {
    match (track.role, folded) {
        (Role::Counter(_), false) => Body::Counter,
        (Role::Utilization, false) => Body::Usage,
        (Role::Counter(_) | Role::Utilization, true) => Body::None,
        (_, false) => Body::Rows(track.rows),
        (_, true) => Body::Sliver(u32::from(track.marks > 0 && track.frames > 0)),
    }
}

/// The tracks that start folded. If a trace would be many screens tall, these are its quiet
/// threads, and async tracks with so many lanes that they would bury everything below.
pub(crate) fn opening_folds(layout: &Layout) -> Folds {
    const TALL: f64 = 1600.0;
    const MANY_LANES: u32 = 24;
    /// A track is quiet if the busiest thread has this many times as many frames.
    const QUIET: u64 = 25;

    let all: Vec<u32> = (0..layout.tracks.len() as u32).collect();
    if Arrangement::new(layout, &all, &Folds::new()).height() <= TALL {
        return Folds::new();
    }

    let threads =
        layout.tracks.iter().filter(|track| matches!(track.role, Role::Thread | Role::Sampled));
    let busiest = threads.map(|track| track.frames).max().unwrap_or(0);
    let folds = |track: &Track| match track.role {
        Role::Async if track.rows > MANY_LANES => busiest > 0,
        Role::Thread | Role::Sampled | Role::Async => {
            track.rows > 1 && track.frames < busiest / QUIET
        }
        Role::Overflow | Role::Counter(_) | Role::Marks | Role::Utilization | Role::Merged => false,
    };
    (0..)
        .zip(&layout.tracks)
        .filter(|(_, track)| folds(track))
        .map(|(index, _)| Section::Track(index))
        .collect()
}

/// Carries the user's folds over to the new layout when more of the trace has loaded.
pub(crate) fn carried_folds(folds: &Folds, old: &Layout, new: &Layout) -> Folds {
    let positions: HashMap<&str, usize> =
        new.tracks.iter().enumerate().map(|(at, track)| (&*track.id, at)).collect();
    let moved = |section: Section| match section {
        Section::Track(track) => {
            positions.get(&*old.tracks[track as usize].id).map(|&at| Section::Track(at as u32))
        }
        Section::Group(group) => {
            let member = old.tracks.iter().find(|track| track.group == group)?;
            positions.get(&*member.id).map(|&at| Section::Group(new.tracks[at].group))
        }
    };
    let (opening, mut carried) = (opening_folds(old), opening_folds(new));
    carried.extend(folds.difference(&opening).copied().filter_map(moved));
    opening
        .difference(folds)
        .copied()
        .filter_map(moved)
        .for_each(|unfolded| _ = carried.remove(&unfolded));
    carried
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Each track is its group, role, frames and rows.
    pub(crate) fn layout(tracks: &[(u32, Role, u64, u32)]) -> Layout {
        let track = |&(group, role, frames, rows): &_| Track {
            id: format!("{role:?} {rows}"),
            name: "name".into(),
            group,
            role,
            frames,
            rows,
            ..Track::default()
        };
        let groups = vec![String::new(); tracks[tracks.len() - 1].0 as usize + 1];
        Layout {
            duration: 1000,
            groups,
            tracks: tracks.iter().map(track).collect(),
            ..Layout::default()
        }
    }

    #[test]
    fn only_rows_near_the_screen_are_asked_for() {
        let layout = layout(&[
            (0, Role::Thread, 9, 100_000),
            (0, Role::Thread, 9, 5),
            (1, Role::Thread, 9, 5),
        ]);
        let rows = |folds: &[Section], heights: Range<f64>| {
            let arrangement =
                Arrangement::new(&layout, &[0, 1, 2], &folds.iter().copied().collect());
            let rows =
                arrangement.within(&heights).iter().filter_map(|band| band.rows_within(&heights));
            rows.map(|rows| (rows.track, rows.range)).collect::<Vec<_>>()
        };
        assert_eq!(rows(&[], 1048.0..1100.0), [(0, 50..53)]);
        assert_eq!(rows(&[Section::Track(0)], 0.0..100.0), [(0, 0..1), (1, 0..2)]);
        assert_eq!(rows(&[Section::Group(0)], 0.0..500.0), [(2, 0..5)]);
    }

    #[test]
    fn a_fold_follows_its_track_into_a_longer_layout() {
        let old = layout(&[(0, Role::Thread, 9, 2), (0, Role::Thread, 9, 3)]);
        let new =
            layout(&[(0, Role::Thread, 9, 4), (0, Role::Thread, 9, 2), (0, Role::Thread, 9, 3)]);
        assert_eq!(
            carried_folds(&Folds::from([Section::Track(1)]), &old, &new),
            Folds::from([Section::Track(2)])
        );
    }

    #[test]
    fn only_a_tall_trace_opens_with_tracks_folded() {
        let mut tracks =
            vec![(0, Role::Thread, 10_000, 10), (0, Role::Thread, 3, 2), (0, Role::Async, 900, 30)];
        assert_eq!(opening_folds(&layout(&tracks)), Folds::new());
        tracks[0].3 = 100;
        assert_eq!(
            opening_folds(&layout(&tracks)),
            Folds::from([Section::Track(1), Section::Track(2)])
        );
        assert_eq!(opening_folds(&layout(&[(0, Role::Async, 900, 300)])), Folds::new());
    }
}
