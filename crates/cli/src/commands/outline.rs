//! `flamewalk outline`

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use flamewalk_engine::AttachedText;
use flamewalk_engine::queries::list_frames;
use flamewalk_protocol::{Escaped, FrameLine, Unit, shown_name};

use crate::args::input::Inputs;
use crate::args::scope::ScopeArgs;
use crate::terminal::{Indent, track_title};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Leave out durations, so that two runs that do the same print the same
    #[arg(long)]
    no_times: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let scoped = options.scope.load(&options.inputs)?.matches_and_ancestors();
    let (unit, mut out) = (scoped.database().unit(), BufWriter::new(io::stdout().lock()));
    let has_headings = scoped.database().info().summary.tracks > 1;
    // The attached texts of the open frames, which come after their children.
    let (mut track, mut pending) = (None, Vec::new());
    list_frames(&scoped, |mut frame| {
        let depth = frame.depth + u32::from(has_headings);
        write_attached_texts(&mut out, &mut pending, depth)?;
        if has_headings && track.as_deref() != Some(frame.track_id()) {
            track = Some(frame.track_id().to_owned());
            // Leave out process names and the ids of unnamed threads, which differ between runs.
            let title =
                if options.no_times { without_id(frame.track_name()) } else { track_title(&frame) };
            writeln!(out, "# {}", Escaped(&title))?;
        }
        let (line, attached_texts) = frame.line();
        pending.push((depth, attached_texts));
        let line = FrameLine { duration: line.duration.filter(|_| !options.no_times), ..line };
        writeln!(out, "{}{}", Indent(depth), Escaped(&format_line(&line, unit)))
    })?;
    write_attached_texts(&mut out, &mut pending, 0)?;
    Ok(out.flush()?)
}

fn without_id(track_name: &str) -> String {
    let id = track_name.strip_prefix("Thread ").filter(|id| id.parse::<i128>().is_ok());
    id.map_or(track_name, |_| "Thread").to_owned()
}

/// `in 0: name  input → output  1.2 ms  [declined: reason] ×2  file:3:5`
pub(crate) fn format_line(line: &FrameLine, unit: Unit) -> String {
    let role = line.role.as_ref().map_or(String::new(), |role| format!("{role}: "));
    let verdict = line.verdicts().collect::<Vec<_>>().join(", ");
    let reason = line.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
    let parts = [
        Some(role + shown_name(&line.name)),
        line.caption.clone(),
        line.duration.map(|ticks| unit.brief(ticks)),
        (!verdict.is_empty() || !reason.is_empty())
            .then(|| format!("[{}]", (verdict + &reason).trim_start_matches(": "))),
        (line.times > 1).then(|| format!("×{}", line.times)),
        line.location.clone(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

/// Writes the attached texts of the frames that end before a frame at `depth`. Each line starts
/// with `|`, to set it apart from frames.
fn write_attached_texts(
    out: &mut impl Write,
    pending: &mut Vec<(u32, Vec<AttachedText>)>,
    depth: u32,
) -> io::Result<()> {
    while let Some((own, attached_texts)) = pending.pop_if(|(own, _)| *own >= depth) {
        for AttachedText { title, text, .. } in attached_texts {
            writeln!(out, "{}| {title}:", Indent(own + 1))?;
            for line in text.lines() {
                writeln!(out, "{}{}", Indent(own + 1), Escaped(format!("|   {line}").trim_end()))?;
            }
        }
    }
    Ok(())
}
