//! The side panel for a row of the table.

use flamewalk_protocol::{Function, Origin, Total};
use leptos::prelude::*;

use crate::panel::{Facts, Title};
use crate::viewer::Viewer;
use crate::wording;

#[component]
pub(crate) fn AboutFunction(
    viewer: Viewer,
    function: Function,
    total: RwSignal<Option<Total>>,
) -> impl IntoView {
    let unit = viewer.unit();
    let figures = move || {
        let Total { total, self_time, unfinished, .. } = total.get()?;
        let marked = |ticks| wording::marked(unit.exact(ticks), unfinished);
        let facts = [
            Some(("Total", marked(total), None)),
            self_time.map(|ticks| {
                (
                    "Self",
                    marked(ticks),
                    Some(format!("{} of the total", wording::share(ticks, total))),
                )
            }),
        ];
        let notes = [
            unfinished.then_some(
                "Some of its frames never ended, and are counted to the end of the trace.",
            ),
            self_time.is_none().then_some(
                "Its frames lie over work that is counted elsewhere, so it has no self time.",
            ),
        ];
        Some(view! {
            <h3>{if viewer.counts_only_matches() { "Its frames that match" } else { "All its frames" }}</h3>
            <Facts facts=facts.into_iter().flatten().collect() />
            {notes.into_iter().flatten().map(|note| view! { <p class="note">{note}</p> }).collect_view()}
        })
    };
    let byline = match function.origin {
        Origin::Async => Some("async spans"),
        Origin::Annotation => Some("copies of a CPU range, drawn over its GPU work"),
        Origin::Sync | Origin::Sampled => None,
    };
    view! {
        <Title viewer name=function.name />
        {byline.map(|byline| view! { <p class="byline muted">{byline}</p> })}
        {figures}
    }
}
