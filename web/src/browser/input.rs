//! Turns the chart's DOM events into gestures.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::chart::Point;
use crate::chart::gestures::{Click, Gesture, Pointers, Wheel, for_key};

/// Relative to the element that is listening.
pub(crate) fn position(event: &MouseEvent) -> Point {
    let Some(listener) = event.current_target() else { return Point::default() };
    let bounds = listener.unchecked_into::<Element>().get_bounding_client_rect();
    Point {
        x: f64::from(event.client_x()) - bounds.left(),
        y: f64::from(event.client_y()) - bounds.top(),
    }
}

/// Keeps a drag going when the pointer leaves the element that it started on.
pub(crate) fn capture(event: &PointerEvent) {
    let _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
}

fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}

/// Keeps `hover` at the mouse while it is over `stage` and not dragging. Returns whether it is.
pub(crate) fn use_gestures(
    stage: NodeRef<html::Div>,
    hover: RwSignal<Option<Point>>,
    apply: impl Fn(Gesture) + Copy + 'static,
) -> Signal<bool> {
    let pointers = RwSignal::new(Pointers::default());
    let _ = use_event_listener(stage, ev::wheel, move |event| {
        event.prevent_default();
        apply(wheel(&event).into());
    });
    let _ = use_event_listener(stage, ev::pointerdown, move |event| {
        if event.button() == 0 && !is_within(&event, ".scrollbar") {
            capture(&event);
            pointers.write().press(event.pointer_id(), position(&event));
        }
    });
    let _ = use_event_listener(stage, ev::pointermove, move |event| {
        let at = position(&event);
        let gestures = pointers.write().moved(event.pointer_id(), at);
        gestures.into_iter().for_each(apply);
        hover.set(Some(at).filter(|_| event.buttons() == 0 && event.pointer_type() != "touch"));
    });
    let last_click = StoredValue::new(None::<Click>);
    let _ = use_event_listener(window(), ev::pointerup, move |event| {
        // A header can be dragged like the rest of the chart, but a click on it is its own.
        let gesture =
            pointers.write().release(event.pointer_id()).filter(|_| !is_within(&event, "button"));
        let at = Point { x: event.client_x().into(), y: event.client_y().into() };
        let (click, first) =
            (Click { at, time_ms: event.time_stamp() }, last_click.write_value().take());
        if first.is_some_and(|first| click.doubles(first)) {
            apply(Gesture::FitSelection);
        } else if let Some(gesture) = gesture {
            last_click.set_value(Some(click));
            apply(gesture);
        }
    });
    let _ = use_event_listener(stage, ev::pointercancel, move |event| {
        pointers.write().cancel(event.pointer_id())
    });
    let _ = use_event_listener(stage, ev::pointerleave, move |_| hover.set(None));
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        if let Some(gesture) = for_key(&event.key()).filter(|_| is_for_the_chart(&event)) {
            event.prevent_default();
            apply(gesture);
        }
    });
    Memo::new(move |_| pointers.read().is_dragging()).into()
}

pub(crate) fn wheel(event: &WheelEvent) -> Wheel {
    Wheel {
        x: position(event).x,
        dx: event.delta_x(),
        dy: event.delta_y(),
        by_line: event.delta_mode() != WheelEvent::DOM_DELTA_PIXEL,
        zooms: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
    }
}

/// Browser shortcuts, a menu's arrow keys and whatever lies over the chart come first.
fn is_for_the_chart(event: &KeyboardEvent) -> bool {
    let is_shortcut = event.ctrl_key() || event.meta_key() || event.alt_key();
    let steers_a_menu = event.key().len() > 1 && is_within(event, "select");
    let overlay =
        if event.key() == "Escape" { ":popover-open, [role=alert]" } else { ":popover-open" };
    !(is_shortcut || steers_a_menu || matches!(document().query_selector(overlay), Ok(Some(_))))
}
