//! The files named on the command line.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flamewalk_engine::{Archive, Engine, FORMATS, Files, Format, ReadError, Wishes, read_with};
use flamewalk_protocol::{Alignment, Compression, Link, Source};

use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Traces, plain or compressed; - is standard input. Several go on one timeline
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

#[derive(clap::Args, Default)]
pub(crate) struct Reading {
    /// Read the input as this format, rather than telling it from its content
    #[arg(long, value_parser = one_of(FORMATS, |format| format.id))]
    pub(crate) format: Option<&'static Format>,
    /// Weigh a profile's samples by this, such as `samples` or pprof's `alloc_space`. `summary` lists them
    #[arg(long, value_name = "TYPE")]
    sample_type: Option<String>,
    /// Put several files at the times that their clocks give, or start them together
    #[arg(long, value_parser = one_of(&Alignment::ALL, Alignment::word))]
    pub(crate) align: Option<Alignment>,
}

impl Reading {
    pub(crate) fn wishes(&self) -> Wishes {
        Wishes { format: self.format, sample_type: self.sample_type.clone(), room: None }
    }
    /// One that has the viewer read these in the same way.
    pub(crate) fn link(&self, sources: Vec<Source>) -> Link {
        let reading = flamewalk_protocol::Reading {
            format: self.format.map(|format| format.id.to_owned()),
            sample_type: self.sample_type.clone(),
        };
        let mut link = Link::new(sources, reading, Default::default());
        link.align(self.align);
        link
    }
}

/// For a type that knows nothing of clap.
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

    pub(crate) fn load(&self) -> Result<Engine> {
        let mut engine = load(&self.files, &self.reading.wishes())?;
        self.reading.align.into_iter().for_each(|alignment| engine.align(alignment));
        Ok(engine)
    }
}

/// Reads the files onto one timeline, and tells the user their warnings.
pub(crate) fn load(paths: &[PathBuf], wishes: &Wishes) -> Result<Engine> {
    read(paths, wishes).inspect(|engine| tell_warnings(paths, engine))
}

pub(crate) fn read(paths: &[PathBuf], wishes: &Wishes) -> Result<Engine> {
    let mut files = Files::default();
    paths.iter().try_for_each(|path| add(path, wishes, paths.len() == 1, &mut files))?;
    files.open().map_err(|error| anyhow!("{}{error}", subject(paths)))
}

pub(crate) fn tell_warnings(paths: &[PathBuf], engine: &Engine) {
    for warning in engine.warnings() {
        terminal::tell("warning", &format!("{}{}", subject(paths), warning.message));
    }
}

/// Among several files, each message names its own.
fn subject(paths: &[PathBuf]) -> String {
    match paths {
        [path] => format!("{}: ", display_name(path)),
        _ => String::new(),
    }
}

fn add(path: &Path, wishes: &Wishes, is_alone: bool, files: &mut Files) -> Result<()> {
    let name = display_name(path);
    let blame = |error: ReadError| anyhow!("{name}: {error}");
    let (mut source, mut head) = (open(path)?, Vec::new());
    source
        .by_ref()
        .take(Compression::MAGIC_BYTES as u64)
        .read_to_end(&mut head)
        .map_err(|error| blame(error.into()))?;
    let is_archive = Compression::detect(&head) == Some(Compression::Zip);
    let source = Cursor::new(head).chain(source);
    if !is_archive {
        return Ok(files.add(&name, read_with(source, wishes.clone()).map_err(blame)?)?);
    }
    let archive =
        Archive::open(seekable(path, source)?, (!is_alone).then_some(&name)).map_err(blame)?;
    for member in archive.members() {
        let wishes = Wishes { room: Some(member.room), ..wishes.clone() };
        match archive.read(member).and_then(|source| read_with(source, wishes)) {
            Ok(trace) => files.add(&member.name, trace)?,
            Err(error) => files.skip(&member.name, error.to_string()),
        }
    }
    Ok(())
}

/// A pipe can be read only forwards, so it is copied to a file. `source` is all that `path` holds.
fn seekable(path: &Path, mut source: impl Read) -> Result<File> {
    if is_regular_file(path) {
        return File::open(path).with_context(|| format!("cannot open {}", path.display()));
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source, &mut copy)
        .with_context(|| format!("cannot keep a copy of {}", display_name(path)))?;
    Ok(copy)
}

/// Whether it can be read more than once, unlike a pipe.
pub(crate) fn is_regular_file(path: &Path) -> bool {
    !is_stdin(path) && path.is_file()
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    if path.is_dir() {
        match ReadError::of_name(&format!("{}/", path.file_name().unwrap_or_default().display())) {
            Some(foreign) => bail!("{}: {foreign}", path.display()),
            None => bail!("{} is a folder; name the trace files in it", path.display()),
        }
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub(crate) fn display_name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}
