//! The headers of the groups and tracks that are on screen in one pane, as buttons over the canvas.

use flamewalk_protocol::ChartId;
use leptos::prelude::*;
use web_sys::{Event, HtmlElement, KeyboardEvent, MouseEvent};

use super::controls::px;
use crate::browser::input::{asks_for_menu, below_target, client, is_on_button};
use crate::chart::Point;
use crate::chart::arrangement::{HEADER_HEIGHT, Section};
use crate::chart::panes::Pane;
use crate::chart::track_prefs::TrackAction;
use crate::viewer::Viewer;
use crate::viewer::chart::Chart;
use crate::viewer::commands::{Command, MenuSubject};
use crate::wording;

#[component]
pub(crate) fn Headers(
    viewer: Viewer,
    chart: Chart,
    pane: Pane,
    is_dragging: Signal<bool>,
) -> impl IntoView {
    let tops = Memo::new(move |_| {
        chart.with_panes(|panes| {
            let geometry = panes.get(pane);
            let bands = geometry
                .arrangement
                .around(&geometry.heights())
                .iter()
                .filter(|it| it.header_height() > 0.0);
            bands.map(|band| (band.section, geometry.header_top(band))).collect::<Vec<_>>()
        })
    });
    let edges = Memo::new(move |_| {
        chart.with_panes(|panes| (panes.get(pane).top, panes.get(pane).size.height))
    });
    // A drag that starts on a header also fires a click on it, which must be ignored. So
    // must a tap near it.
    let was_dragged = StoredValue::new(false);
    Effect::new(move |_| is_dragging.get().then(|| was_dragged.set_value(true)));

    let header = move |section: Section| {
        let top = move || {
            px(tops.read().iter().find(|(shown, _)| *shown == section).map_or(0.0, |&(_, top)| top))
        };
        let words = Memo::new(move |_| wording::header(&chart.layout.read(), section));
        let content = match chart.id {
            ChartId::Timeline => {
                view! { <TrackButtons viewer section pane words was_dragged /> }.into_any()
            }
            _ => view! { <h2 class="one-line">{move || words.get().0}</h2> }.into_any(),
        };
        view! { <div class="header" style:top=top style:height=px(HEADER_HEIGHT)>{content}</div> }
    };
    let sections = move || tops.get().into_iter().map(|(section, _)| section);
    view! {
        <div class="headers" style:top=move || px(edges.get().0) style:height=move || px(edges.get().1 - edges.get().0)>
            <For each=sections key=|&section| section children=header />
        </div>
    }
}

#[component]
fn TrackButtons(
    viewer: Viewer,
    section: Section,
    pane: Pane,
    words: Memo<(String, String)>,
    was_dragged: StoredValue<bool>,
) -> impl IntoView {
    let chart = viewer.timeline();
    let open_menu = move |event: &Event, at: Point| {
        event.prevent_default();
        event.stop_propagation();
        viewer.run(Command::OpenMenu(MenuSubject::Section(section), at));
    };
    let press_key = move |event: KeyboardEvent| {
        was_dragged.set_value(false);
        if asks_for_menu(&event) {
            open_menu(&event, below_target(&event));
        } else if event.alt_key() && matches!(&*event.key(), "ArrowUp" | "ArrowDown") {
            event.prevent_default();
            viewer.run(Command::ChangeTracks(
                section,
                TrackAction::Move { up: event.key() == "ArrowUp" },
            ));
            // An element loses the focus when it is moved.
            let button = event_target::<HtmlElement>(&event);
            request_animation_frame(move || _ = button.focus());
        }
    };
    let shows_both = untrack(|| chart.shows_both());
    let is_grouped = pane == Pane::Rest && !shows_both;
    let is_member = matches!(section, Section::Track(_))
        && is_grouped
        && chart.layout.read_untracked().groups.len() != 1;
    let name = move || match section {
        Section::Track(track) if !is_grouped => wording::track_title(&chart.layout.read(), track),
        _ => words.get().0,
    };
    view! {
        <button
            class="fold"
            class:member=is_member
            aria-expanded=move || (!chart.folds.read().contains(&section)).to_string()
            on:pointerdown=move |event| was_dragged.set_value(!is_on_button(&event))
            on:focus=move |_| chart.show_header(section)
            on:keydown=press_key
            on:contextmenu=move |event: MouseEvent| open_menu(&event, client(&event))
            on:click=move |_| _ = (!was_dragged.get_value()).then(|| chart.toggle(section))
        >
            <strong class="one-line">{name}</strong>
            <span class="muted one-line">{(pane == Pane::Pinned && !shows_both).then_some("pinned · ")}{move || words.get().1}</span>
        </button>
        <button
            class="more"
            tabindex="-1"
            aria-haspopup="menu"
            aria-label="Pin, move or hide"
            title="Pin, move or hide"
            on:click=move |event: MouseEvent| open_menu(&event, below_target(&event))
        >
            "⋯"
        </button>
    }
}
