//! The Outline view: the tree of frames, as a list.

use flamewalk_protocol::{FrameLine, ListId, ListRow, RowContent, counted};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;
use crate::widgets::frame_line::frame_line;
use crate::widgets::list::FoldingList;
use crate::wording;

#[component]
pub(crate) fn OutlineView(viewer: Viewer, screen: Screen) -> impl IntoView {
    let emptiness = Signal::stored("There are no frames in this range and these tracks.");
    view! { <FoldingList viewer screen id=ListId::Outline label="Outline" cells emptiness /> }
}

fn cells(viewer: Viewer, screen: Screen, row: ListRow, twisty: AnyView) -> AnyView {
    let words = match row.content {
        RowContent::Frame(line) => {
            let is_dimmed = viewer.found().is_some() && !line.look.is_match();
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
        RowContent::Aside { text, is_title: true, is_taken } => {
            view! { <em class:muted=!is_taken>{text}{is_taken.then_some(":")}</em> }.into_any()
        }
        RowContent::Aside { text, is_taken, .. } => {
            view! { <code class="aside" class:muted=!is_taken>{text}</code> }.into_any()
        }
        _ => ().into_any(),
    };
    view! { <div role="gridcell" class="line">{twisty}{words}</div> }.into_any()
}
