//! The worker that reads every format.

use flamewalk_worker::Build;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    flamewalk_worker::start(Build::WHOLE);
}
