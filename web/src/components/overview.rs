//! The strip that shows the whole trace, with the window on it.

use leptos::html;
use leptos::prelude::*;
use leptos_use_element_size::{UseElementSizeReturn, use_element_size};
use web_sys::{PointerEvent, WheelEvent};

use super::Screen;
use crate::browser::canvas::use_canvas;
use crate::browser::input::{capture, position, wheel};
use crate::chart::Size;
use crate::chart::brush::Brush;
use crate::chart::gestures::Gesture;
use crate::paint::paint_overview;
use crate::state::Timeline;

#[component]
pub(super) fn Overview(timeline: Timeline, screen: Screen) -> impl IntoView {
    let (strip, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let UseElementSizeReturn { width, height } = use_element_size(strip);
    let Timeline { viewport, layout, .. } = timeline;
    let watch = move || {
        _ = (width.get(), viewport.get(), layout.track(), screen.palette.get(), screen.ratio.get())
    };
    use_canvas(canvas, watch, move |canvas| {
        canvas.draw(
            Size { width: width.get(), height: height.get() },
            screen.ratio.get(),
            |surface, _| {
                paint_overview(
                    surface,
                    &layout.read().overview,
                    viewport.get(),
                    screen.palette.get(),
                );
                Vec::new()
            },
        );
    });

    let brush = StoredValue::new(None::<Brush>);
    let share = move |event: &PointerEvent| position(event).x / width.get_untracked().max(1.0);
    let press = move |event: PointerEvent| {
        capture(&event);
        let pressed = Brush::press(viewport.get_untracked(), share(&event), width.get_untracked());
        brush.set_value(Some(pressed).filter(|_| event.button() == 0));
    };
    let drag = move |event| {
        brush.write_value().iter_mut().for_each(|brush| viewport.set(brush.drag(share(&event))))
    };
    let release = move |event| {
        brush
            .write_value()
            .take()
            .into_iter()
            .for_each(|brush| viewport.set(brush.release(share(&event))))
    };

    let zoom = move |event: WheelEvent| {
        event.prevent_default();
        timeline.apply(match wheel(&event).into() {
            Gesture::Zoom { factor, .. } => Gesture::Zoom { x: None, factor },
            other => other,
        });
    };

    let percent = |share: f64| format!("{:.4}%", share * 100.0);
    let extent = move || viewport.get().shares().1 - viewport.get().shares().0;
    view! {
        <div
            class="overview"
            node_ref=strip
            on:wheel=zoom
            on:pointerdown=press
            on:pointermove=drag
            on:pointerup=release
            on:pointercancel=move |_| brush.set_value(None)
            on:dblclick=move |_| timeline.apply(Gesture::ShowAll)
        >
            <canvas node_ref=canvas role="img" aria-label="Activity over the whole trace"></canvas>
            <div
                class="window"
                class:movable=move || extent() < 1.0
                style:left=move || percent(viewport.get().shares().0)
                style:width=move || percent(extent())
            ></div>
        </div>
    }
}
