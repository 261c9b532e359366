//! The worker that reads only the commonest files.

use flamewalk_worker::Build;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    flamewalk_worker::start(Build::COMMON);
}
