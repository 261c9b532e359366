//! The filters, and the key to the colours.

use flamewalk_protocol::Kind;
use leptos::prelude::*;

use super::Screen;
use crate::paint::Colouring;
use crate::state::Timeline;
use crate::wording;

#[component]
pub(super) fn Toolbar(timeline: Timeline, screen: Screen) -> impl IntoView {
    let has_attempts = move || timeline.opened.read().has_attempts;
    let has_kinds =
        move || timeline.opened.read().kinds.iter().any(|&(kind, _)| kind != Kind::Other);
    view! {
        <div class="toolbar">
            <Show when=has_attempts><ResolutionSwitch timeline /></Show>
            <ShortestFrame timeline />
            <Show when=has_kinds><ColourBy timeline /></Show>
            <Legend timeline screen />
        </div>
    }
}

#[component]
fn ResolutionSwitch(timeline: Timeline) -> impl IntoView {
    let choice = move |executed_only: bool, label: &'static str, explanation: &'static str| {
        let is_pressed =
            move || (timeline.filters.get().executed_only == executed_only).to_string();
        let choose = move |_| timeline.filter(|filters| filters.executed_only = executed_only);
        view! { <button aria-pressed=is_pressed title=explanation on:click=choose>{label}</button> }
    };
    view! {
        <div class="switch" role="group" aria-label="Resolution">
            {choice(true, "Executed only", "Hide attempts that led nowhere, loops, and passes that changed nothing")}
            {choice(false, "With attempts", "Show everything that was tried")}
        </div>
    }
}

#[component]
fn ShortestFrame(timeline: Timeline) -> impl IntoView {
    let option = move |(ticks, label): (i64, String)| {
        let is_chosen = move || timeline.filters.get().min_duration == ticks;
        view! { <option value=ticks prop:selected=is_chosen>{label}</option> }
    };
    let options = move || {
        let summary = &timeline.opened.read().summary;
        wording::shortest_frame_choices(summary.end - summary.start, summary.unit)
            .into_iter()
            .map(option)
            .collect_view()
    };
    let choose = move |event| {
        timeline.filter(|filters| {
            filters.min_duration = event_target_value(&event).parse().unwrap_or(0)
        })
    };
    view! {
        <label>
            "Shortest frame"
            <select on:change=choose>{options}</select>
        </label>
    }
}

#[component]
fn ColourBy(timeline: Timeline) -> impl IntoView {
    let by_kind = move || timeline.colouring.get() == Colouring::Kind;
    let choose = move |event| {
        timeline.colouring.set(if event_target_value(&event) == "kind" {
            Colouring::Kind
        } else {
            Colouring::Module
        });
    };
    view! {
        <label>
            "Colour by"
            <select on:change=choose>
                <option prop:selected=by_kind>"kind"</option>
                <option prop:selected=move || !by_kind()>"module"</option>
            </select>
        </label>
    }
}

#[component]
fn Legend(timeline: Timeline, screen: Screen) -> impl IntoView {
    let kinds = move || {
        let swatch = |&(kind, _): &(Kind, u64)| {
            let colour = screen.palette.get().kind(kind).css();
            view! { <li><span class="swatch" style:background=colour></span>{kind.word()}</li> }
        };
        (timeline.colouring.get() == Colouring::Kind)
            .then(|| timeline.opened.read().kinds.iter().map(swatch).collect_view())
    };
    let attempts = move || {
        let entry = |class: &'static str, word: &'static str| view! { <li><span class=class></span>{word}</li> };
        let (shown, decisions) =
            (!timeline.filters.get().executed_only, timeline.opened.read().summary.decisions);
        (
            (shown && decisions.declined > 0).then(|| entry("swatch hatched declined", "declined")),
            (shown && decisions.no_match > 0).then(|| entry("swatch hatched", "no-match")),
        )
    };
    view! { <ul class="legend" aria-label="Legend">{kinds}{attempts}</ul> }
}
