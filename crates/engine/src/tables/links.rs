//! Converts between the id that a table has for a frame, and the selection in a link.

use flamewalk_core::{Addresses, FrameRef, Layer};
use flamewalk_protocol::{Selection, ViewState, WindowEdge};

use super::ids::FrameIds;
use crate::Database;

/// The id of the frame or instant that the view selects on the timeline.
pub fn selected_id(database: &Database, view: &ViewState) -> Option<i64> {
    let (trace, chosen) = (&database.trace, &view.chosen);
    let (index, track) = trace.find_track(chosen.track.as_ref()?)?;
    let frame_ref = match &chosen.frame {
        Some(path) => {
            FrameRef::frame(index, Addresses::new(&track.frames, trace.labels()).find(path)?)
        }
        None => {
            let (name, time) = (chosen.instant.as_ref()?, trace.extent().start + chosen.at?);
            let frame = trace.find_instant(&track.marks, name, time)?;
            FrameRef { track: index, layer: Layer::Marks, frame }
        }
    };
    Some(FrameIds::new(trace, 0).of(frame_ref))
}

/// Selects the frame or instant, and zooms to it unless it is easy to see already. Returns `None`
/// if there is no such id.
pub fn select_id(database: &Database, view: &mut ViewState, id: i64) -> Option<()> {
    /// A frame is easy to see if the window is at most this many times as long.
    const WIDTHS: i64 = 50;
    let trace = &database.trace;
    let frame_ref = FrameIds::new(trace, 0).find(id)?;
    let (track, frame) = (&trace.tracks()[frame_ref.track as usize], &trace[frame_ref]);
    let (offset, length) = (frame.window().start - trace.extent().start, frame.duration());
    view.chosen = Selection::default();
    view.chosen.track = Some(track.id.clone());
    if frame_ref.layer == Layer::Frames {
        let mut addresses = Addresses::new(&track.frames, trace.labels());
        view.chosen.frame = Some(addresses.of(frame_ref.frame).path.to_owned());
    } else {
        view.chosen.instant = Some(trace.labels().true_name(frame.label()).to_owned());
        view.chosen.at = Some(offset);
    }
    let whole = trace.extent().duration();
    let [start, end] = view.window.map_or([0, whole], |edges| edges.map(|it| it.ticks));
    let is_inside = start <= offset && offset + length <= end;
    if !is_inside || length > 0 && end.saturating_sub(start) / WIDTHS > length {
        let around =
            [(offset - length).max(0), (offset + length).saturating_add(length).min(whole)];
        // A filter renumbers an axis of steps, so these offsets would be wrong there.
        let can_zoom = length > 0 && database.unit().is_time();
        view.window = can_zoom.then(|| around.map(|ticks| WindowEdge { ticks, thousandths: 0 }));
    }
    Some(())
}
