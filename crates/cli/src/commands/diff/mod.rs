//! `flamewalk diff`

mod accept;
mod gate;
mod runs;
mod text;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use flamewalk_engine::diff::{Report, compare};
use flamewalk_engine::{FORMATS, Format};

use crate::args::grouping::GroupingArgs;
use crate::args::input::one_of;
use crate::args::scope::FilterArgs;
use crate::terminal;

/// The defaults for `--limit`: rows in each text table, and stacks in JSON.
const ROWS: usize = 20;
const STACKS: usize = 1000;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// The earlier run: a trace, a folder of them, or a build folder
    before: PathBuf,
    /// The later run
    after: PathBuf,
    /// Read the inputs as this format, rather than telling it from their content
    #[arg(long, value_parser = one_of(FORMATS, |format| format.id))]
    format: Option<&'static Format>,
    /// Weigh profiles' samples by this
    #[arg(long, value_name = "TYPE")]
    sample_type: Option<String>,
    /// In folders, compare only the files whose names end so, such as .opt.yaml
    #[arg(long, value_name = "ENDING", default_value = "", hide_default_value = true)]
    suffix: String,
    /// Pair decisions by their whole key and their order, so that moved code is a change
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    grouping: GroupingArgs,
    #[command(flatten)]
    gates: gate::Gates,
    /// A TOML file of [[accept]] tables, each with some fields of a key and a reason
    #[arg(long, value_name = "FILE")]
    accept: Vec<PathBuf>,
    /// Print at most N rows of each table or, in JSON, N stacks [default: 20, or 1000]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let accepted =
        options.accept.iter().map(|path| accept::read(path)).collect::<Result<Vec<_>>>()?;
    let stacks = options.json.then(|| options.limit.unwrap_or(STACKS));
    let mut report = runs::compare(options, |both| {
        let (scoped, query) =
            (options.filters.open_pair(both)?, options.grouping.query(options.filters.link()));
        let mut report = compare(&scoped, options.exact, stacks);
        if query.is_grouped() || !query.sums.is_empty() {
            report.group(&scoped, &query).map_err(|cause| anyhow!(cause))?;
        }
        Ok(report)
    })?;
    report.accept(accepted.concat());
    let failures = options.gates.failures(&report, options.format.is_some())?;
    // A reader that stops early must not turn a failure into a pass.
    match print(options, &report) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
        _ => failures.iter().for_each(|failure| terminal::report("failed", failure)),
    }
    Ok(ExitCode::from(u8::from(!failures.is_empty())))
}

fn print(options: &Options, report: &Report) -> io::Result<()> {
    let (mut out, rows) = (BufWriter::new(io::stdout().lock()), options.limit.unwrap_or(ROWS));
    if options.json || options.markdown {
        text::remarks(report).for_each(|(severity, remark)| terminal::report(severity, &remark));
    }
    match (options.json, options.markdown) {
        (true, _) => terminal::write_json(&mut out, report)?,
        (_, true) => out.write_all(report.to_markdown(rows).as_bytes())?,
        _ => text::write(&mut out, report, rows)?,
    }
    out.flush()
}
