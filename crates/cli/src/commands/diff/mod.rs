//! `flamewalk diff`

mod accept;
mod gate;
mod pairs;
mod repeats;
mod text;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Error, Result, ensure};
use flamewalk_engine::diff::{Report, compare};
use flamewalk_engine::{Database, FORMATS, Format};
use flamewalk_protocol::{Timed, Verdict};

use crate::args::grouping::GroupingArgs;
use crate::args::input::{ReadArgs, one_of};
use crate::args::scope::FilterArgs;
use crate::terminal;

/// The defaults for `--limit`: rows in each text table, and stacks in JSON.
const ROWS: usize = 20;
const STACKS: usize = 1000;
/// The exit code of a time gate that the runs do not settle.
const INCONCLUSIVE: u8 = 3;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// The earlier run: a trace, a folder of them, or a build folder
    before: PathBuf,
    /// The later run
    after: PathBuf,
    /// Take each side as a folder or a zip of repeated runs, and give each change with its 95% interval
    #[arg(long, conflicts_with_all = ["group_by", "sum"])]
    runs: bool,
    /// Time only this name or family, such as 'Step#*', by the median of its occurrences in a run
    #[arg(long, value_name = "NAME")]
    on: Option<String>,
    /// Skip the first N occurrences of that name in each run
    #[arg(long, value_name = "N", requires = "on")]
    warm_up: Option<usize>,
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
    pub(crate) json: bool,
    /// Print Markdown, for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// The runs that a library has in memory already. The path of such a run is only its name.
    #[arg(skip)]
    pub(crate) loaded: [Option<Arc<Database>>; 2],
}

/// Compares the runs. It also returns a message for each gate that fails.
pub(crate) fn report(options: &Options) -> Result<(Report, Vec<String>)> {
    ensure!(
        !options.runs || options.loaded.iter().all(Option::is_none),
        "repeated runs are read one at a time, so give the paths of two folders or zips"
    );
    let accepted =
        options.accept.iter().map(|path| accept::read(path)).collect::<Result<Vec<_>>>()?;
    let stacks = options.json.then(|| options.limit.unwrap_or(STACKS));
    let mut report = if options.runs {
        repeats::compare(options, stacks)?
    } else {
        compare_once(options, stacks)?
    };
    report.accept(accepted.concat());
    report.allowed = options.gates.fail_if_slower;
    let failures = options.gates.failures(&report, options.format.is_some())?;
    Ok((report, failures))
}

/// Says on standard error what the text report has between its tables.
pub(crate) fn report_remarks(report: &Report) {
    text::remarks(report).for_each(|(severity, remark)| terminal::report(severity, &remark));
}

pub(crate) fn run(options: &Options) -> Result<u8> {
    let (report, failures) = report(options)?;
    // A reader that stops early must not turn a failure into a pass.
    match print(options, &report) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
        _ => failures.iter().for_each(|failure| terminal::report("failed", failure)),
    }
    let time = report.time_estimate().zip(report.allowed);
    match time.filter(|(time, allowed)| time.verdict(*allowed) == Verdict::Inconclusive) {
        Some((time, allowed)) if failures.is_empty() => {
            terminal::report("inconclusive", &time.explanation(allowed));
            Ok(INCONCLUSIVE)
        }
        _ => Ok(u8::from(!failures.is_empty())),
    }
}

/// Compares one run with one run.
fn compare_once(options: &Options, stacks: Option<usize>) -> Result<Report> {
    const CAVEAT: &str = "With one run a side, this cannot see the noise between runs. Record several, and use --runs";
    let mut report = pairs::compare(options, |both| {
        let (scoped, query) =
            (options.filters.open_pair(both)?, options.grouping.query(options.filters.link()));
        let mut report = compare(&scoped, options.exact, stacks);
        if query.is_grouped() || !query.sums.is_empty() {
            report.group(&scoped, &query).map_err(Error::msg)?;
        }
        report.time_only(&scoped, &options.timed());
        Ok(report)
    })?;
    report.check_timed_name().map_err(Error::msg)?;
    ensure!(
        options.on.is_none() || report.brief.times.is_some(),
        "--on needs times on both sides, and these runs hold none"
    );
    if options.on.is_some() || options.gates.fail_if_slower.is_some() {
        report.brief.notes.push(CAVEAT.to_owned());
    }
    Ok(report)
}

impl Options {
    fn timed(&self) -> Timed {
        let linked = self.filters.link().filter(|_| self.on.is_none()).map(|it| it.view.timed());
        linked.unwrap_or(Timed { name: self.on.clone(), warm_up: self.warm_up.unwrap_or(0) })
    }

    fn reading(&self) -> Result<ReadArgs> {
        let flags = ReadArgs {
            format: self.format,
            sample_type: self.sample_type.clone(),
            ..ReadArgs::default()
        };
        let reading = self.filters.reading(&flags)?;
        ensure!(
            reading.parts.is_none(),
            "the link compares two parts of one trace, and `diff` compares two files. Export each part from the viewer"
        );
        Ok(reading)
    }
}

fn print(options: &Options, report: &Report) -> io::Result<()> {
    let (mut out, rows) = (BufWriter::new(io::stdout().lock()), options.limit.unwrap_or(ROWS));
    if options.json || options.markdown {
        report_remarks(report);
    }
    match (options.json, options.markdown) {
        (true, _) => terminal::write_json(&mut out, report)?,
        (_, true) => out.write_all(report.to_markdown(rows).as_bytes())?,
        _ => text::write(&mut out, report, rows)?,
    }
    out.flush()
}
