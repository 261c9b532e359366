//! The help popover, which lists gestures and keys.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;

use crate::browser::input::is_typing;

/// An action, and the keys or gestures that perform it.
type Entry = (&'static str, &'static [&'static str]);

const SECTIONS: &[(&str, &[Entry])] = &[
    (
        "Getting around",
        &[
            ("Zoom", &["Ctrl or ⌘ + wheel", "pinch", "W", "S", "+", "−"]),
            ("Pan", &["drag", "sideways wheel", "A", "D"]),
            ("Scroll tracks", &["wheel", "drag", "Page Up", "Page Down"]),
            ("Set the window", &["drag on the overview"]),
            ("Show everything", &["0"]),
            ("Switch view", &["1", "2", "3", "4", "5", "6", "7", "8"]),
        ],
    ),
    (
        "Outline and Decisions",
        &[
            ("Move", &["↑", "↓", "Page Up", "Page Down", "Home", "End"]),
            ("Open, close", &["→", "←", "Space"]),
            ("Previous, next rule that changed the plan", &["←", "→"]),
            ("Open, close all", &["+", "−"]),
            ("Show on the timeline", &["Enter", "double-click"]),
        ],
    ),
    (
        "Frames",
        &[
            ("Select", &["click", "any arrow"]),
            ("Zoom to it", &["double-click", "F"]),
            ("Parent, first child", &["↑", "↓"]),
            ("Left, right in the row", &["←", "→"]),
            ("Previous, next call", &[",", "."]),
            ("Slowest call", &["L"]),
            ("Callers and callees", &["C"]),
            ("Follow a flow back, on", &["[", "]"]),
        ],
    ),
    (
        "Notes",
        &[
            ("Write one on a frame or range", &["N"]),
            ("Next, previous note", &["J", "K"]),
            ("Undo a deletion", &["U"]),
        ],
    ),
    (
        "Narrowing down",
        &[
            ("Select a range", &["Shift + drag", "drag on the ruler", "R"]),
            ("Search names, paths, key:value", &["/"]),
            ("Next, previous match", &["Enter", "Shift + Enter"]),
            ("Focus, fold, hide, pin", &["right-click", "Shift + F10"]),
            ("Move a track", &["Alt + ↑", "Alt + ↓"]),
            ("Clear selection, search, range", &["Esc"]),
            ("This help", &["?"]),
        ],
    ),
];

#[component]
pub(crate) fn Help() -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        button
            .get_untracked()
            .filter(|_| event.key() == "?" && !is_typing(&event))
            .inspect(|button| button.click());
    });
    let row = |&(action, shortcuts): &Entry| {
        view! {
            <dt>{action}</dt>
            <dd>{shortcuts.iter().map(|&method| view! { <kbd>{method}</kbd> }).collect_view()}</dd>
        }
    };
    let section = |&(title, entries): &(&'static str, &[Entry])| view! { <h2>{title}</h2><dl>{entries.iter().map(row).collect_view()}</dl> };
    view! {
        <button class="button" node_ref=button popovertarget="help" aria-label="Help">"?"</button>
        <section id="help" popover="auto" role="dialog" tabindex="0" autofocus aria-label="Help">{SECTIONS.iter().map(section).collect_view()}</section>
    }
}
