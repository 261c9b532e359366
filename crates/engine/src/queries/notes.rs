//! Finds what the user's notes are about.

use flamewalk_core::coop::pause;
use flamewalk_core::{FrameRef, Layer, Unit};
use flamewalk_protocol::{NotePlace, NoteTarget};

use crate::ScopedTrace;
use crate::scope::handles;

/// Only the filters decide what is hidden. The range, the tracks and the search do not.
pub(crate) async fn places(scoped: &ScopedTrace, targets: &[NoteTarget]) -> Vec<NotePlace> {
    let mut places = Vec::new();
    for target in targets {
        places.push(place(scoped, target).unwrap_or(NotePlace::Missing));
        pause().await;
    }
    places
}

fn place(scoped: &ScopedTrace, target: &NoteTarget) -> Option<NotePlace> {
    let (selection, filtered) = (scoped.selection(), &scoped.resolved.filtered);
    let trace = selection.trace();
    let original = match target {
        NoteTarget::Frame(address) => scoped.database().find_frame(address)?,
        NoteTarget::Instant { track, name, at } => {
            let (index, track) = trace.find_track(track)?;
            let time = trace.sources()[track.source].start() + *at;
            let frame = trace.find_instant(&track.marks, name, time)?;
            FrameRef { track: index, layer: Layer::Marks, frame }
        }
        &NoteTarget::Range(_, (start, end)) => {
            let shown = |offset| match trace.unit() {
                Unit::Steps => selection.offset(filtered.shown_time(trace.extent().start + offset)),
                _ => offset,
            };
            let (span, length) = ((shown(start), shown(end)), filtered.extent().duration());
            return Some(match span.0 < span.1 {
                true => NotePlace::Shown { handle: None, span: (span.0, span.1.min(length)) },
                false => NotePlace::Hidden,
            })
            .filter(|_| span.0 <= length);
        }
    };
    let Some(shown) = selection.visible(original) else { return Some(NotePlace::Hidden) };
    let window = filtered[shown].window();
    Some(NotePlace::Shown {
        handle: Some(handles::handle_of(filtered, shown)),
        span: (selection.offset(window.start), selection.offset(window.end)),
    })
}

/// The scope's range as a note holds it.
pub(crate) fn unfiltered_range(scoped: &ScopedTrace) -> Option<(i64, i64)> {
    let (filtered, (start, end)) = (&scoped.resolved.filtered, scoped.scope.range?);
    let whole = filtered.trace().extent();
    let unfiltered = |offset| match filtered.trace().unit() {
        Unit::Steps => {
            filtered.original_time(filtered.extent().start + offset).min(whole.end) - whole.start
        }
        _ => offset,
    };
    Some((unfiltered(start), unfiltered(end)))
}
