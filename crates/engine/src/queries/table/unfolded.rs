//! The table as the page shows it: a tree, with the children of the open rows under them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use flamewalk_protocol::{Column, Field, FieldValue, Function, RowFolds, Table, TableRow, Unit};
use serde_json::Value;

use super::level::pause_at_times;
use super::{GroupedTable, write_csv};
use crate::convert;

/// A level, and a row of it.
type Node = (u32, u32);

pub(crate) struct UnfoldedTable {
    table: Arc<GroupedTable>,
    are_open: bool,
    exceptions: HashSet<Node>,
    shown: Vec<Node>,
}

impl UnfoldedTable {
    pub(crate) async fn new(table: Arc<GroupedTable>, folds: &RowFolds) -> UnfoldedTable {
        let exceptions = folds.exceptions.iter().filter_map(|it| find(&table, it)).collect();
        let mut new =
            UnfoldedTable { table, are_open: folds.are_open, exceptions, shown: Vec::new() };
        new.shown = new.table.orders[0].iter().map(|&row| (0, row)).collect();
        for depth in 1..new.table.levels.len() as u32 {
            new.add_level(depth).await;
        }
        new
    }

    /// Puts the rows of a level under those of their parents that are shown and open.
    async fn add_level(&mut self, depth: u32) {
        const HIDDEN: u32 = u32::MAX;
        let GroupedTable { levels, orders, .. } = &*self.table;
        let (parents, order) = (&levels[depth as usize].parents, &orders[depth as usize]);
        // For each parent: first how many children it has, and then where the next one goes.
        let mut next = vec![0; levels[depth as usize - 1].totals.all().len()];
        parents.iter().for_each(|&parent| next[parent as usize] += 1);
        let (counts, mut shown) = (next.clone(), Vec::new());
        next.fill(HIDDEN);
        for (count, &node) in self.shown.iter().enumerate() {
            shown.push(node);
            if node.0 + 1 == depth && self.is_open(node) {
                next[node.1 as usize] = shown.len() as u32;
                shown.resize(shown.len() + counts[node.1 as usize] as usize, node);
            }
            pause_at_times(count).await;
        }
        for (count, &row) in order.iter().enumerate() {
            let at = &mut next[parents[row as usize] as usize];
            if *at != HIDDEN {
                shown[*at as usize] = (depth, row);
                *at += 1;
            }
            pause_at_times(count).await;
        }
        self.shown = shown;
    }

    fn is_open(&self, node: Node) -> bool {
        self.are_open != self.exceptions.contains(&node)
    }

    pub(crate) async fn describe(&self) -> Table {
        let GroupedTable { levels, orders, query, .. } = &*self.table;
        let mut table = Table {
            rows: self.shown.len() as u32,
            maxima: [0; 9],
            sum_maxima: vec![0.0; query.sums.len()],
        };
        for (level, order) in levels.iter().zip(orders) {
            // In the order of memory, unless a search has left some rows out.
            let is_whole = order.len() == level.totals.all().len();
            for (count, &listed) in order.iter().enumerate() {
                let row = if is_whole { count } else { listed as usize };
                for column in Column::figures(
                    convert::origin(level.totals.all()[row].origin).has_calls(),
                    true,
                ) {
                    let most = &mut table.maxima[column as usize];
                    *most = level.figure(row, column).unwrap_or(0).max(*most);
                }
                table
                    .sum_maxima
                    .iter_mut()
                    .zip(level.sums(row))
                    .for_each(|(most, sum)| *most = most.max(sum.to_f64().abs()));
                pause_at_times(count).await;
            }
        }
        table
    }

    pub(crate) fn rows(&self, range: Range<u32>) -> Vec<TableRow> {
        let nodes = self.shown.iter().take(range.end as usize).skip(range.start as usize);
        let row = |&node @ (depth, row): &Node| TableRow {
            is_open: (depth as usize + 1 < self.table.levels.len()).then(|| self.is_open(node)),
            ..self.table.row(depth as usize, row)
        };
        nodes.map(row).collect()
    }

    /// The number of the function's row, and the row, if it is shown.
    pub(crate) fn locate(&self, function: &Function) -> Option<(u32, TableRow)> {
        let node = find(&self.table, function)?;
        let at = self.shown.iter().position(|&it| it == node)? as u32;
        Some((at, self.rows(at..at + 1).pop()?))
    }

    pub(crate) fn csv(&self, unit: Unit) -> String {
        let mut bytes = Vec::new();
        write_csv(self.table.rows(), &self.table.query, unit, &mut bytes)
            .expect("memory can always be written to");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn find(table: &GroupedTable, function: &Function) -> Option<Node> {
    let top = &table.levels[0].values.field;
    let by_name = matches!(top, Field::Label | Field::Name)
        .then(|| FieldValue { field: top.clone(), json: Value::from(&*function.name).to_string() });
    let path = if function.group.is_empty() { by_name.as_slice() } else { &function.group };
    let (origin, mut found) = (convert::core_origin(function.origin), None::<Node>);
    for (depth, FieldValue { field, json }) in (0..).zip(path) {
        let level = table.levels.get(depth as usize).filter(|it| it.values.field == *field)?;
        let sought = level.values.raw_of(json);
        let value = level.values.numbers().find(|&it| level.values.raw(it) == sought.as_deref())?;
        let is_it = |&(row, total): &(usize, &flamewalk_core::Total)| {
            (total.value, total.origin, level.parents.get(row).copied())
                == (value, origin, found.map(|it| it.1))
        };
        found = Some((depth, level.totals.all().iter().enumerate().find(is_it)?.0 as u32));
    }
    found
}
