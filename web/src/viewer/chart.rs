//! The state of one flame chart, the timeline or a merged graph: its window, scene and selection.

use std::collections::VecDeque;
use std::time::Duration;

use flamewalk_protocol::{
    ChartId, CounterRange, Details, DiffSide, Direction, FrameHandle, HoverInfo, Layout,
    Prefetched, Query, Role, Scene, SceneRequest, SelectTarget, Side,
};
use leptos::prelude::*;

use super::prefetch::PrefetchedFrames;
use crate::chart::arrangement::{Arrangement, Folds, ROW_HEIGHT, Section, opening_folds};
use crate::chart::geometry::{Geometry, Target};
use crate::chart::gestures::Gesture;
use crate::chart::panes::{Pane, Panes};
use crate::chart::track_prefs::{Order, TrackPrefs};
use crate::chart::viewport::Viewport;
use crate::chart::{Point, Size};
use crate::client::engine::EngineClient;

#[derive(Clone, Copy)]
pub(crate) struct Chart {
    pub(crate) id: ChartId,
    pub(crate) layout: RwSignal<Layout>,
    pub(crate) viewport: RwSignal<Viewport>,
    /// Zero until it has been measured.
    pub(crate) size: RwSignal<Size>,
    pub(crate) folds: RwSignal<Folds>,
    pub(crate) track_prefs: RwSignal<TrackPrefs>,
    pub(crate) order: Memo<Order>,
    pub(crate) pointer: RwSignal<Option<Point>>,
    /// The latest scene, which may be of an earlier window. `None` after the layout changes.
    pub(crate) scene: RwSignal<Option<Scene>>,
    pub(crate) hover_info: RwSignal<Option<HoverInfo>>,
    pub(crate) selected: RwSignal<Option<Box<Details>>>,
    /// The frame that the arrow keys have reached, while the engine's reply is still on its way.
    pub(crate) predicted: RwSignal<Option<HoverInfo>>,
    prefetched: StoredValue<PrefetchedFrames>,
    /// Whether the canvas is up to date, with no replies pending.
    pub(crate) is_painted: RwSignal<bool>,
    /// The next painting is to be saved under this name.
    pub(crate) picture_name: RwSignal<Option<String>>,
    /// The engine is about to replace what this chart's handles refer to.
    pub(crate) is_blocked: Signal<bool>,
    /// Which of two runs is shown. With `None` both are, the first in the pinned pane.
    side: Signal<Option<Side>>,
    /// How far right the first run is moved, to line a frame up with its partner.
    before_offset: RwSignal<i64>,
    /// The requested scroll position of each pane, before clamping.
    pub(super) scrolls: RwSignal<[f64; 2]>,
    arrangements: Memo<[Arrangement; 2]>,
    pending: RwSignal<PendingReplies>,
    client: EngineClient,
}

/// How the window follows a selection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Framing {
    /// Pans if the frame is off screen.
    Reveal,
    /// Pans, and also zooms in if the frame is too thin to see.
    Present,
    Fit,
    Stay,
}

/// The replies that the engine has yet to send.
#[derive(Default)]
struct PendingReplies {
    /// Whether a scene is requested. Only one is at a time, so that requests never queue up.
    scene: bool,
    /// The current scene is partial, or from before the search changed.
    has_stale_scene: bool,
    /// The framing for each pending selection, oldest first.
    selections: VecDeque<Framing>,
    /// How many of the oldest of those have been predicted.
    predictions: usize,
}

