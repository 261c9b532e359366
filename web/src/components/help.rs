//! The sheet of gestures and keys.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;

const GESTURES: &[(&str, &[&str])] = &[
    ("Zoom", &["Ctrl or ⌘ + wheel", "pinch", "W", "S", "+", "−"]),
    ("Pan", &["drag", "sideways wheel", "A", "D"]),
    ("Scroll tracks", &["wheel", "drag", "Page Up", "Page Down"]),
    ("Set the window", &["drag on the overview"]),
    ("Select", &["click"]),
    ("Zoom to a frame", &["double-click", "F"]),
    ("Show everything", &["0"]),
    ("Parent, first child", &["↑", "↓"]),
    ("Previous, next", &["←", "→"]),
    ("Clear", &["Esc"]),
    ("This help", &["?"]),
];

#[component]
pub(super) fn Help() -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        button.get_untracked().filter(|_| event.key() == "?").inspect(|button| button.click());
    });
    let row = |&(action, ways): &(&'static str, &'static [&'static str])| {
        view! {
            <dt>{action}</dt>
            <dd>{ways.iter().map(|&way| view! { <kbd>{way}</kbd> }).collect_view()}</dd>
        }
    };
    view! {
        <button class="button" node_ref=button popovertarget="help" aria-label="Help">"?"</button>
        <section id="help" popover="auto">
            <h2>"Getting around"</h2>
            <dl>{GESTURES.iter().map(row).collect_view()}</dl>
        </section>
    }
}
