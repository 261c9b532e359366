//! The ways in which a trace reaches the page without the file picker: drop and paste.

use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;
use wasm_bindgen_futures::spawn_local;
use web_sys::DataTransfer;

use super::state::AppState;
use crate::browser::chosen_files::{self, ChosenFile};
use crate::browser::input::is_typing;
use crate::browser::{export, notebook};
use crate::files::sources::Sources;

/// Returns whether something is being dragged over the page.
pub(crate) fn use_file_input(app: AppState) -> Signal<bool> {
    if notebook::is_host() {
        return Signal::stored(false);
    }
    // A count of `dragenter` minus `dragleave`, since every element that a drag crosses fires both.
    let entered = RwSignal::new(0_u32);
    // Dragging a selection within the page is no attempt to open it.
    let is_ours = StoredValue::new(false);
    let _ = use_event_listener(window(), ev::dragstart, move |_| is_ours.set_value(true));
    let _ = use_event_listener(window(), ev::dragend, move |_| is_ours.set_value(false));
    let _ = use_event_listener(window(), ev::dragenter, move |_| {
        *entered.write() += u32::from(!is_ours.get_value())
    });
    let _ = use_event_listener(window(), ev::dragleave, move |_| {
        entered.update(|count| *count = count.saturating_sub(1))
    });
    let _ = use_event_listener(window(), ev::dragover, |event| event.prevent_default());
    let _ = use_event_listener(window(), ev::drop, move |event| {
        event.prevent_default();
        entered.set(0);
        event
            .data_transfer()
            .filter(|_| !is_ours.get_value())
            .inspect(|data| receive(app, data, "dropped text"));
    });
    let _ = use_event_listener(window(), ev::paste, move |event| {
        event
            .clipboard_data()
            .filter(|_| !is_typing(&event))
            .inspect(|data| receive(app, data, "pasted text"));
    });

    spawn_local(offer(app, chosen_files::early_files()));

    Memo::new(move |_| entered.get() > 0).into()
}

fn receive(app: AppState, data: &DataTransfer, name_for_text: &str) {
    if data.files().is_some_and(|files| files.length() > 0) {
        return spawn_local(offer(app, chosen_files::dropped_files(data)));
    }
    let text = data.get_data("text/plain").ok().filter(|text| !text.is_empty());
    if let Some(blob) = text.and_then(|text| export::text_blob(&text)) {
        app.offer(Sources::of_blob(name_for_text, blob));
    }
}

async fn offer(app: AppState, files: impl Future<Output = Result<Vec<ChosenFile>, String>>) {
    match files.await {
        Ok(files) if !files.is_empty() => app.offer(Sources::of_files(files)),
        other => {
            let cause = other.err().unwrap_or("it holds no files".to_owned());
            app.fail("Could not open the folder".to_owned(), &cause)
        }
    }
}
