//! Which tracks the user wants to see, and in what order.
//!
//! Tracks are remembered by id, so the choices hold while more of a file arrives. An overflow track
//! goes wherever its thread goes, but it can be hidden by itself.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use flamewalk_protocol::{Layout, Role, Side, TrackFilter};

use super::arrangement::Section;

/// With more threads than this, the busy ones could be many screens down.
const MANY_THREADS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TrackPrefs {
    /// A part of the name of a track or of its group.
    pub(crate) name_filter: String,
    pub(crate) only: Option<String>,
    pub(crate) hidden: BTreeSet<String>,
    pub(crate) pinned: Vec<String>,
    /// The tracks that the user has gone to, although `only` or `name_filter` would leave them out.
    pub(crate) also: BTreeSet<String>,
    /// The position of every track, by id. Empty until the user moves a track.
    pub(crate) places: HashMap<String, usize>,
    pub(crate) busiest_first: bool,
    /// Only the utilization tracks are drawn. The others still count.
    pub(crate) is_compact: bool,
}

/// Indexes into a layout's tracks.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Order {
    pub(crate) pinned: Vec<u32>,
    /// The unpinned tracks, group by group.
    pub(crate) rest: Vec<u32>,
    /// The hidden tracks, in ascending order. Totals leave these out.
    pub(crate) hidden: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TrackAction {
    TogglePin,
    Move { up: bool },
    Hide,
    ShowOnly,
}

impl TrackPrefs {
    pub(crate) fn opening(layout: &Layout) -> TrackPrefs {
        let threads = layout.tracks.iter().filter(|track| track.role == Role::Thread).count();
        TrackPrefs { busiest_first: threads > MANY_THREADS, ..TrackPrefs::default() }
    }

    /// Updates the default order when more of the trace has loaded, unless the user changed it.
    pub(crate) fn carry(&mut self, old: &Layout, new: &Layout) {
        if self.busiest_first == TrackPrefs::opening(old).busiest_first {
            self.busiest_first = TrackPrefs::opening(new).busiest_first;
        }
    }

    /// `side` is which of two runs to show. With `None` both are shown, and `only` is ignored.
    pub(crate) fn filter(&self, side: Option<Side>) -> TrackFilter {
        let pinned = self.pinned.iter().filter(|_| self.only.is_none());
        TrackFilter {
            exceptions: self
                .also
                .iter()
                .chain(pinned)
                .filter(|_| self.is_narrowed())
                .cloned()
                .collect(),
            only: self.only.clone().filter(|_| side.is_some()),
            hidden: self.hidden.clone(),
            patterns: Vec::from_iter(
                Some(self.name_filter.clone()).filter(|it| !it.trim().is_empty()),
            ),
            side,
        }
    }

    pub(crate) fn is_narrowed(&self) -> bool {
        self.only.is_some() || !self.name_filter.trim().is_empty()
    }

    /// Sorts the tracks into pinned, unpinned and hidden, leaving out any that the filters emptied.
    /// `side` is which of two runs to show. With `None` both are shown, and the first is pinned.
    pub(crate) fn order(&self, layout: &Layout, side: Option<Side>) -> Order {
        let (mut order, shown) = (Order::default(), layout.shown_tracks(&self.filter(side)));
        for index in self.sorted(layout) {
            let (track, owner) = (&layout.tracks[index as usize], layout.owner(index));
            let is_pinned = if side.is_some() {
                self.pinned.contains(&owner.id)
            } else {
                track.side == Some(Side::Before)
            };
            if !shown[index as usize] {
                order.hidden.push(index);
            } else if track.frames + track.marks > 0 || track.role == Role::Merged || track.rows > 0
            {
                if is_pinned { &mut order.pinned } else { &mut order.rest }.push(index);
            }
        }
        order
            .pinned
            .sort_by_key(|&index| self.pinned.iter().position(|id| *id == layout.owner(index).id));
        order.hidden.sort_unstable();
        order
    }

