//! The nodes of a query plan as a table.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::frame::FrameHandle;
use crate::text::quantity::{Unit, grouped};

/// Rows are summed over a node's loops. Buffers, I/O time and cost leave out the node's inputs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum PlanColumn {
    #[strum(serialize = "self")]
    SelfTime,
    Total,
    Rows,
    Estimate,
    /// The rows divided by the estimate, or minus the inverse of that if there were fewer.
    Off,
    Loops,
    Removed,
    Buffers,
    Io,
    Cost,
}

variants!(PlanColumn, word);

impl PlanColumn {
    pub fn title(self) -> &'static str {
        [
            "Self", "Total", "Rows", "Estimate", "Off by", "Loops", "Removed", "Buffers", "I/O",
            "Cost",
        ][self as usize]
    }

    pub fn text(self, value: f64, unit: Unit) -> String {
        let count = grouped(value.abs().round() as u64);
        match self {
            PlanColumn::SelfTime | PlanColumn::Total | PlanColumn::Io if unit.is_time() => {
                unit.brief(value as i64)
            }
            PlanColumn::Io => Unit::Nanoseconds.brief(value as i64),
            PlanColumn::Off if value.abs() < 1.05 => "1×".to_owned(),
            PlanColumn::Off => {
                let arrow = if value > 0.0 { '▲' } else { '▼' };
                if value.abs() < 9.95 {
                    format!("{arrow} {:.1}×", value.abs())
                } else {
                    format!("{arrow} {count}×")
                }
            }
            _ => count,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanCells {
    /// Indexed by column.
    pub values: [Option<f64>; PlanColumn::ALL.len()],
    /// What an expert would look at in this node, and the column that shows it.
    pub findings: Vec<(Option<PlanColumn>, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanSummary {
    /// The columns that say something of this plan, each with its greatest magnitude.
    pub columns: Vec<(PlanColumn, f64)>,
    /// The first nodes with findings, those that took longest first.
    pub flagged: Vec<PlanNode>,
    pub flagged_count: u64,
    /// The first nodes by self time.
    pub slowest: Vec<PlanNode>,
    /// The self time of all nodes.
    pub busy: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanNode {
    pub handle: FrameHandle,
    pub name: String,
    /// What tells it from other nodes of its name, such as a sort's key.
    pub detail: Option<String>,
    pub cells: PlanCells,
}
