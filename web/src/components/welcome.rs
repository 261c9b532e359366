//! The empty page.

use flamewalk_protocol::Link;
use leptos::prelude::*;

use crate::state::{Purpose, Session};

/// Each is a file in `static/examples`, a title and a description.
const EXAMPLES: [(&str, &str, &str); 4] = [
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
        "pytorch-cnn.json.gz",
        "PyTorch training",
        "Three timed steps of a small network, with Python stacks",
    ),
    ("jax-mlp.json.gz", "JAX and XLA", "Compiler passes, then six runs on a thread pool"),
];

#[component]
pub(super) fn Welcome(session: Session, pick: Callback<Purpose>) -> impl IntoView {
    let example = move |(file, title, description): (&'static str, &'static str, &'static str)| {
        let open = move |_| session.follow(Ok(Link::to_urls([format!("static/examples/{file}")])));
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
            <img src="static/icon.svg" alt="" width="44" height="44" />
            <h1>"Drop a trace anywhere, or paste one"</h1>
            <p>"See where the time went and what the optimizer decided. Nothing leaves your browser."</p>
            <button class="button primary" on:click=move |_| pick.run(Purpose::Replace)>"Choose a file"</button>
            <p class="muted">
                "Reads Trace Event JSON (Chromium, PyTorch, JAX, ONNX Runtime, VizTracer, MegEngine, tracing-chrome and more), Vortex traces, libjay explain text, and LLVM and vize remarks: plain, gzipped or in a zip. Several files go on one timeline."
            </p>
            <h2>"Or open an example"</h2>
            <ul class="examples">{EXAMPLES.into_iter().map(example).collect_view()}</ul>
        </main>
    }
}
