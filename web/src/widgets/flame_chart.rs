//! A flame chart: the timeline, or a merged graph.

use flamewalk_protocol::ChartId;
use leptos::html;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent};

use super::controls::px;
use super::focus::use_focus_request;
use super::headers::Headers;
use super::note_pins::NotePins;
use super::tooltip::Tooltip;
use crate::browser::canvas::use_canvas;
use crate::browser::export;
use crate::browser::input::{asks_for_menu, capture, client, position, use_gestures};
use crate::browser::size::use_size;
use crate::chart::gestures::Gesture;
use crate::chart::panes::Pane;
use crate::chart::{Point, Size};
use crate::paint::Highlight;
use crate::viewer::Viewer;
use crate::viewer::chart::Chart;
use crate::viewer::commands::{Command, MenuSubject};
use crate::viewer::drawing::{RenderTarget, Screen};

const SCROLLBAR_WIDTH: f64 = 12.0;

#[component]
pub(crate) fn FlameChart(
    viewer: Viewer,
    id: ChartId,
    screen: Screen,
    #[prop(optional)] on_focus: Option<Callback<()>>,
) -> impl IntoView {
    let (chart, is_timeline) = (viewer.chart(id), id == ChartId::Timeline);
    let has_range = is_timeline && !untrack(|| chart.shows_both());
    let (stage, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let size = use_size(stage);
    // The scrollbar gets a strip of its own, or it would cover the end of the axis.
    let scrolls =
        Memo::new(move |_| chart.with_panes(|panes| panes.0.iter().any(|it| it.thumb().is_some())));
    Effect::new(move || {
        let Size { width, height } = size.get();
        chart.size.set(Size {
            width: (width - if scrolls.get() { SCROLLBAR_WIDTH } else { 0.0 }).max(0.0),
            height,
        })
    });
    on_cleanup(move || _ = (chart.is_painted.try_set(false), chart.pointer.try_set(None)));
    use_focus_request(viewer, stage, move || {
        viewer.chart_in_use().is_some_and(|it| it.id == id) && viewer.list_in_use().is_none()
    });

    let mark = Callback::new(move |(from, to)| {
        viewer.set_range(untrack(|| (chart.offset_at(from), chart.offset_at(to))))
    });
    let is_dragging = use_gestures(
        stage,
        chart.pointer,
        move |gesture| chart.apply(gesture),
        has_range.then_some(mark),
    );
    let (is_settled, hover) = (chart.use_scene(), chart.use_hover());
    let hovered = Memo::new(move |_| {
        chart.hover_info.read().as_ref().filter(|_| hover.get().is_some()).map(Highlight::from)
    });
    let watch = move || {
        let _ = (hovered.get(), viewer.colouring.get(), screen.palette.get(), screen.ratio.get());
        let _ = (
            chart.with_panes(|_| ()),
            chart.scene.track(),
            chart.selected.track(),
            chart.predicted.track(),
            chart.picture_name.track(),
        );
        if !is_settled.get() {
            chart.is_painted.set(false);
        }
    };
    use_canvas(canvas, watch, move |canvas| {
        if let Some(name) = chart.picture_name.get() {
            viewer.draw(chart, canvas, screen, RenderTarget::Picture);
            export::download_png(name, canvas.element());
            chart.picture_name.set(None);
        }
        viewer.draw(chart, canvas, screen, RenderTarget::Page { hovered: hovered.get() });
        if is_settled.get() {
            chart.is_painted.set(true);
        }
    });

    let open_menu = move |event: MouseEvent| {
        event.prevent_default();
        chart.apply(Gesture::Select(position(&event)));
        viewer.run(Command::OpenMenu(MenuSubject::Selection, client(&event)));
    };
    let open_menu_by_key = move |event: KeyboardEvent| {
        let Some(bounds) =
            stage.get().filter(|_| asks_for_menu(&event)).map(|it| it.get_bounding_client_rect())
        else {
            return;
        };
        event.prevent_default();
        let at = untrack(|| chart.selection_point()).unwrap_or_default();
        viewer.run(Command::OpenMenu(
            MenuSubject::Selection,
            Point { x: bounds.left() + at.x, y: bounds.top() + at.y },
        ));
    };
    let (element_id, label) = [
        ("chart", "Timeline"),
        ("chart", "Merged graph"),
        ("callers", "Callers"),
        ("callees", "Callees"),
    ][id as usize];
    view! {
        <div
            class="stage"
            class:dragging=is_dragging
            node_ref=stage
            tabindex="0"
            role="application"
            aria-roledescription="flame chart"
            aria-label=format!("{label}. Arrow keys select a frame, and question mark lists the other keys")
            aria-busy=move || chart.is_blocked.get().to_string()
            on:contextmenu=open_menu
            on:keydown=open_menu_by_key
            on:focus=move |_| _ = on_focus.map(|it| it.run(()))
        >
            <canvas id=element_id node_ref=canvas aria-hidden="true"></canvas>
            {has_range.then(|| view! { <RangeBand viewer /> })}
            {Pane::ALL.map(|pane| view! { <Headers viewer chart pane is_dragging /> <Scrollbar chart pane /> })}
            {is_timeline.then(|| view! { <NotePins viewer /> })}
            <Tooltip viewer chart hover />
            {move || viewer.empty_message(chart).map(|words| view! { <p class="nothing muted">{words}</p> })}
        </div>
    }
}

#[component]
fn RangeBand(viewer: Viewer) -> impl IntoView {
    let edges = Memo::new(move |_| {
        let (start, end) = viewer.range.get()?;
        let (viewport, width) =
            (viewer.timeline().viewport.get(), viewer.timeline().size.get().width);
        let [left, right] =
            [start, end].map(|offset| viewport.place(offset).clamp(-0.01, 1.01) * width);
        (right > 0.0 && left < width).then_some((left, right - left))
    });
    view! {
        <div
            class="range"
            hidden=move || edges.get().is_none()
            style:left=move || px(edges.get().unwrap_or_default().0)
            style:width=move || px(edges.get().unwrap_or_default().1)
        >
            <span>{move || viewer.range.get().map(|(start, end)| viewer.unit().brief(end - start))}</span>
        </div>
    }
}

/// Tracks can be taller than any element may be, so the browser's own scrollbar cannot serve.
#[component]
fn Scrollbar(chart: Chart, pane: Pane) -> impl IntoView {
    let thumb = Memo::new(move |_| chart.with_panes(|panes| panes.get(pane).thumb()));
    // The distance from the pointer to the top of the thumb, while the thumb is held.
    let grip = StoredValue::new(None::<f64>);
    let press = move |event: PointerEvent| {
        capture(&event);
        grip.set_value(thumb.get_untracked().map(|(top, _)| top - f64::from(event.client_y())));
    };
    let drag = move |event: PointerEvent| {
        if let Some(grip) = grip.get_value().filter(|_| event.buttons() != 0) {
            chart.scroll_to(pane, |geometry| {
                geometry.scroll_for_thumb(grip + f64::from(event.client_y()))
            });
        }
    };
    view! {
        <div
            class="scrollbar"
            hidden=move || thumb.get().is_none()
            style:width=px(SCROLLBAR_WIDTH)
            style:top=move || px(thumb.get().unwrap_or_default().0)
            style:height=move || px(thumb.get().unwrap_or_default().1)
            on:pointerdown=press
            on:pointermove=drag
            on:lostpointercapture=move |_| grip.set_value(None)
        ></div>
    }
}
