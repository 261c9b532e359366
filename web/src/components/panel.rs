//! The side panel: the selected frame or, with none, the trace.

use flamewalk_protocol::{Details, Glance, Kind, Opened, Outcome, Role, Unit, grouped};
use leptos::prelude::*;

use super::arguments::Arguments;
use crate::chart::gestures::Gesture;
use crate::state::Timeline;
use crate::wording;

#[component]
pub(super) fn Panel(timeline: Timeline, name: String) -> impl IntoView {
    view! {
        <aside class="panel" class:unselected=move || timeline.selected.read().is_none() aria-label="Details">
            {move || match timeline.selected.get() {
                Some(details) => view! { <AboutFrame timeline details=*details /> }.into_any(),
                None => about_trace(name.clone(), &timeline.opened.read()).into_any(),
            }}
        </aside>
    }
}

#[component]
pub(super) fn Badges(outcome: Option<Outcome>, unfinished: bool) -> impl IntoView {
    let words = outcome.map(Outcome::word).into_iter().chain(unfinished.then_some("unfinished"));
    words.map(|word| view! { <span class=format!("pill {word}")>{word}</span> }).collect_view()
}

#[component]
fn AboutFrame(timeline: Timeline, details: Details) -> impl IntoView {
    let times = times(&details, timeline.unit());
    let Details { glance, path, category, args, .. } = details;
    let Glance { name, kind, outcome, unfinished, reason, spot, .. } = glance;
    let track = timeline.layout.read_untracked().tracks[spot.track as usize].clone();
    let what = if kind == Kind::Other { category } else { kind.word().to_owned() };
    let byline = if what.is_empty() || what == track.name {
        track.name
    } else {
        format!("{what} · {}", track.name)
    };
    let notes = [
        unfinished.then_some("Its end was never recorded, so its length is a guess."),
        (track.role == Role::Overflow).then_some(
            "It partly overlaps other frames of its thread, which count this time already.",
        ),
    ];
    view! {
        <header>
            <h2><bdi>{name}</bdi></h2>
            <button class="dismiss" aria-label="Clear selection" on:click=move |_| timeline.apply(Gesture::Deselect)>"×"</button>
        </header>
        <p class="byline muted"><Badges outcome unfinished /><span>{byline}</span></p>
        {reason.map(|reason| view! { <h3>"Reason"</h3><p>{reason}</p> })}
        {path.map(|path| view! { <h3>"Path"</h3><code class="path">{breakable(&path)}</code> })}
        <h3>{if timeline.unit().is_time() { "Time" } else { "Steps" }}</h3>
        <Facts facts=times />
        {notes.into_iter().flatten().map(|note| view! { <p class="note">{note}</p> }).collect_view()}
        {(!args.is_empty()).then(|| view! { <h3>"Arguments"</h3><Arguments args depth=0 /> })}
    }
}

/// Lets a path wrap between its frames, without adding a character to what is copied.
fn breakable(path: &str) -> impl IntoView + use<> {
    wording::path_pieces(path).map(|piece| view! { <span>{piece.to_owned()}</span> }).collect_view()
}

/// A term, its value, and a remark on it.
type Fact = (&'static str, String, Option<String>);

fn times(Details { glance, parent, line, .. }: &Details, unit: Unit) -> Vec<Fact> {
    let share = |ticks| {
        parent
            .as_ref()
            .map(|parent| format!("{} of {}", wording::share(ticks, parent.duration), parent.name))
    };
    let start = if unit.is_time() {
        unit.exact(glance.start)
    } else {
        format!("step {}", grouped(glance.start as u64))
    };
    let facts = [
        glance.duration.map(|ticks| {
            (if unit.is_time() { "Duration" } else { "Width" }, unit.exact(ticks), share(ticks))
        }),
        glance.self_time.filter(|_| unit.is_time()).map(|ticks| ("Self", unit.exact(ticks), None)),
        Some((if glance.duration.is_some() { "Start" } else { "At" }, start, None)),
        line.map(|line| ("Line", grouped(line), None)),
    ];
    facts.into_iter().flatten().collect()
}

fn about_trace(
    name: String,
    Opened { summary, format_name, .. }: &Opened,
) -> impl IntoView + use<> {
    let counts = |counts: &[(&'static str, u64)]| -> Vec<Fact> {
        counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|&(term, count)| (term, grouped(count), None))
            .collect()
    };
    let mut contents = vec![("Length", summary.unit.exact(summary.end - summary.start), None)];
    contents.extend(counts(&[
        ("Threads", summary.threads),
        ("Frames", summary.frames.total()),
        ("Of them async", summary.frames.r#async),
        ("Instants", summary.instants),
        ("Counter samples", summary.counter_samples),
    ]));
    let made = summary.decisions;
    let decisions = counts(&[
        ("Applied", made.applied),
        ("Declined", made.declined),
        ("No match", made.no_match),
        ("Analysis", made.analysis),
    ]);
    view! {
        <h2><bdi>{name}</bdi></h2>
        <p class="byline muted">{format_name.clone()}</p>
        <h3>"Contents"</h3>
        <Facts facts=contents />
        {(!summary.unit.is_time()).then(|| view! {
            <p class="note">"This trace holds no times. A frame is one step wide, plus its children."</p>
        })}
        {(!decisions.is_empty()).then(|| view! { <h3>"Decisions"</h3><Facts facts=decisions /> })}
        <h3>"Getting around"</h3>
        <p class="muted">
            "Click a frame to see its details, and double-click to zoom to it. Zoom with "<kbd>"Ctrl"</kbd>
            " + wheel or "<kbd>"W"</kbd>" "<kbd>"S"</kbd>", and drag to pan. "<kbd>"?"</kbd>" lists the rest."
        </p>
    }
}

#[component]
fn Facts(facts: Vec<Fact>) -> impl IntoView {
    let row = |(term, value, remark): Fact| {
        view! {
            <dt>{term}</dt>
            <dd>{value}{remark.map(|remark| view! { " "<bdi class="muted">{remark}</bdi> })}</dd>
        }
    };
    view! { <dl class="facts">{facts.into_iter().map(row).collect_view()}</dl> }
}
