//! `flamewalk summary`

use std::io::{self, Write};

use anyhow::Result;
use flamewalk_protocol::{Decisions, Opened, grouped};

use crate::input::{Inputs, display_name};
use crate::terminal::Inert;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,

    /// Print one JSON object for each file
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut out = io::stdout().lock();
    for (position, path) in options.inputs.files.iter().enumerate() {
        let opened = options.inputs.reading.load(path)?.opened();
        if options.json {
            writeln!(out, "{}", serde_json::to_string(&opened.summary)?)?;
            continue;
        }
        writeln!(out, "{}{}", if position > 0 { "\n" } else { "" }, Inert(&display_name(path)))?;
        for (heading, value) in rows(&opened) {
            writeln!(out, "  {heading:<16} {}", Inert(&value))?;
        }
    }
    Ok(())
}

fn rows(Opened { summary, format_name, .. }: &Opened) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("format", format_name.clone()),
        ("length", summary.unit.exact(summary.end - summary.start)),
        ("tracks", grouped(summary.tracks)),
        ("frames", grouped(summary.frames.sync)),
    ];
    let Decisions { applied, declined, no_match, analysis } = summary.decisions;
    let counts = [
        ("async spans", summary.frames.r#async),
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
    rows.extend(summary.warnings.iter().map(|warning| ("warning", warning.title.clone())));
    rows
}
