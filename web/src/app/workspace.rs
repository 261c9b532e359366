//! Everything under the masthead while a trace is open.

use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::notices::Notice;
use super::search::UnshownMatches;
use super::state::{AppState, OpenTrace};
use super::status::StatusBar;
use super::toolbar::Toolbar;
use crate::browser::input::is_for_the_viewer;
use crate::files::sources::Purpose;
use crate::panel::Panel;
use crate::panel::code::CodePane;
use crate::panel::location::ChooseSource;
use crate::share::dialog::Share;
use crate::share::markdown::copy_notes;
use crate::viewer::Subject;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::widgets::menu::ContextMenu;
use crate::widgets::overview::Overview;
use crate::wording;

#[component]
pub(crate) fn Workspace(
    app: AppState,
    screen: Screen,
    trace: Rc<OpenTrace>,
    pick: Callback<Purpose>,
) -> impl IntoView {
    let viewer = trace.viewer;
    // Keeps the trace's signals alive for as long as this view.
    let trace = StoredValue::new_local(trace);
    app.follow_drawing(viewer);
    provide_context(ChooseSource(Callback::new(move |()| pick.run(Purpose::SourceCode))));
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        if let Some(command) =
            Command::for_key(&event.key(), event.shift_key()).filter(|_| is_for_the_viewer(&event))
        {
            event.prevent_default();
            viewer.run(command);
        }
    });
    Effect::new(move || {
        if let Ok(parts) = viewer.parts.get().try_into() {
            viewer.parts.write().clear();
            app.show_parts(Some(parts));
        }
    });
    Effect::new(move || {
        if viewer.notes.wants_copy.get() {
            viewer.notes.wants_copy.set(false);
            untrack(|| copy_notes(viewer, &trace.read_value().sources()));
        }
    });
    let announcement = move || match &*viewer.subject.read() {
        Subject::Selection(_, details) => wording::announcement(details, viewer.unit()),
        _ => String::new(),
    };
    let tab = Memo::new(move |_| viewer.tab.get());
    let content = move || {
        let view = viewer.view_of(tab.get());
        untrack(|| view.content(screen))
    };
    view! {
        <Toolbar app viewer screen />
        <main class="workspace">
            <div class="view" role="tabpanel" aria-label=move || tab.get().title()>
                <Show when=move || !tab.get().shows_both_sides() && (!tab.get().is_list() || viewer.info.read().first_view.is_chart())>
                    <Overview viewer screen />
                </Show>
                <UnshownMatches viewer />
                {content}
                <CodePane viewer />
            </div>
            <Panel viewer screen />
            <p class="spoken" id="announcement" aria-live="polite" aria-atomic="true">{announcement}</p>
            <Notice viewer />
            <ContextMenu viewer />
            <Share viewer sources=move || trace.read_value().sources() uploads=app.uploads />
        </main>
        <StatusBar viewer />
    }
}
