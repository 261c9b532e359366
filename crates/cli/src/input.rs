//! The files named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flamewalk_engine::{Engine, FORMATS, Format};

use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Traces, plain or gzipped; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(clap::Args)]
pub(crate) struct Reading {
    /// Read the input as this format, rather than telling it from its content
    #[arg(long, value_parser = format_parser())]
    pub(crate) format: Option<&'static Format>,
}

fn format_parser() -> impl TypedValueParser<Value = &'static Format> {
    PossibleValuesParser::new(FORMATS.iter().map(|format| format.id))
        .try_map(|id| Format::by_id(&id).ok_or("no such format"))
}

impl Reading {
    /// Reads one of the files, and tells the user its warnings.
    pub(crate) fn load(&self, path: &Path) -> Result<Engine> {
        let name = display_name(path);
        let engine =
            Engine::read(open(path)?, self.format).map_err(|error| anyhow!("{name}: {error}"))?;
        for warning in engine.warnings() {
            terminal::tell("warning", &format!("{name}: {}", warning.message));
        }
        Ok(engine)
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub(crate) fn display_name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}