    pub(crate) fn is_pinned(&self, layout: &Layout, track: u32) -> bool {
        self.pinned.contains(&layout.owner(track).id)
    }

    pub(crate) fn apply(&mut self, layout: &Layout, section: Section, action: TrackAction) {
        let members = (0..layout.tracks.len() as u32).filter(|&index| match section {
            Section::Track(track) => index == track,
            Section::Group(group) => layout.tracks[index as usize].group == group,
        });
        let mut ids = members.map(|index| layout.owner(index).id.clone());
        match action {
            TrackAction::Hide if let Section::Track(track) = section => {
                self.hidden.insert(layout.tracks[track as usize].id.clone());
            }
            TrackAction::Hide => self.hidden.extend(ids),
            TrackAction::ShowOnly => self.show_only(layout, &ids.next().unwrap_or_default()),
            TrackAction::TogglePin => {
                ids.for_each(|id| match self.pinned.iter().position(|it| *it == id) {
                    Some(at) => drop(self.pinned.remove(at)),
                    None => self.pinned.push(id),
                })
            }
            TrackAction::Move { up } => self.shift(layout, section, up),
        }
    }

    /// Shows only the track with this id, or all tracks if there is no such track.
    pub(crate) fn show_only(&mut self, layout: &Layout, id: &str) {
        let track = layout.tracks.iter().position(|track| track.id == id);
        self.only = track.map(|_| id.to_owned());
        self.also.clear();
        track.inspect(|&track| _ = self.reveal(layout, track as u32));
    }

    /// Shows this track, and leaves the others as they are. Returns whether it was hidden.
    pub(crate) fn reveal(&mut self, layout: &Layout, track: u32) -> bool {
        let (own, owner) = (&layout.tracks[track as usize], layout.owner(track));
        let all = layout.with_partner(owner).chain(layout.with_partner(own));
        let mut was_hidden = all.fold(false, |was, it| self.hidden.remove(&it.id) | was);
        if !layout.shown_tracks(&self.filter(Some(owner.side.unwrap_or_default())))[track as usize]
        {
            was_hidden |= self.also.insert(owner.id.clone());
        }
        was_hidden | (owner.role != Role::Utilization && std::mem::take(&mut self.is_compact))
    }

    /// All the tracks in display order. Each group is placed where its first track would be.
    fn sorted(&self, layout: &Layout) -> Vec<u32> {
        let mut sorted: Vec<u32> = (0..layout.tracks.len() as u32).collect();
        sorted.sort_by_cached_key(|&index| {
            let track = layout.owner(index);
            let place = self.places.get(&track.id).copied().unwrap_or(usize::MAX);
            (place, Reverse(if self.busiest_first { track.frames } else { 0 }), track.place)
        });
        let mut group_places = vec![usize::MAX; layout.groups.len()];
        let group = |index: u32| layout.tracks[index as usize].group as usize;
        (0..sorted.len()).rev().for_each(|place| group_places[group(sorted[place])] = place);
        sorted.sort_by_key(|&index| group_places[group(index)]);
        sorted
    }

