//! The bars and counter levels of one window of the timeline.

use flamewalk_core::{self as core, Flags, Frame, FrameId, Layer, LevelOfDetail, Matches, Window};
use flamewalk_formats::{ArgsDecoder, GpuRole, WorkClass};
use flamewalk_protocol::{DiffColor, Level, Rows, Scene, SceneRequest};

use super::builder::SceneBuilder;
use super::derived;
use crate::Database;
use crate::database::gpu::Derived;
use crate::diff::Comparison;
use crate::scope::{FilteredDatabase, handles};

/// The bars of `matches` are highlighted. All are coloured by `comparison` if the request shows both runs.
pub(crate) fn timeline_scene(
    filtered: &FilteredDatabase,
    request: &SceneRequest,
    matches: Option<&Matches>,
    comparison: Option<&Comparison>,
) -> Scene {
    let (database, trace) = (&filtered.database, &filtered.database.trace);
    let (mut builder, mut decoder) =
        (SceneBuilder::new(request, trace.labels(), matches.is_some()), database.decoder());
    for &Rows { track, ref range } in &request.rows {
        let derived = database.gpu().derived_track(track);
        let own_track = derived.map_or(track, |(rank, _)| rank.tracks[0]);
        let Some(source) = trace.tracks().get(own_track as usize) else { continue };
        let before_offset =
            request.before_offset.filter(|_| trace.side(own_track) == 0).unwrap_or(0);
        // A derived track has the times of its file.
        let shift = derived.map_or(0, |(rank, _)| rank.shift(trace));
        let origin = filtered.filtered_trace.extent().start
            + before_offset.saturating_add(shift).saturating_neg();
        let window = Window { start: origin + request.start, end: origin + request.end };
        let samples = match derived {
            Some((rank, Derived::Utilization(at))) => {
                builder.usage(
                    track,
                    derived::usage(&rank.devices[at].coverage, window, request.pixels),
                );
                continue;
            }
            Some((rank, Derived::Memory(at))) => &rank.memory[at].series,
            None => &source.samples,
        };
        if !samples.is_empty() {
            let level = |core::Level { start, low, high, last }| {
                (start - origin, Level { start: 0.0, low, high, last })
            };
            builder.counter(
                track,
                samples.levels(LevelOfDetail::new(window, request.pixels, 0)).map(level),
            );
            continue;
        }
        let roles = database.gpu().rank_of(track).map(|rank| rank.roles_on(trace, track));
        let role_of = |label| roles.as_ref().and_then(|role_of| role_of(label));
        for row in range.clone() {
            let Some((layer, layer_row)) =
                handles::resolve_row(&filtered.filtered_trace, track, row)
            else {
                break;
            };
            let (forest, detail) = (
                filtered.filtered_trace.layer(track, layer),
                LevelOfDetail::new(window, request.pixels, filtered.min_duration(layer)),
            );
            for bar in forest.bars(layer_row, detail) {
                let matched = matches.and_then(|it| {
                    it.first_among(track, layer, layer_row, bar.first..bar.last + 1)
                });
                // Allocations are drawn as curves, and as instants only where a search finds them.
                let is_drawn = |&id: &FrameId| {
                    layer == Layer::Frames
                        || role_of(forest[id].label()) != Some(GpuRole::Allocation)
                };
                let others = (bar.first..=bar.last).map(|index| FrameId { index, ..bar.frame });
                let Some(id) =
                    matched.or_else(|| [bar.frame].into_iter().chain(others).find(is_drawn))
                else {
                    continue;
                };
                let (label, span) =
                    (forest[id].label(), bar.window.start - origin..bar.window.end - origin);
                let style = database.styles[label.index()].matching(matched.is_some());
                let style = match role_of(label) {
                    Some(GpuRole::Work(class)) => {
                        style.with_gpu_class((class as u8).min(WorkClass::Memory as u8))
                    }
                    _ => style,
                };
                let frame_ref = core::FrameRef { track, layer, frame: id };
                let change = request.before_offset.map(|_| {
                    comparison.map_or((DiffColor::Same, None), |it| it.diff_color(frame_ref))
                });
                let style =
                    change.map_or(style, |(diff_color, _)| style.with_diff_color(diff_color));
                builder.bar(
                    span,
                    bar.covered,
                    id.index,
                    trace.labels().name_id(label),
                    style,
                    || match change {
                        Some((_, Some(by))) => format!(
                            "{}  {}",
                            database.unit().brief(forest[id].duration()),
                            database.unit().signed(by)
                        ),
                        _ => caption(database, &forest[id], &mut decoder),
                    },
                );
            }
            builder.end_bars(track, row);
        }
    }
    builder.finish()
}

/// What the frame worked on and produced or, if the file does not say, how long it took.
fn caption(database: &Database, frame: &Frame, decoder: &mut ArgsDecoder) -> String {
    let flags = database.trace.labels().attrs(frame.label()).flags;
    let metadata = flags.contains(Flags::CAPTIONED).then(|| decoder.frame(frame));
    match metadata.and_then(|it| it.caption().or(it.status).or(it.reason)) {
        Some(caption) => caption,
        None if flags.contains(Flags::UNFINISHED) => "unfinished".to_owned(),
        None => database.unit().brief(frame.duration()),
    }
}
