//! The bar at the bottom: totals, warnings and the window.

use flamewalk_protocol::{ChartId, Warning};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::wording;

#[component]
pub(crate) fn StatusBar(viewer: Viewer) -> impl IntoView {
    let totals = move || {
        if let Some(own) = viewer.current_view().status() {
            return own;
        }
        wording::totals(
            &viewer.shown_info(),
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
        let before_offset = timeline
            .before_offset()
            .filter(|&before_offset| before_offset != 0)
            .map(|before_offset| {
                format!(", with Before moved by {}", viewer.unit().signed(before_offset))
            });
        Some(
            wording::showing(timeline.viewport.get(), viewer.unit())
                + &before_offset.unwrap_or_default(),
        )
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
