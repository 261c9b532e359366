//! The toolbar's chips: one removable label for each active filter.

use std::slice::from_ref;

use flamewalk_protocol::{Tab, Transform, counted, shown_name};
use leptos::prelude::*;

use super::Viewer;
use crate::chart::track_prefs::TrackPrefs;
use crate::wording;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Chip {
    Range,
    Transform(Transform),
    OnlyTrack,
    TrackName,
    AlsoTracks,
    HiddenTracks,
    BusiestFirst,
    Reordered,
    /// The first of two parts to compare.
    FirstPart,
}

impl Chip {
    /// Whether the chip leaves out frames, rather than only reordering tracks.
    pub(crate) fn narrows_scope(&self) -> bool {
        !matches!(self, Chip::BusiestFirst | Chip::Reordered | Chip::FirstPart)
    }
}

fn describe(transform: &Transform) -> (&'static str, String) {
    let (verb, names) = match transform {
        Transform::Hide(name) => ("Hiding", from_ref(name)),
        Transform::OnlyNames(names) => ("Only", &names[..]),
        Transform::OnlyCategories(names) => ("Category", &names[..]),
        Transform::OnlyValues(values) => {
            let each = values.iter().map(|it| format!("{} = {}", it.field.title(), it.json));
            return ("Only", Vec::from_iter(each).join(", "));
        }
        Transform::OnlyMatches(search) => ("Matching", from_ref(&search.text)),
        Transform::OnlyDecisions(grouping, name) => {
            (wording::grouping_title(*grouping), from_ref(name))
        }
        Transform::HideLibraries => return ("Hiding", "library code".to_owned()),
        Transform::FoldRecursion(name) => ("Folding", from_ref(name)),
        Transform::FocusOnName(name) => ("Every call of", from_ref(name)),
        Transform::FocusOnFrame(frame) => ("Subtree of", from_ref(&frame.name)),
        Transform::FocusOnStack(names) => ("Subtree of", &names[names.len() - 1..]),
    };
    (verb, Vec::from_iter(names.iter().map(|name| shown_name(name))).join(", "))
}

impl Viewer {
    /// The active chips, each with the two parts of its label, such as "Hiding" and "3 tracks".
    pub(crate) fn chips(self) -> Vec<(Chip, &'static str, String)> {
        let (track_prefs, layout) =
            (self.timeline().track_prefs.read(), self.timeline().layout.read());
        let is_one_run = !self.tab.get().shows_both_sides();
        let range = self
            .range
            .get()
            .filter(|_| is_one_run)
            .map(|range| (Chip::Range, "Range", wording::span(range, self.unit())));
        let mut chips: Vec<_> = range.into_iter().collect();
        for transform in &self.filters.read().transforms {
            let (verb, object) = describe(transform);
            chips.push((Chip::Transform(transform.clone()), verb, object));
        }
        let only = layout.tracks.iter().find(|track| Some(&track.id) == track_prefs.only.as_ref());
        let (hidden, is_timeline) =
            (track_prefs.hidden.len() as u64, self.tab.get() == Tab::Timeline);
        let of_tracks = [
            only.filter(|_| is_one_run).map(|track| (Chip::OnlyTrack, "Only", track.name.clone())),
            (!track_prefs.name_filter.trim().is_empty())
                .then(|| (Chip::TrackName, "Tracks named", track_prefs.name_filter.clone())),
            (track_prefs.is_narrowed() && !track_prefs.also.is_empty()).then(|| {
                (
                    Chip::AlsoTracks,
                    "Also",
                    counted(track_prefs.also.len() as u64, "other track", "other tracks"),
                )
            }),
            (hidden > 0 && self.tab.get() != Tab::Runs)
                .then(|| (Chip::HiddenTracks, "Hiding", counted(hidden, "track", "tracks"))),
            (is_timeline && track_prefs.busiest_first)
                .then(|| (Chip::BusiestFirst, "Order", "busiest first".to_owned())),
            (is_timeline && !track_prefs.places.is_empty())
                .then(|| (Chip::Reordered, "Order", "your own".to_owned())),
        ];
        chips.extend(of_tracks.into_iter().flatten());
        chips.extend(
            self.parts.read().first().map(|it| (Chip::FirstPart, "To compare", it.title())),
        );
        chips
    }

    pub(crate) fn remove_chip(self, chip: &Chip) {
        let change_tracks =
            |change: fn(&mut TrackPrefs)| self.timeline().track_prefs.update(change);
        match chip {
            Chip::Range => self.range.set(None),
            Chip::Transform(transform) => {
                self.filter(|filters| filters.transforms.retain(|it| it != transform))
            }
            Chip::FirstPart => self.parts.write().clear(),
            Chip::OnlyTrack => change_tracks(|track_prefs| track_prefs.only = None),
            Chip::TrackName => self.timeline().filter_tracks(String::new()),
            Chip::AlsoTracks => change_tracks(|track_prefs| track_prefs.also.clear()),
            Chip::HiddenTracks => change_tracks(|track_prefs| track_prefs.hidden.clear()),
            Chip::BusiestFirst => change_tracks(|track_prefs| track_prefs.busiest_first = false),
            Chip::Reordered => change_tracks(|track_prefs| track_prefs.places.clear()),
        }
        self.wants_focus.set(true);
    }
}
