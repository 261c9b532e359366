//! The rows of `flamewalk top` and of `flamewalk decisions --by` as tables.

use std::io;

use flamewalk_protocol::{
    Column, ColumnType, DecisionGroup, Field, Sum, TableQuery, TableRow, TableWriter, Unit,
};

use super::arguments::{cell, common_type};
use super::builder::{Cell, TableBuilder, columns, push_cell};
use crate::queries::GroupedTable;

/// Has the columns of `top --csv`, without the unit in their names.
pub fn write_top(
    top: &GroupedTable,
    (query, limit): (&TableQuery, usize),
    writer: &mut dyn TableWriter,
) -> io::Result<()> {
    let rows = Vec::from_iter(top.rows().take(limit));
    let figures = Vec::from_iter(Column::figures(true, rows.iter().any(|it| it.gpu.is_some())));
    let field_type = |(at, field): (usize, &Field)| match field {
        Field::Rank => Some(ColumnType::Integer),
        Field::Arg(_) => common_type(rows.iter().map(|it| &*it.total.function.group[at].json)),
        _ => None,
    };
    let fields = query.fields().iter().enumerate().map(field_type);
    let fields = Vec::from_iter(fields.map(|it| it.unwrap_or(ColumnType::Text)));
    let are_whole = Vec::from_iter(
        (0..query.sums.len()).map(|at| rows.iter().all(|row| whole(row.sums[at]).is_some())),
    );

    let mut offered = Vec::from_iter(query.field_words().into_iter().zip(fields.iter().copied()));
    offered.push(("origin".to_owned(), ColumnType::Text));
    offered.extend(figures.iter().map(|it| (it.word().to_owned(), ColumnType::Integer)));
    offered.push(("unfinished".to_owned(), ColumnType::Flag));
    offered.extend(query.sums.iter().zip(&are_whole).map(|(key, &is_whole)| {
        (format!("sum(args.{key})"), if is_whole { ColumnType::Integer } else { ColumnType::Real })
    }));
    let is_first = |&at: &usize| offered[..at].iter().all(|it| it.0 != offered[at].0);
    let wanted = Vec::from_iter((0..offered.len()).filter(is_first));

    let mut table = TableBuilder::new(writer, &offered, &wanted);
    for row @ TableRow { total, sums, .. } in &rows {
        let mut cells = match &*total.function.group {
            [] => vec![Cell::from(&*total.function.name)],
            values => values.iter().zip(&fields).map(|(it, &kind)| cell(&it.json, kind)).collect(),
        };
        cells.push(total.function.origin.word().into());
        cells.extend(figures.iter().map(|&column| Cell::from(row.figure(column))));
        cells.push(total.unfinished.into());
        cells.extend(sums.iter().zip(&are_whole).map(|(&sum, &is_whole)| match is_whole {
            true => Cell::from(whole(sum)),
            false => sum.to_f64().into(),
        }));
        for (at, cell) in cells.into_iter().enumerate() {
            if let Some(column) = table.column(at) {
                push_cell(column, cell);
            }
        }
        table.end_row()?;
    }
    table.finish()
}

fn whole(sum: Sum) -> Option<i64> {
    match sum {
        Sum::Nothing => Some(0),
        Sum::Whole(sum) => sum.try_into().ok(),
        Sum::Real(_) => None,
    }
}

columns! { |group: &DecisionGroup, unit: Unit|
    "name": Text = &*group.name,
    "applied": Integer = group.counts.applied,
    "declined": Integer = group.counts.declined,
    "no_match": Integer = group.counts.no_match,
    "analysis": Integer = group.counts.analysis,
    "wasted": Integer = unit.is_time().then_some(group.wasted),
    "commonest_reason": Text = group.reasons.first().map(|it| &*it.0),
}

pub fn write_decision_groups(
    groups: &[DecisionGroup],
    unit: Unit,
    writer: &mut dyn TableWriter,
) -> io::Result<()> {
    let mut table = TableBuilder::new(writer, COLUMNS, &Vec::from_iter(0..COLUMNS.len()));
    for group in groups {
        push(&mut table, group, unit);
        table.end_row()?;
    }
    table.finish()
}
