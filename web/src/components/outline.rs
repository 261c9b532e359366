//! The Outline view, and the line of one frame, which Decisions shows too.

use flamewalk_protocol::{FrameLine, ListId, ListRow, RowContent, counted, shown_name};
use leptos::prelude::*;

use super::Screen;
use super::list::FoldingList;
use crate::state::Viewer;
use crate::wording;

#[component]
pub(super) fn OutlineView(viewer: Viewer, screen: Screen) -> impl IntoView {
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

pub(super) fn frame_line(
    viewer: Viewer,
    screen: Screen,
    line: FrameLine,
    is_dimmed: bool,
    twisty: AnyView,
) -> AnyView {
    let colour = screen.palette.get().fill(line.look, viewer.colouring.get()).css();
    let pill = |word: &str| view! { <span class=format!("pill {word}")>{word.to_owned()}</span> };
    let verdicts = line.verdicts().map(pill).collect_view();
    let FrameLine { role, name, look, caption, duration, reason, location, times, owner, .. } =
        line;
    let part = |class: &'static str, text: Option<String>| {
        text.map(|text| {
            view! { <bdi class=class title=text.clone()>{text.clone()}</bdi> }.into_any()
        })
    };
    view! {
        <div role="gridcell" class="line" class:dimmed=is_dimmed class:match=look.is_match()>
            {twisty}
            <span class="swatch" style:background=colour></span>
            {part("role", role)}
            {part("title", Some(shown_name(&name).to_owned()))}
            {verdicts}
            {part("times", (times > 1).then(|| format!("×{times}")))}
            {part("caption", caption)}
            {part("owner", owner.map(|owner| format!("in {owner}")))}
            {part("reason", reason)}
            <span class="gap"></span>
            {part("location", location)}
            {part("duration", duration.map(|ticks| viewer.unit().brief(ticks)))}
        </div>
    }
    .into_any()
}
