//! The buttons at the end of the toolbar that several views have.

use flamewalk_protocol::ListAction;
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::commands::Command;

pub(crate) fn action(viewer: Viewer, label: &'static str, command: Command) -> AnyView {
    view! { <button class="button" on:click=move |_| viewer.run(command.clone())>{label}</button> }
        .into_any()
}

pub(crate) fn save_picture(viewer: Viewer) -> AnyView {
    action(viewer, "Save PNG", Command::SavePicture)
}

pub(crate) fn expand_and_collapse(viewer: Viewer) -> AnyView {
    let button =
        |label, is_open| action(viewer, label, Command::List(ListAction::SetAllOpen(is_open)));
    (button("Expand all", true), button("Collapse all", false)).into_any()
}