impl Chart {
    pub(crate) fn new(
        id: ChartId,
        client: EngineClient,
        layout: Layout,
        side: Signal<Option<Side>>,
        is_replaced: Signal<bool>,
    ) -> Chart {
        let (folds, track_prefs) =
            (RwSignal::new(opening_folds(&layout)), RwSignal::new(TrackPrefs::opening(&layout)));
        let (viewport, layout) = (Viewport::whole(layout.duration), RwSignal::new(layout));
        let order = Memo::new(move |_| track_prefs.read().order(&layout.read(), side.get()));
        let arrangements = Memo::new(move |_| {
            let (layout, order, folds) = (layout.read(), order.read(), folds.read());
            let rest = match side.get() {
                Some(_) if track_prefs.read().is_compact => Arrangement::compact,
                Some(_) => Arrangement::new,
                None => Arrangement::ungrouped,
            };
            [
                Arrangement::ungrouped(&layout, &order.pinned, &folds),
                rest(&layout, &order.rest, &folds),
            ]
        });
        let chart = Chart {
            id,
            layout,
            viewport: RwSignal::new(viewport),
            size: RwSignal::default(),
            folds,
            track_prefs,
            order,
            pointer: RwSignal::default(),
            scene: RwSignal::default(),
            hover_info: RwSignal::default(),
            selected: RwSignal::default(),
            predicted: RwSignal::default(),
            prefetched: StoredValue::default(),
            is_painted: RwSignal::default(),
            picture_name: RwSignal::default(),
            is_blocked: Memo::new(move |_| !client.is_layout_current() || is_replaced.get()).into(),
            scrolls: RwSignal::default(),
            side,
            before_offset: RwSignal::default(),
            arrangements,
            pending: RwSignal::default(),
            client,
        };
        chart.keep_selection_in_view();
        chart
    }

    pub(crate) fn shows_both(self) -> bool {
        self.side.get().is_none()
    }

    /// The shift of the first run, or `None` unless both runs are shown. It is 0 when zoomed out
    /// fully.
    pub(crate) fn before_offset(self) -> Option<i64> {
        let is_whole = || self.viewport.get() == Viewport::whole(self.layout.read().duration);
        self.shows_both().then(|| if is_whole() { 0 } else { self.before_offset.get() })
    }

    /// Where on the axis a time of this frame's run is drawn.
    pub(crate) fn drawn_at(self, handle: FrameHandle, offset: i64) -> i64 {
        let is_before = self
            .layout
            .read()
            .tracks
            .get(handle.track as usize)
            .is_some_and(|it| it.side == Some(Side::Before));
        offset + self.before_offset().filter(|_| is_before).unwrap_or(0)
    }

    pub(crate) fn with_panes<T>(self, read: impl FnOnce(Panes) -> T) -> T {
        read(Panes::new(
            self.size.get(),
            self.viewport.get(),
            &self.arrangements.read(),
            self.scrolls.get(),
        ))
    }

    /// Keeps the scene fresh while the calling component is mounted. The returned signal is true
    /// when the scene matches the window and no pending reply would change the chart.
    pub(crate) fn use_scene(self) -> Signal<bool> {
        let missing = Memo::new(move |_| {
            let wanted = SceneRequest {
                before_offset: self.before_offset(),
                ..self.with_panes(|panes| panes.request(self.id))
            };
            let is_fresh = self.scene.read().as_ref().is_some_and(|scene| scene.request == wanted);
            (!is_fresh || self.pending.read().has_stale_scene).then_some(wanted)
        });
        Effect::new(move || {
            let can_ask =
                // The engine draws the old timeline while it applies new filters.
                !self.pending.read().scene && (self.id == ChartId::Timeline || !self.is_blocked.get()) && self.size.get().width > 0.0;
            missing.get().into_iter().filter(|_| can_ask).for_each(|request| self.fetch(request));
        });
        Signal::derive(move || {
            missing.read().is_none() && !self.is_blocked.get() && !self.is_selecting()
        })
    }

    /// Returns what is under the pointer, and keeps [`Chart::hover_info`] up to date with it.
    pub(crate) fn use_hover(self) -> Memo<Option<Target>> {
        let hover = Memo::new(move |_| self.target(self.pointer.get()?));
        Effect::new(move || match hover.get() {
            Some(Target::Frame(handle)) if !self.is_blocked.get_untracked() => {
                match self.prefetched.read_value().hover_info(handle) {
                    None => self.client.ask(Query::HoverInfo(self.id, handle)),
                    known => self.hover_info.set(known),
                }
            }
            _ => self.hover_info.set(None),
        });
        // Not while the chart moves, when the connection is needed for scenes.
        let is_wanted = Memo::new(move |_| {
            self.client.is_remote() && self.pointer.get().is_some() && self.is_painted.get()
        });
        Effect::new(move || {
            let hovered = is_wanted.get().then(|| hover.get().and_then(Target::frame));
            if let (Some(hovered), Some(scene)) = (hovered, &*self.scene.read_untracked()) {
                let missing = self.prefetched.write_value().take_missing(scene, hovered);
                (!missing.is_empty()).then(|| self.client.ask(Query::Prefetch(self.id, missing)));
            }
        });
        hover
    }

