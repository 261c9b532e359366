//! flamewalk's page. It knows the worker only through `flamewalk-protocol`.
//!
//! `chart` and `paint` are plain Rust and are tested natively. `state` holds the signals, `browser`
//! wraps the web APIs, and `components` only wires these together.

mod browser;
mod chart;
#[expect(unreachable_pub, reason = "`#[component]` makes its own items `pub`")]
mod components;
mod paint;
mod state;
mod wording;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    browser::inert::keep_text_inert();
    leptos::mount::mount_to_body(components::App);
}
