//! `flamewalk summary`

use std::io::{self, Write};

use anyhow::Result;
use flamewalk_protocol::{Decisions, Escaped, TraceInfo, grouped};

use crate::args::input;
use crate::args::input::Inputs;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (info, mut out) =
        (input::load(&options.inputs.files, &options.inputs.reading)?.info(), io::stdout().lock());
    if options.json {
        return Ok(crate::terminal::write_json(&mut out, &info.summary)?);
    }
    options.inputs.names().try_for_each(|name| writeln!(out, "{}", Escaped(&name)))?;
    for (heading, value) in rows(&info) {
        writeln!(out, "  {heading:<16} {}", Escaped(&value))?;
    }
    Ok(())
}

fn rows(
    TraceInfo { summary, format_name, statistics, .. }: &TraceInfo,
) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("format", format_name.clone()),
        ("length", summary.unit.exact(summary.end - summary.start)),
        ("tracks", grouped(summary.tracks)),
        ("frames", grouped(summary.frames.sync)),
    ];
    let Decisions { applied, declined, no_match, analysis } = summary.decisions;
    let counts = [
        ("async spans", summary.frames.r#async),
        ("sampled frames", summary.frames.sampled),
        ("instants", summary.instants),
        ("counter samples", summary.counter_samples),
        ("flows", summary.flows),
        ("applied", applied),
        ("declined", declined),
        ("no-match", no_match),
        ("analysis", analysis),
    ];
    rows.extend(
        counts
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(heading, count)| (heading, grouped(count))),
    );
    rows.extend((statistics.total() > 0).then(|| {
        ("statistics", format!("{}, listed only with --statistics", grouped(statistics.total())))
    }));
    rows.extend(
        (summary.sample_types.len() > 1).then(|| ("sample types", summary.sample_types.join(", "))),
    );
    rows.extend(summary.warnings.iter().map(|warning| ("warning", warning.title.clone())));
    rows
}
