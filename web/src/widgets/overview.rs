//! The strip that shows the whole trace. Its brush is the timeline's window or, in the views that
//! have no time axis, the range.

use flamewalk_protocol::Tab;
use leptos::html;
use leptos::prelude::*;
use web_sys::{PointerEvent, WheelEvent};

use crate::browser::canvas::use_canvas;
use crate::browser::input::{capture, position, wheel};
use crate::browser::size::use_size;
use crate::chart::brush::Brush;
use crate::chart::gestures::Gesture;
use crate::chart::viewport::Viewport;
use crate::paint::{Overlay, paint_overview};
use crate::viewer::Viewer;
use crate::viewer::drawing::Screen;

#[component]
pub(crate) fn Overview(viewer: Viewer, screen: Screen) -> impl IntoView {
    let (scene_row, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let size = use_size(scene_row);
    let (timeline, is_timeline) = (viewer.timeline(), move || viewer.tab.get() == Tab::Timeline);
    let whole = move || Viewport::whole(timeline.layout.read().duration);
    let columns = Memo::new(move |_| viewer.overview());
    let range =
        Memo::new(move |_| viewer.range.get().map(|(start, end)| whole().between(start, end)));
    let viewport = Memo::new(move |_| {
        if is_timeline() { timeline.viewport.get() } else { range.get().unwrap_or_else(whole) }
    });
    let set = move |to: Viewport| {
        untrack(|| match is_timeline() {
            true => timeline.viewport.set(to),
            false if to == viewport.get() => {}
            false => viewer.range.set((to != whole()).then(|| to.bounds())),
        })
    };
    let found = Memo::new(move |_| viewer.found().map(|found| found.columns).unwrap_or_default());
    let watch = move || {
        _ = (
            size.track(),
            viewport.get(),
            columns.track(),
            found.track(),
            screen.palette.get(),
            screen.ratio.get(),
        )
    };
    use_canvas(canvas, watch, move |canvas| {
        canvas.draw(size.get(), screen.ratio.get(), |surface, _| {
            paint_overview(
                surface,
                &columns.read(),
                &found.read(),
                viewport.get(),
                screen.palette.get(),
            );
            Overlay::default()
        });
    });

    let brush = StoredValue::new(None::<Brush>);
    let share = move |event: &PointerEvent| position(event).x / size.get_untracked().width.max(1.0);
    let press = move |event: PointerEvent| {
        capture(&event);
        let pressed =
            Brush::press(viewport.get_untracked(), share(&event), size.get_untracked().width);
        brush.set_value(Some(pressed).filter(|_| event.button() == 0));
    };
    let drag = move |event| {
        brush.write_value().iter_mut().for_each(|brush| set(brush.drag(share(&event))))
    };
    let release = move |event| {
        brush.write_value().take().into_iter().for_each(|brush| set(brush.release(share(&event))))
    };

    let zoom = move |event: WheelEvent| {
        event.prevent_default();
        match wheel(&event).into() {
            Gesture::Zoom { factor, .. } => set(viewport.get_untracked().zoomed(0.5, factor)),
            Gesture::Pan { dx, .. } => {
                set(viewport.get_untracked().panned(dx / size.get_untracked().width.max(1.0)))
            }
            _ => {}
        }
    };

    let percent = |share: f64| format!("{:.4}%", share * 100.0);
    let extent = move || viewport.get().shares().1 - viewport.get().shares().0;
    let marked = move || range.get().map(Viewport::shares).unwrap_or_default();
    view! {
        <div
            class="overview"
            node_ref=scene_row
            title=move || (!is_timeline()).then_some("Drag to select a range")
            on:wheel=zoom
            on:pointerdown=press
            on:pointermove=drag
            on:pointerup=release
            on:pointercancel=move |_| brush.set_value(None)
            on:dblclick=move |_| set(untrack(whole))
        >
            <canvas node_ref=canvas role="img" aria-label="Activity over the whole trace"></canvas>
            <div
                class="range"
                hidden=move || range.get().is_none() || !is_timeline()
                style:left=move || percent(marked().0)
                style:width=move || percent(marked().1 - marked().0)
            ></div>
            <div
                class="window"
                class:movable=move || extent() < 1.0
                style:left=move || percent(viewport.get().shares().0)
                style:width=move || percent(extent())
            ></div>
        </div>
    }
}
