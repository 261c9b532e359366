//! The flame chart.

use flamewalk_protocol::Glance;
use leptos::html;
use leptos::prelude::*;
use leptos_use_element_size::{UseElementSizeReturn, use_element_size};
use web_sys::PointerEvent;

use super::headers::Headers;
use super::tooltip::Tooltip;
use super::{Screen, px};
use crate::browser::canvas::{Canvas, use_canvas};
use crate::browser::input::{capture, use_gestures};
use crate::chart::Size;
use crate::paint::{ChartPainting, Highlight};
use crate::state::{Session, Timeline};

#[component]
pub(super) fn Chart(session: Session, timeline: Timeline, screen: Screen) -> impl IntoView {
    let (stage, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let UseElementSizeReturn { width, height } = use_element_size(stage);
    // It is zero until it has been measured.
    Effect::new(move |_| {
        (width.get() > 0.0)
            .then(|| timeline.size.set(Size { width: width.get(), height: height.get() }))
    });
    let is_dragging = use_gestures(stage, timeline.pointer, move |gesture| timeline.apply(gesture));
    let hover = timeline.use_hover();
    let hovered = Memo::new(move |_| {
        timeline.glance.read().as_ref().filter(|_| hover.get().is_some()).map(highlight)
    });

    let watch = move || {
        let _ = (
            width.get(),
            hovered.get(),
            timeline.selected.track(),
            timeline.colouring.get(),
            screen.palette.get(),
            screen.ratio.get(),
        );
        if !timeline.is_settled() {
            session.start_drawing();
        }
    };
    use_canvas(canvas, watch, move |canvas| {
        draw(canvas, timeline, screen, hovered.get());
        if timeline.is_settled() {
            session.finish_drawing();
        }
    });

    let is_empty = move || timeline.layout.read().tracks.iter().all(|track| track.rows == 0);
    view! {
        <div class="stage" class:dragging=is_dragging node_ref=stage>
            <canvas id="chart" node_ref=canvas role="img" aria-label="Flame chart"></canvas>
            <Headers timeline is_dragging />
            <Scrollbar timeline />
            <Tooltip timeline hover />
            <Show when=is_empty>
                <p class="nothing muted">
                    {move || match timeline.layout.read().tracks.is_empty() {
                        true => "This trace has no frames, instants or counters to draw.",
                        false => "The filters hide every frame.",
                    }}
                </p>
            </Show>
        </div>
    }
}

/// With no scene the canvas keeps what it has, which is better than a blank frame.
fn draw(canvas: &mut Canvas, timeline: Timeline, screen: Screen, hovered: Option<Highlight>) {
    let Some(scene) = &*timeline.scene.read() else { return };
    timeline.with_geometry(|geometry| {
        let painting = ChartPainting {
            geometry,
            layout: &timeline.layout.read(),
            scene,
            unit: timeline.unit(),
            palette: screen.palette.get(),
            colouring: timeline.colouring.get(),
            hovered,
            selected: timeline.selected.read().as_ref().map(|details| highlight(&details.glance)),
        };
        canvas.draw(geometry.size, screen.ratio.get(), |surface, measure| {
            painting.paint(surface, measure)
        });
    });
}

fn highlight(glance: &Glance) -> Highlight {
    Highlight { spot: glance.spot, start: glance.start, duration: glance.duration }
}

/// Tracks can be taller than any element may be, so the browser's own scrollbar cannot serve.
#[component]
fn Scrollbar(timeline: Timeline) -> impl IntoView {
    let thumb = Memo::new(move |_| timeline.with_geometry(|geometry| geometry.thumb()));
    // From the pointer to the top of the thumb, while it is held.
    let grip = StoredValue::new(None::<f64>);
    let press = move |event: PointerEvent| {
        capture(&event);
        grip.set_value(thumb.get_untracked().map(|(top, _)| top - f64::from(event.client_y())));
    };
    let drag = move |event: PointerEvent| {
        if let Some(grip) = grip.get_value().filter(|_| event.buttons() != 0) {
            timeline.scroll_to(|geometry| {
                geometry.scroll_for_thumb(grip + f64::from(event.client_y()))
            });
        }
    };
    view! {
        <div
            class="scrollbar"
            hidden=move || thumb.get().is_none()
            style:top=move || px(thumb.get().unwrap_or_default().0)
            style:height=move || px(thumb.get().unwrap_or_default().1)
            on:pointerdown=press
            on:pointermove=drag
            on:lostpointercapture=move |_| grip.set_value(None)
        ></div>
    }
}
