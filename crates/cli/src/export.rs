//! `flamewalk export`

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flamewalk_protocol::{Side, counted};

use crate::narrowing::Narrowing;
use crate::packing::{Packed, Runs};
use crate::terminal;
use crate::{html, input};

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
    let Options { runs, target, narrowing, .. } = options;
    let is_html = matches!(target, Target::Html);
    if is_html && narrowing.is_empty() {
        // The files themselves, so that nothing is lost.
        let packed = runs.pack()?;
        return deliver(options, |out| html::write(Some(&runs.inputs.reading), &packed, out));
    }
    ensure!(
        runs.before.is_empty(),
        "--before goes only with --as html, and with no option that narrows the trace"
    );
    if matches!(target, Target::Parquet) {
        return deliver(options, |out| write_parquet(options, out));
    }
    let engine = runs.inputs.load()?;
    let (query, flows) = (narrowing.query(engine.unit())?, engine.flow_count());
    if flows > 0 {
        terminal::tell(
            "warning",
            &format!("{} not exported", counted(flows, "flow is", "flows are")),
        );
    }
    deliver(options, |out| match target {
        Target::TraceEvent => engine.export_trace_event(&query, out),
        Target::Vortex => engine.export_vortex(&query, out),
        Target::Folded => engine.export_folded(&query, out),
        Target::Speedscope => engine.export_speedscope(&query, out),
        Target::Parquet => unreachable!("it reads its files one at a time"),
        Target::Html => {
            let mut piece = tempfile::tempfile()?;
            let mut writer = BufWriter::new(&piece);
            engine.export_trace_event(&query, &mut writer).and_then(|()| writer.flush())?;
            drop(writer);
            piece.rewind()?;
            let name = runs.inputs.files[0].file_name().unwrap_or_default().to_string_lossy();
            let packed =
                Packed::new(format!("part of {name}"), Side::After, BufReader::new(piece))?;
            html::write(None, &[packed], out)
        }
    })
}

/// Only one trace is in memory at a time, and they need not have one unit.
fn write_parquet(
    Options { runs, narrowing, .. }: &Options,
    out: impl Write + Send,
) -> io::Result<()> {
    let mut table = crate::parquet::Table::new(out)?;
    for path in &runs.inputs.files {
        let engine = input::load(std::slice::from_ref(path), &runs.inputs.reading.wishes())
            .map_err(io::Error::other)?;
        table.add(
            &input::display_name(path),
            &engine,
            &narrowing.query(engine.unit()).map_err(io::Error::other)?,
        )?;
    }
    table.finish()
}

type Output<'a> = &'a mut (dyn Write + Send);

fn deliver(
    options: &Options,
    export: impl Fn(&mut BufWriter<Output>) -> io::Result<()>,
) -> Result<()> {
    let write = |out: Output| {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        export(&mut out).and_then(|()| out.flush())
    };
    match options.output.as_deref().filter(|&path| path != Path::new("-")) {
        Some(path) => {
            replace(path, write).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(write(&mut io::stdout())?),
    }
}

/// A failure leaves the file as it was, not half written.
fn replace(path: &Path, write: impl Fn(Output) -> io::Result<()>) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        // A pipe or device must be written to, not replaced.
        return write(&mut File::create(path)?);
    }
    // Nor must a link be, in place of the file that it points to.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // Made as any new file is, not private as a temporary one would be.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    write(&mut draft)?;
    draft.persist(&path)?;
    Ok(())
}
