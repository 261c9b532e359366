//! A frame as one line of an outline or of a list of decisions.

use flamewalk_core::Frame;
use flamewalk_formats::FrameMetadata;
use flamewalk_protocol::FrameLine;

use crate::ScopedTrace;

/// The line's duration is clipped to the range, as in every total.
pub(super) fn frame_line(
    scoped: &ScopedTrace,
    frame: &Frame,
    metadata: FrameMetadata,
) -> FrameLine {
    let database = scoped.database();
    let style = database.styles[frame.label().index()];
    let is_timed =
        database.unit().is_measure() && (frame.duration() > 0 || style.outcome().is_none());
    FrameLine {
        name: database.trace.labels().name(frame.label()).to_owned(),
        style,
        caption: metadata.caption(),
        role: metadata.role,
        duration: is_timed.then(|| frame.window().overlap(scoped.resolved.window)),
        status: metadata.status,
        reason: metadata.reason,
        location: metadata.location.map(|location| location.text),
        times: metadata.repeats + 1,
        owner: metadata.owner,
        plan: None,
    }
}
