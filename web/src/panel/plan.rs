//! What the side panel says of a query plan: its findings, and its slowest nodes.

use flamewalk_protocol::{
    FrameHandle, PlanCells, PlanColumn, PlanNode, PlanSummary, RowContent, counted,
};
use leptos::prelude::*;

use super::{LinkRow, LinkRows};
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::widgets::controls::Name;
use crate::wording;

pub(super) fn about_plan(
    viewer: Viewer,
    PlanSummary { flagged, flagged_count, slowest, busy, .. }: PlanSummary,
) -> AnyView {
    let (unit, unlisted) = (viewer.unit(), flagged_count - flagged.len() as u64);
    let flag = |PlanNode { handle, name, cells, .. }| {
        let lines = cells
            .findings
            .into_iter()
            .map(|it| view! { <bdi class="muted">{it.1}</bdi> })
            .collect_view();
        view! { <li><button on:click=move |_| viewer.run(Command::Choose(handle))><Name name />{lines}</button></li> }
    };
    let self_time =
        |node: &PlanNode| node.cells.values[PlanColumn::SelfTime as usize].unwrap_or(0.0);
    let row = |node: &PlanNode| {
        let has_namesake = slowest.iter().filter(|it| it.name == node.name).count() > 1;
        let ticks = self_time(node) as i64;
        LinkRow {
            name: node
                .detail
                .as_ref()
                .filter(|_| has_namesake)
                .map_or(node.name.clone(), |it| format!("{} · {it}", node.name)),
            figure: format!("{} · {}", unit.brief(ticks), wording::share(ticks, busy)),
            bar: Some(("var(--accent)".to_owned(), self_time(node) / self_time(&slowest[0]))),
            command: Command::Choose(node.handle),
        }
    };
    let rows = Vec::from_iter(slowest.iter().map(row));
    view! {
        {(!flagged.is_empty()).then(|| view! { <h3>"Look at these first"</h3><ul class="findings">{flagged.into_iter().map(flag).collect_view()}</ul> })}
        {(unlisted > 0).then(|| view! { <p class="note">{counted(unlisted, "more is", "more are")}" marked in the table."</p> })}
        {(!rows.is_empty()).then(|| view! { <h3>"Heaviest nodes, by self "{unit.noun()}</h3><LinkRows viewer rows /> })}
    }
    .into_any()
}

/// The findings of the selected node.
pub(super) fn findings_of(viewer: Viewer, handle: FrameHandle) -> impl IntoView {
    let of_row =
        move || match viewer.list_in_use()?.page.read().as_ref()?.cursor.as_ref()?.1.content {
            RowContent::Frame(ref line) => line.plan.clone(),
            _ => None,
        };
    move || {
        let listed = viewer.with_plan(|plan| {
            plan.flagged.iter().find(|it| it.handle == handle).map(|it| it.cells.clone())
        })?;
        let PlanCells { findings, .. } = listed.or_else(of_row)?;
        let heading = (!findings.is_empty()).then(|| view! { <h3>"Look at this"</h3> });
        Some((
            heading,
            findings.into_iter().map(|it| view! { <p class="finding">{it.1}</p> }).collect_view(),
        ))
    }
}
