//! `flamewalk export`

use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use flamewalk_engine::{Engine, FrameQuery};
use flamewalk_protocol::{Side, Summary, counted};

use crate::narrowing::Narrowing;
use crate::output::{deliver, refuse_inputs};
use crate::packing::{Packed, Runs};
use crate::{html, parquet, terminal};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    runs: Runs,

    /// The format to write
    #[arg(long = "as", value_name = "FORMAT")]
    target: Target,

    /// Write to this file, rather than to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    narrowing: Narrowing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    TraceEvent,
    Vortex,
    Folded,
    Speedscope,
    /// One row for each frame, for DuckDB, Spark or ClickHouse
    Parquet,
    /// One file with the viewer inside, which opens with no network
    Html,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (Options { runs, target, narrowing, .. }, output) = (options, options.output.as_deref());
    refuse_inputs(output, runs.inputs.files.iter().chain(&runs.before))?;
    let is_html = matches!(target, Target::Html);
    if is_html && narrowing.is_empty() {
        // The files themselves, so that nothing is lost.
        let packed = runs.pack()?;
        return deliver(output, |out| Ok(html::write(Some(&runs.inputs.reading), &packed, out)?));
    }
    ensure!(
        runs.before.is_empty(),
        "--before goes only with --as html, and with no option that narrows the trace"
    );
    if matches!(target, Target::Parquet) {
        return deliver(output, |out| parquet::export(&runs.inputs, narrowing, out));
    }
    let engine = runs.inputs.load()?;
    let query = narrowing.query(engine.unit())?;
    for words in left_out(&engine.opened().summary, *target) {
        terminal::tell("warning", &format!("{words} not exported"));
    }
    deliver(output, |out| match target {
        Target::TraceEvent => Ok(engine.export_trace_event(&query, out)?),
        Target::Vortex => Ok(engine.export_vortex(&query, out)?),
        Target::Folded => Ok(engine.export_folded(&query, out)?),
        Target::Speedscope => Ok(engine.export_speedscope(&query, out)?),
        Target::Parquet => unreachable!("it reads its files one at a time"),
        Target::Html => Ok(html::write(None, &[pack_piece(runs, &engine, &query)?], out)?),
    })
}

/// What the query selects, as a Trace Event file.
fn pack_piece(runs: &Runs, engine: &Engine, query: &FrameQuery) -> io::Result<Packed> {
    let mut piece = tempfile::tempfile()?;
    let mut writer = BufWriter::new(&piece);
    engine.export_trace_event(query, &mut writer).and_then(|()| writer.flush())?;
    drop(writer);
    piece.rewind()?;
    let name = runs.inputs.files[0].file_name().unwrap_or_default().to_string_lossy();
    Packed::new(format!("part of {name}"), Side::After, BufReader::new(piece))
}

/// What the trace has that the target cannot hold.
fn left_out(summary: &Summary, target: Target) -> impl Iterator<Item = String> {
    let Summary { frames, flows, instants, counter_samples, .. } = *summary;
    let is_folded = matches!(target, Target::Folded);
    let has_only_frames = is_folded || matches!(target, Target::Speedscope);
    let kinds = [
        (has_only_frames, flows, "flow is", "flows are"),
        (has_only_frames, instants, "instant is", "instants are"),
        (has_only_frames, counter_samples, "counter sample is", "counter samples are"),
        (is_folded && frames.sync > 0, frames.sampled, "sampled frame is", "sampled frames are"),
        (
            is_folded && frames.sync + frames.sampled > 0,
            frames.r#async,
            "async span is",
            "async spans are",
        ),
    ];
    let lost = kinds.into_iter().filter(|&(is_lost, count, ..)| is_lost && count > 0);
    lost.map(|(_, count, one, many)| counted(count, one, many))
}
