//! The nodes of a query plan with their figures, and the findings among them.

mod findings;
mod list;

use std::collections::HashMap;

use flamewalk_core::coop::pause;
use flamewalk_core::{CompactSort, FrameRef, Layer, Visit};
use flamewalk_formats::PlanFigures;
use flamewalk_protocol::{PlanCells, PlanColumn, PlanNode, PlanSummary};

pub(crate) use self::list::PlanList;
use super::frames::{Listed, Lister};
use crate::ScopedTrace;
use crate::scope::handles;

/// How many nodes the side panel ranks, and how many findings it lists.
const SLOWEST: usize = 8;
const FLAGGED: usize = 20;

/// A row for every frame. Only those of nodes have more than times.
#[derive(Default)]
pub struct PlanTable {
    /// Parents come first.
    rows: Vec<Row>,
    places: HashMap<FrameRef, usize>,
}

struct Row {
    frame_ref: FrameRef,
    is_node: bool,
    cells: PlanCells,
}

/// What the nodes right under a frame add up to.
#[derive(Clone, Copy, Default)]
struct Inputs {
    rows: Option<f64>,
    buffers: f64,
    io_time: f64,
    cost: f64,
    /// The greatest underestimate and overestimate among them, as factors.
    misestimates: [f64; 2],
}

impl Inputs {
    fn add(&mut self, other: Inputs) {
        self.rows = self.rows.into_iter().chain(other.rows).reduce(|a, b| a + b);
        (self.buffers, self.io_time) = (self.buffers + other.buffers, self.io_time + other.io_time);
        self.cost += other.cost;
        self.misestimates = [0, 1].map(|it| self.misestimates[it].max(other.misestimates[it]));
    }
}

impl PlanTable {
    pub async fn of(scoped: &ScopedTrace) -> PlanTable {
        let (resolved, mut decoder, mut table) =
            (&scoped.resolved, scoped.database().decoder(), PlanTable::default());
        let (unit, mut open) = (scoped.database().unit(), Vec::new());
        for &track in &resolved.tracks {
            for visit in resolved.walk(track, Layer::Frames) {
                if let Visit::Enter { frame, .. } = visit {
                    let frame_ref = FrameRef::frame(track, frame);
                    table.places.insert(frame_ref, table.rows.len());
                    open.push((table.rows.len(), Inputs::default()));
                    table.rows.push(Row { frame_ref, is_node: false, cells: PlanCells::default() });
                    continue;
                }
                let Some((place, mut inputs)) = open.pop() else { continue };
                let row = &mut table.rows[place];
                let frame = &resolved.filtered[row.frame_ref];
                let figures =
                    decoder.format(frame).plan_figures.and_then(|read| read(&decoder.frame(frame)));
                if let Some(figures) = figures {
                    (row.is_node, (row.cells, inputs)) = (true, cells(figures, inputs));
                }
                if unit.is_measure() && (row.is_node || frame.duration() > 0) {
                    row.cells.values[PlanColumn::SelfTime as usize] =
                        resolved.filtered.self_time(row.frame_ref).map(|it| it as f64);
                    row.cells.values[PlanColumn::Total as usize] = Some(frame.duration() as f64);
                }
                // The axis already shows the cost of a plan that has no times.
                row.cells.values[PlanColumn::Cost as usize].take_if(|_| !unit.is_time());
                open.last_mut().into_iter().for_each(|it| it.1.add(inputs));
                if place % 64 == 0 {
                    pause().await;
                }
            }
        }
        table
    }

    fn cells(&self, frame_ref: FrameRef) -> Option<&PlanCells> {
        Some(&self.rows[*self.places.get(&frame_ref)?].cells)
    }

    /// The nodes, greatest first.
    fn sorted(&self, column: PlanColumn) -> Vec<&Row> {
        let size = |row: &Row| row.cells.values[column as usize].map_or(-1.0, f64::abs);
        let mut nodes = Vec::from_iter(self.rows.iter().filter(|it| it.is_node));
        nodes.sort_compactly(|a, b| size(b).total_cmp(&size(a)));
        nodes
    }

