//! The side panel for a group of decisions: one rule, pass, file or function.

use flamewalk_protocol::{DecisionGroup, Grouping, Outcome, Transform, grouped};
use leptos::prelude::*;

use crate::panel::{Facts, Title};
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::widgets::actions::action;
use crate::wording;

/// The label and the command that keep only one group's decisions.
pub(super) fn only(grouping: Grouping, name: &str) -> (&'static str, Command) {
    let labels = [
        "Show only this rule",
        "Show only this pass",
        "Show only this file",
        "Show only this function",
    ];
    (
        labels[grouping as usize],
        Command::Transform(Transform::OnlyDecisions(grouping, name.to_owned())),
    )
}

#[component]
pub(crate) fn AboutGroup(
    viewer: Viewer,
    group: DecisionGroup,
    grouping: Grouping,
) -> impl IntoView {
    let DecisionGroup { name, counts, wasted, reasons } = group;
    let count = |outcome: Outcome| {
        let share = wording::share(counts.of(outcome) as i64, counts.total() as i64);
        (wording::outcome_title(outcome), grouped(counts.of(outcome)), Some(share))
    };
    let mut facts: Vec<_> =
        Outcome::ALL.into_iter().filter(|&it| counts.of(it) > 0).map(count).collect();
    if viewer.unit().is_time() && wasted > 0 {
        facts.push((
            "Wasted",
            viewer.unit().exact(wasted),
            Some("in attempts that led nowhere".to_owned()),
        ));
    }
    let reason = |(reason, count): (String, u64)| view! { <li><span class="muted">{grouped(count)}" ×"</span><bdi>{reason}</bdi></li> };
    let reasons = match reasons.is_empty() {
        true => (counts.declined > 0).then(|| view! { <p class="note">"The trace gives no reasons for declining."</p> }).into_any(),
        false => view! { <h3>"Commonest reasons"</h3><ul class="reasons">{reasons.into_iter().map(reason).collect_view()}</ul> }.into_any(),
    };
    let (label, only) = only(grouping, &name);
    view! {
        <Title viewer name />
        <p class="byline muted">{grouping.word()}</p>
        <h3>"Decisions"</h3>
        <Facts facts />
        {reasons}
        <p class="note">{action(viewer, label, only)}</p>
        <p class="note">"Open its row with "<kbd>"→"</kbd>" for each decision. "<kbd>"Enter"</kbd>" shows one on the timeline."</p>
    }
}
