//! `flamewalk frames`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use flamewalk_engine::ScopedTrace;
use flamewalk_engine::queries::{Listed, list_frames};
use flamewalk_protocol::{Escaped, Unit, shown_name};

use crate::args::input::Inputs;
use crate::args::scope::ScopeArgs;
use crate::terminal::{Indent, track_title, write_json};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    scope: ScopeArgs,

    /// Print one JSON object for each frame, with its path and arguments
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let scoped = options.scope.load(&options.inputs)?;
    if options.json {
        list_frames(&scoped, |mut frame| write_json(&mut out, &frame.record()))?;
    } else {
        write_table(&mut out, &scoped)?;
    }
    Ok(out.flush()?)
}

fn write_table(out: &mut impl Write, scoped: &ScopedTrace) -> io::Result<()> {
    let mut track = None;
    list_frames(scoped, |frame| {
        if track.as_deref() != Some(frame.track_id()) {
            if track.replace(frame.track_id().to_owned()).is_some() {
                writeln!(out)?;
            }
            let title = format!("{} [{}]", track_title(&frame), frame.track_id());
            writeln!(
                out,
                "{}\n{:>16} {:>12} {:>12}  name",
                Escaped(&title),
                "start",
                "duration",
                "self"
            )?;
        }
        write_row(out, &frame, scoped.database().unit())
    })
}

fn write_row(out: &mut impl Write, frame: &Listed, unit: Unit) -> io::Result<()> {
    let start = if unit.is_time() { unit.exact(frame.offset) } else { frame.offset.to_string() };
    let self_time = frame.self_time.map_or("-".to_owned(), |ticks| unit.brief(ticks));
    write!(out, "{start:>16} {:>12} {self_time:>12}  ", unit.brief(frame.duration))?;
    write!(out, "{}{}", Indent(frame.depth), Escaped(shown_name(frame.name)))?;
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
