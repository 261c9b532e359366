//! Saves a viewer's state into a link, and restores it from a link.

use flamewalk_protocol::{
    ChartId, Field, ListAction, SelectTarget, Selection, Side, Tab, TextView, Tracks, ViewState,
    WindowEdge,
};
use leptos::prelude::*;

use super::Viewer;
use super::chart::{Chart, Framing};
use super::list::List;
use crate::chart::track_prefs::TrackPrefs;
use crate::chart::viewport::Viewport;
use crate::paint::Colouring;

/// The stages of restoring a link. Each waits for the engine's replies to the previous stage.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Range,
    Selection,
    Window,
}

impl Viewer {
    /// The state to put in a link. Settings that are at their defaults are left out.
    pub(crate) fn view_state(self) -> ViewState {
        let (mut view, info) = (ViewState::default(), self.info.read());
        let graph = self.chart_in_use().filter(|chart| chart.id == ChartId::Merged);
        view.tab = Some(self.tab.get()).filter(|&tab| tab != Tab::first(&info) || tab == Tab::Runs);
        (view.window, view.graph_window) = (window_of(self.timeline()), graph.and_then(window_of));
        (view.range, view.search, view.filters) =
            (self.range.get(), self.search.get(), self.filters.get());
        // Always record the alignment, or Back would keep an alignment that was chosen later.
        view.filters.alignment = view.filters.alignment.or(self.timeline().layout.read().alignment);
        (view.chosen, view.tracks) = (self.chosen(graph), self.tracks());
        view.colours_by_kind = Some(self.colouring.get())
            .filter(|&it| it != Colouring::suited_to(&info))
            .map(|it| it == Colouring::Kind);
        view.side = Some(self.side.get()).filter(|&side| side == Side::Before);
        view.text_view = Some(self.code.text_view.get()).filter(|&it| it != TextView::Diff);
        view.notes = self.notes.written();
        self.views.all.get_value().iter().for_each(|tab| tab.save(&mut view));
        view
    }

    fn chosen(self, graph: Option<Chart>) -> Selection {
        let mut chosen = Selection::default();
        if let Some(details) = self.timeline().selected.get() {
            let (hover_info, layout) = (details.hover_info, self.timeline().layout.read());
            chosen.track =
                layout.tracks.get(hover_info.handle.track as usize).map(|track| track.id.clone());
            (chosen.instant, chosen.at) = details
                .path
                .is_none()
                .then_some((
                    details.name_without_value.unwrap_or(hover_info.function.name),
                    hover_info.start,
                ))
                .unzip();
            chosen.frame = details.path;
        }
        let node = graph.and_then(|graph| graph.selected.get());
        chosen.node = node.and_then(|it| it.stack());
        chosen
    }

    fn tracks(self) -> Tracks {
        let (track_prefs, layout) =
            (self.timeline().track_prefs.read(), self.timeline().layout.read());
        let list = |ids: Vec<String>| Some(ids).filter(|ids| !ids.is_empty());
        let ids = layout.tracks.iter().map(|track| track.id.clone());
        let mut order: Vec<String> =
            ids.clone().filter(|id| track_prefs.places.contains_key(id)).collect();
        order.sort_by_key(|id| track_prefs.places[id]);
        Tracks {
            only: track_prefs.only.clone(),
            named: track_prefs.name_filter.clone(),
            hidden: list(ids.filter(|id| track_prefs.hidden.contains(id)).collect()),
            pinned: list(track_prefs.pinned.clone()),
            also: list(track_prefs.also.iter().cloned().collect()),
            order: list(order),
            is_compact: track_prefs.is_compact,
            is_busiest_first: Some(track_prefs.busiest_first)
                .filter(|&it| it != TrackPrefs::opening(&layout).busiest_first),
        }
    }

