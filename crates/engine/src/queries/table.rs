//! The table of functions, which is the same on the page, in CSV and in `flamewalk top`.

use std::io;

use flamewalk_core::Percentiles;
use flamewalk_core::coop::{pause, sort_by};
use flamewalk_protocol::{Column, Escaped, Function, Sort, Table, TableRow, Unit};

use super::totals::{total, totals};
use crate::ScopedTrace;

const ROWS_AT_ONCE: usize = 1 << 12;

/// A row for each function that has a frame in the scope. Frames are clipped to its range.
pub async fn table(scoped: &ScopedTrace, sort: Sort) -> Vec<TableRow> {
    let (resolved, totals) = (&scoped.counted(), totals(scoped).await);
    let percentiles =
        scoped.cache.percentiles.get(scoped.counted_scope(), totals.percentiles(resolved)).await;
    let is_listed = |name| scoped.search.as_ref().is_none_or(|search| search.has_name(name));
    let listed = totals.all().iter().zip(&*percentiles).filter(|(total, _)| is_listed(total.name));
    let mut rows = Vec::new();
    for (sums, &Percentiles { median, p95 }) in listed {
        rows.push(TableRow { total: total(resolved, sums), median, p95 });
        if rows.len() % ROWS_AT_ONCE == 0 {
            pause().await;
        }
    }
    let order = |a: &TableRow, b: &TableRow| {
        let by_figure = b.figure(sort.column).cmp(&a.figure(sort.column));
        by_figure.then_with(|| a.total.function.cmp(&b.total.function))
    };
    sort_by(&mut rows, order).await;
    if sort.reversed {
        rows.reverse();
    }
    rows
}

pub(crate) fn describe(rows: &[TableRow]) -> Table {
    Table {
        rows: rows.len() as u32,
        maxima: Column::ALL.map(|column| {
            rows.iter().filter_map(|row| row.shown_figure(column)).max().unwrap_or(0)
        }),
    }
}

/// Figures are integers, in the unit that their headings name.
pub fn write_csv(rows: &[TableRow], unit: Unit, out: impl io::Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);

    let heading = |column: Column| match column {
        Column::Count => column.word().to_owned(),
        _ => format!("{}_{}", column.word(), unit.symbol()),
    };
    let headings =
        ["name", "origin"].map(String::from).into_iter().chain(Column::FIGURES.map(heading));
    csv.write_record(headings.chain(["unfinished".to_owned()])).map_err(io_error)?;
    for row in rows {
        let Function { name, origin } = &row.total.function;
        let cells = Column::FIGURES
            .map(|column| row.figure(column).map_or(String::new(), |it| it.to_string()));
        let cells = [escaped(name), origin.word().to_owned()].into_iter().chain(cells);
        csv.write_record(cells.chain([row.total.unfinished.to_string()])).map_err(io_error)?;
    }
    csv.flush()
}

pub(crate) fn csv_text(rows: &[TableRow], unit: Unit) -> String {
    let mut bytes = Vec::new();
    write_csv(rows, unit, &mut bytes).expect("memory can always be written to");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Preserves the error's kind, so that the caller can recognize a broken pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// A spreadsheet would run a cell that starts like a formula, and a terminal would obey an escape.
fn escaped(name: &str) -> String {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", Escaped(name))
}
