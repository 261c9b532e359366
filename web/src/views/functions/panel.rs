//! The side panel for a row of the table.

use flamewalk_protocol::{FieldValue, Function, Origin, Sum, TableRow, Total};
use leptos::prelude::*;

use super::state::FunctionTable;
use crate::panel::{Facts, Title};
use crate::viewer::Viewer;
use crate::wording;

#[component]
pub(crate) fn AboutFunction(
    viewer: Viewer,
    function: Function,
    table: FunctionTable,
) -> impl IntoView {
    let unit = viewer.unit();
    let figures = move || {
        let TableRow { total: Total { total, self_time, unfinished, .. }, sums, .. } =
            table.chosen_row.get()?;
        let sum = |(key, sum): (String, Sum)| view! { <div class="arg"><bdi>{format!("Σ {key}")}</bdi><code>{sum.to_string()}</code></div> };
        let sums = table
            .shown_query()
            .sums
            .into_iter()
            .zip(sums)
            .filter(|it| it.1 != Sum::Nothing)
            .map(sum)
            .collect_view();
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
            {sums}
            {notes.into_iter().flatten().map(|note| view! { <p class="note">{note}</p> }).collect_view()}
        })
    };
    let byline = match function.origin {
        Origin::Async => Some("async spans"),
        Origin::Annotation => Some("copies of a CPU range, drawn over its GPU work"),
        Origin::Sync | Origin::Sampled => None,
    };
    let value = |FieldValue { field, json }: &FieldValue| view! { <div class="arg"><bdi>{field.title().to_owned()}</bdi><code>{json.clone()}</code></div> };
    let group = (!function.is_name())
        .then(|| view! { <h3>"Frames with"</h3>{function.group.iter().map(value).collect_view()} });
    view! {
        <Title viewer name=function.name />
        {byline.map(|byline| view! { <p class="byline muted">{byline}</p> })}
        {group}
        {figures}
    }
}
