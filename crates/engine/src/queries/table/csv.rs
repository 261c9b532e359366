//! The table as CSV.

use std::io;

use flamewalk_protocol::{Column, Escaped, FieldValue, Function, TableQuery, TableRow, Unit};

use crate::database::arg_text;

/// Figures are integers, in the unit that their headings name.
pub fn write_csv(
    rows: impl IntoIterator<Item = TableRow>,
    query: &TableQuery,
    unit: Unit,
    out: impl io::Write,
) -> io::Result<()> {
    let mut rows = rows.into_iter().peekable();
    let has_gpu = rows.peek().is_some_and(|it| it.gpu.is_some());
    let mut csv = csv::Writer::from_writer(out);
    let heading = |column: Column| match column {
        Column::Count => column.word().to_owned(),
        _ => format!("{}_{}", column.word(), unit.symbol()),
    };
    let mut headings = query.field_words();
    headings.push("origin".to_owned());
    headings.extend(Column::FIGURES.map(heading));
    headings.push("unfinished".to_owned());
    headings.extend(Column::GPU.into_iter().filter(|_| has_gpu).map(heading));
    headings.extend(query.sums.iter().map(|key| format!("sum(args.{key})")));
    csv.write_record(headings.iter().map(|it| escaped(it))).map_err(io_error)?;
    for row in rows {
        let Function { name, origin, group } = &row.total.function;
        let mut cells =
            if group.is_empty() { vec![escaped(name)] } else { group.iter().map(cell).collect() };
        cells.push(origin.word().to_owned());
        cells.extend(
            Column::FIGURES
                .map(|column| row.figure(column).map_or(String::new(), |it| it.to_string())),
        );
        cells.push(row.total.unfinished.to_string());
        cells.extend(row.gpu.iter().flatten().map(ToString::to_string));
        cells.extend(row.sums.iter().map(ToString::to_string));
        csv.write_record(cells).map_err(io_error)?;
    }
    csv.flush()
}

fn cell(FieldValue { json, .. }: &FieldValue) -> String {
    match arg_text::string(json) {
        Some(text) => escaped(&text),
        None if json == "null" => String::new(),
        None => Escaped(json).to_string(),
    }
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
