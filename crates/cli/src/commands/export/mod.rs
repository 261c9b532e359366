//! `flamewalk export`

pub(crate) mod draft;
pub(crate) mod html;
pub(crate) mod output;
pub(crate) mod parquet;

use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use flamewalk_engine::{ScopedTrace, export};
use flamewalk_protocol::{ExportFormat, Side, TableKind};

use self::output::{deliver, deliver_all, refuse_inputs};
use crate::args::packing::{Packed, RunArgs};
use crate::args::scope::ScopeArgs;
use crate::args::tables::ColumnArgs;
use crate::files::paths::{self, InputFile};
use crate::terminal;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    runs: RunArgs,

    /// The format to write
    #[arg(long = "as", value_name = "FORMAT")]
    target: Target,

    /// Write to this file, rather than to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    scope: ScopeArgs,

    /// For Parquet: the table to write. With `all`, OUT is a folder that gets a file for each [default: frames]
    #[arg(long, value_parser = PossibleValuesParser::new(TableKind::ALL.map(TableKind::word).into_iter().chain([ALL_TABLES])))]
    table: Option<String>,

    #[command(flatten)]
    columns: ColumnArgs,
}

const ALL_TABLES: &str = "all";

#[derive(Clone, Copy, PartialEq)]
enum Target {
    File(ExportFormat),
    Html,
}

impl clap::ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            ExportFormat::ALL.map(Target::File).into_iter().chain([Target::Html]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Target::File(format) => {
                PossibleValue::new(format.names().id).help(format.names().purpose)
            }
            Target::Html => PossibleValue::new("html")
                .help("One file with the viewer inside, which opens with no network"),
        })
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (Options { runs, target, scope, .. }, output) = (options, options.output.as_deref());
    let files = paths::expand(&[&*runs.inputs.files, &runs.before].concat())?;
    refuse_inputs(output, files.iter().map(|file| &file.path))?;
    ensure!(
        *target == Target::File(ExportFormat::Parquet)
            || options.table.is_none() && options.columns == ColumnArgs::default(),
        "--table, --columns and --args go only with --as parquet"
    );
    if *target == Target::Html && scope.is_empty() {
        // The files themselves go in, so that nothing is lost.
        let packed = runs.pack()?;
        return deliver(output, |out| Ok(html::write(Some(&runs.inputs.reading), &packed, out)?));
    }
    ensure!(
        runs.before.is_empty(),
        "--before goes only with --as html, and with no option that narrows the trace"
    );
    match *target {
        Target::File(ExportFormat::Parquet) => write_tables(options, &files),
        Target::File(format) => {
            let scoped = scope.load(&runs.inputs)?;
            for words in export::left_out(&scoped, format) {
                terminal::report("warning", &words);
            }
            deliver(output, |mut out| {
                Ok(export::write(&scoped, format, &mut out, flamewalk_parquet::writer)?)
            })
        }
        Target::Html => {
            let piece = [pack_piece(runs, &scope.load(&runs.inputs)?)?];
            deliver(output, |out| Ok(html::write(None, &piece, out)?))
        }
    }
}

fn write_tables(options: &Options, files: &[InputFile]) -> Result<()> {
    let (Options { runs, scope, columns, .. }, output) = (options, options.output.as_deref());
    let name = options.table.as_deref().unwrap_or(TableKind::Frames.word());
    if let Some(table) = TableKind::ALL.into_iter().find(|it| it.word() == name) {
        let requests = [columns.request(table)?];
        return deliver(output, |out| parquet::export(&runs.inputs, scope, &requests, vec![out]));
    }
    let folder = output
        .filter(|it| !paths::is_stdin(it))
        .context("--table all needs a folder: -o FOLDER")?;
    ensure!(columns.columns.is_empty(), "--columns needs one table, and not --table all");
    let none = ColumnArgs::default();
    let request =
        |table: TableKind| if table.has_arguments() { columns } else { &none }.request(table);
    let requests = TableKind::ALL.into_iter().map(request).collect::<Result<Vec<_>>>()?;
    let outputs = TableKind::ALL.map(|it| folder.join(format!("{}.parquet", it.word())));
    outputs
        .iter()
        .try_for_each(|it| refuse_inputs(Some(it), files.iter().map(|file| &file.path)))?;
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder {}", folder.display()))?;
    deliver_all(&outputs, |outs| parquet::export(&runs.inputs, scope, &requests, outs))
}

/// Writes the scope as a Trace Event file, ready to go into a page.
fn pack_piece(runs: &RunArgs, scoped: &ScopedTrace) -> io::Result<Packed> {
    let mut piece = tempfile::tempfile()?;
    let mut writer = BufWriter::new(&piece);
    export::write(scoped, ExportFormat::TraceEvent, &mut writer, flamewalk_parquet::writer)
        .and_then(|()| writer.flush())?;
    drop(writer);
    piece.rewind()?;
    let name = runs.inputs.files[0].file_name().unwrap_or_default().to_string_lossy();
    Packed::new(format!("part of {name}"), Side::After, BufReader::new(piece), None)
}
