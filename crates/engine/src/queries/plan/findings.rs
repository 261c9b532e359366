//! What an expert would look at first in a node.

use flamewalk_formats::PlanFigures;
use flamewalk_protocol::{PlanCells, PlanColumn, grouped};

/// An estimate is wrong if it is off by this factor, and by enough rows to matter.
const FACTOR: f64 = 10.0;
const FEW_ROWS: f64 = 100.0;
/// A filter is wasteful if it discards this share of its input, and enough rows to matter.
const DISCARDED: f64 = 0.9;
const FEW_DISCARDED: f64 = 1000.0;

/// `of_inputs` has the greatest underestimate and overestimate among the node's inputs.
pub(super) fn of(
    cells: &PlanCells,
    figures: PlanFigures,
    of_inputs: [f64; 2],
) -> Vec<(Option<PlanColumn>, String)> {
    let value = |column: PlanColumn| cells.values[column as usize].unwrap_or(0.0);
    let [rows, estimate, off, removed] =
        [PlanColumn::Rows, PlanColumn::Estimate, PlanColumn::Off, PlanColumn::Removed].map(value);
    let (count, mut findings) = (|it: f64| grouped(it.round() as u64), Vec::new());
    // A wrong estimate is passed up the plan. It starts where no input explains it.
    let inherited = of_inputs[usize::from(off < 0.0)];
    let starts_here =
        off.abs() >= FACTOR && (inherited < FACTOR || off.abs() >= FACTOR * inherited);
    if starts_here && rows.max(estimate) >= FEW_ROWS && (off > 0.0 || !figures.may_stop_early) {
        let (factor, direction) = (count(off.abs()), if off > 0.0 { "more" } else { "fewer" });
        let text = format!(
            "{factor}× {direction} rows than estimated: {}, not {}",
            count(rows),
            count(estimate)
        );
        findings.push((Some(PlanColumn::Off), text));
    }
    findings.extend(figures.findings.into_iter().map(|it| (None, it)));
    if removed >= FEW_DISCARDED && removed >= DISCARDED * (rows + removed) {
        // Rounding up would say 100% of a filter that kept some rows.
        let percent = (1000.0 * removed / (rows + removed)).floor() / 10.0;
        findings.push((
            Some(PlanColumn::Removed),
            format!("discarded {percent}% of {} rows", count(rows + removed)),
        ));
    }
    findings
}
