//! Carries the whole view over when the open trace is read again: swapped, compared, joined by another
//! file, or weighed differently.

use std::collections::HashSet;

use flamewalk_protocol::{Layout, Side, Tab, Track, ViewState};
use leptos::prelude::*;

use super::Viewer;

/// Which run each of the old runs has become.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SideChange {
    None,
    Swapped,
    /// A single run has become the earlier of two.
    NowBefore,
    /// Another run has replaced the later of two.
    NewAfter,
}

impl SideChange {
    fn of(self, side: Side) -> Side {
        match (self, side) {
            (SideChange::None | SideChange::NewAfter, _) => side,
            (SideChange::Swapped, Side::Before) => Side::After,
            _ => Side::Before,
        }
    }
}

/// The id that a track has in the new layout. A pair puts its run before each id, and several files
/// put their numbers there.
fn moved_id(old: &str, change: SideChange, new: &HashSet<&str>) -> String {
    let of_side = |side: Side| Some((side, old.strip_prefix(side.word())?.strip_prefix('#')?));
    let (side, own) = match Side::ALL.into_iter().find_map(of_side) {
        Some((side, own)) => (Some(side), own),
        None => ((change == SideChange::NowBefore).then_some(Side::After), old),
    };
    let prefix = side.map(|it| format!("{}#", change.of(it).word())).unwrap_or_default();
    let (same, as_first_file) = (format!("{prefix}{own}"), format!("{prefix}0#{own}"));
    if !new.contains(&*same) && new.contains(&*as_first_file) { as_first_file } else { same }
}

impl Viewer {
    pub(crate) fn take_over_from(self, old: Viewer, change: SideChange) {
        let [old_layout, layout]: [Layout; 2] = [old, self].map(|it| it.timeline().layout.get());
        let ids = HashSet::from_iter(layout.tracks.iter().map(|it| &*it.id));
        let move_id = |id: &mut String| *id = moved_id(id, change, &ids);
        let (mut view, mut arrangement) = (old.view_state(), old.saved_arrangement());
        view.change_tracks(&move_id);
        arrangement.change_tracks(&move_id);
        if change == SideChange::Swapped {
            arrangement.forget_rows();
        }
        if change == SideChange::NewAfter {
            // The notes of the replaced run are not true of this one. The recent traces keep them.
            view.notes.retain(|it| it.target.side() == Side::Before);
        }
        view.change_sides(|side| change.of(side));
        if change == SideChange::NowBefore {
            // Runs are offered first where they can be.
            (view.tab, view.side) = (Some(Tab::first(&self.info.read())), None);
        } else {
            view.tab = Some(old.tab.get());
        }

        let [was, is] = [old, self].map(|it| it.info.read().summary.clone());
        let is_reweighed = was.sample_types.first() != is.sample_types.first()
            && old_layout.alignment == layout.alignment;
        if is_reweighed && !(old.has_clock() && self.has_clock()) {
            // The new axis measures something else, so the view keeps the same share of it.
            let (from, to) =
                (i128::from((was.end - was.start).max(1)), i128::from(is.end - is.start));
            let scale = |offset: i64| {
                ((i128::from(offset) * to + from / 2) / from).try_into().unwrap_or(i64::MAX)
            };
            view.change_offsets(&|_, offset| scale(offset));
            (view.filters.min_duration, view.graph_window) =
                (scale(view.filters.min_duration), None);
        } else {
            // An added file may start before the others.
            let shift = |side: Side| {
                let is_of_side = |it: &&Track| change.of(it.side.unwrap_or_default()) == side;
                let first = old_layout.tracks.iter().find(is_of_side)?;
                let id = moved_id(&first.id, change, &ids);
                Some(layout.tracks.iter().find(|it| it.id == id)?.file_start - first.file_start)
            };
            view.change_offsets(&|side, offset| {
                offset.saturating_add(shift(side).unwrap_or(0)).max(0)
            });
        }
        view.filters.alignment = view.filters.alignment.filter(|_| layout.alignment.is_some());
        self.restore(view);
        self.arrange(arrangement);
    }

    /// The part of the view that means the same in two parts of the trace, whose frames have other paths.
    /// The parts and the whole trace each have their own notes.
    pub(crate) fn view_for_parts(self) -> ViewState {
        let (own, mut view) = (self.view_state(), ViewState::default());
        (view.search, view.filters) = (own.search, own.filters);
        view.filters.transforms.retain(|it| {
            use flamewalk_protocol::{Field, Transform};
            match it {
                Transform::OnlyValues(values) => values.iter().all(|it| {
                    !matches!(it.field, Field::Rank | Field::Step | Field::File | Field::Track)
                }),
                other => !matches!(other, Transform::FocusOnFrame(_) | Transform::FocusOnStack(_)),
            }
        });
        view
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_follows_its_track() {
        for (old, change, new) in [
            ("1:2", SideChange::None, "1:2"),
            ("1:2", SideChange::None, "0#1:2"),
            ("1#1:2", SideChange::None, "1#1:2"),
            ("after#1:2", SideChange::None, "after#0#1:2"),
            ("after#1#1:2", SideChange::Swapped, "before#1#1:2"),
            ("1:2", SideChange::NowBefore, "before#1:2"),
        ] {
            assert_eq!(moved_id(old, change, &HashSet::from([new, "2#1:2", "after#9"])), new);
        }
    }
}
