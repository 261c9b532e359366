//! The Export dialog, which saves the frames of the current scope as a file.

use flamewalk_protocol::{ExportFormat, ExportNames, Link, Place, Source};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, Blob};

use super::packing::save_page;
use crate::browser::{export, host, notebook};
use crate::viewer::Viewer;
use crate::widgets::controls::Dialog;
use crate::wording;

#[derive(Clone, PartialEq)]
enum Status {
    Working,
    Saved(String),
    Failed(String),
}

#[component]
pub(crate) fn Export(
    viewer: Viewer,
    run_name: Signal<String>,
    is_open: RwSignal<bool>,
) -> impl IntoView {
    let close = Callback::new(move |()| {
        is_open.set(false);
        viewer.wants_focus.set(true);
    });
    view! {
        <Show when=move || is_open.get()>
            <Dialog title="Export".to_owned() close><Formats viewer run_name /></Dialog>
        </Show>
    }
}

#[component]
fn Formats(viewer: Viewer, run_name: Signal<String>) -> impl IntoView {
    let status = RwSignal::new(None);
    let row = move |title: &'static str, purpose: &'static str, format: Option<ExportFormat>| {
        let is_working = move || *status.read() == Some(Status::Working);
        view! {
            <section aria-label=title>
                <div><strong>{title}</strong><p class="muted">{purpose}"."</p></div>
                <button class="button" disabled=is_working on:click=move |_| save(viewer, run_name.get_untracked(), format, status)>"Save"</button>
            </section>
        }
    };
    let info = viewer.info.get_untracked();
    let formats = ExportFormat::ALL.into_iter().filter(|it| it.suits(&info.summary, info.files));
    let outcome = move || {
        status.get().map(|status| match status {
            Status::Working => view! { <p>"Working…"</p> }.into_any(),
            Status::Saved(words) => view! { <p><bdi>{words}</bdi></p> }.into_any(),
            Status::Failed(words) => view! { <p class="worse" role="alert">{words}</p> }.into_any(),
        })
    };
    view! {
        <p class="scope"><bdi>{untrack(|| describe_scope(viewer))}</bdi></p>
        <div class="ways">
            {formats.map(|it| row(it.names().title, it.names().purpose, Some(it))).collect_view()}
            {(!notebook::is_host()).then(|| row("One HTML file", "The viewer with these frames inside, which opens with no network", None))}
        </div>
        <div class="made" aria-live="polite">{outcome}</div>
    }
}

fn describe_scope(viewer: Viewer) -> String {
    let scope = viewer.searched_scope.get();
    let chips = viewer.chips().into_iter().filter(|(chip, ..)| chip.narrows_scope());
    let limits = [
        (viewer.info.read().sides.len() == 2).then(|| format!("Run {}", viewer.side.get().word())),
        scope.filters.executed_only.then(|| "Executed only".to_owned()),
        (scope.filters.min_duration > 0)
            .then(|| format!("At least {}", viewer.unit().brief(scope.filters.min_duration))),
        (!scope.search.is_empty()).then(|| format!("Matching {}", scope.search.text)),
    ];
    let parts: Vec<_> = chips
        .map(|(_, verb, object)| format!("{verb} {object}"))
        .chain(limits.into_iter().flatten())
        .collect();
    match parts.is_empty() {
        true => "The file will hold the whole trace. To export a part, select a range or set a filter first.".to_owned(),
        false => format!("The file will hold only these frames: {}.", parts.join(" · ")),
    }
}

/// With no format, it saves an HTML file.
fn save(
    viewer: Viewer,
    name: String,
    format: Option<ExportFormat>,
    status: RwSignal<Option<Status>>,
) {
    status.set(Some(Status::Working));
    let scope = viewer.searched_scope.get_untracked();
    viewer.client.export(format.unwrap_or(ExportFormat::TraceEvent), scope, move |exported| {
        spawn_local(async move {
            let saved = async {
                let (file, left_out) = exported?;
                let done = match format {
                    Some(format) => download(&name, format.names(), &file),
                    None => download_page(&name, &file).await?,
                };
                Ok::<_, String>(
                    left_out
                        .iter()
                        .fold(done, |words, more| words + " " + &wording::sentence(more)),
                )
            };
            let outcome = saved.await.map_err(|cause| Status::Failed(wording::sentence(&cause)));
            status.try_set(Some(outcome.map_or_else(|failed| failed, Status::Saved)));
        })
    });
}

fn download(trace_name: &str, format: ExportNames, file: &Blob) -> String {
    let name = wording::file_name(trace_name, &format!("export.{}", format.extension));
    export::download(&name, file);
    format!("Saved {name}, of {}.", wording::bytes(file.size() as u64))
}

async fn download_page(trace_name: &str, file: &Blob) -> Result<String, String> {
    let signal = AbortController::new().map_err(|_| "the browser refused")?.signal();
    let source = Source::new(Place::File, "", Some(&format!("part of {trace_name}")));
    let traces = vec![(source, host::packed(file, &signal).await?.0)];
    let link = |sources| Link::new(sources, Default::default(), Default::default());
    save_page(trace_name, traces, link, &signal).await
}