    /// Moves a track past its neighbour in its group or among the pinned, or a group past the next.
    fn shift(&mut self, layout: &Layout, section: Section, up: bool) {
        let side = if let Section::Track(index) = section {
            layout.tracks[index as usize].side
        } else {
            None
        };
        let order = self.order(layout, Some(side.unwrap_or_default()));
        let group = |index: u32| layout.tracks[index as usize].group;
        let is_pinned = matches!(section, Section::Track(index) if self.is_pinned(layout, index));
        let same = |a: u32, b: u32| match section {
            Section::Track(_) => layout.owner(a).id == layout.owner(b).id,
            Section::Group(_) => group(a) == group(b),
        };
        let mut shown = if is_pinned { order.pinned.clone() } else { order.rest };
        let mut all = if is_pinned { order.pinned } else { self.sorted(layout) };
        // To move up, reverse the lists and move down.
        if up {
            shown.reverse();
            all.reverse();
        }
        let is_section = |&index: &u32| {
            section == Section::Track(index) || section == Section::Group(group(index))
        };
        let mut later = shown.into_iter().skip_while(|index| !is_section(index));
        let Some(own) = later.next() else { return };
        let may_pass = |&other: &u32| {
            is_pinned || section == Section::Group(group(own)) || group(other) == group(own)
        };
        let Some(other) = later.find(|&index| !same(index, own)).filter(may_pass) else { return };
        let passed = all.iter().rposition(|&index| same(index, other)).unwrap_or(0);
        all[..=passed].sort_by_key(|&index| same(index, own));
        if up {
            all.reverse();
        }
        let ids = all.into_iter().map(|index| layout.owner(index).id.clone());
        if is_pinned {
            self.pinned = ids.collect();
            self.pinned.dedup();
        } else {
            self.places = ids.zip(0..).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::arrangement::tests::layout;

    /// Two groups. The first thread has an overflow track.
    fn sample() -> Layout {
        layout(&[
            (0, Role::Thread, 5, 1),
            (0, Role::Overflow, 1, 1),
            (0, Role::Thread, 7, 2),
            (1, Role::Thread, 9, 3),
        ])
    }

    fn after(steps: &[(Section, TrackAction)]) -> [Vec<u32>; 3] {
        let (layout, mut track_prefs) = (sample(), TrackPrefs::default());
        steps.iter().for_each(|&(section, action)| track_prefs.apply(&layout, section, action));
        let Order { pinned, rest, hidden } = track_prefs.order(&layout, Some(Side::After));
        [pinned, rest, hidden]
    }

    #[test]
    fn a_track_moves_within_its_group_and_takes_its_overflow_along() {
        let (down, pin) = (TrackAction::Move { up: false }, TrackAction::TogglePin);
        assert_eq!(after(&[(Section::Track(0), down)])[1], [2, 0, 1, 3]);
        assert_eq!(after(&[(Section::Track(2), down)])[1], [0, 1, 2, 3]);
        assert_eq!(after(&[(Section::Group(0), down)])[1], [3, 0, 1, 2]);
        let pins = [(Section::Track(3), pin), (Section::Track(1), pin), (Section::Track(3), down)];
        assert_eq!(after(&pins), [vec![0, 1, 3], vec![2], vec![]]);
        assert_eq!(after(&[(Section::Group(0), TrackAction::Hide)])[2], [0, 1, 2]);
        assert_eq!(after(&[(Section::Track(1), TrackAction::Hide)])[2], [1]);
        assert_eq!(after(&[(Section::Track(0), TrackAction::ShowOnly)])[2], [2, 3]);
    }

    #[test]
    fn partners_are_hidden_and_revealed_together() {
        let (mut layout, mut track_prefs) = (sample(), TrackPrefs::default());
        (layout.tracks[2].partner, layout.tracks[3].partner) = (Some(3), Some(2));
        track_prefs.apply(&layout, Section::Track(3), TrackAction::Hide);
        assert_eq!(track_prefs.order(&layout, None).hidden, [2, 3]);
        assert!(track_prefs.reveal(&layout, 2));
        assert_eq!(track_prefs.order(&layout, None).hidden, [0; 0]);
    }

    #[test]
    fn the_busiest_group_and_track_can_come_first() {
        let track_prefs = TrackPrefs { busiest_first: true, ..TrackPrefs::default() };
        assert_eq!(track_prefs.order(&sample(), Some(Side::After)).rest, [3, 2, 0, 1]);
    }

    #[test]
    fn revealing_undoes_only_what_hides_the_track() {
        let layout = sample();
        let mut track_prefs = TrackPrefs { name_filter: "NAME".into(), ..TrackPrefs::default() };
        track_prefs.apply(&layout, Section::Group(0), TrackAction::Hide);
        assert!(track_prefs.reveal(&layout, 2) && !track_prefs.reveal(&layout, 3));
        assert_eq!(
            (track_prefs.order(&layout, Some(Side::After)).hidden, &*track_prefs.name_filter),
            (vec![0, 1], "NAME")
        );
    }
}
