//! Asks whether files dropped on an open trace replace it, join it, are compared with it or are its
//! source code.

use flamewalk_protocol::Side;
use leptos::prelude::*;

use super::state::AppState;
use crate::files::sources::Purpose;
use crate::highlight::Syntax;
use crate::widgets::controls::Dialog;

#[component]
pub(crate) fn Offer(app: AppState) -> impl IntoView {
    move || {
        let (name, open) = (app.offered.read().as_ref()?.name(), app.sources());
        let earlier = open.name_of(if open.is_pair() { Side::Before } else { Side::After });
        let choice = move |purpose: Purpose, label: &'static str, explanation: String| {
            let choose = move |_| {
                let offered = app.offered.write().take();
                offered.into_iter().for_each(|sources| app.open_for(purpose, sources));
            };
            view! { <li><button on:click=choose><strong>{label}</strong>" "<bdi class="muted">{explanation}</bdi></button></li> }
        };
        let is_code =
            app.offered.read().as_ref()?.files.iter().any(|it| Syntax::of(&it.name).is_some());
        let has_place = app.complete.get_untracked()?.viewer.code.place.read_untracked().is_some();
        let source_code = || {
            choice(
                Purpose::SourceCode,
                "Source code",
                format!("Show it beside the frames of {}", open.name()),
            )
        };
        let (first, last) = (is_code.then(source_code), (has_place && !is_code).then(source_code));
        let choices = [
            choice(Purpose::Replace, "Replace", format!("Close {}", open.name())),
            choice(
                Purpose::Add,
                "Add",
                format!("On one timeline with {}", open.name_of(Side::After)),
            ),
            choice(Purpose::Compare, "Compare", format!("As a later run than {earlier}")),
        ];
        Some(view! {
            <Dialog title=format!("Open {name}") close=Callback::new(move |()| app.offered.set(None))>
                <ul class="choices">{first}{choices}{last}</ul>
            </Dialog>
        })
    }
}
