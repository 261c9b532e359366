//! The bar at the bottom: totals, warnings and the window.

use flamewalk_protocol::{ChartId, Warning};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::wording;

#[component]
pub(crate) fn StatusBar(viewer: Viewer) -> impl IntoView {
    let totals = move || {
        if let Some(own) = viewer.shown().status() {
            return own;
        }
        wording::totals(
            &viewer.contents(),
            &viewer.timeline().layout.read(),
            &viewer.timeline().order.read().hidden,
        )
    };
    // Hide a preview's warnings, which would be about frames whose ends are not read yet.
    let warnings = move || {
        let info = viewer.info.read();
        Some(info.summary.warnings.clone())
            .filter(|warnings| !warnings.is_empty() && !info.is_preview)
    };
    let showing = move || {
        let timeline = viewer.chart_in_use().filter(|chart| chart.id == ChartId::Timeline)?;
        let lag = timeline
            .lag()
            .filter(|&lag| lag != 0)
            .map(|lag| format!(", with Before moved by {}", viewer.unit().signed(lag)));
        Some(wording::showing(timeline.viewport.get(), viewer.unit()) + &lag.unwrap_or_default())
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
