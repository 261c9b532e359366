//! The notebook that shows this page in a frame, if there is one. It takes the place of the address bar.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// From `python/flamewalk/notebook.js`, by way of `boot.js`.
    #[derive(Clone)]
    pub(crate) type Notebook;

    #[wasm_bindgen(thread_local_v2, js_name = flamewalkNotebook)]
    static NOTEBOOK: Option<Notebook>;

    #[wasm_bindgen(method)]
    pub(crate) fn link(this: &Notebook) -> String;
    #[wasm_bindgen(method, js_name = showLink)]
    pub(crate) fn show_link(this: &Notebook, link: &str);
}

pub(crate) fn get() -> Option<Notebook> {
    NOTEBOOK.with(Clone::clone)
}

/// In a notebook, Python chooses the trace, and the page has no files to open or to share.
pub(crate) fn is_host() -> bool {
    get().is_some()
}

pub(crate) fn toggle_full_screen() {
    let document = leptos::prelude::document();
    match document.fullscreen_element() {
        Some(_) => document.exit_fullscreen(),
        None => _ = document.document_element().map(|page| page.request_fullscreen()),
    }
}
