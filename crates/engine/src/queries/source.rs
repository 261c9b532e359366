//! What a trace says of the lines of one source file: its remarks, and its self time.

use std::collections::BTreeMap;

use flamewalk_core::coop::pause;
use flamewalk_core::{CompactSort, FrameRef, Layer, Role};
use flamewalk_formats::{ArgKey, parse_value};
use flamewalk_protocol::{SourceNotes, SourceRemark};

use crate::database::places::{place_in_name, source_place};
use crate::scope::handles;
use crate::{ScopedTrace, convert};

pub(crate) async fn source_notes(scoped: &ScopedTrace, file: &str) -> SourceNotes {
    let (resolved, mut decoder, mut remarks) =
        (&scoped.resolved, scoped.database().decoder(), Vec::new());
    let take = |frame_ref: FrameRef| {
        let (frame, labels) = (&resolved.filtered[frame_ref], resolved.labels());
        let (metadata, name) = (decoder.frame(frame), labels.true_name(frame.label()));
        let place = source_place(name, &metadata).filter(|it| it.file == file);
        if let Some((place, outcome)) = place.zip(labels.attrs(frame.label()).outcome) {
            remarks.push(SourceRemark {
                position: place.position,
                handle: handles::handle_of(&resolved.filtered, frame_ref),
                outcome: convert::outcome(outcome),
                name: metadata
                    .pass
                    .as_ref()
                    .map_or_else(|| name.to_owned(), |pass| format!("{pass}: {name}")),
                text: metadata.reason.or(metadata.input).filter(|it| it != name),
                times: metadata.repeats + 1,
            });
        }
    };
    resolved.decisions(take).await;
    remarks.sort_compactly_by_key(|it| it.position);
    let mut times = sampled_lines(scoped, file);
    if times.is_empty() && scoped.database().unit().is_measure() {
        times = lines_of_frames(scoped, file).await;
    }
    SourceNotes { remarks, times: times.into_iter().filter(|it| it.1 > 0).collect() }
}

/// The times from a profile's own table of lines, which is for the whole profile whatever the scope.
fn sampled_lines(scoped: &ScopedTrace, file: &str) -> BTreeMap<u32, i64> {
    let (trace, mut times) = (&scoped.database().trace, BTreeMap::new());
    for (index, source) in trace.sources().iter().enumerate() {
        let Some(shares) = source.line_shares.get(file) else { continue };
        if !scoped.resolved.tracks().any(|(_, it)| it.source == index) {
            continue;
        }
        let tracks =
            trace.tracks().iter().filter(|it| it.source == index && it.role == Role::Sampled);
        let roots = tracks.flat_map(|it| {
            it.frames
                .ids()
                .take_while(|&id| it.frames.depth(id) == 0)
                .map(|id| it.frames[id].duration() as f64)
        });
        let whole: f64 = roots.sum();
        shares.iter().for_each(|(&line, share)| {
            *times.entry(line).or_default() += (share * whole).round() as i64
        });
    }
    times
}

/// The self time of the frames whose names or arguments give a line of the file.
async fn lines_of_frames(scoped: &ScopedTrace, file: &str) -> BTreeMap<u32, i64> {
    let (resolved, database, labels) =
        (&scoped.resolved, scoped.database(), scoped.resolved.labels());
    let of_label =
        Vec::from_iter(labels.iter().map(|it| {
            place_in_name(labels.true_name(it)).filter(|it| it.0 == file).map(|it| it.1)
        }));
    let (files, lines) = (
        database.column(&ArgKey::Exact("file".to_owned())).await,
        database.column(&ArgKey::Exact("line".to_owned())).await,
    );
    let is_own = Vec::from_iter(files.texts().map(|it| parse_value(it) == file));
    let numbers = Vec::from_iter(lines.texts().map(|it| it.parse::<u32>().ok()));
    let (mut times, origin) = (BTreeMap::<u32, i64>::new(), resolved.main_origin());
    for (track, _) in resolved.tracks().filter(|(_, it)| it.origin() == origin) {
        let forest = resolved.filtered.frames(track);
        for (count, (id, _)) in (1..).zip(resolved.walk(track, Layer::Frames).entered()) {
            let of_args = || {
                forest[id]
                    .events()
                    .find(|&it| is_own[files.get(it) as usize])
                    .and_then(|it| numbers[lines.get(it) as usize])
            };
            if let Some(line) = of_label[forest[id].label().index()].or_else(of_args) {
                let inner: i64 = forest.children(id).map(|it| resolved.clip(&forest[it])).sum();
                let time = times.entry(line).or_default();
                *time = time.saturating_add(resolved.clip(&forest[id]) - inner);
            }
            if count % (1 << 14) == 0 {
                pause().await;
            }
        }
    }
    times
}
