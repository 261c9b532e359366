//! The cards that float over the page while a trace loads, and when it fails to; and short notices.

use std::time::Duration;

use flamewalk_protocol::Progress;
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::state::{AppState, ServerState};
use crate::browser::notebook;
use crate::files::sources::Purpose;
use crate::viewer::Viewer;
use crate::wording;

#[component]
pub(crate) fn LoadingCard(app: AppState) -> impl IntoView {
    let name = move || app.loading.read().as_ref().map(|loading| loading.name.clone());
    let progress =
        move || app.loading.read().as_ref().map(|loading| loading.progress).unwrap_or_default();
    // With no value, the bar shows that the length is unknown.
    let share = move || {
        let Progress { done, total, .. } = progress();
        total.map(|total| done as f64 / total.max(1) as f64)
    };
    view! {
        <Show when=move || app.loading.read().is_some()>
            <section class="loading" class:aside=move || app.shown.read().is_some() aria-label="Loading">
                <div>
                    <strong class="one-line">"Opening " <bdi>{name}</bdi></strong>
                    <progress value=share aria-label="Share read"></progress>
                    <span class="muted">{move || wording::progress(progress())}</span>
                </div>
                <button class="button" hidden=notebook::is_host() on:click=move |_| app.cancel()>"Cancel"</button>
            </section>
        </Show>
    }
}

/// Asks the user for the files that a link names but does not contain.
#[component]
pub(crate) fn Wanted(app: AppState, pick: Callback<Purpose>) -> impl IntoView {
    const MAX_LISTED: usize = 8;
    let file = |(name, size): (String, Option<u64>)| {
        view! { <p><bdi>{name}</bdi>" "<span class="muted">{size.map(wording::bytes)}</span></p> }
    };
    move || {
        let missing = app.wanted.read().as_ref()?.0.missing();
        let more = missing.len().checked_sub(MAX_LISTED).filter(|&count| count > 0);
        Some(view! {
            <section class="wanted" role="dialog" aria-label="The link's file">
                <div>
                    <strong>"This link holds a view, but not its trace"</strong>
                    {missing.into_iter().take(MAX_LISTED).map(file).collect_view()}
                    {more.map(|count| view! { <p>{format!("and {count} more")}</p> })}
                    <p class="muted">"Choose or drop your copy, and the view will be restored."</p>
                </div>
                <button class="button primary" on:click=move |_| pick.run(Purpose::Replace)>"Choose"</button>
                <button class="dismiss" aria-label="Cancel" on:click=move |_| app.cancel()>"×"</button>
            </section>
        })
    }
}

/// Says that the connection to `flamewalk open` is lost, or that a file has changed on disk.
#[component]
pub(crate) fn ServerNotice(app: AppState) -> impl IntoView {
    let open_new = move |_| {
        let Some(trace) = app.complete.get_untracked() else { return };
        // Times and paths mean something else in another run. The recent traces keep the notes.
        let mut view = untrack(|| trace.viewer.view_state());
        (view.window, view.graph_window, view.range, view.chosen, view.notes) = Default::default();
        app.open_at(trace.sources().latest(), view);
    };
    let compare = move |_| app.open_for(Purpose::Compare, untrack(|| app.sources()).latest());
    let is_lost = Memo::new(move |_| app.server.get() == ServerState::Lost);
    move || {
        if is_lost.get() {
            return Some(view! {
                <section class="banner" role="status">
                    <div>
                        <strong>"The connection is lost. Reconnecting…"</strong>
                        <p class="muted">"If flamewalk has ended, run it again and open its new address."</p>
                    </div>
                </section>
            }.into_any());
        }
        let name = app.changed_file.get().filter(|_| app.loading.read().is_none())?;
        Some(view! {
            <section class="banner" role="status">
                <div><strong><bdi>{name}</bdi>" has changed on disk"</strong></div>
                <button class="dismiss" aria-label="Dismiss" on:click=move |_| app.changed_file.set(None)>"×"</button>
                <p class="answers">
                    <button class="button primary" on:click=open_new>"Open the new run"</button>
                    <button class="button" hidden=app.sources().is_pair() on:click=compare>"Compare it with this one"</button>
                </p>
            </section>
        }.into_any())
    }
}

#[component]
pub(crate) fn Alert(app: AppState) -> impl IntoView {
    let _ = use_event_listener(window(), ev::keyup, move |event| {
        _ = (event.key() == "Escape").then(|| app.dismiss())
    });
    move || {
        app.problem.get().map(|problem| {
            view! {
                <section class="alert" role="alert">
                    <div>
                        <strong>{problem.title}</strong>
                        <p>{problem.detail}</p>
                    </div>
                    <button class="dismiss" aria-label="Dismiss" on:click=move |_| app.dismiss()>"×"</button>
                </section>
            }
        })
    }
}

/// A short notice, which disappears once there has been time to read it.
#[component]
pub(crate) fn Notice(viewer: Viewer) -> impl IntoView {
    Effect::new(move || {
        let Some(length) = viewer.notice.read().as_ref().map(String::len) else { return };
        let time = Duration::from_millis(1500 + 70 * length as u64);
        if let Ok(timer) = set_timeout_with_handle(move || viewer.notice.set(None), time) {
            on_cleanup(move || timer.clear());
        }
    });
    view! { <p class="notice" id="notice" aria-live="polite">{viewer.notice}</p> }
}
