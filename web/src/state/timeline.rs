//! The view of one open trace, and its conversation with the worker.

use std::rc::Rc;
use std::time::Duration;

use flamewalk_protocol::{
    Details, Filters, Glance, Layout, Opened, Query, Reply, Request, Reshaped, Scene, SceneRequest,
    Spot, Unit,
};
use leptos::prelude::*;

use crate::browser::worker::Worker;
use crate::chart::arrangement::{Arrangement, Folds, Section, carried_folds, opening_folds};
use crate::chart::geometry::{Geometry, Target};
use crate::chart::gestures::Gesture;
use crate::chart::viewport::Viewport;
use crate::chart::{Point, Size};
use crate::paint::Colouring;

#[derive(Clone, Copy)]
pub(crate) struct Timeline {
    pub(crate) opened: RwSignal<Opened>,
    pub(crate) layout: RwSignal<Layout>,
    pub(crate) filters: RwSignal<Filters>,
    pub(crate) colouring: RwSignal<Colouring>,
    pub(crate) viewport: RwSignal<Viewport>,
    pub(crate) size: RwSignal<Size>,
    pub(crate) folds: RwSignal<Folds>,
    pub(crate) pointer: RwSignal<Option<Point>>,
    /// The latest, which may be of an earlier window. `None` until one fits the layout.
    pub(crate) scene: RwSignal<Option<Scene>>,
    pub(crate) glance: RwSignal<Option<Glance>>,
    pub(crate) selected: RwSignal<Option<Box<Details>>>,
    /// As asked for. [`Timeline::with_geometry`] limits it to what there is to scroll.
    scroll: RwSignal<f64>,
    arrangement: Memo<Arrangement>,
    awaited: RwSignal<Awaited>,
    worker: StoredValue<Rc<Worker>, LocalStorage>,
}

/// The replies that the worker owes.
#[derive(Clone, Copy, Default)]
struct Awaited {
    /// At most one, so that a slow scene never has others queueing behind it.
    scene: bool,
    /// While any is owed, the page's rows and spots are not the worker's, so it must send none.
    layouts: u32,
    selections: u32,
    /// Zoom to the selection once it has come.
    then_fit: bool,
}

impl Timeline {
    pub(crate) fn new(worker: Rc<Worker>, opened: Opened, layout: Layout) -> Timeline {
        let (viewport, folds) =
            (Viewport::whole(layout.duration), RwSignal::new(opening_folds(&layout)));
        let layout = RwSignal::new(layout);
        let timeline = Timeline {
            layout,
            filters: RwSignal::default(),
            colouring: RwSignal::new(Colouring::suited_to(&opened)),
            opened: RwSignal::new(opened),
            viewport: RwSignal::new(viewport),
            size: RwSignal::default(),
            folds,
            pointer: RwSignal::default(),
            scene: RwSignal::default(),
            glance: RwSignal::default(),
            selected: RwSignal::default(),
            scroll: RwSignal::default(),
            arrangement: Memo::new(move |_| Arrangement::new(&layout.read(), &folds.read())),
            awaited: RwSignal::default(),
            worker: StoredValue::new_local(worker),
        };
        timeline.keep_scene_fresh();
        timeline.keep_selection_in_view();
        timeline
    }

    pub(crate) fn unit(self) -> Unit {
        self.opened.read_untracked().summary.unit
    }

    pub(crate) fn with_geometry<T>(self, read: impl FnOnce(Geometry) -> T) -> T {
        let arrangement = self.arrangement.read();
        let geometry = Geometry {
            size: self.size.get(),
            viewport: self.viewport.get(),
            arrangement: &arrangement,
            scroll: 0.0,
        };
        read(Geometry { scroll: self.scroll.get().clamp(0.0, geometry.max_scroll()), ..geometry })
    }

    /// Whether the scene is of the current window, and no answer that would change the chart is owed.
    pub(crate) fn is_settled(self) -> bool {
        let awaited = self.awaited.get();
        self.missing_scene().is_none() && awaited.layouts + awaited.selections == 0
    }

    /// What is under the pointer. It keeps [`Timeline::glance`] about that.
    pub(crate) fn use_hover(self) -> Memo<Option<Target>> {
        let hover = Memo::new(move |_| self.target(self.pointer.get()?));
        Effect::new(move || match hover.get() {
            Some(Target::Frame(spot)) if self.awaited.get_untracked().layouts == 0 => {
                self.ask(Query::Glance(spot))
            }
            _ => self.glance.set(None),
        });
        hover
    }

    pub(crate) fn apply(self, gesture: Gesture) {
        untrack(|| match gesture {
            Gesture::Zoom { x, factor } => {
                let about = x
                    .or(self.pointer.get().map(|pointer| pointer.x))
                    .map_or(0.5, |x| self.screens(x));
                self.viewport.update(|viewport| *viewport = viewport.zoomed(about, factor));
            }
            Gesture::Pan { dx, dy } => {
                self.viewport.update(|viewport| *viewport = viewport.panned(self.screens(dx)));
                self.scroll_to(|geometry| geometry.scroll + dy);
            }
            Gesture::Select(point) => match self.target(point) {
                Some(Target::Frame(spot)) => self.select(Query::Select(Some(spot))),
                _ => self.apply(Gesture::Deselect),
            },
            Gesture::FitSelection if self.awaited.get().selections > 0 => {
                self.awaited.write().then_fit = true
            }
            Gesture::FitSelection => self.move_to_selection(Viewport::fitted),
            Gesture::ShowAll => self.viewport.set(Viewport::whole(self.layout.read().duration)),
            Gesture::Move(direction) => {
                self.select(Query::Move { direction, start: self.first_on_screen() })
            }
            Gesture::Deselect => self.select(Query::Select(None)),
        });
    }

