//! The files named on the command line.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flamewalk_engine::load::{LoadError, load_on_threads};
use flamewalk_engine::{Database, FORMATS, Format};
use flamewalk_protocol::{Alignment, Input, Link, Open, Part, Source};

use crate::caller::Caller;
use crate::files::host::FileSystem;
use crate::files::paths::{self, InputFile, display_name};
use crate::terminal::{self, ProgressLine};

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Traces, plain or compressed, or folders of them; - is standard input. Several go on one timeline
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

#[derive(clap::Args, Clone, Default)]
pub(crate) struct ReadArgs {
    /// Read the input as this format, rather than telling it from its content
    #[arg(long, value_parser = one_of(FORMATS, |format| format.id))]
    pub(crate) format: Option<&'static Format>,
    /// Weigh a profile's samples by this, such as `samples` or pprof's `alloc_space`. `summary` lists them
    #[arg(long, value_name = "TYPE")]
    pub(crate) sample_type: Option<String>,
    /// Put several files at the times that their clocks give, or start them together
    #[arg(long, value_parser = one_of(&Alignment::ALL, Alignment::word))]
    pub(crate) align: Option<Alignment>,
    /// Only a link can give these.
    #[arg(skip)]
    pub(crate) parts: Option<[Part; 2]>,
}

impl ReadArgs {
    pub(crate) fn settings(&self) -> flamewalk_protocol::ReadSettings {
        flamewalk_protocol::ReadSettings {
            format: self.format.map(|format| format.id.to_owned()),
            sample_type: self.sample_type.clone(),
            parts: self.parts.clone(),
        }
    }

    /// Fills in from the link any setting that no flag has given.
    pub(crate) fn or_link(&self, link: Option<&Link>) -> Result<ReadArgs> {
        let Some(Link { reading, view, .. }) = link else { return Ok(self.clone()) };
        let find =
            |id: &String| Format::find(id).ok_or_else(|| LoadError::UnknownFormat(id.clone()));
        Ok(ReadArgs {
            format: self.format.or(reading.format.as_ref().map(find).transpose()?),
            sample_type: self.sample_type.clone().or(reading.sample_type.clone()),
            align: self.align.or(view.filters.alignment),
            parts: reading.parts.clone(),
        })
    }

    /// A link that has the viewer read these sources in the same way.
    pub(crate) fn link(&self, sources: Vec<Source>) -> Link {
        let mut link = Link::new(sources, self.settings(), Default::default());
        link.align(self.align);
        link
    }
}

/// A clap parser for a fixed list of values, whose type does not implement `ValueEnum`.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [T],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |typed: String| {
        choices.iter().copied().find(|&it| word(it) == typed).ok_or("no such value")
    };
    PossibleValuesParser::new(choices.iter().copied().map(word)).try_map(find)
}

impl Inputs {
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|path| display_name(path))
    }
}

/// Reads the files onto one timeline, and tells the user their warnings.
pub(crate) fn load(paths: &[PathBuf], reading: &ReadArgs) -> Result<Database> {
    read(paths, reading).inspect(|database| report_warnings(paths, database))
}

pub(crate) fn read(paths: &[PathBuf], reading: &ReadArgs) -> Result<Database> {
    read_files(&paths::expand(paths)?, paths, reading)
}

/// `paths` are what the user named, of which `files` is the expansion.
pub(crate) fn read_files(
    files: &[InputFile],
    paths: &[PathBuf],
    reading: &ReadArgs,
) -> Result<Database> {
    let (progress, caller) = (ProgressLine::of_bytes("Reading"), Caller::current());
    anyhow::ensure!(!caller.as_ref().is_some_and(|it| it.is_cancelled()), LoadError::Cancelled);
    let input = |InputFile { path, is_in_folder, .. }: &InputFile| Input {
        name: display_name(path),
        is_optional: *is_in_folder,
        ..Input::default()
    };
    let inputs = files.iter().map(input).collect();
    let open = Open { inputs, reading: reading.settings(), alignment: reading.align };
    let host = FileSystem {
        files,
        progress: &progress,
        started: Instant::now(),
        caller: caller.as_deref(),
    };
    load_on_threads(&host, &open).map_err(|error| match error {
        LoadError::Open(_, cause) => anyhow!(cause),
        LoadError::Read(index, cause) => anyhow!("{}: {cause}", open.inputs[index].name),
        other => anyhow!("{}{other}", subject(paths)),
    })
}

pub(crate) fn report_warnings(paths: &[PathBuf], database: &Database) {
    for warning in database.warnings() {
        terminal::report("warning", &format!("{}{}", subject(paths), warning.message));
    }
}

/// The prefix for messages about a single file. With several, each message names its own file.
fn subject(paths: &[PathBuf]) -> String {
    match paths {
        [path] => format!("{}: ", display_name(path)),
        _ => String::new(),
    }
}
