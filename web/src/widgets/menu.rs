//! The context menu.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::controls::px;
use crate::browser::input::is_within;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::menu::Menu;

#[component]
pub(crate) fn ContextMenu(viewer: Viewer) -> impl IntoView {
    let _ = use_event_listener(window(), ev::pointerdown, move |event| {
        if viewer.menu.read_untracked().is_some() && !is_within(&event, "[role=menu]") {
            viewer.menu.set(None);
        }
    });
    move || viewer.menu.get().map(|menu| view! { <OpenMenu viewer menu /> })
}

#[component]
fn OpenMenu(viewer: Viewer, menu: Menu) -> impl IntoView {
    let Menu { at, title, items } = menu;
    let (node, active, count) = (NodeRef::<html::Div>::new(), RwSignal::new(0), items.len());
    let opener = StoredValue::new_local(
        document().active_element().and_then(|it| it.dyn_into::<HtmlElement>().ok()),
    );
    Effect::new(move |_| node.get().map(|node| node.focus()));
    let commands =
        StoredValue::new(items.iter().map(|(.., command)| command.clone()).collect::<Vec<_>>());
    let close = move |command: Option<Command>| {
        opener.get_value().map(|opener| opener.focus());
        viewer.menu.set(None);
        command.into_iter().for_each(|command| viewer.run(command));
    };
    let choose = move |item: usize| close(commands.read_value().get(item).cloned());
    let press_key = move |event: KeyboardEvent| {
        event.prevent_default();
        match &*event.key() {
            "ArrowDown" => active.update(|item| *item = (*item + 1) % count),
            "ArrowUp" => active.update(|item| *item = (*item + count - 1) % count),
            "Home" => active.set(0),
            "End" => active.set(count - 1),
            "Enter" | " " => choose(active.get_untracked()),
            "Escape" | "Tab" => close(None),
            key => items_key(commands, key).into_iter().for_each(choose),
        }
    };
    let item = move |(number, (label, key, _)): (usize, (&'static str, &'static str, Command))| {
        view! {
            <div
                role="menuitem"
                id=format!("menu-item-{number}")
                class:active=move || active.get() == number
                on:pointermove=move |_| active.set(number)
                on:click=move |_| choose(number)
            >
                {label}
                <span class="muted" aria-hidden="true">{key}</span>
            </div>
        }
    };
    view! {
        <div
            class="menu"
            role="menu"
            tabindex="-1"
            node_ref=node
            aria-label=title.clone()
            aria-activedescendant=move || format!("menu-item-{}", active.get())
            style=("--x", px(at.x))
            style=("--y", px(at.y))
            style=("--items", count.to_string())
            on:keydown=press_key
            on:contextmenu=|event| event.prevent_default()
        >
            <bdi class="title muted one-line" aria-hidden="true">{title.clone()}</bdi>
            {items.into_iter().enumerate().map(item).collect_view()}
        </div>
    }
}

/// The menu item whose shortcut is `key`.
fn items_key(commands: StoredValue<Vec<Command>>, key: &str) -> Option<usize> {
    let command = Command::for_key(key, false)?;
    commands.read_value().iter().position(|it| *it == command)
}
