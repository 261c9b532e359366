//! The bar at the top.

use flamewalk_protocol::{Outcome, Tab, grouped};
use leptos::prelude::*;

use super::help::Help;
use super::search::SearchBox;
use super::state::AppState;
use crate::browser::notebook;
use crate::browser::size::scroll_into_view;
use crate::files::sources::Purpose;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::widgets::controls::Logo;

#[component]
pub(crate) fn Header(app: AppState, pick: Callback<Purpose>) -> impl IntoView {
    let of_trace = move || {
        let trace = app.shown.get()?;
        let viewer = trace.viewer;
        // Keeps the trace's signals alive for as long as this view.
        StoredValue::new_local(trace);
        Some(view! { <Tabs viewer /> <SearchBox viewer /> })
    };
    let in_notebook = notebook::is_host();
    view! {
        <header class="masthead">
            <button class="brand" hidden=in_notebook aria-label="flamewalk: close the trace" title="Recent traces and examples" on:click=move |_| app.go_home()>
                <Logo />
                <span class="word">"flamewalk"</span>
            </button>
            {move || app.name().map(|name| view! { <h1 class="muted one-line"><bdi>{name}</bdi></h1> })}
            {of_trace}
            <div class="actions">
                <button class="button" hidden=in_notebook on:click=move |_| pick.run(Purpose::Replace)>"Open"</button>
                <button
                    class="button"
                    title="Choose a later run to compare this one with"
                    hidden=move || in_notebook || app.shown.read().as_ref().is_none_or(|it| it.sources().is_pair() || it.viewer.info.read().is_preview)
                    on:click=move |_| pick.run(Purpose::Compare)
                >
                    "Compare"
                </button>
                <button
                    class="button primary"
                    hidden=move || in_notebook || app.shown.read().as_ref().is_none_or(|it| it.viewer.info.read().is_preview)
                    on:click=move |_| _ = app.shown.get_untracked().map(|it| it.viewer.run(Command::Share))
                >
                    "Share"
                </button>
                <button class="button" hidden=!in_notebook on:click=|_| notebook::toggle_full_screen()>"Full screen"</button>
                <Help />
            </div>
        </header>
    }
}

/// The row of tabs. The Tab key moves through them, since the arrow keys belong to the chart.
#[component]
fn Tabs(viewer: Viewer) -> impl IntoView {
    let listed_decisions = move || {
        let both = viewer.info.read();
        let info = both.sides.get(viewer.side.get() as usize).unwrap_or(&both);
        let listed = [Outcome::Applied, Outcome::Declined, Outcome::Analysis];
        grouped(listed.map(|it| info.decisions(it, viewer.shows_statistics())).iter().sum())
    };
    let tab = move |(number, tab): (u32, Tab)| {
        let button = NodeRef::<leptos::html::Button>::new();
        Effect::new(move || {
            _ = button.get().filter(|_| viewer.tab.get() == tab).inspect(|it| scroll_into_view(it))
        });
        view! {
            <button
                node_ref=button
                role="tab"
                aria-selected=move || (viewer.tab.get() == tab).to_string()
                aria-keyshortcuts=number
                title=format!("Key {number}")
                hidden=move || !tab.is_offered(&viewer.info.read())
                on:click=move |_| viewer.run(Command::Show(tab))
            >
                {tab.title()}
                {(tab == Tab::Decisions).then(|| view! { " "<span class="badge">{listed_decisions}</span> })}
            </button>
        }
    };
    view! { <div class="tabs" role="tablist" aria-label="Views">{(1..).zip(Tab::ALL).map(tab).collect_view()}</div> }
}
