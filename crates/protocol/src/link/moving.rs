//! Moves a view onto the same trace after it has been read in another way, as when a file is added.

use super::{ViewState, WindowEdge};
use crate::note::NoteTarget;
use crate::rpc::critical_path::PathTarget;
use crate::scope::{Side, Transform};

impl ViewState {
    /// Calls `change` with each id of a track.
    pub fn change_tracks(&mut self, change: &dyn Fn(&mut String)) {
        let ViewState { tracks, chosen, filters, critical_path, notes, .. } = self;
        tracks.only.iter_mut().chain(&mut chosen.track).for_each(change);
        for list in [&mut tracks.hidden, &mut tracks.pinned, &mut tracks.order, &mut tracks.also] {
            list.iter_mut().flatten().for_each(change);
        }
        for transform in &mut filters.transforms {
            if let Transform::FocusOnFrame(frame) = transform {
                change(&mut frame.track);
            }
        }
        if let Some(PathTarget::Frame(frame)) = critical_path {
            change(&mut frame.track);
        }
        for note in notes {
            match &mut note.target {
                NoteTarget::Frame(frame) => change(&mut frame.track),
                NoteTarget::Instant { track, .. } => change(track),
                NoteTarget::Range(..) => {}
            }
        }
    }

    /// Replaces the run that is shown, and the run of each note on a range.
    pub fn change_sides(&mut self, change: impl Fn(Side) -> Side) {
        self.side = Some(change(self.side.unwrap_or_default())).filter(|&it| it == Side::Before);
        for note in &mut self.notes {
            if let NoteTarget::Range(side, _) = &mut note.target {
                *side = change(*side);
            }
        }
    }

    /// Replaces each offset on the timeline's axis. `change` is told the run, and must keep their order.
    pub fn change_offsets(&mut self, change: &dyn Fn(Side, i64) -> i64) {
        let shown = self.side.unwrap_or_default();
        let ranges = self.notes.iter_mut().filter_map(|note| match &mut note.target {
            NoteTarget::Range(side, range) => Some((*side, range)),
            _ => None,
        });
        for (side, range) in ranges.chain(self.range.as_mut().map(|it| (shown, it))) {
            *range = (change(side, range.0), change(side, range.1));
        }
        self.window
            .iter_mut()
            .flatten()
            .for_each(|WindowEdge { ticks, .. }| *ticks = change(shown, *ticks));
        self.chosen.at = self.chosen.at.map(|at| change(shown, at));
    }
}