    /// The view's notes are added to those that are here.
    pub(crate) fn restore(self, mut view: ViewState) {
        self.notes.merge(std::mem::take(&mut view.notes));
        let (info, timeline) = (self.info.get_untracked(), self.timeline());
        // A link to Runs says so. One with a view but no tab is to Compare, as for any other pair.
        let is_to_compare = Tab::first(&info) == Tab::Runs && view != ViewState::default();
        // A link that selects a row or a stack, and has no label, selects it by its name.
        let selects_by_name = view.chosen.function().is_some() || view.chosen.node.is_some();
        let default =
            info.default_label.clone().map(|it| if selects_by_name { Field::Name } else { it });
        view.filters.labelling.by = view.filters.labelling.by.or(default);
        let first = if is_to_compare { Tab::Compare } else { Tab::first(&info) };
        self.tab.set(view.tab.filter(|tab| tab.is_offered(&info)).unwrap_or(first));
        self.search.set(view.search.clone());
        self.code.text_view.set(view.text_view.unwrap_or(TextView::Diff));
        let colouring = view
            .colours_by_kind
            .map(|by_kind| if by_kind { Colouring::Kind } else { Colouring::Module });
        self.colouring.set(colouring.unwrap_or(Colouring::suited_to(&info)));
        self.side.set(view.side.filter(|_| !info.sides.is_empty()).unwrap_or_default());
        self.views.all.get_value().iter().for_each(|tab| tab.restore(&view));
        let Tracks { only, named, hidden, pinned, also, order, is_busiest_first, is_compact } =
            view.tracks.clone();
        timeline.track_prefs.set(TrackPrefs {
            name_filter: named,
            is_compact: is_compact && info.gpu.devices > 0,
            only: only
                .filter(|id| timeline.layout.read_untracked().tracks.iter().any(|it| it.id == *id)),
            hidden: hidden.into_iter().flatten().collect(),
            pinned: pinned.unwrap_or_default(),
            also: also.into_iter().flatten().collect(),
            places: order.into_iter().flatten().zip(0..).collect(),
            busiest_first: is_busiest_first
                .unwrap_or(TrackPrefs::opening(&timeline.layout.read_untracked()).busiest_first),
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
                Stage::Range => !self.client.is_layout_current(),
                _ => {
                    is_busy(self.timeline())
                        || graph.is_some_and(is_busy)
                        || self.current_view().is_busy()
                        || graph.is_some() && self.search_job.is_pending()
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
        let (timeline, Selection { track, frame, instant, at, node, .. }) =
            (self.timeline(), view.chosen.clone());
        set_window(timeline, view.window);
        match stage {
            Stage::Range => {
                self.range.set(view.range);
                self.views.all.get_value().iter().for_each(|tab| tab.restore_selection(view));
                Some(Stage::Selection)
            }
            Stage::Selection => {
                let target = match (track, frame, instant.zip(at)) {
                    (Some(track), Some(path), _) => SelectTarget::Frame { track, path },
                    (Some(track), _, Some((name, at))) => SelectTarget::Instant { track, name, at },
                    _ => SelectTarget::Nothing,
                };
                // The user may have hidden the track of their own selection.
                let is_own = self.wanted_arrangement.read_value().is_some();
                timeline.select(target, if is_own { Framing::Stay } else { Framing::Reveal });
                graph.inspect(|graph| {
                    graph.select(
                        node.map_or(SelectTarget::Nothing, SelectTarget::Stack),
                        Framing::Reveal,
                    )
                });
                Some(Stage::Window)
            }
            Stage::Window => {
                self.arrange_timeline();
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

fn window_of(chart: Chart) -> Option<[WindowEdge; 2]> {
    let whole = Viewport::whole(chart.layout.read().duration);
    Some(chart.viewport.get().edges()).filter(|&edges| edges != whole.edges())
}

fn set_window(chart: Chart, window: Option<[WindowEdge; 2]>) {
    let whole = Viewport::whole(chart.layout.read().duration);
    chart.viewport.set(window.map_or(whole, |edges| whole.at_edges(edges)));
}
