//! A viewer's state as a link holds it, and the way back from that.

use flamewalk_protocol::{ChartId, Chosen, Edge, Goal, ListAction, Side, Tab, Tracks, ViewState};
use leptos::prelude::*;

use super::Viewer;
use super::chart::{Chart, Framing};
use super::list::List;
use crate::chart::shelf::Shelf;
use crate::chart::viewport::Viewport;
use crate::paint::Colouring;

/// Each needs the worker's answers to the one before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Range,
    Selection,
    Window,
}

impl Viewer {
    /// What is as the trace would open anyway is left out.
    pub(crate) fn view(self) -> ViewState {
        let (mut view, opened) = (ViewState::default(), self.opened.read());
        let graph = self.chart_in_use().filter(|chart| chart.id == ChartId::Merged);
        view.tab = Some(self.tab.get()).filter(|&tab| tab != Tab::first(&opened));
        (view.window, view.graph_window) = (window_of(self.timeline()), graph.and_then(window_of));
        (view.range, view.search, view.filters) =
            (self.range.get(), self.search.get(), self.filters.get());
        // Or going back to this entry would leave the files as they were aligned later.
        view.filters.alignment = view.filters.alignment.or(self.timeline().layout.read().alignment);
        (view.chosen, view.tracks) = (self.chosen(graph), self.tracks());
        view.colours_by_kind = Some(self.colouring.get())
            .filter(|&it| it != Colouring::suited_to(&opened))
            .map(|it| it == Colouring::Kind);
        view.side = Some(self.side.get()).filter(|&side| side == Side::Before);
        self.views.all.get_value().iter().for_each(|tab| tab.save(&mut view));
        view
    }

    fn chosen(self, graph: Option<Chart>) -> Chosen {
        let mut chosen = Chosen::default();
        if let Some(details) = self.timeline().selected.get() {
            let (glance, layout) = (details.glance, self.timeline().layout.read());
            chosen.track =
                layout.tracks.get(glance.handle.track as usize).map(|track| track.id.clone());
            (chosen.instant, chosen.at) =
                details.path.is_none().then_some((glance.function.name, glance.start)).unzip();
            chosen.frame = details.path;
        }
        let node = graph.and_then(|graph| graph.selected.get());
        chosen.node = node.and_then(|it| it.stack());
        chosen
    }

    fn tracks(self) -> Tracks {
        let (shelf, layout) = (self.timeline().shelf.read(), self.timeline().layout.read());
        let list = |ids: Vec<String>| Some(ids).filter(|ids| !ids.is_empty());
        let ids = layout.tracks.iter().map(|track| track.id.clone());
        let mut order: Vec<String> =
            ids.clone().filter(|id| shelf.places.contains_key(id)).collect();
        order.sort_by_key(|id| shelf.places[id]);
        Tracks {
            only: shelf.only.clone(),
            named: shelf.name_filter.clone(),
            hidden: list(ids.filter(|id| shelf.hidden.contains(id)).collect()),
            pinned: list(shelf.pinned.clone()),
            order: list(order),
            is_busiest_first: Some(shelf.busiest_first)
                .filter(|&it| it != Shelf::opening(&layout).busiest_first),
        }
    }

    pub(crate) fn restore(self, view: ViewState) {
        let (opened, timeline) = (self.opened.get_untracked(), self.timeline());
        self.tab.set(view.tab.filter(|tab| tab.is_offered(&opened)).unwrap_or(Tab::first(&opened)));
        self.search.set(view.search.clone());
        let colouring = view
            .colours_by_kind
            .map(|by_kind| if by_kind { Colouring::Kind } else { Colouring::Module });
        self.colouring.set(colouring.unwrap_or(Colouring::suited_to(&opened)));
        self.side.set(view.side.filter(|_| !opened.sides.is_empty()).unwrap_or_default());
        self.views.all.get_value().iter().for_each(|tab| tab.restore(&view));
        let Tracks { only, named, hidden, pinned, order, is_busiest_first } = view.tracks.clone();
        timeline.shelf.set(Shelf {
            name_filter: named,
            only: only
                .filter(|id| timeline.layout.read_untracked().tracks.iter().any(|it| it.id == *id)),
            hidden: hidden.into_iter().flatten().collect(),
            pinned: pinned.unwrap_or_default(),
            places: order.into_iter().flatten().zip(0..).collect(),
            busiest_first: is_busiest_first
                .unwrap_or(Shelf::opening(&timeline.layout.read_untracked()).busiest_first),
        });
        if view.filters != self.filters.get_untracked() {
            self.filter(|filters| *filters = view.filters.clone());
        }
        self.restoring.set(Some((view, Stage::Range)));
    }

    pub(crate) fn keep_restoring(self) {
        Effect::new(move || {
            let Some((view, stage)) = self.restoring.get() else { return };
            let graph = self.chart_in_use().filter(|chart| chart.id == ChartId::Merged);
            let is_busy = |chart: Chart| chart.is_blocked.get() || chart.is_selecting();
            let is_waiting = match stage {
                Stage::Range => !self.line.is_clear(),
                _ => {
                    is_busy(self.timeline())
                        || graph.is_some_and(is_busy)
                        || self.shown().is_busy()
                        || graph.is_some() && self.searching.is_pending()
                        || self.list_in_use().is_some_and(List::is_pending)
                }
            };
            if !is_waiting {
                self.restoring
                    .set(untrack(|| self.advance(&view, stage, graph)).map(|next| (view, next)));
            }
        });
    }

    /// Returns the next stage, if there is one.
    fn advance(self, view: &ViewState, stage: Stage, graph: Option<Chart>) -> Option<Stage> {
        let (timeline, Chosen { track, frame, instant, at, node, .. }) =
            (self.timeline(), view.chosen.clone());
        set_window(timeline, view.window);
        match stage {
            Stage::Range => {
                self.range.set(view.range);
                self.views.all.get_value().iter().for_each(|tab| tab.restore_selection(view));
                Some(Stage::Selection)
            }
            Stage::Selection => {
                let goal = match (track, frame, instant.zip(at)) {
                    (Some(track), Some(path), _) => Goal::Frame { track, path },
                    (Some(track), _, Some((name, at))) => Goal::Instant { track, name, at },
                    _ => Goal::Nothing,
                };
                timeline.select(goal, Framing::Reveal);
                graph.inspect(|graph| {
                    graph.select(node.map_or(Goal::Nothing, Goal::Stack), Framing::Reveal)
                });
                Some(Stage::Window)
            }
            Stage::Window => {
                graph.inspect(|&graph| set_window(graph, view.graph_window));
                if let Some((list, name)) = self.list_in_use().zip(view.chosen.group.clone()) {
                    list.act(ListAction::Find(name));
                }
                let is_lost =
                    |is_wanted: bool, chart: Chart| is_wanted && chart.selected.read().is_none();
                if is_lost(track.is_some(), timeline)
                    || graph.is_some_and(|graph| is_lost(node.is_some(), graph))
                {
                    self.notice.set(Some(
                        "The frame that the link selects is not in this trace.".to_owned(),
                    ));
                }
                None
            }
        }
    }
}

fn window_of(chart: Chart) -> Option<[Edge; 2]> {
    let whole = Viewport::whole(chart.layout.read().duration);
    Some(chart.viewport.get().edges()).filter(|&edges| edges != whole.edges())
}

fn set_window(chart: Chart, window: Option<[Edge; 2]>) {
    let whole = Viewport::whole(chart.layout.read().duration);
    chart.viewport.set(window.map_or(whole, |edges| whole.at_edges(edges)));
}