    pub(crate) fn scroll_to(self, position: impl FnOnce(Geometry) -> f64) {
        self.scroll.set(untrack(|| self.with_geometry(position)));
    }

    pub(crate) fn toggle(self, section: Section) {
        self.folds.update(|folds| _ = folds.remove(&section) || folds.insert(section));
        // The header may have been stuck to the top, far below where its track starts.
        self.scroll_to(|geometry| {
            geometry
                .arrangement
                .band(section)
                .map_or(geometry.scroll, |band| band.top.min(geometry.scroll))
        });
    }

    pub(crate) fn filter(self, change: impl FnOnce(&mut Filters)) {
        self.filters.update(change);
        self.ask(Query::Filter {
            filters: self.filters.get_untracked(),
            window: self.viewport.get_untracked().bounds(),
        });
        self.awaited.write().layouts += 1;
    }

    /// Replaces a preview with more of the same trace, keeping the user's place in it.
    pub(super) fn grow(self, opened: Opened, reshaped: Reshaped) {
        let earlier = self.opened.read().summary.start - opened.summary.start;
        self.viewport
            .update(|viewport| *viewport = viewport.extended(earlier, reshaped.layout.duration));
        self.folds
            .update(|folds| *folds = carried_folds(folds, &self.layout.read(), &reshaped.layout));
        self.opened.set(opened);
        self.reshape(reshaped);
    }

    pub(super) fn hear(self, reply: Reply) {
        match reply {
            Reply::Scene(scene) => {
                self.awaited.write().scene = false;
                self.scene.set(Some(scene));
            }
            Reply::Glance(glance) => self.glance.set(glance),
            Reply::Selected(details) => {
                self.awaited.write().selections -= 1;
                details.as_ref().inspect(|details| self.unfold(details.glance.spot));
                self.selected.set(details);
                self.move_to_selection(Viewport::revealing);
                if std::mem::take(&mut self.awaited.write().then_fit) {
                    self.apply(Gesture::FitSelection);
                }
            }
            Reply::Filtered(reshaped) => {
                self.awaited.write().layouts -= 1;
                if let Some((start, end)) = reshaped.window {
                    self.viewport
                        .set(Viewport::whole(reshaped.layout.duration).between(start, end));
                }
                self.reshape(reshaped);
            }
            Reply::Progress(_) | Reply::Opened(..) | Reply::Failed(_) => {}
        }
    }

    fn reshape(self, Reshaped { layout, selected, .. }: Reshaped) {
        self.layout.set(layout);
        self.selected.set(selected);
        self.scene.set(None);
        self.glance.set(None);
    }

    fn unfold(self, spot: Spot) {
        let sections = [
            Section::Track(spot.track),
            Section::Group(self.layout.read().tracks[spot.track as usize].group),
        ];
        self.folds.maybe_update(|folds| folds.remove(&sections[0]) | folds.remove(&sections[1]));
    }

    fn missing_scene(self) -> Option<SceneRequest> {
        let wanted = self.with_geometry(|geometry| geometry.request());
        self.scene.read().as_ref().is_none_or(|scene| scene.request != wanted).then_some(wanted)
    }

    /// While a gesture goes on and the last scene still serves, a new one waits for a pause.
    fn keep_scene_fresh(self) {
        /// Longer than one frame of the display.
        const PAUSE: Duration = Duration::from_millis(22);
        Effect::new(move |_| {
            let awaited = self.awaited.get();
            let can_ask = !awaited.scene && awaited.layouts == 0 && self.size.get().width > 0.0;
            let Some(request) = self.missing_scene().filter(|_| can_ask) else { return };
            let ask = move || {
                self.ask(Query::Scene(request));
                self.awaited.write().scene = true;
            };
            let serves = self.scene.read().as_ref().is_some_and(|scene| {
                self.with_geometry(|geometry| geometry.is_served_by(&scene.request))
            });
            if !serves {
                ask();
            } else if let Ok(timer) = set_timeout_with_handle(ask, PAUSE) {
                on_cleanup(move || timer.clear());
            }
        });
    }

    /// On a narrow screen the panel takes height from the chart just as something is selected.
    fn keep_selection_in_view(self) {
        let cause = Memo::new(move |_| (self.selected_spot(), self.size.get().height));
        Effect::new(move |_| {
            cause.get().0.map(|spot| self.scroll_to(|geometry| geometry.scroll_revealing(spot)))
        });
    }

    fn move_to_selection(self, place: fn(Viewport, i64, i64) -> Viewport) {
        if let Some(Details { glance, .. }) = self.selected.read().as_deref() {
            self.viewport.update(|viewport| {
                *viewport = place(*viewport, glance.start, glance.duration.unwrap_or(0))
            });
        }
    }

    fn select(self, query: Query) {
        if self.awaited.get().layouts == 0 || query == Query::Select(None) {
            self.ask(query);
            self.awaited.write().selections += 1;
        }
    }

    fn selected_spot(self) -> Option<Spot> {
        self.selected.read().as_ref().map(|details| details.glance.spot)
    }

    fn target(self, point: Point) -> Option<Target> {
        self.with_geometry(|geometry| geometry.target(self.scene.read().as_ref()?, point))
    }

    fn first_on_screen(self) -> Option<Spot> {
        self.with_geometry(|geometry| geometry.first_frame(self.scene.read().as_ref()?))
    }

    fn screens(self, pixels: f64) -> f64 {
        pixels / self.size.get().width.max(1.0)
    }

    fn ask(self, query: Query) {
        self.worker.read_value().send(&Request::Query(query), None);
    }
}
