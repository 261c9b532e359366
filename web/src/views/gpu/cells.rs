//! The parts that the view's tables are made of.

use flamewalk_protocol::{FrameLink, Unit};
use leptos::prelude::*;
use web_sys::MouseEvent;

use crate::browser::input::below_target;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::menu::{Item, Menu};
use crate::widgets::controls::Name;

pub(super) const UNIT: Unit = Unit::Nanoseconds;

/// A cell with a name, which is a button if it leads anywhere.
pub(super) fn name(viewer: Viewer, name: String, command: Option<Command>) -> AnyView {
    let content = match command {
        Some(command) => view! { <button class="link" on:click=move |_| viewer.run(command.clone())><Name name /></button> }.into_any(),
        None => view! { <Name name /> }.into_any(),
    };
    view! { <td class="text">{content}</td> }.into_any()
}

pub(super) fn frame(viewer: Viewer, link: &FrameLink) -> AnyView {
    name(viewer, link.name.clone(), link.handle.map(Command::to_frame))
}

pub(super) fn figure(text: String, tooltip: String) -> AnyView {
    view! { <td class="number" title=tooltip>{text}</td> }.into_any()
}

pub(super) fn time(ticks: i64) -> AnyView {
    figure(if ticks == 0 { "-".to_owned() } else { UNIT.brief(ticks) }, UNIT.exact(ticks))
}

/// The items are made when the menu opens, since they depend on what has been chosen by then.
pub(super) fn menu(viewer: Viewer, title: String, items: Box<dyn Fn() -> Vec<Item>>) -> AnyView {
    let (label, is_empty) = (format!("Actions for {title}"), items().is_empty());
    let open = move |event: MouseEvent| {
        viewer.menu.set(Some(Menu {
            at: below_target(&event),
            title: title.clone(),
            items: untrack(&items),
        }))
    };
    view! { <td class="more"><button hidden=is_empty aria-haspopup="menu" aria-label=label on:click=open>"⋯"</button></td> }.into_any()
}

pub(super) fn row(cells: Vec<AnyView>) -> AnyView {
    view! { <tr>{cells}</tr> }.into_any()
}

/// Each column is a heading, the class of its cells, and a tooltip. `bodies` are `tbody` elements.
pub(super) fn table(
    label: &'static str,
    columns: &[(&'static str, &'static str, &'static str)],
    bodies: AnyView,
) -> AnyView {
    let heading = |&(text, class, tooltip): &(&'static str, &'static str, &'static str)| view! { <th scope="col" class=class title=tooltip>{text}</th> };
    view! { <table aria-label=label><thead><tr>{columns.iter().map(heading).collect_view()}</tr></thead>{bodies}</table> }.into_any()
}

pub(super) fn section(title: &'static str, beside_title: AnyView, content: AnyView) -> AnyView {
    view! { <section aria-label=title><header><h2>{title}</h2>{beside_title}</header>{content}</section> }.into_any()
}

pub(super) fn remark(text: String) -> AnyView {
    view! { <p class="muted"><bdi>{text}</bdi></p> }.into_any()
}
