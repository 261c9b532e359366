//! The files named on the command line.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flamewalk_engine::load::{ByteSource, Host, LoadError};
use flamewalk_engine::{Database, FORMATS, Format, ParserPool, ReadError, Threads, block_on};
use flamewalk_protocol::{Alignment, Input, Link, Open, Source};

use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Traces, plain or compressed; - is standard input. Several go on one timeline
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
}

impl ReadArgs {
    fn settings(&self) -> flamewalk_protocol::ReadSettings {
        flamewalk_protocol::ReadSettings {
            format: self.format.map(|format| format.id.to_owned()),
            sample_type: self.sample_type.clone(),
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
    let inputs = paths.iter().map(|path| Input { name: display_name(path), ..Input::default() });
    let open =
        Open { inputs: inputs.collect(), reading: reading.settings(), alignment: reading.align };
    block_on(flamewalk_engine::load::load(&mut FileSystem(paths), &open)).map_err(|error| {
        match error {
            LoadError::Open(_, cause) => anyhow!(cause),
            LoadError::Read(index, cause) => anyhow!("{}: {cause}", open.inputs[index].name),
            other => anyhow!("{}{other}", subject(paths)),
        }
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

struct FileSystem<'a>(&'a [PathBuf]);

struct OpenFile(RefCell<Box<dyn Read>>);

impl ByteSource for OpenFile {
    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

impl<'a> Host for FileSystem<'a> {
    type Source = OpenFile;
    type Archive = File;

    async fn open(&mut self, index: usize) -> Result<OpenFile, String> {
        open(&self.0[index]).map(|it| OpenFile(it.into())).map_err(|error| format!("{error:#}"))
    }

    /// A pipe can be read only forwards, so it is copied to a file.
    async fn open_archive(
        &mut self,
        index: usize,
        source: OpenFile,
        head: Vec<u8>,
    ) -> Result<File, String> {
        if is_regular_file(&self.0[index]) {
            return File::open(&self.0[index]).map_err(|error| error.to_string());
        }
        let mut bytes = Cursor::new(head).chain(source.0.into_inner());
        tempfile::tempfile()
            .and_then(|mut copy| io::copy(&mut bytes, &mut copy).map(|_| copy))
            .map_err(|error| format!("cannot keep a copy of it: {error}"))
    }

    fn new_pool(&mut self) -> impl ParserPool + use<'a> {
        Threads::one_for_each_core()
    }
}

/// Whether the path can be read more than once, unlike a pipe.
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
            Some(unsupported) => bail!("{}: {unsupported}", path.display()),
            None => bail!("{} is a folder; name the trace files in it", path.display()),
        }
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub(crate) fn display_name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}
