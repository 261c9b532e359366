//! What the user has chosen to see of two runs.

use flamewalk_protocol::{Answer, Change, ChartId, Compared, Goal, Measure, Opened, Side};
use leptos::prelude::*;

use super::Viewer;
use super::chart::Framing;
use flamewalk_protocol::Tab;

#[derive(Clone, Copy, Default)]
pub(crate) struct Comparing {
    /// The run that the other views show.
    pub(crate) side: RwSignal<Side>,
    pub(crate) is_differential: RwSignal<bool>,
    /// The table of names, not the changes. With `None`, whichever has more to say.
    pub(crate) lists_names: RwSignal<Option<bool>>,
    pub(crate) only: RwSignal<Option<Change>>,
    pub(crate) order: RwSignal<Measure>,
}

pub(crate) fn compared(
    answer: &Option<(flamewalk_protocol::Question, Answer)>,
) -> Option<Compared> {
    if let Some((_, Answer::Compared(compared))) = answer { Some(compared.clone()) } else { None }
}

impl Viewer {
    pub(crate) fn compared(self) -> Option<Compared> {
        compared(&self.comparison.last.read())
    }

    /// Of the one run that the view in hand shows, if it shows one of two.
    pub(crate) fn contents(self) -> Opened {
        let opened = self.opened.read();
        let side = opened.sides.get(self.comparing.side.get() as usize);
        side.filter(|_| self.tab.get() != Tab::Compare).unwrap_or(&opened).clone()
    }

    /// How many each has under the filters, as `39 → 41`.
    pub(crate) fn frames_of_runs(self) -> String {
        let layout = self.timeline().layout.read();
        let count = |side| {
            layout.tracks.iter().filter(|it| it.side == Some(side)).map(|it| it.frames).sum()
        };
        [Side::Before, Side::After].map(|side| flamewalk_protocol::grouped(count(side))).join(" → ")
    }

    /// The selection goes over to its partner.
    pub(crate) fn show_side(self, side: Side) {
        let timeline = self.timeline();
        let partner = timeline.selected.get().and_then(|it| it.contrast?.frames[side as usize]);
        self.comparing.side.set(side);
        timeline.shelf.maybe_update(|shelf| shelf.only.take().is_some());
        timeline.select(partner.map_or(Goal::Nothing, |it| Goal::Spot(it.spot)), Framing::Reveal);
    }

    /// For leaving the view that shows both.
    pub(crate) fn show_side_of_selection(self) {
        let (timeline, layout) = (self.chart(ChartId::Timeline), self.timeline().layout.read());
        let side = timeline
            .selected
            .get()
            .and_then(|it| layout.tracks.get(it.glance.spot.track as usize)?.side);
        side.into_iter().for_each(|side| self.comparing.side.set(side));
    }
}
