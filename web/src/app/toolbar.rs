//! The toolbar: the filters and options of the current view, and the colour legend.

use flamewalk_protocol::{Alignment, Kind, Role, Side, Tab, grouped};
use leptos::prelude::*;

use super::labelling::LabellingControls;
use super::state::AppState;
use crate::paint::Colouring;
use crate::share::export::Export;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::tab_view::TabView;
use crate::widgets::controls::{Choice, Picker, Switch};
use crate::wording;

#[component]
pub(crate) fn Toolbar(app: AppState, viewer: Viewer, screen: Screen) -> impl IntoView {
    let (info, layout, tab) = (viewer.info, viewer.timeline().layout, viewer.tab);
    let shown_if = |when: Signal<bool>, control: fn(Viewer) -> AnyView| {
        let is_shown = Memo::new(move |_| when.get());
        move || is_shown.get().then(|| untrack(|| control(viewer)))
    };
    let is_compare = Signal::derive(move || tab.get().shows_both_sides());
    let has_tracks = move || layout.read().tracks.len() > info.read().sides.len().max(1);
    let chosen_tab = Memo::new(move |_| tab.get());
    let own = move |part: fn(&dyn TabView) -> AnyView| {
        move || {
            let view = viewer.view_of(chosen_tab.get());
            untrack(|| part(&*view))
        }
    };
    let run_name = Signal::derive(move || app.sources().name_of(viewer.side.get()));
    let is_exporting = RwSignal::new(false);
    let is_list = Signal::derive(move || tab.get().is_list());
    // In a file of remarks or a plan, widths mean nothing, so its lists get no length filter.
    let has_widths = move || match is_compare.get() {
        true => viewer.filters.read().min_duration > 0 && tab.get() == Tab::Compare,
        false => !is_list.get() || info.read().first_view.is_chart(),
    };
    view! {
        <section class="toolbar" aria-label="Filters and options">
            {shown_if(Signal::derive(move || !is_compare.get() && !info.read().sides.is_empty()), side)}
            {own(|view| view.options())}
            {shown_if(Signal::derive(move || tab.get() != Tab::Timeline && !is_compare.get() && has_tracks()), thread)}
            {shown_if(Signal::derive(move || info.read().has_attempts), resolution)}
            {shown_if(Signal::derive(move || layout.read().alignment.is_some()), alignment)}
            {shown_if(Signal::derive(move || info.read().statistics.total() > 0 && !is_compare.get()), statistics)}
            {shown_if(Signal::derive(has_widths), shortest_frame)}
            {shown_if(Signal::derive(move || !is_list.get() && !is_compare.get() && tab.get() != Tab::Gpu && info.read().kinds.iter().any(|&(kind, _)| kind != Kind::Other)), colouring)}
            {shown_if(Signal::derive(move || matches!(tab.get(), Tab::Timeline | Tab::Compare) && has_tracks()), track_filter)}
            {move || (info.read().summary.sample_types.len() > 1).then(|| sample_type(app, viewer))}
            <LabellingControls viewer />
            <Chips viewer />
            <Legend viewer screen />
            <div class="exports">
                <button class="button" title="Make the earlier run the later" hidden=move || !is_compare.get() on:click=move |_| app.swap()>"Swap"</button>
                <button class="button" title="Stop comparing these two parts" hidden=move || app.sources().reading.parts.is_none() on:click=move |_| app.show_parts(None)>"Whole trace"</button>
                {own(|view| view.actions())}
                <button
                    class="button"
                    title="Save the frames that the filters keep as a file"
                    hidden=move || is_compare.get() || info.read().is_preview
                    on:click=move |_| is_exporting.set(true)
                >
                    "Export…"
                </button>
            </div>
        </section>
        <Export viewer run_name is_open=is_exporting />
    }
}

fn sample_type(app: AppState, viewer: Viewer) -> AnyView {
    let types = viewer.info.read().summary.sample_types.clone();
    let choices = Signal::stored(types.iter().map(|it| Choice::plain(it)).collect());
    let choose = Callback::new(move |name| app.weigh_by(name));
    view! { <Picker label="Weigh by" choices chosen=Signal::stored(types[0].clone()) choose /> }
        .into_any()
}

fn side(viewer: Viewer) -> AnyView {
    let choices = [("Before", "Show the earlier run"), ("After", "Show the later run")];
    let is_second = Signal::derive(move || viewer.side.get() == Side::After);
    let choose = Callback::new(move |after| {
        viewer.run(Command::ShowSide(if after { Side::After } else { Side::Before }))
    });
    view! { <Switch label="Run" choices is_second choose /> }.into_any()
}

fn resolution(viewer: Viewer) -> AnyView {
    let choices = [
        ("Executed only", "Hide attempts that led nowhere, loops, and passes that changed nothing"),
        ("With attempts", "Show everything that was tried"),
    ];
    let is_second = Signal::derive(move || !viewer.filters.read().executed_only);
    let choose =
        Callback::new(move |attempts: bool| viewer.filter(|it| it.executed_only = !attempts));
    view! { <Switch label="Resolution" choices is_second choose /> }.into_any()
}

fn statistics(viewer: Viewer) -> AnyView {
    view! {
        <label title="Figures that were reported as if they were decisions, such as the size of each function">
            <input
                type="checkbox"
                disabled=move || viewer.filters.read().executed_only
                prop:checked=move || viewer.filters.read().statistics
                on:change=move |event| viewer.filter(|it| it.statistics = event_target_checked(&event))
            />
            {move || format!("Statistics ({})", grouped(viewer.shown_info().statistics.total()))}
        </label>
    }
    .into_any()
}

