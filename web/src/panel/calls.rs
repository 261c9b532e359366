//! The side panel's statistics for all frames with the selected name.

use flamewalk_protocol::{Bin, Calls, ChartId, Outcome, counted, grouped};
use leptos::prelude::*;

use super::Facts;
use crate::viewer::{Subject, Viewer};
use crate::wording;

#[component]
pub(crate) fn SameName(viewer: Viewer) -> impl IntoView {
    let calls = Memo::new(move |_| viewer.calls().filter(|_| viewer.subject.read().has_calls()));
    let figures = move || {
        let Calls {
            count,
            decisions,
            median,
            p95,
            max,
            unfinished,
            histogram,
            is_by_self_time,
            ..
        } = calls.get()?;
        let unit = viewer.unit();
        let made = Outcome::ALL.into_iter().filter(|&outcome| decisions.of(outcome) > 0);
        let outcomes: Vec<String> =
            made.map(|it| format!("{} {}", grouped(decisions.of(it)), it.word())).collect();
        let facts = [
            (!outcomes.is_empty()).then(|| ("Outcomes", outcomes.join(" · "), None)),
            Some(("Median", unit.brief(median), Some(format!("p95 {}", unit.brief(p95))))),
            Some((
                "Slowest",
                wording::marked(unit.brief(max), unfinished),
                is_by_self_time.then(|| "of self time".to_owned()),
            )),
        ];

        let is_name = viewer.subject.read_untracked().function().is_some_and(|it| it.is_name());
        let title = match (is_name, viewer.counts_only_matches()) {
            (true, true) => "Matches of this name",
            (true, false) => "Same name",
            (false, _) => "This group",
        };
        let within = if viewer.range.get_untracked().is_some() { " in range" } else { "" };
        Some(view! {
            <h3>{format!("{title} · {}{within}", counted(count, "frame", "frames"))}</h3>
            <Facts facts=facts.into_iter().flatten().collect() />
            {(histogram.len() > 1).then(|| view! { <Histogram viewer bins=histogram /> })}

        })
    };
    (figures, move || {
        viewer.has_no_calls().then(|| view! { <p class="note">{wording::NO_CALLS}</p> })
    })
}

/// The bin of the selected frame stands out.
#[component]
fn Histogram(viewer: Viewer, bins: Vec<Bin>) -> impl IntoView {
    let (unit, tallest) = (viewer.unit(), bins.iter().map(|bin| bin.count).max().unwrap_or(1));
    let own = Memo::new(move |_| match &*viewer.subject.read() {
        Subject::Selection(ChartId::Timeline, details) => {
            details.hover_info.length_within(viewer.range.get())
        }
        _ => None,
    });
    let [shortest, longest] =
        [bins[0].durations.start, bins[bins.len() - 1].durations.end - 1].map(|it| unit.brief(it));
    let column = |Bin { durations, count }| {
        let title = format!(
            "{} from {} to {}",
            counted(count, "frame", "frames"),
            unit.brief(durations.start),
            unit.brief(durations.end - 1)
        );
        view! {
            <span
                title=title
                class:some={count > 0}
                class:own=move || own.get().is_some_and(|length| durations.contains(&length))
                style=("--share", format!("{:.3}", count as f64 / tallest as f64))
            ></span>
        }
    };
    view! {
        <div class="histogram" role="img" aria-label=format!("Histogram of lengths from {shortest} to {longest}")>
            {bins.into_iter().map(column).collect_view()}
        </div>
        <p class="scale muted" aria-hidden="true"><span>{shortest.clone()}</span><span>{longest.clone()}</span></p>
    }
}
