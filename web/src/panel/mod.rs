//! The side panel: the selected frame, node or function or, with none, the trace or its range.

mod arguments;
mod calls;
pub(crate) mod code;
pub(crate) mod delta;
mod gpu;
pub(crate) mod location;
mod notes;
mod plan;
mod range_summary;
pub(crate) mod selection;

use flamewalk_protocol::{ChartId, GpuDetails, Tab, shown_name};
use leptos::prelude::*;

use self::calls::SameName;
use self::location::Location;
use self::notes::NoteList;
use self::range_summary::AboutTrace;
use self::selection::{AboutFrame, AboutNode};
use crate::browser::input::below_target;
use crate::viewer::commands::{Command, MenuSubject};
use crate::viewer::drawing::Screen;
use crate::viewer::notes::NoteAction;
use crate::viewer::{Subject, Viewer};
use crate::widgets::controls::Name;

#[component]
pub(crate) fn Panel(viewer: Viewer, screen: Screen) -> impl IntoView {
    let subject = viewer.subject;
    let is_trace = Memo::new(move |_| *subject.read() == Subject::Trace);
    let is_compare = Memo::new(move |_| viewer.tab.get().shows_both_sides());
    let own_tab = Memo::new(move |_| viewer.tab.get());
    let about = move || match subject.get() {
        subject if let Some(own) = viewer.view_of(own_tab.get()).panel(&subject) => own,
        Subject::Trace => view! { <AboutTrace viewer screen /> }.into_any(),
        Subject::Selection(_, ref details) if let Some(GpuDetails::Gap(gap)) = &details.gpu => {
            gpu::about_gap(viewer, gap)
        }
        Subject::Selection(ChartId::Timeline, details) => {
            view! { <AboutFrame viewer details=*details /> }.into_any()
        }
        Subject::Selection(id, details) => {
            view! { <AboutNode viewer id details=*details /> }.into_any()
        }
        Subject::Function(_) | Subject::Group(_) => ().into_any(),
    };
    let of_function = move || {
        let is_function = !matches!(*subject.read(), Subject::Selection(ChartId::Timeline, _));
        is_function.then(|| view! { <Location viewer text=None /> })
    };
    // Calls of one name keep the scroll, so that their arguments can be compared. A short sheet would
    // then hide which frame it is about.
    let sheet = NodeRef::<leptos::html::Div>::new();
    Effect::new(move |last: Option<Option<String>>| {
        const SHORT: i32 = 400;
        let name = subject.read().function().map(|it| it.name);
        let is_kept = |it: &web_sys::HtmlDivElement| {
            name.is_some() && last == Some(name.clone()) && it.client_height() > SHORT
        };
        sheet.get_untracked().filter(|it| !is_kept(it)).inspect(|it| it.set_scroll_top(0));
        name
    });
    view! {
        <aside
            class="panel"
            class:unselected=move || is_trace.get() && viewer.range.read().is_none()
            aria-label="Details"
            aria-busy=move || (viewer.range_summary_job.is_pending() || viewer.calls_job.is_pending()).to_string()
        >
            <NoteList viewer />
            <div class="sheet" node_ref=sheet tabindex="0">{about}<Show when=move || !is_compare.get()><SameName viewer /></Show>{of_function}</div>
            <Show when=move || matches!(*subject.read(), Subject::Selection(..) | Subject::Function(_))><Actions viewer /></Show>
        </aside>
    }
}

/// The panel's buttons. They stay mounted when the subject changes, so they keep the focus.
#[component]
fn Actions(viewer: Viewer) -> impl IntoView {
    let button = move |label: &'static str,
                       title: &'static str,
                       command: Command,
                       is_shown: fn(Viewer) -> bool| {
        view! { <button class="button" title=title aria-label=(label.chars().count() == 1).then_some(title) hidden=move || !is_shown(viewer) on:click=move |_| viewer.run(command.clone())>{label}</button> }
    };
    let on_timeline = |viewer: Viewer| viewer.tab.get() == Tab::Timeline && is_call(viewer);
    let is_elsewhere =
        |viewer: Viewer| is_call(viewer) && !matches!(*viewer.subject.read(), Subject::Function(_));
    view! {
        <div class="buttons">
            {button("‹", "The previous frame of this name (,)", Command::OtherCall { forwards: false }, on_timeline)}
            {button("›", "The next frame of this name (.)", Command::OtherCall { forwards: true }, on_timeline)}
            {button("Show in timeline", "This frame, on the timeline (Enter)", Command::ShowSelection, |viewer| viewer.list_in_use().is_some() && matches!(*viewer.subject.read(), Subject::Selection(ChartId::Timeline, _)))}
            {button("Slowest", "The slowest call of this name, on the timeline (L)", Command::SlowestCall, |viewer| viewer.subject.read().has_calls() && !viewer.tab.get().shows_both_sides())}
            {button("Callers", "All the callers and callees of this name (C)", Command::ShowCallers, is_elsewhere)}
            {button("Note", "Write a note on this frame (N)", Command::Note(NoteAction::Write), |viewer| viewer.note_target().is_some())}
            <button
                class="button"
                aria-haspopup="menu"
                aria-label="More actions"
                title="Focus, fold or hide"
                on:click=move |event| viewer.run(Command::OpenMenu(MenuSubject::Selection, below_target(&event)))
            >
                "⋯"
            </button>
        </div>
    }
}

fn is_call(viewer: Viewer) -> bool {
    viewer.subject.read().function().is_some()
}

#[component]
pub(crate) fn Title(viewer: Viewer, name: String) -> impl IntoView {
    view! {
        <header>
            <h2><bdi>{shown_name(&name).to_owned()}</bdi></h2>
            <button class="dismiss" aria-label="Clear selection" on:click=move |_| viewer.run(Command::Deselect)>"×"</button>
        </header>
    }
}

/// A term, its value, and a remark on it.
type Fact = (&'static str, String, Option<String>);

#[component]
pub(crate) fn Facts(facts: Vec<Fact>) -> impl IntoView {
    let row = |(term, value, remark): Fact| {
        view! {
            <dt>{term}</dt>
            <dd>{value}{remark.map(|remark| view! { " "<bdi class="muted">{remark}</bdi> })}</dd>
        }
    };
    view! { <dl class="facts">{facts.into_iter().map(row).collect_view()}</dl> }
}

/// A clickable row that runs a command.
pub(crate) struct LinkRow {
    pub(crate) name: String,
    pub(crate) figure: String,
    /// The colour of a bar behind the row, and its width as a fraction of the row.
    pub(crate) bar: Option<(String, f64)>,
    pub(crate) command: Command,
}

#[component]
pub(crate) fn LinkRows(viewer: Viewer, rows: Vec<LinkRow>) -> impl IntoView {
    let row = move |LinkRow { name, figure, bar, command }| {
        let ((colour, share), spoken) =
            (bar.unwrap_or_default(), format!("{} {figure}", shown_name(&name)));
        view! {
            <li>
                <button aria-label=spoken style=("--bar", colour) style=("--share", format!("{share:.3}")) on:click=move |_| viewer.run(command.clone())>
                    <Name name />" "<span class="figure">{figure}</span>
                </button>
            </li>
        }
    };
    view! { <ul class="leads">{rows.into_iter().map(row).collect_view()}</ul> }
}
