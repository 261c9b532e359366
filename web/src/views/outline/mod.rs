//! The Outline view: the tree of frames, as a list.

use flamewalk_protocol::{
    ChartId, FrameLine, GraphKind, ListId, ListKind, ListRow, RowContent, SearchResult, ViewState,
    counted,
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
}

impl Outline {
    pub(super) fn new(viewer: Viewer) -> Outline {
        Outline { viewer }
    }
}

impl TabView for Outline {
    fn content(&self, screen: Screen) -> AnyView {
        let empty_message = Signal::stored("There are no frames in this range and these tracks.");
        view! { <FoldingList viewer=self.viewer screen id=ListId::Outline label="Outline" cells empty_message /> }.into_any()
    }

    fn options(&self) -> AnyView {
        ().into_any()
    }

    fn actions(&self) -> AnyView {
        expand_and_collapse(self.viewer)
    }

    fn save(&self, _: &mut ViewState) {}

    fn restore(&self, _: &ViewState) {}

    fn chart(&self) -> Option<ChartId> {
        None
    }

    fn graph(&self, _: ChartId) -> Option<GraphKind> {
        None
    }

    fn list(&self) -> Option<ListKind> {
        Some(ListKind::Outline)
    }

    fn unshown_matches(&self, found: &SearchResult) -> (u64, &'static str) {
        (found.instants, "the outline lists no instants")
    }

    fn list_key(&self, key: &str) -> Option<Command> {
        Command::for_tree_key(key)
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
