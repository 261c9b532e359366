//! Which of two runs the viewer shows.

use flamewalk_protocol::{ChartId, SelectTarget, Side, TraceInfo};
use leptos::prelude::*;

use super::Viewer;
use super::chart::Framing;

impl Viewer {
    /// The summary of the run that the current view shows or, in Compare, of both runs.
    pub(crate) fn shown_info(self) -> TraceInfo {
        let info = self.info.read();
        let side = info.sides.get(self.side.get() as usize);
        side.filter(|_| !self.tab.get().shows_both_sides()).unwrap_or(&info).clone()
    }

    /// How many frames each run has under the filters, as `39 → 41`.
    pub(crate) fn frames_of_runs(self) -> String {
        let layout = self.timeline().layout.read();
        let count = |side| {
            layout.tracks.iter().filter(|it| it.side == Some(side)).map(|it| it.frames).sum()
        };
        [Side::Before, Side::After].map(|side| flamewalk_protocol::grouped(count(side))).join(" → ")
    }

    /// Switches to a run, and moves the selection to its partner frame in that run.
    pub(crate) fn show_side(self, side: Side) {
        let timeline = self.timeline();
        let partner = timeline.selected.get().and_then(|it| it.frame_diff?.frames[side as usize]);
        self.side.set(side);
        timeline.track_prefs.maybe_update(|track_prefs| track_prefs.only.take().is_some());
        timeline.select(
            partner.map_or(SelectTarget::Nothing, |it| SelectTarget::Handle(it.handle)),
            Framing::Reveal,
        );
    }

    /// Switches to the run of the selected frame. Called on leaving the Compare view.
    pub(crate) fn show_side_of_selection(self) {
        let (timeline, layout) = (self.chart(ChartId::Timeline), self.timeline().layout.read());
        let side = timeline
            .selected
            .get()
            .and_then(|it| layout.tracks.get(it.hover_info.handle.track as usize)?.side);
        side.into_iter().for_each(|side| self.side.set(side));
    }
}
