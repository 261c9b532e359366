//! The page around the views: start-up, the address, embedding, and the bars at the top and bottom.

pub(crate) mod embedding;
pub(crate) mod file_input;
mod header;
mod help;
pub(crate) mod history;
mod labelling;
mod notices;
mod offer;
mod remembering;
mod reopening;
mod search;
pub(crate) mod state;
mod status;
mod toolbar;
mod warmup;
mod welcome;
mod workspace;

use leptos::html;
use leptos::prelude::*;
use leptos_use_device_pixel_ratio::use_device_pixel_ratio;
use leptos_use_preferences::use_preferred_dark;

use self::embedding::use_embedding;
use self::file_input::use_file_input;
use self::header::Header;
use self::notices::{Alert, LoadingCard};
use self::state::AppState;
use self::welcome::Welcome;
use self::workspace::Workspace;
use crate::browser::{chosen_files, notebook};
use crate::files::sources::{Purpose, Sources};
use crate::paint::Palette;
use crate::viewer::drawing::Screen;

#[component]
pub(crate) fn App() -> impl IntoView {
    let app = AppState::new();
    app.keep_spare_worker();
    app.keep_address();
    app.remember_open_trace();
    use_embedding(app);
    let is_dragged_over = use_file_input(app);

    let dark = use_preferred_dark();
    let screen = Screen {
        palette: Signal::derive(move || Palette::of(dark.get())),
        ratio: use_device_pixel_ratio(),
    };
    Effect::new(move |_| {
        document()
            .document_element()
            .map(|html| html.set_attribute("data-state", app.activity().word()))
    });
    Effect::new(move || {
        document()
            .set_title(&app.name().map_or("flamewalk".to_owned(), |name| name + " · flamewalk"))
    });

    if !notebook::is_host() {
        warmup::warm_up(app, screen);
    }

    let (picker, purpose) = (NodeRef::<html::Input>::new(), StoredValue::new(Purpose::Replace));
    let show_picker = move |chosen: Purpose, of_folders: bool| {
        purpose.set_value(chosen);
        picker.get_untracked().inspect(|input| {
            input.set_webkitdirectory(of_folders);
            input.click()
        });
    };
    let pick = Callback::new(move |chosen| show_picker(chosen, false));
    let pick_folder = Callback::new(move |()| show_picker(Purpose::Replace, true));
    let reset_picker = move || {
        // Clear the input, or choosing the same file again would fire no event.
        picker.get_untracked().inspect(|input| {
            input.set_value("");
            input.set_webkitdirectory(false)
        });
        std::mem::replace(&mut *purpose.write_value(), Purpose::Replace)
    };
    let open_picked = move |event: web_sys::Event| {
        let sources = Sources::of_files(chosen_files::picked_files(&event_target(&event)));
        app.open_for(reset_picker(), sources);
    };
    view! {
        <input type="file" multiple hidden node_ref=picker on:change=open_picked on:cancel=move |_: web_sys::Event| _ = reset_picker() />
        <Header app pick />
        {move || match app.shown.get() {
            Some(trace) => view! { <Workspace app screen trace pick /> }.into_any(),
            None if notebook::is_host() => ().into_any(),
            None => view! { <Welcome app pick pick_folder /> }.into_any(),
        }}
        <LoadingCard app />
        <notices::Wanted app pick />
        <notices::ServerNotice app />
        <Alert app />
        <offer::Offer app />
        <Show when=move || is_dragged_over.get()>
            <div class="drop-veil">"Drop to open"</div>
        </Show>
    }
}
