//! `flamewalk export`

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flamewalk_protocol::counted;

use crate::input::Inputs;
use crate::narrowing::Narrowing;
use crate::terminal;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,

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
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let engine = options.inputs.load()?;
    let query = options.narrowing.query(engine.unit())?;
    let flows = engine.flow_count();
    if flows > 0 && matches!(options.target, Target::TraceEvent) {
        terminal::tell(
            "warning",
            &format!("{} not exported", counted(flows, "flow is", "flows are")),
        );
    }
    let write = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        match options.target {
            Target::TraceEvent => engine.export_trace_event(&query, &mut out)?,
            Target::Vortex => engine.export_vortex(&query, &mut out)?,
        }
        out.flush()
    };
    match options.output.as_deref().filter(|&path| path != Path::new("-")) {
        Some(path) => {
            replace(path, write).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(write(&mut io::stdout().lock())?),
    }
}

/// A failure leaves the file as it was, not half written.
fn replace(path: &Path, write: impl Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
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
