//! The headers of the groups and tracks that are on screen, as buttons over the canvas.

use flamewalk_protocol::{Layout, counted};
use leptos::prelude::*;

use super::px;
use crate::chart::arrangement::{HEADER_HEIGHT, Section};
use crate::chart::geometry::RULER_HEIGHT;
use crate::state::Timeline;
use crate::wording;

#[component]
pub(super) fn Headers(timeline: Timeline, is_dragging: Signal<bool>) -> impl IntoView {
    let tops = Memo::new(move |_| {
        timeline.with_geometry(|geometry| {
            geometry
                .arrangement
                .around(&geometry.heights())
                .iter()
                .map(|band| (band.section, geometry.header_top(band)))
                .collect::<Vec<_>>()
        })
    });
    // A drag that starts on a header ends in a click on it.
    let was_dragged = StoredValue::new(false);
    Effect::new(move |_| is_dragging.get().then(|| was_dragged.set_value(true)));

    let header = move |section: Section| {
        let top = move || {
            tops.read().iter().find(|(shown, _)| *shown == section).map_or(0.0, |&(_, top)| top)
        };
        let words = Memo::new(move |_| words(&timeline.layout.read(), section));
        let is_group = matches!(section, Section::Group(_));
        view! {
            <button
                class="header"
                class:group=is_group
                class:member=!is_group && timeline.layout.read_untracked().groups.len() != 1
                style:top=move || px(top())
                style:height=px(HEADER_HEIGHT)
                aria-expanded=move || (!timeline.folds.read().contains(&section)).to_string()
                on:pointerdown=move |_| was_dragged.set_value(false)
                on:focus=move |_| timeline.scroll_to(|geometry| geometry.scroll_to_header(section))
                on:keydown=move |_| was_dragged.set_value(false)
                on:click=move |_| _ = (!was_dragged.get_value()).then(|| timeline.toggle(section))
            >
                <strong class="one-line">{move || words.get().0}</strong>
                <span class="muted one-line">{move || words.get().1}</span>
            </button>
        }
    };
    let sections = move || tops.get().into_iter().map(|(section, _)| section);
    view! {
        <div class="headers" style:top=px(RULER_HEIGHT)>
            <For each=sections key=|&section| section children=header />
        </div>
    }
}

/// A name, and what follows it.
fn words(layout: &Layout, section: Section) -> (String, String) {
    match section {
        Section::Group(group) => {
            let tracks = layout.tracks.iter().filter(|track| track.group == group).count();
            (
                wording::group_name(layout, group).to_owned(),
                counted(tracks as u64, "track", "tracks"),
            )
        }
        Section::Track(track) => {
            let track = match layout.tracks.get(track as usize) {
                Some(track) => track,
                None => return Default::default(),
            };
            (track.name.clone(), wording::track_summary(track))
        }
    }
}
