//! The Outline view: the tree of frames, as a list. For a query plan it is a table.

mod plan;

use flamewalk_protocol::{
    FrameLine, ListId, ListKind, ListRow, PlanColumn, RowContent, SearchResult, ViewState, counted,
};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::widgets::actions::expand_and_collapse;
use crate::widgets::frame_line::frame_line;
use crate::widgets::list::FoldingList;
use crate::wording;

pub(super) struct Outline {
    viewer: Viewer,
    /// The column that a plan is sorted by.
    order: RwSignal<Option<PlanColumn>>,
}

impl Outline {
    pub(super) fn new(viewer: Viewer) -> Outline {
        Outline { viewer, order: RwSignal::default() }
    }
}

impl TabView for Outline {
    fn content(&self, screen: Screen) -> AnyView {
        let empty_message = Signal::stored("There are no frames in this range and these tracks.");
        let (viewer, id) = (self.viewer, ListId::Outline);
        match viewer.info.read_untracked().is_plan {
            true => view! { <FoldingList viewer screen id label="Plan" cells=plan::cells empty_message headings=plan::headings(viewer, self.order) /> }.into_any(),
            false => view! { <FoldingList viewer screen id label="Outline" cells empty_message /> }.into_any(),
        }
    }

    fn options(&self) -> AnyView {
        ().into_any()
    }

    fn actions(&self) -> AnyView {
        let Outline { viewer, order } = *self;
        (move || order.read().is_none().then(|| expand_and_collapse(viewer))).into_any()
    }

    fn save(&self, link: &mut ViewState) {
        link.plan_order = self.order.get();
    }

    fn restore(&self, link: &ViewState) {
        self.order.set(link.plan_order);
    }

    fn list(&self) -> Option<ListKind> {
        Some(if self.viewer.info.read().is_plan {
            ListKind::Plan(self.order.get())
        } else {
            ListKind::Outline
        })
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        (found.instants, "the outline lists no instants")
    }

    fn list_key(&self, key: &str) -> Option<Command> {
        self.viewer.tree_key(key)
    }
}

fn cells(viewer: Viewer, screen: Screen, row: ListRow, twisty: AnyView) -> AnyView {
    let words = match row.content {
        RowContent::Frame(line) => {
            let is_dimmed = viewer.found().is_some() && !line.style.is_match();
            return frame_line(
                viewer,
                screen,
                FrameLine { owner: None, ..*line },
                is_dimmed,
                twisty,
            );
        }
        RowContent::Track { track, frames } => {
            let (layout, frames) =
                (viewer.timeline().layout.read(), counted(frames, "frame", "frames"));
            view! { <strong class="one-line">{wording::track_title(&layout, track)}</strong><span class="muted">{frames}</span> }.into_any()
        }
        RowContent::AttachedText { text, is_title: true, is_taken } => {
            view! { <em class:muted=!is_taken>{text}{is_taken.then_some(":")}</em> }.into_any()
        }
        RowContent::AttachedText { text, is_taken, .. } => {
            view! { <code class="aside" class:muted=!is_taken>{text}</code> }.into_any()
        }
        _ => ().into_any(),
    };
    view! { <div role="gridcell" class="line">{twisty}{words}</div> }.into_any()
}
