//! flamewalk's page. It knows the worker only through `flamewalk-protocol`.
//!
//! Each module imports only from those before it in this list: `highlight`, `chart`, `wording`,
//! `paint`, `browser`, `client`, `files`, `viewer`, `widgets`, `panel`, `views`, `share`, `app`. The
//! first four are plain Rust, and are tested natively.

#![expect(unreachable_pub, reason = "`#[component]` makes its own items `pub`")]

mod app;
mod browser;
mod chart;
mod client;
mod files;
mod highlight;
mod paint;
mod panel;
mod share;
mod viewer;
mod views;
mod widgets;
mod wording;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    browser::escaped::keep_text_escaped();
    leptos::mount::mount_to_body(app::App);
}
