//! The actions that read the open trace again. Each keeps the view.

use flamewalk_protocol::{Part, ViewState, decode};
use leptos::prelude::*;

use super::state::{AppState, WantedView};
use crate::files::sources::{Purpose, Sources};
use crate::viewer::Viewer;
use crate::viewer::carrying::SideChange;

impl AppState {
    pub(super) fn open_with(self, purpose: Purpose, new: Sources) {
        let old = untrack(|| self.sources());
        let view = match (purpose, untrack(|| self.complete.get())) {
            (Purpose::Replace, _) | (_, None) => WantedView::Given(Box::default()),
            (_, Some(trace)) if old.reading.parts.is_some() => {
                WantedView::Given(untrack(|| trace.viewer.view_for_parts()).into())
            }
            (Purpose::Compare, _) if !old.is_pair() => WantedView::Carried(SideChange::NowBefore),
            (Purpose::Compare, _) => WantedView::Carried(SideChange::NewAfter),
            _ => WantedView::Carried(SideChange::None),
        };
        self.load(old.with(purpose, new), view)
    }

    pub(crate) fn swap(self) {
        self.load(untrack(|| self.sources()).swapped(), WantedView::Carried(SideChange::Swapped));
    }

    pub(crate) fn weigh_by(self, sample_type: String) {
        let mut sources = untrack(|| self.sources());
        sources.reading.sample_type = Some(sample_type);
        self.load(sources, WantedView::Carried(SideChange::None));
    }

    /// Compares two parts of the trace or, with `None`, shows it whole again.
    pub(crate) fn show_parts(self, parts: Option<[Part; 2]>) {
        let Some(trace) = self.complete.get_untracked() else { return };
        let (mut sources, view) = untrack(|| (trace.sources(), trace.viewer.view_for_parts()));
        let whole = parts.is_some().then(|| untrack(|| trace.viewer.view_state()));
        let earlier = std::mem::replace(&mut *self.view_of_whole.write_value(), whole);
        let view = earlier.filter(|_| parts.is_none()).unwrap_or(view);
        sources.reading.parts = parts;
        self.open_at(sources, view);
    }

    /// Puts the wanted view on a trace that has just loaded, with the notes that this browser has for it.
    pub(super) fn show_view(self, viewer: Viewer, sources: &Sources, wanted: WantedView) {
        let kept_notes = sources.recent_link(Vec::new()).and_then(|it| self.recents.notes_of(&it));
        if sources.reading.parts.is_none() {
            self.view_of_whole.set_value(None);
        }
        match (wanted, self.complete.get()) {
            (WantedView::Carried(change), Some(old)) => {
                viewer.take_over_from(old.viewer, change);
                // The same files stay one recent trace, whose notes have come along.
                let old = Some(old.sources()).filter(|it| it.is_same(sources));
                old.and_then(|it| it.recent_link(Vec::new())).inspect(|it| self.recents.forget(it));
            }
            (WantedView::Carried(_), None) => {}
            (WantedView::Given(view), _) if *view == ViewState::default() => {}
            (WantedView::Given(view), _) => viewer.restore(*view),
            (WantedView::FromHistory(mut view, kept), _) => {
                // The entry may be older than an edit.
                if kept_notes.is_some() {
                    view.notes.clear();
                }
                viewer.restore(*view);
                decode(&kept).into_iter().for_each(|it| viewer.arrange(it));
            }
        }
        viewer.notes.merge(kept_notes.unwrap_or_default());
    }
}
