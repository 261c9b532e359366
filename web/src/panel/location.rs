//! Where a frame is in the source code, and how to see that code.

use flamewalk_protocol::{Position, SourcePlace};
use leptos::prelude::*;

use crate::files::source_code::Lookup;
use crate::viewer::Viewer;
use crate::wording;

/// Opens the file picker for source code. The workspace provides it.
#[derive(Clone, Copy)]
pub(crate) struct ChooseSource(pub(crate) Callback<()>);

/// `text` is a decision's location, which may have a column too, or name no file.
#[component]
pub(crate) fn Location(viewer: Viewer, text: Option<String>) -> impl IntoView {
    let (code, choose) = (viewer.code, use_context::<ChooseSource>());
    let of_place = move || {
        code.place.get().map(|SourcePlace { file, position }| match position {
            Position::Line(line @ 1..) => format!("{file}:{line}"),
            _ => file,
        })
    };
    let advice = move || {
        let (place, Lookup { path, text }) = (code.place.get()?, code.sources.found.get()?);
        match text {
            _ if path != place.file => None,
            Ok(Some(_)) => None,
            Ok(None) => Some(view! {
                <p class="note">
                    "To see the code, drop its folder on the page or "
                    <button class="inline" on:click=move |_| choose.iter().for_each(|it| it.0.run(()))>"choose the file"</button>"."
                </p>
            }.into_any()),
            Err(cause) => Some(view! { <p class="note">{wording::sentence(&format!("the file cannot be shown: {cause}"))}</p> }.into_any()),
        }
    };
    move || {
        text.clone()
            .or_else(of_place)
            .map(|text| view! { <h3>"Source"</h3><p><code>{text}</code></p>{advice} })
    }
}
