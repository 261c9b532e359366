//! `flamewalk top`

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::Result;
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{table, write_csv};
use flamewalk_protocol::{Column, Escaped, Sort, TableRow, Unit, counted, shown_name};
use serde_json::json;

use crate::args::input::{Inputs, one_of};
use crate::args::scope::ScopeArgs;

/// The default row limit on a terminal, so that the heaviest names do not scroll away.
const SCREENFUL: usize = 30;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Print only the first N names
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The column to order by
    #[arg(long, default_value = "self", value_parser = one_of(&Column::ALL, Column::word))]
    sort: Column,
    /// Print one JSON object for each name
    #[arg(long)]
    json: bool,
    /// Print CSV, as the viewer's Functions view gives it
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?;
    let unit = scoped.database().unit();
    let all = block_on(table(&scoped, Sort { column: options.sort, reversed: false }));
    let is_for_a_person = !options.json && !options.csv && io::stdout().is_terminal();
    let limit = options.limit.or(is_for_a_person.then_some(SCREENFUL)).unwrap_or(usize::MAX);
    let (rows, rest) = all.split_at(limit.min(all.len()));
    let mut out = BufWriter::new(io::stdout().lock());
    if options.json {
        rows.iter().try_for_each(|row| write_json(&mut out, row))?;
    } else if options.csv {
        write_csv(rows, unit, &mut out)?;
    } else {
        write_table(&mut out, rows, unit)?;
        if options.limit.is_none() && !rest.is_empty() {
            writeln!(
                out,
                "and {}; see --limit",
                counted(rest.len() as u64, "more name", "more names")
            )?;
        }
    }
    Ok(out.flush()?)
}

/// No field may be renamed or removed.
fn write_json(out: &mut impl Write, row: &TableRow) -> io::Result<()> {
    let mut record = json!({"name": row.total.function.name, "origin": row.total.function.origin});
    for column in Column::FIGURES {
        record[column.word()] = json!(row.figure(column));
    }
    record["unfinished"] = json!(row.total.unfinished);
    crate::terminal::write_json(out, &record)
}

fn write_table(out: &mut impl Write, rows: &[TableRow], unit: Unit) -> io::Result<()> {
    let columns = Column::figures(rows.iter().any(|row| row.total.function.origin.has_calls()));
    columns.clone().try_for_each(|column| write!(out, "{:>12} ", column.word()))?;
    writeln!(out, " name")?;
    for row in rows {
        columns.clone().try_for_each(|column| write!(out, "{:>12} ", row.text(column, unit)))?;

        write!(out, " {}", Escaped(shown_name(&row.total.function.name)))?;
        for remark in row.total.remarks() {
            write!(out, "  [{remark}]")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
