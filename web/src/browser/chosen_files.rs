//! The files and folders that the user drops, pastes or picks, from `static/boot.js`.

use js_sys::Promise;
use serde::Deserialize;
use serde_wasm_bindgen::{from_value, preserve};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DataTransfer, HtmlInputElement};

use super::host::outcome;

#[wasm_bindgen(js_namespace = flamewalkFiles)]
extern "C" {
    #[wasm_bindgen(js_name = droppedFiles)]
    fn dropped_files_promise(data: &DataTransfer) -> Promise;
    #[wasm_bindgen(js_name = pickedFiles)]
    fn picked_files_value(input: &HtmlInputElement) -> JsValue;
    #[wasm_bindgen(js_name = earlyFiles)]
    fn early_files_promise() -> Promise;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChosenFile {
    /// For a file in a folder, this is its path, starting with the folder's name.
    pub(crate) name: String,
    #[serde(with = "preserve")]
    pub(crate) file: Blob,
    pub(crate) is_in_folder: bool,
}

/// Call this while the drop's event is being handled.
pub(crate) fn dropped_files(
    data: &DataTransfer,
) -> impl Future<Output = Result<Vec<ChosenFile>, String>> + use<> {
    chosen_files(dropped_files_promise(data))
}

/// The files that the user gave the page while this module was on its way. It may never resolve.
pub(crate) async fn early_files() -> Result<Vec<ChosenFile>, String> {
    chosen_files(early_files_promise()).await
}

async fn chosen_files(promise: Promise) -> Result<Vec<ChosenFile>, String> {
    outcome(promise).await.map(|files| from_value(files).unwrap_or_default())
}

pub(crate) fn picked_files(input: &HtmlInputElement) -> Vec<ChosenFile> {
    from_value(picked_files_value(input)).unwrap_or_default()
}
