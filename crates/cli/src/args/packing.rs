//! Prepares traces for sharing: checks that each file is a trace, and compresses it.

use std::io::{self, BufRead, BufReader, BufWriter, Cursor, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use flamewalk_engine::{Database, ReadError, ReadOptions, read_with};
use flamewalk_protocol::{Compression, Place, Side, Source};
use flate2::bufread::GzEncoder;

use super::input;
use super::input::{Inputs, ReadArgs};
use crate::files::paths::{self, InputFile, display_name};
use crate::files::spool::FileSlice;
use crate::terminal::{self, ProgressLine};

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
    /// The compressed bytes.
    pub(crate) content: FileSlice,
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

    /// Of a folder, only the files that are traces are packed.
    pub(crate) fn pack(&self) -> Result<Vec<Packed>> {
        self.check_comparable()?;
        let (mut packed, progress) = (Vec::new(), ProgressLine::of_files("Compressing"));
        for (named, side) in [(&self.inputs.files, Side::After), (&self.before, Side::Before)] {
            let (files, earlier) =
                (paths::without_other_build_files(paths::expand(named)?)?, packed.len());
            for (done, file) in (0..).zip(&files) {
                progress.show(done, Some(files.len() as u64));
                let outcome = pack(file, side, &self.inputs.reading);
                match outcome.with_context(|| display_name(&file.path)) {
                    Err(error)
                        if file.is_in_folder
                            && (error.is::<ReadError>() || error.is::<NoTrace>()) =>
                    {
                        terminal::report("left out", &format!("{error:#}"))
                    }
                    other => packed.push(other?),
                }
            }
            ensure!(
                named.is_empty() || packed.len() > earlier,
                "nothing in {} is a trace",
                display_name(&named[0])
            );
        }
        Ok(packed)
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

fn pack(
    InputFile { path, is_in_folder, short_name, .. }: &InputFile,
    side: Side,
    reading: &ReadArgs,
) -> Result<Packed> {
    let read_options = ReadOptions {
        format: reading.format,
        sample_type: reading.sample_type.clone(),
        ..ReadOptions::default()
    };
    let (mut source, mut head) = (paths::open(path)?, Vec::new());
    source.by_ref().take(CHECKED_BYTES).read_to_end(&mut head)?;
    let is_whole = (head.len() as u64) < CHECKED_BYTES;
    let is_archive = Compression::detect(&head) == Some(Compression::Zip);
    // The user has not named this file, so it is sent only if it is certainly a trace.
    if *is_in_folder && (is_archive || !is_whole) {
        input::read(std::slice::from_ref(path), reading).map_err(NoTrace)?;
    }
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
    Ok(Packed::new(
        short_name.clone(),
        side,
        BufReader::new(Cursor::new(head).chain(source)),
        paths::size(path),
    )?)
}

#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct NoTrace(anyhow::Error);

impl Packed {
    /// `size` is that of `content`, if it is known.
    pub(crate) fn new(
        name: String,
        side: Side,
        content: impl BufRead,
        size: Option<u64>,
    ) -> io::Result<Packed> {
        // Compression can make a file a little larger.
        let room = size.map_or(u64::MAX, |size| size + size / 8 + 1024);
        let (mut content, mut out) =
            (content.take(size.unwrap_or(u64::MAX)), BufWriter::new(FileSlice::reserve(room)?));
        match Compression::detect(content.fill_buf()?).is_some() {
            true => io::copy(&mut content, &mut out)?,
            false => {
                io::copy(&mut GzEncoder::new(content, flate2::Compression::default()), &mut out)?
            }
        };
        Ok(Packed { name, side, content: out.into_inner()?.written() })
    }
}
