//! The side panel for a frame of the timeline, or a node of a merged graph.

use flamewalk_protocol::{
    Ancestor, ChartId, Details, FlowEnd, HoverInfo, Kind, Role, Unit, counted, grouped, shown_name,
};
use leptos::prelude::*;

use super::arguments::arguments;
use super::delta::delta_facts;
use super::location::Location;
use super::{Fact, Facts, LinkRow, LinkRows, Title};
use crate::viewer::Viewer;
use crate::viewer::chart::Framing;
use crate::viewer::commands::Command;
use crate::widgets::controls::Badges;
use crate::wording;

#[component]
pub(crate) fn AboutFrame(viewer: Viewer, details: Details) -> impl IntoView {
    let times = times(&details, viewer.unit(), viewer.range.get());
    let Details {
        hover_info,
        path,
        status,
        location,
        category,
        ancestors,
        args,
        flows,
        unlisted_flows,
        gpu,
        process,
        file,
        ..
    } = details;
    let lacks_self_time = hover_info.duration.is_some() && hover_info.self_time.is_none();
    let HoverInfo { function, kind, outcome, unfinished, reason, handle, .. } = hover_info;
    let track = viewer.timeline().layout.read_untracked().tracks[handle.track as usize].clone();
    let what = if kind == Kind::Other { category } else { kind.word().to_owned() };
    let byline = if what.is_empty() || what == track.name {
        track.name
    } else {
        format!("{what} · {}", track.name)
    };
    let origins = [("Process", process), ("File", file)].into_iter().filter(|it| !it.1.is_empty());
    let origins = Vec::from_iter(origins.map(|(term, name)| (term, name, None)));
    let notes = [
        unfinished.then_some("Its end was never recorded, so its length is a guess."),
        (track.role == Role::Sampled).then_some(
            "It is inferred from samples, so it may be several calls, and its ends are not exact.",
        ),
        track
            .is_summed
            .then_some("Its width is a sum. Its place from left to right is not a time."),
        lacks_self_time.then_some(match track.role {
            Role::Overflow => {
                "It partly overlaps other frames of its thread, which count this time already."
            }
            _ => "It only marks out this time and is no work itself, so it has no self time.",
        }),
    ];
    view! {
        <Title viewer name=function.name />
        <p class="byline muted"><Badges outcome unfinished />{status.map(|it| view! { <span class=format!("pill {it}")>{it.clone()}</span> })}<span>{byline}</span></p>
        {reason.map(|reason| view! { <h3>"Reason"</h3><p>{reason}</p> })}
        {super::plan::findings_of(viewer, handle)}
        <Location viewer text=location />
        {path.map(|path| view! { <h3>"Path"</h3><div class="path" tabindex="0"><code>{breakable(&path)}</code></div> })}
        <h3>{viewer.unit().noun()}</h3>
        <Facts facts=times />
        {notes.into_iter().flatten().map(|note| view! { <p class="note">{note}</p> }).collect_view()}
        {(!origins.is_empty()).then(|| view! { <h3>"Recorded in"</h3><Facts facts=origins /> })}
        {gpu.and_then(|it| super::gpu::about_frame(viewer, it))}
        <Ancestors viewer id=ChartId::Timeline is_downward=true has_widths=true ancestors />
        <Flows viewer flows unlisted=unlisted_flows.iter().sum() />
        {(!args.is_empty()).then(|| view! { <h3>"Arguments"</h3>{arguments(viewer, args, "", 0)} })}
    }
}

#[component]
pub(crate) fn AboutNode(viewer: Viewer, id: ChartId, details: Details) -> impl IntoView {
    let (Details { hover_info, ancestors, .. }, unit) = (details, viewer.unit());
    let (width, whole) =
        (hover_info.duration.unwrap_or(0), viewer.chart(id).layout.read_untracked().duration);
    // In a graph of callers, a node's figures are those of the root, when called by this path.
    let is_downward = !hover_info.is_towards_callers;
    let top = ancestors
        .first()
        .filter(|it| !is_downward && it.depth == 0)
        .map(|top| shown_name(&top.name).to_owned());
    let explanation = top
        .as_ref()
        .map(|top| format!("These are the figures of {top}, when it is reached from here."));
    let term = if id == ChartId::Merged && !is_downward { "Self" } else { "Total" };
    let facts = [
        Some((
            term,
            unit.exact(width),
            Some(format!("{} of the graph", wording::share(width, whole))),
        )),
        hover_info.self_time.map(|ticks| ("Self", unit.exact(ticks), None)),
        hover_info.calls().map(|count| ("Calls", grouped(count), None)),
    ];
    view! {
        <Title viewer name=hover_info.function.name />
        <p class="byline muted"><Badges outcome=hover_info.outcome unfinished=hover_info.unfinished /></p>
        <h3>"This stack"</h3>
        {match hover_info.delta {
            Some(delta) => delta_facts(delta, hover_info.function.origin, unit).into_any(),
            None => view! { <Facts facts=facts.into_iter().flatten().collect() /> }.into_any(),
        }}
        {explanation.map(|it| view! { <p class="note">{it}</p> })}
        <Ancestors viewer id is_downward has_widths=is_downward && hover_info.delta.is_none() ancestors />
    }
}

