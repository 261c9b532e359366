//! The page around the views: start-up, the address, embedding, and the bars at the top and bottom.

pub(crate) mod embedding;
mod help;
pub(crate) mod history;
pub(crate) mod intake;
mod masthead;
mod notices;
mod offer;
mod rehearsal;
mod search;
pub(crate) mod session;
mod status;
mod toolbar;
mod welcome;
mod workspace;

use leptos::html;
use leptos::prelude::*;
use leptos_use_device_pixel_ratio::use_device_pixel_ratio;
use leptos_use_preferences::use_preferred_dark;

use self::embedding::use_embedding;
use self::intake::use_intake;
use self::masthead::Masthead;
use self::notices::{Alert, LoadingCard};
use self::session::Session;
use self::welcome::Welcome;
use self::workspace::Workspace;
use crate::files::sources::{Purpose, Sources};
use crate::paint::Palette;
use crate::viewer::drawing::Screen;

#[component]
pub(crate) fn App() -> impl IntoView {
    let session = Session::new();
    session.keep_spare_worker();
    session.keep_address();
    use_embedding(session);
    let is_dragged_over = use_intake(session);

    let dark = use_preferred_dark();
    let screen = Screen {
        palette: Signal::derive(move || Palette::of(dark.get())),
        ratio: use_device_pixel_ratio(),
    };
    Effect::new(move |_| {
        document()
            .document_element()
            .map(|html| html.set_attribute("data-state", session.activity().word()))
    });
    Effect::new(move || {
        document()
            .set_title(&session.name().map_or("flamewalk".to_owned(), |name| name + " · flamewalk"))
    });

    rehearsal::rehearse(session, screen);

    let (picker, purpose) = (NodeRef::<html::Input>::new(), StoredValue::new(Purpose::Replace));
    let pick = Callback::new(move |chosen: Purpose| {
        purpose.set_value(chosen);
        picker.get_untracked().iter().for_each(|input| input.click())
    });
    let forget_purpose = move || std::mem::replace(&mut *purpose.write_value(), Purpose::Replace);
    let open_picked = move |_| {
        let Some(input) = picker.get_untracked() else { return };
        input.files().inspect(|files| session.open_for(forget_purpose(), Sources::of_files(files)));
        // Or choosing the same file again, after it has changed, would do nothing.
        input.set_value("");
    };
    view! {
        <input type="file" multiple hidden node_ref=picker on:change=open_picked on:cancel=move |_: web_sys::Event| _ = forget_purpose() />
        <Masthead session pick />
        {move || match session.shown.get() {
            Some(trace) => view! { <Workspace session screen trace /> }.into_any(),
            None => view! { <Welcome session pick /> }.into_any(),
        }}
        <LoadingCard session />
        <notices::Wanted session pick />
        <Alert session />
        <offer::Offer session />
        <Show when=move || is_dragged_over.get()>
            <div class="drop-veil">"Drop to open"</div>
        </Show>
    }
}
