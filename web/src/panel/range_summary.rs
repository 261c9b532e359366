//! With nothing selected: the heaviest names and longest frames of the trace, or of its range.

use flamewalk_protocol::{
    BarStyle, ChartId, LongFrame, Outcome, RangeSummary, Total, TraceInfo, grouped,
};
use leptos::prelude::*;

use super::{Fact, Facts, LinkRow, LinkRows};
use crate::viewer::Viewer;
use crate::viewer::chart::Framing;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::viewer::notes::NoteAction;
use crate::wording;

#[component]
pub(crate) fn AboutTrace(viewer: Viewer, screen: Screen) -> impl IntoView {
    let range_summary = Memo::new(move |_| viewer.range_summary());
    let is_about_time =
        move || viewer.unit().is_measure() || viewer.info.read().first_view.is_chart();
    let heading = move || match viewer.range.get() {
        Some(range) => about_range(viewer, range, range_summary.get()).into_any(),
        None => {
            let format = viewer.info.read().format_name.clone();
            view! { <h2><bdi>{viewer.name.get_untracked()}</bdi></h2><p class="byline muted">{format}</p> }.into_any()
        }
    };
    view! {
        {heading}
        {move || viewer.with_plan(Clone::clone).map(|plan| super::plan::about_plan(viewer, plan))}
        {move || range_summary.get().filter(|range_summary| range_summary.frames > 0 && is_about_time() && !viewer.info.read().is_plan).map(|range_summary| rankings(viewer, screen, range_summary))}
        {move || viewer.range.read().is_none().then(|| super::gpu::memory_peaks(viewer))}
        {move || viewer.range.read().is_none().then(|| shown_info(&viewer.shown_info(), viewer.shows_statistics()))}
    }
}

fn about_range(
    viewer: Viewer,
    (start, end): (i64, i64),
    range_summary: Option<RangeSummary>,
) -> impl IntoView {
    let unit = viewer.unit();
    let mut facts = vec![("Length", unit.exact(end - start), None)];
    facts.extend(range_summary.into_iter().flat_map(|range_summary| {
        [
            ("Frames", grouped(range_summary.frames), Some("clipped to it".to_owned())),
            ("Busy", unit.exact(range_summary.busy), Some("over all threads".to_owned())),
        ]
    }));
    view! {
        <header>
            <h2>"Range " {wording::span((start, end), unit)}</h2>
            <button class="dismiss" aria-label="Clear range" on:click=move |_| viewer.range.set(None)>"×"</button>
        </header>
        <p><button class="inline" on:click=move |_| viewer.run(Command::Note(NoteAction::Write))>"Write a note on it"</button></p>
        <h3>"Inside it"</h3>
        <Facts facts />
    }
}

fn rankings(
    viewer: Viewer,
    screen: Screen,
    RangeSummary { busy, heaviest, longest, .. }: RangeSummary,
) -> impl IntoView {
    let (unit, palette, colouring) = (viewer.unit(), screen.palette.get(), viewer.colouring.get());
    let figure = |ticks, is_guess| wording::marked(unit.brief(ticks), is_guess);
    let bar = |style: BarStyle, ticks: i64, most: i64| {
        Some((palette.fill(style, colouring).css(), ticks as f64 / most.max(1) as f64))
    };
    let (most, max) = (
        heaviest.first().and_then(|it| it.self_time).unwrap_or(0),
        longest.first().map_or(0, |it| it.duration),
    );
    let has_guess = heaviest.iter().any(|it| it.unfinished)
        || longest.iter().any(|it| it.style.is_unfinished());
    let frames = viewer.info.read().summary.frames;
    let has_both =
        frames.sync > 0 && frames.total() > frames.sync || frames.sampled > 0 && frames.r#async > 0;
    let heavy = |Total { function, style, self_time, unfinished, .. }| {
        let ticks = self_time.unwrap_or(0);
        LinkRow {
            name: function.name.clone(),
            figure: format!("{} · {}", figure(ticks, unfinished), wording::share(ticks, busy)),
            bar: bar(style, ticks, most),
            command: Command::ShowFunction(function),
        }
    };
    let long = |LongFrame { handle, name, style, duration }| LinkRow {
        name,
        figure: figure(duration, style.is_unfinished()),
        bar: bar(style, duration, max),
        command: Command::Reveal(ChartId::Timeline, handle, Framing::Fit),
    };
    let (heaviest, longest): (_, Vec<LinkRow>) =
        (heaviest.into_iter().map(heavy).collect(), longest.into_iter().map(long).collect());
    view! {
        <h3>"Heaviest names, by self " {unit.noun()}</h3>
        <LinkRows viewer rows=heaviest />
        {has_both.then(|| view! { <p class="note">"Of threads only. Functions has the other tracks too."</p> })}
        {(!longest.is_empty()).then(|| view! { <h3>"Longest frames"</h3><LinkRows viewer rows=longest /> })}
        {has_guess.then(|| view! { <p class="note">{wording::UNFINISHED_MARK} "includes frames that never ended."</p> })}
    }
}

fn shown_info(
    info @ TraceInfo { summary, statistics, .. }: &TraceInfo,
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
        &Outcome::ALL.map(|it| (wording::outcome_title(it), info.decisions(it, shows_statistics))),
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
