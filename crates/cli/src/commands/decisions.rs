//! `flamewalk decisions`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{decision_groups, list_frames};
use flamewalk_protocol::{
    DecisionGroup, DecisionQuery, Escaped, FrameLine, Grouping, Outcome, Unit, grouped, shown_name,
};
use serde_json::json;

use super::outline::format_line;
use crate::args::input::{Inputs, one_of};
use crate::args::scope::ScopeArgs;
use crate::terminal::write_json;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// List only decisions with this outcome. May be repeated
    #[arg(long, value_parser = one_of(&Outcome::ALL, Outcome::word))]
    outcome: Vec<Outcome>,
    /// Print counts and the commonest reasons for each rule, pass or file instead
    #[arg(long, value_parser = one_of(&Grouping::ALL, Grouping::word))]
    by: Option<Grouping>,
    /// Print one JSON object for each decision, with its key, or for each group
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?;
    let (unit, mut out) = (scoped.database().unit(), BufWriter::new(io::stdout().lock()));
    let listed = Outcome::ALL.map(|it| options.outcome.is_empty() || options.outcome.contains(&it));
    if let Some(grouping) = options.by {
        let groups = block_on(decision_groups(
            &scoped,
            DecisionQuery { grouping, listed, ..DecisionQuery::default() },
        ));
        match options.json {
            true => groups.iter().try_for_each(|group| write_group_json(&mut out, group, unit))?,
            false => write_groups(&mut out, &groups, grouping, unit)?,
        }
        return Ok(out.flush()?);
    }
    list_frames(&scoped, |mut frame| {
        let Some(outcome) = frame.outcome.filter(|&it| listed[it as usize]) else { return Ok(()) };
        if options.json {
            return write_json(&mut out, &frame.record());
        }
        // The path already ends in the frame's name, and the outcome has its own column.
        let line = FrameLine {
            name: frame.path().to_owned(),
            role: None,
            style: Default::default(),
            ..frame.line().0
        };
        writeln!(out, "{:<9} {}", outcome.word(), Escaped(&format_line(&line, unit)))
    })?;
    Ok(out.flush()?)
}

/// No field may be renamed or removed.
fn write_group_json(out: &mut impl Write, group: &DecisionGroup, unit: Unit) -> io::Result<()> {
    let reasons =
        group.reasons.iter().map(|(reason, count)| json!({"reason": reason, "count": count}));
    let record = json!({
        "name": group.name,
        "decisions": group.counts,
        "wasted": unit.is_time().then_some(group.wasted),
        "reasons": reasons.collect::<Vec<_>>(),
    });
    write_json(out, &record)
}

fn write_groups(
    out: &mut impl Write,
    groups: &[DecisionGroup],
    grouping: Grouping,
    unit: Unit,
) -> io::Result<()> {
    const REASONS: usize = 3;
    let figures = |cells: [String; 4], wasted: String| {
        let cells = cells.into_iter().chain(unit.is_time().then_some(wasted));
        cells.map(|cell| format!("{cell:>10} ")).collect::<String>()
    };
    let headings = figures(Outcome::ALL.map(|it| it.word().to_owned()), "wasted".to_owned());
    writeln!(out, "{headings} {}", grouping.word())?;
    for group in groups {
        let cells =
            figures(Outcome::ALL.map(|it| grouped(group.counts.of(it))), unit.brief(group.wasted));
        writeln!(out, "{cells} {}", Escaped(shown_name(&group.name)))?;
        for (reason, count) in group.reasons.iter().take(REASONS) {
            writeln!(
                out,
                "{:1$}   {2} × {3}",
                "",
                headings.len(),
                grouped(*count),
                Escaped(reason)
            )?;
        }
    }
    Ok(())
}