    /// The reply may be about a frame that the pointer has left for a prefetched one.
    pub(crate) fn on_hover_info(self, hover_info: Option<HoverInfo>) {
        let hovered = self.pointer.get().and_then(|point| self.target(point)?.frame());
        self.hover_info
            .set(hovered.and_then(|it| self.prefetched.read_value().hover_info(it)).or(hover_info));
    }

    pub(crate) fn on_prefetched(self, frames: Vec<Prefetched>) {
        self.prefetched.write_value().add(frames);
    }

    /// Shows at once where an arrow key leads, if that has been prefetched.
    fn predict(self, direction: Direction) -> Option<()> {
        let is_known = self.pending.read().predictions == self.pending.read().selections.len();
        let from = self
            .predicted
            .get()
            .or_else(|| Some(self.selected.read().as_ref()?.hover_info.clone()));
        let from = from.filter(|_| is_known && !self.shows_both() && !self.is_blocked.get())?;
        let next = self.prefetched.read_value().neighbour(from.handle, direction)?;
        self.uncover(next.handle);
        self.viewport.update(|it| *it = it.revealing(next.start, next.duration.unwrap_or(0)));
        self.predicted.set(Some(next));
        self.pending.write().predictions += 1;
        Some(())
    }

    pub(crate) fn apply(self, gesture: Gesture) {
        untrack(|| match gesture {
            Gesture::Zoom { x, factor } => {
                let about = x
                    .or(self.pointer.get().map(|pointer| pointer.x))
                    .map_or_else(|| self.middle_of_selection().unwrap_or(0.5), |x| self.screens(x));
                self.viewport.update(|viewport| *viewport = viewport.zoomed(about, factor));
            }
            Gesture::Pan { dx, dy, y } => {
                self.viewport.update(|viewport| *viewport = viewport.panned(self.screens(dx)));
                let pane = y.map_or(Pane::Rest, |y| self.with_panes(|panes| panes.scrolled_at(y)));
                self.scroll_to(pane, |geometry| geometry.scroll + dy);
            }
            Gesture::Select(point) => match self.target(point) {
                Some(Target::Frame(handle)) => {
                    self.select(SelectTarget::Handle(handle), Framing::Reveal)
                }
                _ => match self.derived_target(point) {
                    Some(target) => self.select(target, Framing::Reveal),
                    None => self.select(SelectTarget::Nothing, Framing::Stay),
                },
            },
            Gesture::FitSelection if self.is_selecting() => {
                _ = self.pending.write().selections.back_mut().map(|it| *it = Framing::Fit)
            }
            Gesture::FitSelection => self.frame_selection(Framing::Fit),
            Gesture::ShowAll => self.viewport.set(Viewport::whole(self.layout.read().duration)),
            Gesture::Move(direction) => {
                let start = self.with_panes(|panes| panes.first_frame(self.scene.read().as_ref()?));
                let framing = self.predict(direction).map_or(Framing::Reveal, |()| Framing::Stay);
                self.select(SelectTarget::Neighbour { direction, start }, framing)
            }
        });
    }

    /// The middle of the part of the selection that is on screen, as a share of the window.
    fn middle_of_selection(self) -> Option<f64> {
        let HoverInfo { handle, start, duration, .. } = self.selected.read().as_ref()?.hover_info;
        let place = |offset| self.viewport.get().place(self.drawn_at(handle, offset));
        let (left, right) = (place(start).max(0.0), place(start + duration.unwrap_or(0)).min(1.0));
        (left <= right).then_some(left.midpoint(right))
    }

    /// Keeps the tracks whose names have this text, and goes back to the first of them.
    pub(crate) fn filter_tracks(self, text: String) {
        self.track_prefs.update(|it| (it.name_filter, it.also) = (text, Default::default()));
        self.scrolls.set([0.0; 2]);
    }

