//! What is folded, and how far each view is scrolled. It suits only this screen, so it is kept with
//! the browser's history and not in links.

use flamewalk_protocol::{ListFolds, ListId, Query};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::Viewer;
use crate::chart::arrangement::{Section, opening_folds};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedArrangement {
    /// Each section that the user has folded or unfolded: whether it is a group, the id of its first
    /// track, and whether it is folded.
    sections: Vec<(bool, String, bool)>,
    pane_scrolls: [f64; 2],
    /// The folds and the scroll of each list.
    lists: Vec<(ListFolds, f64)>,
    table_scroll: f64,
}

impl SavedArrangement {
    pub(super) fn change_tracks(&mut self, change: &dyn Fn(&mut String)) {
        self.sections.iter_mut().for_each(|it| change(&mut it.1));
    }

    /// The folds of lists name events by their numbers.
    pub(super) fn forget_rows(&mut self) {
        self.lists.iter_mut().for_each(|it| it.0.is_open.clear());
    }
}

impl Viewer {
    pub(crate) fn saved_arrangement(self) -> SavedArrangement {
        let (timeline, layout) = (self.timeline(), self.timeline().layout.read());
        let (folds, opening) = (timeline.folds.read(), opening_folds(&layout));
        let save = |section: &Section| {
            let (is_group, track) = match *section {
                Section::Track(index) => (false, layout.tracks.get(index as usize)?),
                Section::Group(group) => (true, layout.tracks.iter().find(|it| it.group == group)?),
            };
            Some((is_group, track.id.clone(), folds.contains(section)))
        };
        SavedArrangement {
            sections: folds.symmetric_difference(&opening).filter_map(save).collect(),
            pane_scrolls: timeline.scrolls.get(),
            lists: ListId::ALL
                .map(|id| (self.list(id).folds.get(), self.list(id).scroll.get()))
                .into(),
            table_scroll: self.table_scroll.get(),
        }
    }

    /// Call it for a trace that has just been opened, after [`Viewer::restore`].
    pub(crate) fn arrange(self, saved: SavedArrangement) {
        for (id, (folds, scroll)) in ListId::ALL.into_iter().zip(saved.lists.clone()) {
            self.client.ask(Query::SetFolds(id, folds.clone()));
            self.list(id).folds.set(folds);
            self.list(id).scroll.set(scroll);
        }
        self.table_scroll.set(saved.table_scroll);
        self.wanted_arrangement.set_value(Some(saved));
    }

    /// This comes last, since restoring the selection unfolds its track and scrolls to it.
    pub(super) fn arrange_timeline(self) {
        let Some(saved) = self.wanted_arrangement.write_value().take() else { return };
        let (timeline, layout) = (self.timeline(), self.timeline().layout.read());
        timeline.folds.update(|folds| {
            for (is_group, id, is_folded) in saved.sections {
                let Some((index, track)) = (0..).zip(&layout.tracks).find(|it| it.1.id == id)
                else {
                    continue;
                };
                let section =
                    if is_group { Section::Group(track.group) } else { Section::Track(index) };
                let _ = if is_folded { folds.insert(section) } else { folds.remove(&section) };
            }
        });
        timeline.scrolls.set(saved.pane_scrolls);
    }
}
