//! `flamewalk top`

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Result, anyhow, bail};
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{row_json, table, write_csv};
use flamewalk_protocol::{
    Column, Escaped, Link, Sort, TableQuery, TableRow, Unit, counted, shown_name,
};

use crate::args::grouping::GroupingArgs;
use crate::args::input::Inputs;
use crate::args::scope::ScopeArgs;
use crate::terminal;

/// The default row limit on a terminal, so that the heaviest names do not scroll away.
const SCREENFUL: usize = 30;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    rows: RowArgs,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
    /// Print CSV, as the viewer's Functions view gives it
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct RowArgs {
    #[command(flatten)]
    grouping: GroupingArgs,
    /// Print only the first N rows
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<usize>,
    /// The column to order by: name, count, total, self, median, p95, max, gpu, gpu_total, or the args.KEY of a --sum [default: self]
    #[arg(long, value_name = "COLUMN")]
    sort: Option<String>,
}

impl RowArgs {
    pub(crate) fn query(&self, link: Option<&Link>) -> Result<TableQuery> {
        let query = self.grouping.query(link);
        let Some(word) = &self.sort else { return Ok(query) };
        let sum = query.sums.iter().position(|key| word.strip_prefix("args.") == Some(key));
        let column = match Column::ALL.into_iter().find(|it| it.word() == word) {
            None if sum.is_none() => bail!(
                "--sort {word}: there is no such column. Write {}, or an argument that --sum adds up",
                Column::ALL.map(Column::word).join(", ")
            ),
            column => column.unwrap_or(Sort::default().column),
        };
        Ok(TableQuery { sort: Sort { column, sum, reversed: false }, ..query })
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let query = options.rows.query(options.scope.link())?;
    let scoped = options.scope.load(&options.inputs)?;
    let unit = scoped.database().unit();
    let table = block_on(table(&scoped, &query)).map_err(|cause| anyhow!(cause))?;
    table.unused_keys().for_each(|it| terminal::report("warning", &it));
    let is_for_a_person = !options.json && !options.csv && io::stdout().is_terminal();
    let limit = options.rows.limit.or(is_for_a_person.then_some(SCREENFUL)).unwrap_or(usize::MAX);
    let (mut rows, rest) = (table.rows().take(limit), table.rows().len().saturating_sub(limit));
    let mut out = BufWriter::new(io::stdout().lock());
    if options.json {
        rows.try_for_each(|row| terminal::write_json(&mut out, &row_json(&row, &query)))?;
    } else if options.csv {
        write_csv(rows, &query, unit, &mut out)?;
    } else {
        write_table(&mut out, &Vec::from_iter(rows), &query, unit)?;
        if options.rows.limit.is_none() && rest > 0 {
            let [one, many] = if query.is_grouped() {
                ["more group", "more groups"]
            } else {
                ["more name", "more names"]
            };
            writeln!(out, "and {}; see --limit", counted(rest as u64, one, many))?;
        }
    }
    Ok(out.flush()?)
}

fn write_table(
    out: &mut impl Write,
    rows: &[TableRow],
    query: &TableQuery,
    unit: Unit,
) -> io::Result<()> {
    let columns = Column::figures(
        rows.iter().any(|row| row.total.function.origin.has_calls()),
        rows.iter().any(|row| row.gpu.is_some()),
    );
    let sum_headings = Vec::from_iter(query.sums.iter().map(|key| Escaped(key).to_string()));
    columns.clone().try_for_each(|column| write!(out, "{:>12} ", column.word()))?;
    sum_headings.iter().try_for_each(|heading| write!(out, "{heading:>15} "))?;
    writeln!(out, " {}", Escaped(&query.field_words().join(" › ")))?;
    for row in rows {
        columns.clone().try_for_each(|column| write!(out, "{:>12} ", row.text(column, unit)))?;
        for (sum, heading) in row.sums.iter().zip(&sum_headings) {
            write!(out, "{:>1$} ", sum.brief(), heading.chars().count().max(15))?;
        }
        write!(out, " {}", Escaped(shown_name(&row.total.function.name)))?;
        for remark in row.total.remarks() {
            write!(out, "  [{remark}]")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