    pub(crate) fn select(self, target: SelectTarget, framing: Framing) {
        if !self.is_blocked.get_untracked() || target == SelectTarget::Nothing {
            self.client.ask(Query::Select(self.id, target));
            self.pending.write().selections.push_back(framing);
            if self.id == ChartId::Timeline && self.client.is_remote() {
                self.client.ask(Query::PrefetchNeighbours);
            }
        }
    }

    pub(crate) fn is_selecting(self) -> bool {
        !self.pending.read().selections.is_empty()
    }

    /// The screen position just under the selected frame.
    pub(crate) fn selection_point(self) -> Option<Point> {
        let HoverInfo { handle, start, .. } = self.selected.read().as_ref()?.hover_info;
        let group = self.layout.read().tracks.get(handle.track as usize)?.group;
        self.with_panes(|panes| {
            Some(Point {
                x: panes.get(Pane::Rest).x(self.drawn_at(handle, start)).max(0.0),
                y: panes.y_of(handle, group)? + ROW_HEIGHT / 2.0,
            })
        })
    }

    /// Converts a distance from the left edge, in pixels, to an offset on the axis.
    pub(crate) fn offset_at(self, x: f64) -> i64 {
        self.viewport.get().offset_at(self.screens(x))
    }

    pub(crate) fn scroll_to(self, pane: Pane, position: impl FnOnce(Geometry) -> f64) {
        let position = untrack(|| self.with_panes(|panes| position(panes.get(pane))));
        self.scrolls.write()[pane as usize] = position;
    }

    pub(crate) fn show_header(self, section: Section) {
        self.scroll_to(self.pane_of(section), |geometry| geometry.scroll_to_header(section));
    }

    pub(crate) fn toggle(self, section: Section) {
        self.folds.update(|folds| _ = folds.remove(&section) || folds.insert(section));
        // The header may have been stuck to the top, far below where its track starts.
        self.scroll_to(self.pane_of(section), |geometry| {
            geometry
                .arrangement
                .band(section)
                .map_or(geometry.scroll, |band| band.top.min(geometry.scroll))
        });
    }

    /// Replaces the layout, which invalidates every earlier row and handle.
    pub(crate) fn set_layout(self, layout: Layout, selected: Option<Box<Details>>) {
        self.layout.set(layout);
        self.selected.set(selected);
        self.scene.set(None);
        self.hover_info.set(None);
        self.predicted.set(None);
        self.prefetched.set_value(PrefetchedFrames::default());
    }

    /// Back to the top, showing everything.
    pub(crate) fn start_over(self) {
        self.scrolls.set([0.0; 2]);
        self.apply(Gesture::ShowAll);
    }

    pub(crate) fn expire_scene(self) {
        self.pending.write().has_stale_scene = true;
    }

    pub(crate) fn on_scene(self, scene: Scene) {
        self.pending
            .update(|pending| (pending.scene, pending.has_stale_scene) = (false, scene.is_partial));
        self.scene.set(Some(scene));
    }

    pub(crate) fn on_selected(self, details: Option<Box<Details>>) {
        let framing = self.pending.write().selections.pop_front().unwrap_or(Framing::Stay);
        self.pending.update(|pending| pending.predictions = pending.predictions.saturating_sub(1));
        if self.pending.read().predictions == 0 {
            self.predicted.set(None);
        }
        details.as_ref().filter(|_| framing != Framing::Stay).inspect(|it| {
            self.partners(it).into_iter().flatten().for_each(|frame| self.uncover(frame.handle));
            self.uncover(it.hover_info.handle);
        });
        self.selected.set(details);
        self.frame_selection(framing);
    }

    /// Takes a selection that was made in another view, so that it shows when the user comes back.
    pub(crate) fn adopt_selection(self, details: Option<Box<Details>>) {
        self.pending.write().selections.push_front(Framing::Present);
        self.on_selected(details);
    }

