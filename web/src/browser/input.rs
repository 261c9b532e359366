//! Turns the chart's DOM events into gestures.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::chart::Point;
use crate::chart::geometry::RULER_HEIGHT;
use crate::chart::gestures::{Click, DRAG_DISTANCE, Gesture, Pointers, Wheel};

/// The pointer's position, relative to the element that is listening.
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

pub(crate) fn client(event: &MouseEvent) -> Point {
    Point { x: event.client_x().into(), y: event.client_y().into() }
}

/// Where in the window a menu that belongs to the event's target goes.
pub(crate) fn below_target(event: &Event) -> Point {
    let bounds = event_target::<Element>(event).get_bounding_client_rect();
    Point { x: bounds.left(), y: bounds.bottom() }
}

pub(crate) fn is_typing(event: &Event) -> bool {
    is_within(event, "input:not([type=checkbox]), textarea, dialog")
}

/// The menu key, or Shift + F10.
pub(crate) fn asks_for_menu(event: &KeyboardEvent) -> bool {
    event.key() == "ContextMenu" || event.key() == "F10" && event.shift_key()
}

pub(crate) fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|element| matches!(element.closest(selector), Ok(Some(_))))
}

/// A browser sends a tap to any button that is near the finger, but the event keeps the true position.
pub(crate) fn is_on_button(event: &MouseEvent) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.and_then(|it| it.closest("button").ok()?).is_some_and(|button| {
        let (bounds, at) = (button.get_bounding_client_rect(), client(event));
        (bounds.left().floor()..=bounds.right()).contains(&at.x)
            && (bounds.top().floor()..bounds.bottom()).contains(&at.y)
    })
}

/// Passes gestures to `apply`, and keeps `hover` at the mouse's position unless it is dragging. If
/// `mark` is set, a drag with Shift or on the ruler passes its two ends to `mark` instead of
/// panning. Returns whether a drag is in progress.
pub(crate) fn use_gestures(
    stage: NodeRef<html::Div>,
    hover: RwSignal<Option<Point>>,
    apply: impl Fn(Gesture) + Copy + 'static,
    mark: Option<Callback<(f64, f64)>>,
) -> Signal<bool> {
    // Where a range selection began, and whether it has moved far enough to count as a drag.
    let marking = StoredValue::new(None::<(f64, bool)>);
    let pointers = RwSignal::new(Pointers::default());
    let _ = use_event_listener(stage, ev::wheel, move |event| {
        event.prevent_default();
        apply(wheel(&event).into());
    });
    let _ = use_event_listener(stage, ev::pointerdown, move |event| {
        if event.button() == 0 && !is_within(&event, ".scrollbar") {
            capture(&event);
            let at = position(&event);
            let marks = mark.is_some() && (event.shift_key() || at.y < RULER_HEIGHT);
            marking.set_value(marks.then_some((at.x, false)));
            pointers.write().press(event.pointer_id(), at);
        }
    });
    let _ = use_event_listener(stage, ev::pointermove, move |event| {
        let at = position(&event);
        let gestures = pointers.write().moved(event.pointer_id(), at);
        match (mark, marking.get_value().filter(|_| event.buttons() != 0)) {
            (Some(mark), Some((from, is_drag)))
                if is_drag || (at.x - from).abs() >= DRAG_DISTANCE =>
            {
                marking.set_value(Some((from, true)));
                mark.run((from, at.x));
            }
            (_, Some(_)) => {}
            (_, None) => gestures.into_iter().for_each(apply),
        }
        hover.set(Some(at).filter(|_| event.buttons() == 0 && event.pointer_type() != "touch"));
    });
    let last_click = StoredValue::new(None::<Click>);
    let _ = use_event_listener(window(), ev::pointerup, move |event| {
        marking.set_value(None);
        // Dragging a header pans the chart, but a click on a header is left to its button.
        let gesture =
            pointers.write().release(event.pointer_id()).filter(|_| !is_on_button(&event));
        let (click, first) = (
            Click { at: client(&event), time_ms: event.time_stamp() },
            last_click.write_value().take(),
        );
        if event.button() == 0 && first.is_some_and(|first| click.doubles(first)) {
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

    Memo::new(move |_| pointers.read().is_dragging()).into()
}

pub(crate) fn wheel(event: &WheelEvent) -> Wheel {
    Wheel {
        at: position(event),
        dx: event.delta_x(),
        dy: event.delta_y(),
        by_line: event.delta_mode() != WheelEvent::DOM_DELTA_PIXEL,
        zooms: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
    }
}

/// Whether the viewer should handle a key. Browser shortcuts, the focused control and any overlay
/// take priority.
pub(crate) fn is_for_the_viewer(event: &KeyboardEvent) -> bool {
    let key = event.key();
    // Many keyboards need AltGr or Option for brackets.
    let is_shortcut = (event.ctrl_key() || event.meta_key() || event.alt_key())
        && !(event.alt_key() && matches!(&*key, "[" | "]"));
    let is_taken = event.default_prevented()
        || is_typing(event)
        || key.len() > 1 && is_within(event, "select")
        || key == "Enter" && is_within(event, "button, summary");
    let overlay = if key == "Escape" {
        ":popover-open, :modal, [role=alert]"
    } else {
        ":popover-open, :modal"
    };
    !(is_shortcut || is_taken || matches!(document().query_selector(overlay), Ok(Some(_))))
}
