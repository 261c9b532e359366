//! Prepares traces for sharing: checks that each file is a trace, and compresses it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flamewalk_engine::{Database, ReadError, ReadOptions, read_with};
use flamewalk_protocol::{Compression, Place, Side, Source};
use flate2::bufread::GzEncoder;

use super::input;
use super::input::{Inputs, ReadArgs, display_name};

/// A file under this size is parsed in full before it is sent. A larger one gets a format check.
const CHECKED_BYTES: u64 = 4 << 20;

/// What a link is to hold.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    pub(crate) inputs: Inputs,
    /// Compare them with this earlier run. May be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) before: Vec<PathBuf>,
}

pub(crate) struct Packed {
    pub(crate) name: String,
    pub(crate) side: Side,
    /// The compressed bytes, in a temporary file that is deleted when it is closed.
    pub(crate) file: File,
    pub(crate) size: u64,
}

impl RunArgs {
    /// Fails now, rather than when the link is opened, if the runs cannot be compared. Large files
    /// and pipes are not checked.
    fn check_comparable(&self) -> Result<()> {
        let is_small = |path: &PathBuf| {
            path.metadata().is_ok_and(|it| it.is_file() && it.len() < CHECKED_BYTES)
        };
        let sides = [&self.before, &self.inputs.files];
        if !self.before.is_empty() && sides.into_iter().flatten().all(is_small) {
            let [before, after] = sides.map(|paths| {
                Ok::<_, anyhow::Error>((
                    display_name(&paths[0]),
                    input::load(paths, &self.inputs.reading)?,
                ))
            });
            Database::beside([before?, after?])?;
        }
        Ok(())
    }

    pub(crate) fn pack(&self) -> Result<Vec<Packed>> {
        self.check_comparable()?;
        let sides = [(&self.inputs.files, Side::After), (&self.before, Side::Before)];
        let paths =
            sides.into_iter().flat_map(|(paths, side)| paths.iter().map(move |path| (path, side)));
        paths
            .map(|(path, side)| {
                pack(path, side, &self.inputs.reading).with_context(|| display_name(path))
            })
            .collect()
    }
}

/// A link's sources for the packed files. `values` has one id or payload for each file, in order.
pub(crate) fn sources(packed: &[Packed], place: Place, values: Vec<String>) -> Vec<Source> {
    let source = |(file, value): (&Packed, String)| Source {
        side: file.side,
        ..Source::new(place, value, Some(&file.name))
    };
    packed.iter().zip(values).map(source).collect()
}

fn pack(path: &Path, side: Side, reading: &ReadArgs) -> Result<Packed> {
    let read_options = ReadOptions {
        format: reading.format,
        sample_type: reading.sample_type.clone(),
        max_unpacked_bytes: None,
    };
    let (mut source, mut head) = (input::open(path)?, Vec::new());
    source.by_ref().take(CHECKED_BYTES).read_to_end(&mut head)?;
    let is_whole = (head.len() as u64) < CHECKED_BYTES;
    let is_archive = Compression::detect(&head) == Some(Compression::Zip);
    match (!is_archive).then(|| read_with(&*head, read_options)) {
        Some(Err(error))
            if is_whole
                || matches!(
                    error,
                    ReadError::UnknownFormat { .. }
                        | ReadError::Binary { .. }
                        | ReadError::Unsupported { .. }
                ) =>
        {
            return Err(error.into());
        }
        _ => {}
    }
    let name = path
        .file_name()
        .filter(|_| !input::is_stdin(path))
        .map_or("piped input".into(), |name| name.to_string_lossy());
    Ok(Packed::new(name.into_owned(), side, BufReader::new(Cursor::new(head).chain(source)))?)
}

impl Packed {
    pub(crate) fn new(name: String, side: Side, mut content: impl BufRead) -> io::Result<Packed> {
        let mut file = tempfile::tempfile()?;
        let size = match Compression::detect(content.fill_buf()?).is_some() {
            true => io::copy(&mut content, &mut file)?,
            false => {
                io::copy(&mut GzEncoder::new(content, flate2::Compression::default()), &mut file)?
            }
        };
        io::Seek::rewind(&mut file)?;
        Ok(Packed { name, side, file, size })
    }
}
