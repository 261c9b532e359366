//! With nothing selected: the heaviest names and longest frames of the trace, or of its range.

use flamewalk_protocol::{ChartId, Digest, LongFrame, Look, Opened, Outcome, Total, grouped};
use leptos::prelude::*;

use super::{Fact, Facts, Lead, Leads};
use crate::viewer::Viewer;
use crate::viewer::chart::Framing;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::wording;

#[component]
pub(crate) fn AboutTrace(viewer: Viewer, screen: Screen) -> impl IntoView {
    let digest = Memo::new(move |_| viewer.digest());
    let is_about_time =
        move || viewer.unit().is_measure() || viewer.opened.read().first_view.is_chart();
    let heading = move || match viewer.range.get() {
        Some(range) => about_range(viewer, range, digest.get()).into_any(),
        None => {
            let format = viewer.opened.read().format_name.clone();
            view! { <h2><bdi>{viewer.name.get_value()}</bdi></h2><p class="byline muted">{format}</p> }.into_any()
        }
    };
    view! {
        {heading}
        {move || digest.get().filter(|digest| digest.frames > 0 && is_about_time()).map(|digest| leaders(viewer, screen, digest))}
        {move || viewer.range.read().is_none().then(|| contents(&viewer.contents(), viewer.shows_statistics()))}
    }
}

fn about_range(viewer: Viewer, (start, end): (i64, i64), digest: Option<Digest>) -> impl IntoView {
    let unit = viewer.unit();
    let mut facts = vec![("Length", unit.exact(end - start), None)];
    facts.extend(digest.into_iter().flat_map(|digest| {
        [
            ("Frames", grouped(digest.frames), Some("clipped to it".to_owned())),
            ("Busy", unit.exact(digest.busy), Some("over all threads".to_owned())),
        ]
    }));
    view! {
        <header>
            <h2>"Range " {wording::span((start, end), unit)}</h2>
            <button class="dismiss" aria-label="Clear range" on:click=move |_| viewer.range.set(None)>"×"</button>
        </header>
        <h3>"Inside it"</h3>
        <Facts facts />
    }
}

fn leaders(
    viewer: Viewer,
    screen: Screen,
    Digest { busy, heaviest, longest, .. }: Digest,
) -> impl IntoView {
    let (unit, palette, colouring) = (viewer.unit(), screen.palette.get(), viewer.colouring.get());
    let figure = |ticks, is_guess| wording::marked(unit.brief(ticks), is_guess);
    let bar = |look: Look, ticks: i64, most: i64| {
        Some((palette.fill(look, colouring).css(), ticks as f64 / most.max(1) as f64))
    };
    let (most, max) = (
        heaviest.first().and_then(|it| it.self_time).unwrap_or(0),
        longest.first().map_or(0, |it| it.duration),
    );
    let has_guess =
        heaviest.iter().any(|it| it.unfinished) || longest.iter().any(|it| it.look.is_unfinished());
    let frames = viewer.opened.read().summary.frames;
    let has_both =
        frames.sync > 0 && frames.total() > frames.sync || frames.sampled > 0 && frames.r#async > 0;
    let heavy = |Total { function, look, self_time, unfinished, .. }| {
        let ticks = self_time.unwrap_or(0);
        Lead {
            name: function.name.clone(),
            figure: format!("{} · {}", figure(ticks, unfinished), wording::share(ticks, busy)),
            bar: bar(look, ticks, most),
            command: Command::ShowFunction(function),
        }
    };
    let long = |LongFrame { handle, name, look, duration }| Lead {
        name,
        figure: figure(duration, look.is_unfinished()),
        bar: bar(look, duration, max),
        command: Command::Reveal(ChartId::Timeline, handle, Framing::Fit),
    };
    let (heaviest, longest): (_, Vec<Lead>) =
        (heaviest.into_iter().map(heavy).collect(), longest.into_iter().map(long).collect());
    view! {
        <h3>"Heaviest names, by self " {unit.noun()}</h3>
        <Leads viewer leads=heaviest />
        {has_both.then(|| view! { <p class="note">"Of threads only. Functions has the other tracks too."</p> })}
        {(!longest.is_empty()).then(|| view! { <h3>"Longest frames"</h3><Leads viewer leads=longest /> })}
        {has_guess.then(|| view! { <p class="note">{wording::UNFINISHED_MARK} "includes frames that never ended."</p> })}
    }
}

fn contents(
    opened @ Opened { summary, statistics, .. }: &Opened,
    shows_statistics: bool,
) -> impl IntoView + use<> {
    let counts = |counts: &[(&'static str, u64)]| -> Vec<Fact> {
        counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|&(term, count)| (term, grouped(count), None))
            .collect()
    };
    let mut facts = counts(&[
        ("Threads", summary.threads),
        ("Frames", summary.frames.total()),
        ("Of them async", summary.frames.r#async),
        ("Of them sampled", summary.frames.sampled),
        ("Instants", summary.instants),
        ("Counter samples", summary.counter_samples),
        ("Flows", summary.flows),
    ]);
    facts.extend(counts(
        &Outcome::ALL
            .map(|it| (wording::outcome_title(it), opened.decisions(it, shows_statistics))),
    ));
    let term = if shows_statistics { "Of them statistics" } else { "Hidden statistics" };
    facts.extend(counts(&[(term, statistics.total())]));
    view! {
        <h3>"Contents"</h3>
        <Facts facts />
        {(!summary.unit.is_measure()).then(|| view! {
            <p class="note">"This trace holds no times. A frame is one step wide, plus its children."</p>
        })}
        <p class="note">
            "Click a frame for its details. On the timeline, zoom with "<kbd>"Ctrl"</kbd>" + wheel, and select a range with "
            <kbd>"Shift"</kbd>" + drag. "<kbd>"?"</kbd>" lists the rest."
        </p>
    }
}