fn alignment(viewer: Viewer) -> AnyView {
    let choices = [
        ("By clock", "Each file at the times that it gives"),
        ("By start", "All files start together"),
    ];
    let is_second =
        Signal::derive(move || viewer.timeline().layout.read().alignment == Some(Alignment::Start));
    let choose = Callback::new(move |start: bool| {
        viewer.filter(|it| it.alignment = Some(Alignment::ALL[usize::from(start)]))
    });
    view! { <Switch label="Align files" choices is_second choose /> }.into_any()
}

fn shortest_frame(viewer: Viewer) -> AnyView {
    let choices = Signal::derive(move || {
        let summary = &viewer.info.read().summary;
        let lengths = wording::shortest_frame_choices(
            (summary.end - summary.start).max(viewer.timeline().layout.read().duration),
            viewer.filters.read().min_duration,
            summary.unit,
        );
        lengths
            .into_iter()
            .map(|(ticks, label)| Choice { value: ticks.to_string(), label })
            .collect()
    });
    let chosen = Signal::derive(move || viewer.filters.read().min_duration.to_string());
    let choose = Callback::new(move |ticks: String| {
        viewer.filter(|it| it.min_duration = ticks.parse().unwrap_or(0))
    });
    view! { <Picker label="Shortest frame" choices chosen choose /> }.into_any()
}

fn colouring(viewer: Viewer) -> AnyView {
    let choices = Signal::stored(["kind", "module"].map(Choice::plain).to_vec());
    let chosen = Signal::derive(move || {
        if viewer.colouring.get() == Colouring::Kind { "kind" } else { "module" }.to_owned()
    });
    let choose = Callback::new(move |word: String| {
        viewer.colouring.set(if word == "kind" { Colouring::Kind } else { Colouring::Module })
    });
    view! { <Picker label="Colour by" choices chosen choose /> }.into_any()
}

fn thread(viewer: Viewer) -> AnyView {
    let (layout, track_prefs) = (viewer.timeline().layout, viewer.timeline().track_prefs);
    let choices = Signal::derive(move || {
        let layout = layout.read();
        let tracks = (0..).zip(&layout.tracks).filter(|(_, it)| {
            matches!(it.role, Role::Thread | Role::Sampled | Role::Async)
                && it.frames > 0
                && it.side.is_none_or(|side| side == viewer.side.get())
        });
        let each = tracks.map(|(index, track)| Choice {
            value: track.id.clone(),
            label: wording::track_choice(&layout, index),
        });
        [Choice { value: String::new(), label: "all".to_owned() }].into_iter().chain(each).collect()
    });
    let chosen = Signal::derive(move || track_prefs.read().only.clone().unwrap_or_default());
    let choose = Callback::new(move |id: String| {
        track_prefs.update(|track_prefs| track_prefs.show_only(&layout.read_untracked(), &id))
    });
    view! { <Picker label="Thread" choices chosen choose /> }.into_any()
}

fn track_filter(viewer: Viewer) -> AnyView {
    let track_prefs = viewer.timeline().track_prefs;
    view! {
        <input
            type="search"
            placeholder="Filter tracks"
            aria-label="Filter tracks"
            spellcheck="false"
            prop:value=move || track_prefs.read().name_filter.clone()
            on:input=move |event| viewer.timeline().filter_tracks(event_target_value(&event))
        />
    }
    .into_any()
}

#[component]
fn Chips(viewer: Viewer) -> impl IntoView {
    let chips = Memo::new(move |_| viewer.chips());
    move || {
        let button = |(chip, verb, object): (_, &'static str, String)| {
            let label = format!("Remove filter: {verb} {object}");
            view! {
                <button class="chip" title=label.clone() aria-label=label on:click=move |_| viewer.remove_chip(&chip)>
                    {verb}<bdi class="one-line">{object}</bdi>"×"
                </button>
            }
        };
        chips.get().into_iter().map(button).collect_view()
    }
}

#[component]
fn Legend(viewer: Viewer, screen: Screen) -> impl IntoView {
    let kinds = move || {
        let swatch = |&(kind, _): &(Kind, u64)| {
            let colour = screen.palette.get().kind(kind).css();
            view! { <li><span class="swatch" style:background=colour></span>{kind.word()}</li> }
        };
        (viewer.colouring.get() == Colouring::Kind
            && !matches!(viewer.tab.get(), Tab::Decisions | Tab::Compare | Tab::Gpu | Tab::Runs))
        .then(|| viewer.info.read().kinds.iter().map(swatch).collect_view())
    };
    let attempts = move || {
        let entry = |class: &'static str, word: &'static str| view! { <li><span class=class></span>{word}</li> };
        let (shown, decisions) = (
            !viewer.filters.read().executed_only
                && !viewer.tab.get().is_list()
                && !viewer.tab.get().shows_both_sides(),
            viewer.info.read().summary.decisions,
        );
        (
            (shown && decisions.declined > 0).then(|| entry("swatch hatched declined", "declined")),
            (shown && decisions.no_match > 0).then(|| entry("swatch hatched", "no-match")),
        )
    };
    let gpu = move || {
        let swatch = |(word, colour): (&'static str, String)| view! { <li><span class="swatch" style:background=colour></span>{word}</li> };
        let entries = ["compute", "communication", "memory"]
            .into_iter()
            .zip(screen.palette.get().gpu.map(|it| it.css()));
        (viewer.tab.get() == Tab::Timeline && viewer.info.read().gpu.devices > 0)
            .then(|| entries.map(swatch).collect_view())
    };
    view! { <ul class="legend" aria-label="Legend">{kinds}{gpu}{attempts}</ul> }
}
