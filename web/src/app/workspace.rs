//! Everything under the masthead while a trace is open.

use std::rc::Rc;

use flamewalk_protocol::ChartId;
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;

use super::notices::Notice;
use super::session::{OpenTrace, Session};
use super::status::StatusBar;
use super::toolbar::Toolbar;
use crate::browser::input::is_for_the_viewer;
use crate::panel::Panel;
use crate::share::dialog::Share;
use crate::viewer::Subject;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::views::compare::content::CompareView;
use crate::views::decisions::groups::DecisionsView;
use crate::views::functions::table::FunctionsView;
use crate::views::outline::OutlineView;
use crate::widgets::flame_chart::FlameChart;
use crate::widgets::menu::ContextMenu;
use crate::widgets::overview::Overview;
use crate::wording;
use flamewalk_protocol::Tab;

#[component]
pub(crate) fn Workspace(session: Session, screen: Screen, trace: Rc<OpenTrace>) -> impl IntoView {
    let viewer = trace.viewer;
    let sources = StoredValue::new_local(trace.sources.clone());
    // Its signals must outlive this view.
    StoredValue::new_local(trace);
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
            <Share viewer sources uploads=session.uploads />
        </main>
        <StatusBar viewer />
    }
}
