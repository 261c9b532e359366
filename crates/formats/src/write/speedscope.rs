//! Writes speedscope's JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flamewalk_core::{Layer, ResolvedScope, Unit, Visit};
use serde_json::json;

const SCHEMA: &str = "https://www.speedscope.app/file-format-schema.json";

/// Writes one speedscope profile for each lane of each track. Times count from the start of the
/// trace, since readers of this format hold them as floats.
pub fn write_speedscope(scope: &ResolvedScope, mut out: impl Write) -> io::Result<()> {
    let filtered = &scope.filtered;
    let (trace, labels, extent) = (filtered.trace(), filtered.trace().labels(), filtered.extent());
    let unit = match trace.unit() {
        Unit::Nanoseconds => "nanoseconds",
        Unit::Bytes => "bytes",
        _ => "none",
    };
    write!(out, r#"{{"$schema":"{SCHEMA}","exporter":"flamewalk","shared":{{"frames":["#)?;
    // List only the names in use, so that the export does not leak names that were filtered out.
    let (mut numbers, mut count) = (vec![None; labels.names().len()], 0);
    for &track in &scope.tracks {
        for (frame, _) in scope.walk(track, Layer::Frames).entered() {
            let name = labels.name_id(filtered.frames(track)[frame].label());
            if numbers[name.index()].is_none() {
                write!(
                    out,
                    "{}{}",
                    if count > 0 { "," } else { "" },
                    json!({"name": labels.text(name)})
                )?;
                (numbers[name.index()], count) = (Some(count), count + 1);
            }
        }
    }
    out.write_all(br#"]},"profiles":["#)?;
    let mut separator = "";
    for (index, track) in scope.tracks() {
        let (forest, mut lanes) = (filtered.frames(index), BTreeMap::<u32, Vec<Visit>>::new());
        for visit @ (Visit::Enter { frame, .. } | Visit::Exit { frame }) in
            scope.walk(index, Layer::Frames)
        {
            lanes.entry(frame.row - forest.depth(frame)).or_default().push(visit);
        }
        for (number, visits) in lanes.values().enumerate() {
            let name = json!(if number == 0 {
                track.name.clone()
            } else {
                format!("{}, lane {}", track.name, number + 1)
            });
            let end = extent.duration();
            write!(
                out,
                "{separator}\n{{\"type\":\"evented\",\"name\":{name},\"unit\":\"{unit}\",\"startValue\":0,\"endValue\":{end},\"events\":["
            )?;
            for (count, visit) in visits.iter().enumerate() {
                let (turn, frame, time) = match *visit {
                    Visit::Enter { frame, .. } => ('O', frame, forest[frame].window().start),
                    Visit::Exit { frame } => ('C', frame, forest[frame].window().end),
                };
                let (name, at) = (
                    numbers[labels.name_id(forest[frame].label()).index()].unwrap_or(0),
                    time - extent.start,
                );
                write!(
                    out,
                    r#"{}{{"type":"{turn}","frame":{name},"at":{at}}}"#,
                    if count > 0 { "," } else { "" }
                )?;
            }
            out.write_all(b"]}")?;
            separator = ",";
        }
    }
    out.write_all(b"\n]}\n")
}
