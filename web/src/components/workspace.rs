//! Everything under the masthead while a trace is open.

use std::rc::Rc;

use flamewalk_protocol::ChartId;
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::Screen;
use super::chart::FlameChart;
use super::compare::CompareView;
use super::decisions::DecisionsView;
use super::functions::FunctionsView;
use super::menu::ContextMenu;
use super::notices::Notice;
use super::outline::OutlineView;
use super::overview::Overview;
use super::panel::Panel;
use super::status::StatusBar;
use super::toolbar::Toolbar;
use crate::browser::input::is_for_the_viewer;
use crate::state::{Command, OpenTrace, Session, Subject, Tab};
use crate::wording;

#[component]
pub(super) fn Workspace(session: Session, screen: Screen, trace: Rc<OpenTrace>) -> impl IntoView {
    let viewer = trace.viewer;
    // Its signals must outlive this view.
    let trace = StoredValue::new_local(trace);
    session.follow_drawing(viewer);
    let _ = use_event_listener(window(), ev::keydown, move |event| {
        if let Some(command) =
            Command::for_key(&event.key(), event.shift_key()).filter(|_| is_for_the_viewer(&event))
        {
            event.prevent_default();
            viewer.run(command);
        }
    });
    let announcement = move || match &*viewer.subject.read() {
        Subject::Selection(_, details) => wording::announcement(details, viewer.unit()),
        _ => String::new(),
    };
    let tab = Memo::new(move |_| viewer.tab.get());
    view! {
        <Toolbar session viewer screen />
        <main class="workspace">
            <div class="view" role="tabpanel" aria-label=move || tab.get().title()>
                <Show when=move || tab.get() != Tab::Compare && (!tab.get().is_list() || viewer.opened.read().first_view.is_chart())>
                    <Overview viewer screen />
                </Show>
                <Show when=move || tab.get() == Tab::Timeline><FlameChart viewer id=ChartId::Timeline screen /></Show>
                <Show when=move || tab.get() == Tab::Merged><FlameChart viewer id=ChartId::Merged screen /></Show>
                <Show when=move || tab.get() == Tab::Functions><FunctionsView viewer screen /></Show>
                <Show when=move || tab.get() == Tab::Outline><OutlineView viewer screen /></Show>
                <Show when=move || tab.get() == Tab::Decisions><DecisionsView viewer screen /></Show>
                <Show when=move || tab.get() == Tab::Compare><CompareView viewer screen /></Show>
            </div>
            <Panel viewer screen />
            <p class="spoken" id="announcement" aria-live="polite" aria-atomic="true">{announcement}</p>
            <Notice viewer />
            <ContextMenu viewer />
            <super::share::Share session trace />
        </main>
        <StatusBar viewer />
    }
}
