//! The empty page.

use flamewalk_protocol::{Link, Place, Source, counted};
use leptos::prelude::*;

use super::state::AppState;
use crate::browser::{address, clock, host};
use crate::files::recents::{MAX_RECENT_BYTES, Recent};
use crate::files::sources::Purpose;
use crate::share::uploads::OwnShares;
use crate::widgets::controls::Logo;
use crate::wording;

/// Each is a file in `static/examples`, a title and a description.
const EXAMPLES: [(&str, &str, &str); 8] = [
    (
        "query.json",
        "Query engine",
        "Timed rules and kernels on three threads, from flamewalk-record",
    ),
    (
        "vortex-query.txt",
        "Vortex optimizer",
        "Rules and kernels that applied or declined, step by step",
    ),
    (
        "postgres-plan.txt",
        "PostgreSQL plan",
        "As pasted from psql, with a misestimate and a sort that spills",
    ),
    (
        "datafusion-verbose.txt.gz",
        "DataFusion optimizer",
        "The plan before and after each rule, from EXPLAIN VERBOSE",
    ),
    (
        "pytorch-cnn.json.gz",
        "PyTorch training",
        "Three timed steps of a small network, with Python stacks",
    ),
    (
        "synthetic-ranks.zip",
        "GPU ranks (synthetic)",
        "Generated traces of four ranks in training, one of them late",
    ),
    ("jax-mlp.json.gz", "JAX and XLA", "Compiler passes, then six runs on a thread pool"),
    (
        "ninja-build.zip",
        "C++ build",
        "Ninja's steps, with clang's headers and templates inside each compile",
    ),
];

#[component]
pub(crate) fn Welcome(
    app: AppState,
    pick: Callback<Purpose>,
    pick_folder: Callback<()>,
) -> impl IntoView {
    let follow = move |source| {
        app.follow(Ok(Link::new(vec![source], Default::default(), Default::default())), None)
    };
    let recent = move |recent: Recent| {
        let (link, used) = (recent.link(), clock::date_and_time(recent.used));
        let notes = Some(link.view.notes.len() as u64)
            .filter(|&it| it > 0)
            .map(|it| counted(it, "note", "notes"));
        let size = (recent.bytes > 0).then(|| wording::bytes(recent.bytes));
        let figures = Vec::from_iter(notes.into_iter().chain(size).chain([used])).join(" · ");
        view! {
            <li>
                <button on:click=move |_| app.follow(Ok(link.clone()), None)>
                    <bdi class="one-line">{recent.name}</bdi>" "<span class="figure">{figures}</span>
                </button>
            </li>
        }
    };
    let own_trace = address::own_link().map(|link| view! {
        <p><button class="button primary" on:click=move |_| app.follow(Ok(link.clone()), None)>"Back to the trace of this page"</button></p>
    });
    let recents = move || {
        let kept = Some(app.recents.kept.get()).filter(|kept| !kept.is_empty())?;
        Some(view! {
            <h2>"Recent"</h2>
            <ul class="leads recents">{kept.into_iter().map(recent).collect_view()}</ul>
            <p class="muted">
                "Kept in this browser only, up to "{wording::bytes(MAX_RECENT_BYTES)}". "
                <button class="inline" on:click=move |_| app.recents.clear()>
                    {if app.recents.has_only_notes() { "Delete these notes" } else { "Clear them" }}
                </button>
            </p>
        })
    };
    let example = move |(file, title, description): (&'static str, &'static str, &'static str)| {
        let open =
            move |_| follow(Source::new(Place::Url, format!("static/examples/{file}"), None));
        view! {
            <li>
                <button on:click=open>
                    <strong>{title}</strong>
                    <span class="muted">{description}</span>
                </button>
            </li>
        }
    };
    view! {
        <main class="welcome">
            <Logo />
            <h1>"Drop a trace anywhere, or paste one"</h1>
            <p>"See where the time went and what the optimizer decided. Nothing leaves your browser unless you share it."</p>
            {own_trace}
            <button class="button primary" on:click=move |_| pick.run(Purpose::Replace)>"Choose a file"</button>
            <p class="muted">
                "Reads Trace Event JSON and Perfetto traces; Vortex, libjay and vize decisions; the remarks of clang, rustc and GCC, and LLVM IR dumps; \
                DuckDB, PostgreSQL and DataFusion plans; \
                OTLP and Jaeger spans; Ninja builds; and Firefox, V8, speedscope, pprof, perf and folded profiles. They may be compressed, and several go on one timeline. You can also drop or "
                <button class="inline" on:click=move |_| pick_folder.run(())>"choose a folder"</button>"."
            </p>
            {(!host::is_one_file()).then(|| view! {
                <h2>"Or open an example"</h2>
                <ul class="examples">{EXAMPLES.into_iter().map(example).collect_view()}</ul>
            })}
            {recents}
            <OwnShares uploads=app.uploads />
        </main>
    }
}
