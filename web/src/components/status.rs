//! The bar at the bottom: totals, warnings and the window.

use flamewalk_protocol::Warning;
use leptos::prelude::*;

use crate::state::{Tab, Viewer};
use crate::wording;

#[component]
pub(super) fn StatusBar(viewer: Viewer) -> impl IntoView {
    let totals = move || {
        wording::totals(
            &viewer.opened.read(),
            &viewer.timeline().layout.read(),
            &viewer.portion.read().hidden_tracks,
        )
    };
    // A preview's would be about frames whose ends are simply not read yet.
    let warnings = move || {
        let opened = viewer.opened.read();
        Some(opened.summary.warnings.clone())
            .filter(|warnings| !warnings.is_empty() && !opened.is_preview)
    };
    let showing = move || {
        (viewer.tab.get() == Tab::Timeline)
            .then(|| wording::showing(viewer.timeline().viewport.get(), viewer.unit()))
    };
    view! {
        <footer class="status">
            <span>{totals}</span>
            {move || warnings().map(|warnings| view! { <Warnings warnings /> })}
            <span class="showing">{showing}</span>
        </footer>
    }
}

#[component]
fn Warnings(warnings: Vec<Warning>) -> impl IntoView {
    let titles = warnings.iter().map(|warning| &*warning.title).collect::<Vec<_>>().join(" · ");
    let explained = |Warning { title, first, explanation, .. }| {
        view! {
            <li>
                <strong>{title}</strong>" "<span class="muted">{first}</span>
                <p>{explanation}</p>
            </li>
        }
    };
    view! {
        <button class="warning one-line" popovertarget="warnings" title="Explain">"⚠ "{titles}</button>
        <ul id="warnings" popover="auto">{warnings.into_iter().map(explained).collect_view()}</ul>
    }
}
