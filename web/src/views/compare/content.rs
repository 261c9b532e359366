//! The charts and lists of the Compare view, and its counts in the toolbar.

use flamewalk_protocol::{
    Change, ChangeLine, ChartId, DiffColor, Divergence, FrameHandle, ListId, ListRow, Measure,
    NameChange, RowContent, Tab, Unit, grouped, shown_name,
};
use leptos::prelude::*;

use super::state::CompareState;
use crate::panel::delta::diff_color_class;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::widgets::change_pills::change_pills;
use crate::widgets::controls::{Name, Switch};
use crate::widgets::flame_chart::FlameChart;
use crate::widgets::list::FoldingList;
use crate::wording;

#[component]
pub(crate) fn Content(viewer: Viewer, state: CompareState, screen: Screen) -> impl IntoView {
    let lists_names =
        Memo::new(move |_| viewer.list_in_use().is_some_and(|list| list.id == ListId::Names));
    let charts = [
        ("Timelines", "Both runs, one above the other"),
        ("Differential", "One merged graph of both runs"),
    ];
    let lists = [
        ("Changes", "The decisions that changed, worst first"),
        ("Names", "Each name, by how far it moved"),
    ];
    let choose_list = Callback::new(move |names| {
        state.lists_names.set(Some(names));
        viewer.wants_focus.set(true);
    });
    let swatch = move |(diff_color, word): (DiffColor, &'static str)| {
        view! { <li><span class="swatch" style:background=move || screen.palette.get().diff_color(diff_color).css()></span>{word}</li> }
    };
    let words = match viewer.unit() {
        Unit::Nanoseconds => ["slower", "faster"],
        Unit::Steps => ["lost", "improved"],
        _ => ["more", "less"],
    };
    let words = move |at: usize| {
        if state.is_differential.get() && !viewer.unit().is_measure() {
            ["more steps", "fewer"][at]
        } else {
            words[at]
        }
    };
    let legend = move || {
        [
            (DiffColor::MuchWorse, words(0)),
            (DiffColor::MuchBetter, words(1)),
            (DiffColor::Other, "in one run only, or changed"),
        ]
        .map(swatch)
    };
    let notes = move || {
        let notes = state
            .compared()
            .map(|it| it.notes)
            .unwrap_or_default()
            .into_iter()
            .chain(state.resource.refusal());
        notes.map(|note| view! { <p class="caveat">{wording::sentence(&note)}</p> }).collect_view()
    };
    let of_repeats = Tab::Runs.is_offered(&viewer.info.read_untracked()).then(|| view! {
        <p class="caveat">
            "This view adds up the files of each side. If they are repeated runs, "
            <button class="inline" on:click=move |_| viewer.run(Command::Show(Tab::Runs))>"Runs"</button>" tells a change from noise."
        </p>
    });
    view! {
        {of_repeats}
        {notes}
        {move || state.compared()?.divergence.map(|it| divergence(viewer, it))}
        <div class="runs">
            {move || {
                let id = if state.is_differential.get() { ChartId::Merged } else { ChartId::Timeline };
                view! { <FlameChart viewer id screen /> }
            }}
        </div>
        <div class="toolbar between">
            {(viewer.info.read_untracked().summary.decisions.total() > 0).then(|| {
                view! { <Switch label="List" choices=lists is_second=lists_names.into() choose=choose_list /> }
            })}
            <Switch label="Chart" choices=charts is_second=state.is_differential.into() choose=Callback::new(move |it| state.is_differential.set(it)) />
            <ul class="legend" aria-label="Colours of changes">{legend}</ul>
        </div>
        {move || if lists_names.get() { names(viewer, state, screen) } else { changes(viewer, state, screen) }}
    }
}

fn divergence(viewer: Viewer, divergence: Divergence) -> AnyView {
    let button = |(label, frame): (&'static str, Option<FrameHandle>)| {
        frame.map(|it| view! { " "<button class="inline" on:click=move |_| viewer.run(Command::Choose(it))>{label}</button> })
    };
    let buttons = ["See the earlier run's change", "See the later run's change"]
        .into_iter()
        .zip(divergence.frames)
        .map(button)
        .collect_view();
    let (explanation, Divergence { rule, subject, .. }) = (divergence.explanation(), divergence);
    view! {
        <p class="divergence">"The runs first diverge at "<strong><bdi>{rule}</bdi></strong><bdi>{subject.map(|it| format!(" in {it:.120}"))}</bdi>". "{explanation}{buttons}</p>
    }
    .into_any()
}