    /// The columns in which some node has a figure worth showing, each with its greatest magnitude.
    pub fn columns(&self) -> Vec<(PlanColumn, f64)> {
        let greatest = |column: PlanColumn| {
            let values = self.rows.iter().filter_map(|it| it.cells.values[column as usize]);
            let usual = f64::from(column == PlanColumn::Loops);
            values
                .map(f64::abs)
                .reduce(f64::max)
                .filter(|&it| it > usual || column == PlanColumn::Rows)
                .map(|it| (column, it))
        };
        PlanColumn::ALL.into_iter().filter_map(greatest).collect()
    }

    /// Calls `each` with every frame that matches the search, or with every such node in order.
    pub fn list<E>(
        &self,
        scoped: &ScopedTrace,
        order: Option<PlanColumn>,
        mut each: impl FnMut(Listed, &PlanCells) -> Result<(), E>,
    ) -> Result<(), E> {
        let (rows, mut lister) =
            (order.map_or(self.rows.iter().collect(), |it| self.sorted(it)), Lister::new(scoped));
        rows.into_iter()
            .filter(|it| scoped.matches(it.frame_ref))
            .try_for_each(|it| each(lister.listed(it.frame_ref), &it.cells))
    }

    pub(crate) fn summary(&self, scoped: &ScopedTrace) -> PlanSummary {
        let (filtered, mut decoder) = (&scoped.resolved.filtered, scoped.database().decoder());
        let mut node = |row: &&Row| PlanNode {
            handle: handles::handle_of(filtered, row.frame_ref),
            name: scoped.resolved.labels().name(filtered[row.frame_ref].label()).to_owned(),
            detail: decoder.frame(&filtered[row.frame_ref]).input,
            cells: row.cells.clone(),
        };
        let self_time = |row: &Row| row.cells.values[PlanColumn::SelfTime as usize].unwrap_or(0.0);
        let mut flagged = self.sorted(PlanColumn::Total);
        flagged.retain(|it| !it.cells.findings.is_empty());
        let slowest = self.sorted(PlanColumn::SelfTime);
        PlanSummary {
            columns: self.columns(),
            flagged: flagged.iter().take(FLAGGED).map(&mut node).collect(),
            flagged_count: flagged.len() as u64,
            slowest: slowest
                .iter()
                .take(SLOWEST)
                .filter(|it| self_time(it) > 0.0)
                .map(&mut node)
                .collect(),
            busy: slowest.iter().map(|it| self_time(it)).sum::<f64>() as i64,
        }
    }
}

/// A node's cells, and the node as an input of its parent.
fn cells(figures: PlanFigures, inputs: Inputs) -> (PlanCells, Inputs) {
    // A node that never ran still has an estimate.
    let in_all_loops = |rows: Option<f64>| Some(rows? * figures.loops.unwrap_or(1.0).max(1.0));
    let rows = in_all_loops(figures.rows);
    let of_filter = inputs
        .rows
        .zip(rows)
        .filter(|_| figures.is_filter)
        .map(|(input, own)| (input - own).max(0.0));
    // A planner never estimates fewer rows than one.
    let ratio = figures
        .rows
        .zip(figures.estimated_rows)
        .map(|(rows, estimate)| rows.max(1.0) / estimate.max(1.0));
    let own = |all: Option<f64>, of_inputs: f64| all.map(|it| (it - of_inputs).max(0.0));
    let values = PlanColumn::ALL.map(|column| match column {
        PlanColumn::SelfTime | PlanColumn::Total => None,
        PlanColumn::Rows => rows,
        PlanColumn::Estimate => in_all_loops(figures.estimated_rows),
        PlanColumn::Off => ratio.map(|it| if it >= 1.0 { it } else { -1.0 / it }),
        PlanColumn::Loops => figures.loops,
        PlanColumn::Removed => in_all_loops(figures.removed_rows).or(of_filter),
        PlanColumn::Buffers => own(figures.buffers, inputs.buffers),
        PlanColumn::Io => own(figures.io_time, inputs.io_time),
        PlanColumn::Cost => own(figures.cost, inputs.cost),
    });
    let as_input = Inputs {
        rows,
        buffers: figures.buffers.unwrap_or(inputs.buffers),
        io_time: figures.io_time.unwrap_or(inputs.io_time),
        cost: figures.cost.unwrap_or(inputs.cost),
        misestimates: ratio.map_or(inputs.misestimates, |it| [it, 1.0 / it]),
    };
    let mut cells = PlanCells { values, findings: Vec::new() };
    cells.findings = findings::of(&cells, figures, inputs.misestimates);
    (cells, as_input)
}
