//! `flamewalk plan`

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{Listed, PlanTable};
use flamewalk_protocol::{Escaped, PlanCells, PlanColumn, shown_name};
use serde_json::{Value, json};

use crate::args::input::{Inputs, one_of};
use crate::args::scope::ScopeArgs;
use crate::terminal::{Indent, write_json};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// List the nodes by this column, greatest first, rather than as a tree
    #[arg(long, value_name = "COLUMN", value_parser = one_of(&PlanColumn::ALL, PlanColumn::word))]
    sort: Option<PlanColumn>,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?;
    let info = scoped.database().info();
    ensure!(
        info.is_plan,
        "this is no query plan with operators, but {}. Try `flamewalk outline`",
        info.format_name
    );
    let (table, mut out) = (block_on(PlanTable::of(&scoped)), BufWriter::new(io::stdout().lock()));
    let columns = Vec::from_iter(table.columns().into_iter().map(|it| it.0));
    let cells = |text: &dyn Fn(PlanColumn) -> String| {
        columns.iter().map(|&it| format!("{:>11} ", text(it))).collect::<String>()
    };
    if !options.json {
        writeln!(out, "{} node", cells(&|it| it.word().to_owned()))?;
    }
    table.list(&scoped, options.sort, |mut frame, own| {
        if options.json {
            return write_json(&mut out, &record(&mut frame, own));
        }
        let text = |it: PlanColumn| {
            own.values[it as usize]
                .map(|value| it.text(value, info.summary.unit))
                .unwrap_or_default()
        };
        let indent = Indent(if options.sort.is_some() { 0 } else { frame.depth });
        let detail = frame.input().map(|it| format!("  {it:.80}")).unwrap_or_default();
        writeln!(
            out,
            "{} {indent}{}{}",
            cells(&text),
            Escaped(shown_name(frame.name)),
            Escaped(&detail)
        )?;
        own.findings
            .iter()
            .try_for_each(|it| writeln!(out, "{} {indent}! {}", cells(&|_| String::new()), it.1))
    })?;
    Ok(out.flush()?)
}

/// No field may be renamed or removed.
fn record(frame: &mut Listed, cells: &PlanCells) -> Value {
    let mut record = json!({"name": frame.name, "track": frame.track_id(), "path": frame.path(), "depth": frame.depth});
    for (column, value) in PlanColumn::ALL.into_iter().zip(cells.values) {
        let is_whole = !matches!(column, PlanColumn::Off | PlanColumn::Cost);
        record[column.word()] =
            if is_whole { json!(value.map(|it| it.round() as i64)) } else { json!(value) };
    }
    record["findings"] = cells.findings.iter().map(|it| &*it.1).collect();
    record
}
