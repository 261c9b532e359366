//! In the Compare view: a frame beside its partner, a stack in both runs, or the two runs.

use flamewalk_protocol::{
    Details, FrameDiff, Outcome, TraceInfo, Unit, grouped, percent_change, shown_name,
};
use leptos::prelude::*;

use super::state::CompareState;
use crate::panel::delta::{delta_facts, diff_color_class};
use crate::panel::location::Location;
use crate::panel::selection::breakable;
use crate::panel::{Facts, Title};
use crate::viewer::Viewer;
use crate::widgets::change_pills::change_pills;
use crate::wording;

#[component]
pub(crate) fn AboutFrameDiff(
    viewer: Viewer,
    details: Details,
    frame_diff: FrameDiff,
) -> impl IntoView {
    let (unit, FrameDiff { frames, change, arguments, around, largest, name_totals }) =
        (viewer.unit(), frame_diff);
    let outcomes = frames.map(|frame| frame.and_then(|it| it.outcome).map(Outcome::word));
    let byline = match (&change, frames, outcomes) {
        (Some(line), ..) => line.what.clone(),
        (_, [None, _], _) => "Only in the later run".to_owned(),
        (_, [_, None], _) => "Only in the earlier run".to_owned(),
        (_, _, [Some(before), Some(after)]) => format!("{before} → {after}"),
        _ => "In both runs".to_owned(),
    };
    let figures = |figure: fn(flamewalk_protocol::DiffSide) -> i64| {
        frames.map(|frame| frame.map_or(0, figure))
    };
    let own = vec![
        ("Duration".to_owned(), figures(|it| it.duration)),
        ("Self".to_owned(), figures(|it| it.self_time)),
    ];
    let argument = |(name, [before, after]): (String, [Option<String>; 2])| {
        view! {
            <dt><bdi>{name}</bdi></dt>
            <dd>
                {before.map(|text| view! { <del class="worse"><code>"- "{text}</code></del> })}
                {after.map(|text| view! { <ins class="better"><code>"+ "{text}</code></ins> })}
            </dd>
        }
    };
    let section = |title: String, rows: Vec<(String, [i64; 2])>| {
        (unit.is_measure() && !rows.is_empty())
            .then(|| view! { <h3><bdi>{title}</bdi></h3>{moves(rows, unit)} })
    };
    view! {
        <Title viewer name=details.hover_info.function.name />
        <p class="byline muted">{change.as_ref().map(change_pills)}<bdi>{byline}</bdi></p>
        {change.as_ref().and_then(|it| it.subject.clone()).map(|it| view! { <p class="note"><code>{it}</code></p> })}
        {change.and_then(|it| it.accepted).map(|reason| view! { <h3>"Accepted because"</h3><p>{reason}</p> })}
        <Location viewer text=details.location />
        {details.path.map(|path| view! { <h3>"Path"</h3><div class="path" tabindex="0"><code>{breakable(&path)}</code></div> })}
        {(!arguments.is_empty()).then(|| view! { <h3>"What differs"</h3><dl class="facts differences">{arguments.into_iter().map(argument).collect_view()}</dl> })}
        {section("Its time".to_owned(), own)}
        {section("Time around it".to_owned(), around)}
        {largest.map(|(within, name, times)| section(format!("Largest change of self time in {within:.40}"), vec![(name, times)]))}
        {name_totals.map(|delta| view! { <h3>"All of its name"</h3>{delta_facts(delta, details.hover_info.function.origin, unit)} })}
    }
}

fn moves(rows: Vec<(String, [i64; 2])>, unit: Unit) -> impl IntoView {
    let row = |(name, sides): (String, [i64; 2])| {
        let percent = percent_change(sides).filter(|_| sides[1] > 0);
        view! {
            <dt class="one-line" title=name.clone()><bdi>{shown_name(&name).to_owned()}</bdi></dt>
            <dd>{unit.moved(sides)}" "<b class=diff_color_class(sides)>{percent}</b></dd>
        }
    };
    view! { <dl class="facts moves">{rows.into_iter().map(row).collect_view()}</dl> }
}

#[component]
pub(crate) fn AboutRuns(viewer: Viewer, state: CompareState) -> impl IntoView {
    let facts = move || {
        let (compared, info) = (state.compared()?, viewer.info.read());
        let counts = |count: &dyn Fn(&TraceInfo) -> u64| {
            info.sides.iter().map(|side| grouped(count(side))).collect::<Vec<_>>().join(" → ")
        };
        let outcomes = [Outcome::Applied, Outcome::Declined]
            .into_iter()
            .filter(|&it| info.decisions(it, false) > 0);
        let mut facts = Vec::from_iter(compared.times.map(|times| {
            let title = if times.is_wall_time { "Wall time" } else { "Total" };
            (title, times.unit.moved(times.sides), percent_change(times.sides))
        }));
        facts.push(("Frames", viewer.frames_of_runs(), None));
        facts.extend(outcomes.map(|outcome| {
            (wording::outcome_title(outcome), counts(&|it| it.decisions(outcome, false)), None)
        }));
        facts.extend((compared.lost > 0).then(|| {
            ("Lost", grouped(compared.lost), Some("applied no longer, or fewer times".to_owned()))
        }));
        Some(view! { <h3>"Before and after"</h3><Facts facts /> })
    };
    view! {
        <h2><bdi>{viewer.name.get_untracked()}</bdi></h2>
        <p class="byline muted">{viewer.info.read_untracked().format_name.clone()}</p>
        {facts}
        <p class="note">"Choose a row or click a frame to see it beside its partner. "<kbd>"F"</kbd>" zooms to both."</p>
    }
}
