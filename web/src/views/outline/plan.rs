//! The columns of a query plan's table.

use flamewalk_protocol::{ListRow, PlanCells, PlanColumn, RowContent, Unit};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;

fn columns(viewer: Viewer) -> Vec<(PlanColumn, f64)> {
    viewer.with_plan(|it| it.columns.clone()).unwrap_or_default()
}

/// A narrow table leaves these out. The side panel has their figures among the arguments.
fn is_minor(column: PlanColumn) -> bool {
    matches!(column, PlanColumn::Io | PlanColumn::Cost)
}

fn meaning(column: PlanColumn) -> &'static str {
    match column {
        PlanColumn::SelfTime => "The node without its inputs",
        PlanColumn::Total => "The node with its inputs",
        PlanColumn::Rows => "The rows that it returned, in all its loops",
        PlanColumn::Estimate => "The rows that the planner expected, in all its loops",
        PlanColumn::Off => {
            "How many times more (▲) or fewer (▼) rows it returned than were expected"
        }
        PlanColumn::Loops => "How often it ran",
        PlanColumn::Removed => "The rows that its filters discarded",
        PlanColumn::Buffers => "The blocks that it hit, read or wrote, without those of its inputs",
        PlanColumn::Io => "Its time in reading and writing, without that of its inputs",
        PlanColumn::Cost => "The planner's cost, without that of its inputs",
    }
}

pub(super) fn headings(viewer: Viewer, order: RwSignal<Option<PlanColumn>>) -> AnyView {
    let heading = move |(column, _): (PlanColumn, f64)| {
        let is_sorted = move || order.get() == Some(column);
        let sort = move |_| {
            order.set((!untrack(is_sorted)).then_some(column));
            viewer.wants_focus.set(true);
        };
        view! {
            <div role="columnheader" class:minor=is_minor(column) aria-sort=move || is_sorted().then_some("descending")>
                <button title=meaning(column) on:click=sort>{column.title()}</button>
            </div>
        }
    };
    view! {
        <div role="columnheader"><button title="List the nodes as a tree" on:click=move |_| order.set(None)>"Node"</button></div>
        {move || columns(viewer).into_iter().map(heading).collect_view()}
    }
    .into_any()
}

pub(super) fn cells(viewer: Viewer, screen: Screen, mut row: ListRow, twisty: AnyView) -> AnyView {
    let mut own = PlanCells::default();
    if let RowContent::Frame(line) = &mut row.content {
        (own, line.duration) = (line.plan.clone().unwrap_or_default(), None);
    }
    let figure = |(column, most): (PlanColumn, f64)| {
        let Some(value) = own.values[column as usize] else {
            return view! { <div role="gridcell" class="figure" class:minor=is_minor(column)></div> }.into_any();
        };
        let finding = own.findings.iter().find(|it| it.0 == Some(column)).map(|it| it.1.clone());
        // Factors span many powers of ten.
        let share = if column == PlanColumn::Off {
            value.abs().ln() / most.max(10.0).ln()
        } else {
            value / most.max(1.0)
        };
        let exact = column.text(value, viewer.unit());
        view! {
            <div role="gridcell" class="figure" class:minor=is_minor(column) class:flagged=finding.is_some() title=finding.unwrap_or(exact) style=("--share", format!("{share:.3}"))>
                {short(column, value, viewer.unit())}
            </div>
        }
        .into_any()
    };
    let figures = columns(viewer).into_iter().map(figure).collect_view();
    (super::cells(viewer, screen, row, twisty), figures).into_any()
}

/// A figure that fits its cell, such as `12.3M`.
fn short(column: PlanColumn, value: f64, unit: Unit) -> String {
    let is_time = column == PlanColumn::Io
        || unit.is_time() && matches!(column, PlanColumn::SelfTime | PlanColumn::Total);
    let (arrow, least) = match column {
        PlanColumn::Off => (if value > 0.0 { "▲ " } else { "▼ " }, 1e4),
        _ => ("", 1e6),
    };
    let scale = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')]
        .into_iter()
        .find(|it| value.abs() >= it.0);
    match scale.filter(|_| !is_time && value.abs() >= least) {
        _ if value.abs() >= 1e15 && !is_time => format!("{arrow}{:.1e}", value.abs()),
        Some((size, prefix)) if arrow.is_empty() => format!("{:.1}{prefix}", value / size),
        Some((size, prefix)) => format!("{arrow}{:.0}{prefix}×", value.abs() / size),
        None => column.text(value, unit),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_figures_are_shortened_and_times_are_not() {
        let text = |(column, value)| short(column, value, Unit::Nanoseconds);
        let figures = [
            (PlanColumn::Rows, 999_999.0),
            (PlanColumn::Rows, 12_340_000.0),
            (PlanColumn::Off, -25_400.0),
            (PlanColumn::Total, 2.5e9),
        ];
        assert_eq!(figures.map(text), ["999,999", "12.3M", "▼ 25k×", "2.5 s"]);
    }
}
