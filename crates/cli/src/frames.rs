//! `flamewalk frames`

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result, ensure};
use flamewalk_engine::{Engine, FrameQuery, Listed};
use flamewalk_protocol::{Amount, Unit};

use crate::input::Inputs;
use crate::terminal::Inert;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "A TIME is a number with ns, us, ms or s, from the start of the trace. \
    A bare number is in the trace's own unit.")]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,

    /// Leave out frames that end before this
    #[arg(long, value_name = "TIME")]
    from: Option<Amount>,

    /// Leave out frames that start after this
    #[arg(long, value_name = "TIME")]
    to: Option<Amount>,

    /// Leave out frames that are shorter than this
    #[arg(long, value_name = "TIME")]
    min_duration: Option<Amount>,

    /// Leave out frames of this name; their children move up. May be repeated
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,

    /// Keep only frames of this name. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Leave out attempts that led nowhere, bookkeeping, and passes that changed nothing
    #[arg(long)]
    executed_only: bool,

    /// Print one JSON object for each frame, with its path and arguments
    #[arg(long)]
    json: bool,
}

impl Options {
    fn query(&self, unit: Unit) -> Result<FrameQuery> {
        let ticks = |amount: Option<Amount>, flag: &'static str| {
            amount.map(|amount| amount.in_unit(unit).context(flag)).transpose()
        };
        let mut query = FrameQuery::default();
        (query.from, query.to) = (ticks(self.from, "--from")?, ticks(self.to, "--to")?);
        ensure!(
            query.from.zip(query.to).is_none_or(|(from, to)| from <= to),
            "--from is later than --to"
        );
        query.min_duration = ticks(self.min_duration, "--min-duration")?.unwrap_or(0);
        (query.hide, query.only) = (self.hide.clone(), self.only.clone());
        query.executed_only = self.executed_only;
        Ok(query)
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for path in &options.inputs.files {
        let engine = options.inputs.load(path)?;
        let query = options.query(engine.unit())?;
        if options.json {
            engine.list_frames(&query, |mut frame| {
                serde_json::to_writer(&mut out, &frame.record())?;
                out.write_all(b"\n")
            })?;
        } else {
            write_table(&mut out, &engine, &query)?;
        }
    }
    Ok(out.flush()?)
}

fn write_table(out: &mut impl Write, engine: &Engine, query: &FrameQuery) -> io::Result<()> {
    let mut track = None;
    engine.list_frames(query, |frame| {
        if track.as_deref() != Some(frame.track_id()) {
            if track.replace(frame.track_id().to_owned()).is_some() {
                writeln!(out)?;
            }
            let separator = if frame.group_name.is_empty() { "" } else { " › " };
            let title = format!(
                "{}{separator}{} [{}]",
                frame.group_name,
                frame.track_name(),
                frame.track_id()
            );
            writeln!(
                out,
                "{}\n{:>16} {:>12} {:>12}  name",
                Inert(&title),
                "start",
                "duration",
                "self"
            )?;
        }
        write_row(out, &frame, engine.unit())
    })
}

fn write_row(out: &mut impl Write, frame: &Listed, unit: Unit) -> io::Result<()> {
    /// Deeper frames give their depth as a number, or the output would grow with its square.
    const MAX_INDENT: u32 = 40;
    let start = if unit.is_time() { unit.exact(frame.offset) } else { frame.offset.to_string() };
    let self_time = frame.self_time.map_or("-".to_owned(), |ticks| unit.brief(ticks));
    let indent = 2 * frame.depth.min(MAX_INDENT) as usize;
    write!(out, "{start:>16} {:>12} {self_time:>12}  {:indent$}", unit.brief(frame.duration), "")?;
    if frame.depth > MAX_INDENT {
        write!(out, "({}) ", frame.depth)?;
    }
    write!(out, "{}", Inert(frame.name))?;
    for remark in frame
        .outcome
        .map(|outcome| outcome.word())
        .into_iter()
        .chain(frame.unfinished.then_some("unfinished"))
    {
        write!(out, "  [{remark}]")?;
    }
    writeln!(out)
}