/// Lists the ancestors, nearest first. The more distant ones are folded.
#[component]
fn Ancestors(
    viewer: Viewer,
    id: ChartId,
    is_downward: bool,
    /// False in a graph of callers or of two runs, where an ancestor's width would mislead.
    has_widths: bool,
    ancestors: Vec<Ancestor>,
) -> impl IntoView {
    const NEAR: usize = 4;
    let unlisted = ancestors.first()?.depth;
    let link_row = |Ancestor { handle, name, duration, .. }| LinkRow {
        name,
        figure: if has_widths { viewer.unit().brief(duration) } else { String::new() },
        bar: None,
        command: Command::Reveal(id, handle, Framing::Reveal),
    };
    let mut near: Vec<LinkRow> = ancestors.into_iter().rev().map(link_row).collect();
    let far = near.split_off(if near.len() > NEAR + 1 { NEAR } else { near.len() });
    let summary = format!("{} more", grouped(far.len() as u64 + u64::from(unlisted)));
    let rest = (unlisted > 0)
        .then(|| view! { <p class="note">"Select the last of these to go further up."</p> });
    Some(view! {
        <h3>{if is_downward { "Ancestors" } else { "By way of" }}</h3>
        <LinkRows viewer rows=near />
        {(!far.is_empty()).then(|| view! { <details class="further"><summary class="muted">{summary}</summary><LinkRows viewer rows=far />{rest}</details> })}
    })
}

#[component]
fn Flows(viewer: Viewer, flows: Vec<FlowEnd>, unlisted: u64) -> impl IntoView {
    let layout = viewer.timeline().layout.read_untracked();
    let link_row = |FlowEnd { is_cause, handle, name, .. }| LinkRow {
        name: format!("{} {}", if is_cause { "From" } else { "To" }, shown_name(&name)),
        figure: layout.tracks[handle.track as usize].name.clone(),
        bar: None,
        command: Command::Reveal(ChartId::Timeline, handle, Framing::Present),
    };
    let rows: Vec<LinkRow> = flows.into_iter().map(link_row).collect();
    let rest = (unlisted > 0).then(|| {
        format!(
            "{} hidden by filters, or too many to list.",
            counted(unlisted, "more is", "more are")
        )
    });
    (!rows.is_empty() || unlisted > 0).then(|| {
        view! {
            <h3>"Flows"</h3>
            <LinkRows viewer rows />
            {rest.map(|rest| view! { <p class="note">{rest}</p> })}
        }
    })
}

/// Lets a path wrap between its frames, without adding a character to what is copied.
pub(crate) fn breakable(path: &str) -> impl IntoView + use<> {
    wording::path_pieces(path).map(|piece| view! { <span>{piece.to_owned()}</span> }).collect_view()
}

fn times(
    Details { hover_info, ancestors, line, .. }: &Details,
    unit: Unit,
    range: Option<(i64, i64)>,
) -> Vec<Fact> {
    let share = |ticks| {
        ancestors.last().map(|parent| {
            /// A longer parent name would wrap, and it is listed among the ancestors anyway.
            const SHORT: usize = 24;
            let name =
                if parent.name.len() <= SHORT { shown_name(&parent.name) } else { "its parent" };
            format!("{} of {name}", wording::share(ticks, parent.duration))
        })
    };
    let start = if unit.is_measure() {
        unit.exact(hover_info.start)
    } else {
        format!("step {}", grouped(hover_info.start as u64))
    };
    let facts = [
        hover_info.duration.map(|ticks| {
            (if unit.is_time() { "Duration" } else { "Width" }, unit.exact(ticks), share(ticks))
        }),
        hover_info
            .length_within(range)
            .filter(|&ticks| Some(ticks) != hover_info.duration)
            .map(|ticks| ("In range", unit.exact(ticks), None)),
        hover_info
            .self_time
            .filter(|_| unit.is_measure())
            .map(|ticks| ("Self", unit.exact(ticks), None)),
        Some((if hover_info.duration.is_some() { "Start" } else { "At" }, start, None)),
        line.map(|line| ("Line", grouped(line), None)),
    ];
    facts.into_iter().flatten().collect()
}