    /// Requests a scene. If the last scene is still usable, waits for a pause in the gesture first.
    fn fetch(self, request: SceneRequest) {
        /// Longer than one frame of the display.
        const PAUSE: Duration = Duration::from_millis(22);
        let serves = self
            .scene
            .read()
            .as_ref()
            .filter(|scene| {
                !scene.is_partial && scene.request.before_offset == request.before_offset
            })
            .is_some_and(|scene| {
                self.with_panes(|panes| {
                    panes.get(Pane::Rest).is_served_by(&scene.request, &request)
                })
            });
        let ask = move || {
            self.client.ask(Query::Scene(request));
            self.pending.write().scene = true;
        };
        if !serves {
            ask();
        } else if let Ok(timer) = set_timeout_with_handle(ask, PAUSE) {
            on_cleanup(move || timer.clear());
        }
    }

    pub(super) fn uncover(self, handle: FrameHandle) {
        let layout = self.layout.read();
        let Some(track) = layout.tracks.get(handle.track as usize) else { return };
        self.track_prefs.maybe_update(|track_prefs| track_prefs.reveal(&layout, handle.track));
        self.folds.maybe_update(|folds| {
            folds.remove(&Section::Track(handle.track)) | folds.remove(&Section::Group(track.group))
        });
        self.scroll_to_handle(handle);
    }

    /// On a narrow screen the panel takes height from the chart just as something is selected.
    fn keep_selection_in_view(self) {
        let height = Memo::new(move |_| self.size.get().height);
        Effect::new(move || {
            let handle =
                self.selected.read_untracked().as_ref().map(|details| details.hover_info.handle);
            let has_room = height.get() > 0.0;
            handle.filter(|_| has_room).inspect(|&handle| self.scroll_to_handle(handle));
        });
    }

    fn scroll_to_handle(self, handle: FrameHandle) {
        if self.size.get_untracked().height > 0.0 {
            self.scroll_to(self.pane_of(Section::Track(handle.track)), |geometry| {
                geometry.scroll_revealing(handle)
            });
        }
    }

    fn frame_selection(self, framing: Framing) {
        let place = match framing {
            Framing::Reveal => Viewport::revealing,
            Framing::Present => Viewport::presenting,
            Framing::Fit => Viewport::fitted,
            Framing::Stay => return,
        };
        let Some(details) = self.selected.get() else { return };
        let (hover_info, pair) = (&details.hover_info, self.partners(&details));
        let (mut start, mut duration) = (hover_info.start, hover_info.duration.unwrap_or(0));
        let drawn = self.drawn_at(hover_info.handle, start);
        if let [Some(before), Some(after)] = pair {
            (start, duration) = (after.start, before.duration.max(after.duration));
        }
        // What was clicked stays under the pointer, and the other run moves to meet it.
        self.before_offset
            .set(pair[0].map_or(self.before_offset.get(), |before| start - before.start));
        self.viewport.update(|viewport| {
            *viewport =
                place(viewport.panned((start - drawn) as f64 / viewport.span()), start, duration)
        });
    }

    fn partners(self, details: &Details) -> [Option<DiffSide>; 2] {
        details.frame_diff.as_ref().filter(|_| self.shows_both()).map_or([None; 2], |it| it.frames)
    }

    fn pane_of(self, section: Section) -> Pane {
        untrack(|| self.with_panes(|panes| panes.holding(section)))
    }

    fn target(self, point: Point) -> Option<Target> {
        self.with_panes(|panes| panes.target(self.scene.read().as_ref()?, point))
    }

    /// What a click selects where there is no frame: a GPU's idle gap, or the operator behind a level
    /// of memory.
    fn derived_target(self, point: Point) -> Option<SelectTarget> {
        /// A peak may be thinner than a pixel.
        const SLOP: f64 = 4.0;
        let track = self.with_panes(|panes| panes.track_at(point))?;
        let own = self.layout.read().tracks.get(track as usize)?.clone();
        let has_any = own.is_stream
            || matches!(
                own.role,
                Role::Utilization | Role::Counter(CounterRange { is_memory: true, .. })
            );
        let shift = self.drawn_at(FrameHandle { track, row: 0, index: 0 }, 0);
        let [from, to] = [-SLOP, SLOP].map(|by| self.offset_at(point.x + by) - shift);
        has_any.then_some(SelectTarget::Within { track, span: (from, to) })
    }

    fn screens(self, pixels: f64) -> f64 {
        pixels / self.size.get().width.max(1.0)
    }
}
