//! Writes the frames of a scope as another file.

mod folded;

use std::io::{self, Write};

use flamewalk_formats::{write_speedscope, write_trace_event, write_vortex};
use flamewalk_protocol::{ExportFormat, NewTableWriter, Summary, counted};

use crate::{ScopedTrace, tables};

/// Frames keep their true times, so one that crosses an end of the range is written whole.
pub fn write(
    scoped: &ScopedTrace,
    format: ExportFormat,
    out: &mut (dyn Write + Send),
    parquet: NewTableWriter,
) -> io::Result<()> {
    let (formats, frames) = (&scoped.database().formats, || scoped.only_matches().resolved);
    match format {
        ExportFormat::TraceEvent => write_trace_event(&frames(), formats, out),
        ExportFormat::Vortex => write_vortex(&frames(), formats, out),
        ExportFormat::Speedscope => write_speedscope(&frames(), out),
        ExportFormat::Folded => folded::write(scoped, out),
        ExportFormat::Parquet => {
            let mut writer = parquet(out);
            tables::write_frames(scoped, &mut *writer)?;
            writer.finish()
        }
    }
}

/// Says what the trace has that the format cannot hold, such as "3 flows are not exported".
pub fn left_out(scoped: &ScopedTrace, format: ExportFormat) -> Vec<String> {
    let Summary { frames, flows, instants, counter_samples, .. } = scoped.database().info().summary;
    let is_folded = format == ExportFormat::Folded;
    let has_only_frames = is_folded || format == ExportFormat::Speedscope;
    let kinds = [
        (has_only_frames, flows, "flow is", "flows are"),
        (has_only_frames, instants, "instant is", "instants are"),
        (has_only_frames, counter_samples, "counter sample is", "counter samples are"),
        (is_folded && frames.sync > 0, frames.sampled, "sampled frame is", "sampled frames are"),
        (
            is_folded && frames.sync + frames.sampled > 0,
            frames.r#async,
            "async span is",
            "async spans are",
        ),
    ];
    let lost = kinds.into_iter().filter(|&(is_lost, count, ..)| is_lost && count > 0);
    let is_whole = scoped.resolved.is_whole() && scoped.search.is_none();
    let describe = |(_, count, one, many): (bool, u64, &str, &str)| match is_whole {
        true => format!("{} not exported", counted(count, one, many)),
        // The count is of the whole trace, so it would mislead.
        false => format!("{many} not exported"),
    };
    lost.map(describe).collect()
}
