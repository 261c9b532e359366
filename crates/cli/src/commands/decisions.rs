//! `flamewalk decisions`

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{
    Listed, decision_groups, final_texts, list_decisions_by_line, list_frames,
};
use flamewalk_protocol::{
    CodeLine, DecisionGroup, DecisionQuery, Escaped, FrameLine, Grouping, LineKind, Outcome, Unit,
    grouped, shown_name,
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
    #[command(flatten)]
    list: ListArgs,
    /// Print what each decision changed in the plan or the program, and list only those that did
    #[arg(long, conflicts_with = "by")]
    diff: bool,
    /// Print the final plan or program instead, with the rule that introduced each line
    #[arg(long, conflicts_with_all = ["by", "diff", "outcome"])]
    blame: bool,
    /// Print one JSON object for each decision, with its key, or for each group
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct ListArgs {
    /// List only decisions with this outcome. May be repeated
    #[arg(long, value_parser = one_of(&Outcome::ALL, Outcome::word))]
    outcome: Vec<Outcome>,
    /// Print counts and the commonest reasons for each rule, pass, file or function instead
    #[arg(long, value_parser = one_of(&Grouping::ALL, Grouping::word))]
    pub(crate) by: Option<Grouping>,
}

impl ListArgs {
    /// Whether each outcome is listed.
    pub(crate) fn listed(&self) -> [bool; 4] {
        Outcome::ALL.map(|it| self.outcome.is_empty() || self.outcome.contains(&it))
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?;
    let (unit, mut out) = (scoped.database().unit(), BufWriter::new(io::stdout().lock()));
    let listed = options.list.listed();
    if let Some(grouping) = options.list.by {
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
    ensure!(
        scoped.database().info().has_rewrites || !(options.diff || options.blame),
        "no decision here has a text before and after it. DataFusion's EXPLAIN VERBOSE and LLVM's -print-changed give them"
    );
    if options.blame {
        write_blame(&mut out, &block_on(final_texts(&scoped, usize::MAX)).lines, options.json)?;
        return Ok(out.flush()?);
    }
    let write = |mut frame: Listed| {
        let Some(outcome) = frame.outcome.filter(|&it| listed[it as usize]) else { return Ok(()) };
        let diff = if options.diff { frame.diff() } else { Vec::new() };
        if options.diff && diff.is_empty() {
            return Ok(());
        } else if options.json && options.diff {
            let rewrite = |(subject, before, after)| json!({"subject": subject, "before": before, "after": after});
            let mut record = json!(frame.record());
            record["rewrites"] = frame.rewrites().into_iter().map(rewrite).collect();
            return write_json(&mut out, &record);
        } else if options.json {
            return write_json(&mut out, &frame.record());
        }
        // The path already ends in the frame's name, and the outcome has its own column.
        let line = FrameLine {
            name: frame.path().to_owned(),
            role: None,
            style: Default::default(),
            ..frame.line().0
        };
        writeln!(out, "{:<9} {}", outcome.word(), Escaped(&format_line(&line, unit)))?;
        diff.iter().try_for_each(|it| writeln!(out, "{}{}", marker(it.kind), Escaped(&it.text)))
    };
    match options.scope.is_of_one_file() {
        true => list_decisions_by_line(&scoped, write)?,
        false => list_frames(&scoped, write)?,
    }
    Ok(out.flush()?)
}

fn marker(kind: LineKind) -> &'static str {
    match kind {
        LineKind::Heading => "# ",
        LineKind::Same => "  ",
        LineKind::Added => "+ ",
        LineKind::Removed => "- ",
        LineKind::Gap => "@ ",
    }
}

fn write_blame(out: &mut impl Write, lines: &[CodeLine], as_json: bool) -> io::Result<()> {
    const MAX_WIDTH: usize = 40;
    let rule = |line: &CodeLine| line.origin.as_ref().map(|it| it.name.clone());
    let width = lines
        .iter()
        .filter_map(rule)
        .map(|it| it.chars().count())
        .max()
        .unwrap_or(0)
        .min(MAX_WIDTH);
    let mut subject = "";
    for line in lines {
        match (line.kind, as_json) {
            (LineKind::Heading, true) => subject = &line.text,
            (LineKind::Heading, false) => writeln!(out, "# {}", Escaped(&line.text))?,
            (_, true) => write_json(
                out,
                &json!({"subject": subject, "text": line.text, "rule": rule(line)}),
            )?,
            (_, false) => {
                let rule = Escaped(&rule(line).unwrap_or_default()).to_string();
                writeln!(out, "{rule:width$} | {}", Escaped(&line.text))?
            }
        }
    }
    Ok(())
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
