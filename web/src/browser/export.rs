//! Handing things to the user: as a download, or on the clipboard.

use std::time::Duration;

use js_sys::{Array, Promise};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::Closure;
use web_sys::{Blob, HtmlAnchorElement, HtmlCanvasElement, Url};

pub(crate) fn text_blob(text: &str) -> Option<Blob> {
    Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()
}

pub(crate) fn download(file_name: &str, blob: &Blob) {
    /// How long the blob's URL stays valid. The browser may ask where to save before it reads.
    const KEPT: Duration = Duration::from_secs(120);
    let (Ok(url), Ok(link)) =
        (Url::create_object_url_with_blob(blob), document().create_element("a"))
    else {
        return;
    };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&url);
    link.set_download(file_name);
    link.click();
    set_timeout(move || _ = Url::revoke_object_url(&url), KEPT);
}

/// Downloads the canvas's current content as a PNG file.
pub(crate) fn download_png(file_name: String, canvas: &HtmlCanvasElement) {
    let save = Closure::once_into_js(move |png: Option<Blob>| {
        _ = png.inspect(|png| download(&file_name, png))
    });
    let _ = canvas.to_blob(save.unchecked_ref());
}

/// Copies text, and tells `then` whether that worked. A page without HTTPS has no clipboard.
pub(crate) fn copy(text: &str, then: impl FnOnce(bool) + 'static) {
    let clipboard = window().navigator().clipboard();
    let written = if clipboard.is_undefined() {
        Promise::reject(&"".into())
    } else {
        clipboard.write_text(text)
    };
    wasm_bindgen_futures::spawn_local(async move { then(written.await.is_ok()) });
}