fn changes(viewer: Viewer, state: CompareState, screen: Screen) -> AnyView {
    let headings = ["Change", "Decision", "Where", "What"]
        .map(|it| view! { <div role="columnheader">{it}</div> })
        .into_any();
    let empty_message = Signal::derive(move || match state.compared() {
        None => "Working…",
        Some(compared) if compared.changes == [0; Change::ALL.len()] => "No decision changed.",
        Some(_) if viewer.found().is_some() => "No change here matches the search.",
        Some(_) => "No change here is of that class.",
    });
    view! { <FoldingList viewer screen id=ListId::Changes label="Changes" cells empty_message headings /> }.into_any()
}

fn names(viewer: Viewer, state: CompareState, screen: Screen) -> AnyView {
    let order = state.order;
    let heading = move |measure: Measure| {
        view! {
            <div role="columnheader" aria-sort=move || (order.get() == measure).then_some("descending")>
                <button title="Order by the size of its change" on:click=move |_| order.set(measure)>{wording::measure(measure)}</button>
            </div>
        }
    };
    let headings = view! { <div role="columnheader">"Name"</div>{Measure::ALL.map(heading)}<div role="columnheader">"Why"</div> }.into_any();
    let empty_message = Signal::derive(move || {
        if state.compared().is_some() { "No name here matches the search." } else { "Working…" }
    });
    view! { <FoldingList viewer screen id=ListId::Names label="Names" cells empty_message headings /> }
        .into_any()
}

fn cells(viewer: Viewer, _: Screen, row: ListRow, _: AnyView) -> AnyView {
    match row.content {
        RowContent::Change(line) => change_cells(*line),
        RowContent::Name(change) => name_cells(viewer, *change),
        _ => ().into_any(),
    }
}

fn change_cells(line: ChangeLine) -> AnyView {
    let (pills, ChangeLine { name, subject, place, what, .. }) = (change_pills(&line), line);
    view! {
        <div role="gridcell" class="line">{pills}</div>
        <div role="gridcell" class="one-line" title=subject.clone()>
            <bdi>{shown_name(&name).to_owned()}</bdi>" "<bdi class="muted">{subject.clone()}</bdi>
        </div>
        <div role="gridcell" class="one-line place" title=place.clone()><bdi>{place.clone()}</bdi></div>
        <div role="gridcell" class="one-line" title=what.clone()><bdi>{what.clone()}</bdi></div>
    }
    .into_any()
}

fn name_cells(viewer: Viewer, row: NameChange) -> AnyView {
    let (unit, NameChange { function, delta, .. }) = (viewer.unit(), row.clone());
    let figure = |measure: Measure| {
        let (sides, by) = (delta.of(measure), delta.change(measure));
        let change = (measure != Measure::Count && by != 0)
            .then(|| view! { " "<b class=diff_color_class(sides)>{unit.signed(by)}</b> });
        view! { <div role="gridcell" class="moved"><span>{row.text(measure, unit)}</span>{change}</div> }
    };
    view! {
        <div role="gridcell" class="line">
            <Name name=function.name />
            {wording::marks_origin(function.origin, &viewer.info.read()).then(|| view! { <span class="pill">{function.origin.word()}</span> })}
        </div>
        {Measure::ALL.map(figure)}
        <div role="gridcell" class="one-line muted" title=row.cause()>{row.cause()}</div>
    }
    .into_any()
}

/// For the toolbar: the number of changes of each class, and the total time.
pub(crate) fn counts(viewer: Viewer, state: CompareState) -> AnyView {
    let compared = Memo::new(move |last| state.compared().or(last.cloned()).unwrap_or_default());
    let toggle = move |class: Change| {
        let count = move || compared.read().changes[class as usize];
        let is_chosen = move || state.only.get() == Some(class);
        let choose = move |_| {
            state.only.set((!untrack(is_chosen)).then_some(class));
            state.lists_names.set(Some(false));
        };
        view! {
            <button
                class=move || format!("pill {}", if count() > 0 { class.word() } else { "" })
                title="List only these"
                hidden=move || count() == 0 && matches!(class, Change::Rekinded | Change::Reargued | Change::Unstable)
                disabled=move || count() == 0 && !is_chosen()
                aria-pressed=move || is_chosen().to_string()
                on:click=choose
            >
                {move || format!("{} {}", grouped(count()), class.word())}
            </button>
        }
    };
    view! {
        <div class="classes" role="group" aria-label="Changes by class" hidden=viewer.info.read().summary.decisions.total() == 0>
            {Change::ALL.map(toggle)}
        </div>
        <span>{move || compared.read().times.map(|times| format!("{} {}", times.title(), times.text()))}</span>
    }
    .into_any()
}
