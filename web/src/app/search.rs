//! The search box.

use flamewalk_protocol::{Search, Tab};
use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;
use web_sys::KeyboardEvent;

use crate::browser::input::is_for_the_viewer;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::wording;

#[component]
pub(crate) fn SearchBox(viewer: Viewer) -> impl IntoView {
    let (input, search) = (NodeRef::<html::Input>::new(), viewer.search);
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        if let Some(input) =
            input.get_untracked().filter(|_| event.key() == "/" && is_for_the_viewer(&event))
        {
            event.prevent_default();
            let _ = input.focus();
            input.select();
        }
    });
    let press_key = move |event: KeyboardEvent| {
        match &*event.key() {
            _ if event.is_composing() => return,
            "Enter" if viewer.tab.get_untracked() != Tab::Functions => {
                viewer.run(Command::OtherMatch { forwards: !event.shift_key() })
            }
            "Enter" | "ArrowDown" => viewer.run(Command::LeaveSearch),
            "Escape" => {
                search.write().text.clear();
                viewer.wants_focus.set(true);
            }
            _ => return,
        }
        event.prevent_default();
    };
    let is_empty = Memo::new(move |_| search.read().text.is_empty());
    let tally = move || {
        let rank = viewer.timeline().selected.read().as_ref().and_then(|it| it.match_rank);
        match viewer.found() {
            Some(found) => wording::matches(
                found.count,
                rank.filter(|_| viewer.tab.get() == Tab::Timeline || viewer.tab.get().is_list()),
            ),
            None if viewer.search_job.is_pending() && !is_empty.get() => "…".to_owned(),
            None => String::new(),
        }
    };
    let option = move |label: &'static str,
                       title: &'static str,
                       field: fn(&mut Search) -> &mut bool| {
        let is_on = move || *field(&mut search.get());
        let toggle = move |_| search.update(|search| *field(search) ^= true);
        view! { <button class="option" title=title aria-label=title aria-pressed=move || is_on().to_string() on:click=toggle>{label}</button> }
    };
    let has_none = move || viewer.found().is_none_or(|found| found.count == 0);
    let step = move |label: &'static str, title: &'static str, forwards: bool| {
        let run = move |_| viewer.run(Command::OtherMatch { forwards });
        view! { <button title=title aria-label=title hidden=is_empty disabled=has_none on:click=run>{label}</button> }
    };
    view! {
        <div class="search" role="search" class:used=move || !is_empty.get() aria-busy=move || viewer.search_job.is_pending().to_string()>
            <input
                node_ref=input
                type="search"
                placeholder="Search frames"
                aria-label="Search frames"
                title="A part of a name, key:value, rows>1000, duration>2ms, outcome:declined, -excluded, or a path"
                spellcheck="false"
                autocomplete="off"
                aria-invalid=move || viewer.search_job.refusal().is_some().to_string()
                prop:value=move || search.read().text.clone()
                on:input=move |event| search.write().text = event_target_value(&event)
                on:keydown=press_key
            />
            <output class="muted">{tally}</output>
            {step("‹", "Previous match", false)}
            {step("›", "Next match", true)}
            <button
                class="option"
                title="Hide every frame that does not match"
                aria-label="Filter by the search"
                hidden=is_empty
                disabled=has_none
                on:click=move |_| viewer.run(Command::FilterBySearch)
            >
                "filter"
            </button>
            {option(".*", "Regular expression", |search| &mut search.is_regex)}
            {option("args", "Search the values of arguments too", |search| &mut search.in_arguments)}
            <span class="key muted" aria-hidden="true">"/"</span>
            {move || viewer.search_job.refusal().map(|cause| view! { <p class="problem" role="status">{wording::sentence(&cause)}</p> })}
        </div>
    }
}

/// Says so if the search has matches that the view cannot show.
#[component]
pub(crate) fn UnshownMatches(viewer: Viewer) -> impl IntoView {
    let words = Memo::new(move |_| {
        let found = viewer.found()?;
        let (unshown, why) = viewer.current_view().unshown_matches(&found);
        (unshown > 0).then(|| wording::unshown_matches(unshown, found.count, why))
    });
    let show = move |_| {
        viewer.run(Command::Show(Tab::Timeline));
        viewer.run(Command::OtherMatch { forwards: true });
    };
    move || {
        let words = words.get()?;
        Some(
            view! { <p class="caveat" role="status">{words}" "<button class="inline" on:click=show>"Show on the timeline"</button></p> },
        )
    }
}
