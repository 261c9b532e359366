//! `flamewalk critical-path`

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, anyhow};
use flamewalk_engine::block_on;
use flamewalk_engine::queries::{Record, critical_path, longest_named};
use flamewalk_protocol::{Escaped, PathSummary, PathTarget, Unit, counted, shown_name};
use serde::Serialize;

use crate::args::input::Inputs;
use crate::args::scope::ScopeArgs;
use crate::terminal::{track_title, write_json};

const UNIT: Unit = Unit::Nanoseconds;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Find the path of the longest step or frame of this name, rather than of the whole trace
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
    /// Print the N names with the most time on the path. A path of up to N frames is printed whole too
    #[arg(long, value_name = "N", default_value_t = 30, conflicts_with = "json")]
    limit: usize,
    /// Print one JSON object for each frame on the path, in time order
    #[arg(long)]
    json: bool,
}

/// No field may be renamed or removed.
#[derive(Serialize)]
struct PathRecord<'a> {
    #[serde(flatten)]
    frame: Record<'a>,
    on_path: i64,
    inferred: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?;
    let target = match &options.step {
        Some(name) => PathTarget::Frame(block_on(longest_named(&scoped, name)).with_context(|| {
            format!("--step: no step or frame here is named {name:?}. `flamewalk top` lists the names")
        })?),
        None => options.scope.link().and_then(|it| it.view.critical_path.clone()).unwrap_or(PathTarget::Whole),
    };
    let path = block_on(critical_path(&scoped, &target)).map_err(|cause| anyhow!(cause))?;
    let mut out = BufWriter::new(io::stdout().lock());
    if options.json {
        block_on(path.list(|mut frame, on_path, inferred| {
            write_json(&mut out, &PathRecord { frame: frame.record(), on_path, inferred })
        }))?;
        return Ok(out.flush()?);
    }
    write_summary(&mut out, &block_on(path.summary(options.limit)))?;
    if path.frame_count() <= options.limit {
        writeln!(out, "\n{:>12} {:>12}  frame, in time order", "start", "on path")?;
        block_on(path.list(|frame, on_path, inferred| {
            write!(
                out,
                "{:>12} {:>12}  {}",
                UNIT.brief(frame.offset),
                UNIT.brief(on_path),
                Escaped(shown_name(frame.name))
            )?;
            writeln!(
                out,
                "  [{}]{}",
                Escaped(&track_title(&frame)),
                if inferred { "  [inferred]" } else { "" }
            )
        }))?;
    }
    Ok(out.flush()?)
}

fn write_summary(out: &mut impl Write, summary: &PathSummary) -> io::Result<()> {
    let length = summary.span.1 - summary.span.0;
    writeln!(
        out,
        "The path takes {}, of which {} is in frames.",
        UNIT.exact(length),
        UNIT.exact(summary.in_frames)
    )?;
    if summary.link_count > 0 {
        writeln!(
            out,
            "It has {}, {} of them inferred from times alone.",
            counted(summary.link_count, "link", "links"),
            summary.inferred_count
        )?;
    }
    writeln!(out, "\n{:>12} {:>12}  name", "on path", "share")?;
    for name in &summary.names {
        let percent = 100.0 * name.on_path as f64 / length as f64;
        writeln!(
            out,
            "{:>12} {percent:>11.1}%  {}",
            UNIT.brief(name.on_path),
            Escaped(shown_name(&name.name))
        )?;
    }
    match summary.name_count - summary.names.len() as u64 {
        0 => Ok(()),
        rest => writeln!(out, "and {}; see --limit", counted(rest, "more name", "more names")),
    }
}
