//! A source file, with each remark under its line and each line's time beside it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use flamewalk_protocol::{JobRequest, JobResult, Position, SourceNotes, SourceRemark, grouped};
use leptos::prelude::*;

use super::{Pane, scroll_to};
use crate::highlight::{self, Syntax};
use crate::viewer::Viewer;
use crate::viewer::commands::Command;

/// How many lines are drawn on each side of the frame's line, and how many more a button adds.
const REACH: usize = 400;
/// A header that is inlined everywhere has thousands of remarks on one line.
const MAX_REMARKS_OF_LINE: usize = 30;

#[component]
pub(super) fn SourcePane(viewer: Viewer, path: String, text: Arc<str>) -> impl IntoView {
    let (state, body, syntax) = (viewer.code, NodeRef::new(), Syntax::of(&path));
    let ends = StoredValue::new(Vec::from_iter(text.match_indices('\n').map(|it| it.0)));
    let (line_count, path) = (text.lines().count(), StoredValue::new(path));
    // Lines count from 1.
    let line_of = move |position| match position {
        Position::Line(line) => line as usize,
        Position::Byte(offset) => ends.read_value().partition_point(|&it| it < offset as usize) + 1,
    };
    let notes = Memo::new(move |_| match &*state.source_job.last.read() {
        Some((JobRequest::Source(of), JobResult::Source(notes))) if *of == *path.read_value() => {
            notes.clone()
        }
        _ => SourceNotes::default(),
    });
    let current = Memo::new(move |_| {
        let place = state.place.get().filter(|it| it.file == *path.read_value())?;
        let heaviest = || notes.read().times.iter().max_by_key(|it| it.1).map(|it| it.0 as usize);
        Some(line_of(place.position)).filter(|&it| it > 0).or_else(heaviest)
    });
    let around = move |line: Option<usize>| {
        let line = line.unwrap_or(1).min(line_count);
        line.saturating_sub(REACH).max(1)..(line + REACH).min(line_count + 1)
    };
    let drawn = RwSignal::new(around(current.get_untracked()));
    Effect::new(move || {
        if current.get().is_some_and(|line| !drawn.read_untracked().contains(&line)) {
            drawn.set(around(current.get()));
        }
        notes.with(|_| scroll_to(body, ".current"));
    });
    let lines = move || {
        let (Range { start, end }, SourceNotes { remarks, times }) = (drawn.get(), notes.get());
        let mut of_line = HashMap::<usize, Vec<SourceRemark>>::new();
        remarks
            .into_iter()
            .for_each(|it| of_line.entry(line_of(it.position)).or_default().push(it));
        let most = times.iter().map(|it| it.1).max();
        let line = |(number, pieces): (usize, Vec<(&'static str, &str)>)| {
            let ticks =
                times.binary_search_by_key(&number, |it| it.0 as usize).ok().map(|at| times[at].1);
            let time = most.map(|most| {
                let share = format!("{:.3}", ticks.unwrap_or(0) as f64 / most as f64);
                view! { <span class="time" style=("--share", share)>{ticks.map(|it| viewer.unit().brief(it))}</span> }
            });
            let pieces = pieces
                .into_iter()
                .map(|(class, text)| view! { <span class=class>{text.to_owned()}</span> })
                .collect_view();
            view! {
                <div class:current=move || current.get() == Some(number)>{time}<span class="number-of-line">{number}</span><code>{pieces}</code></div>
                {of_line.remove(&number).map(|remarks| remark_rows(viewer, remarks))}
            }
        };
        let more = |count: usize, word: &str, wider: Range<usize>| {
            let label = format!("Show more of the {} {word} lines", grouped(count as u64));
            (count > 0).then(|| view! { <div class="gap"><button class="inline" on:click=move |_| drawn.set(wider.clone())>{label}</button></div> })
        };
        (
            more(start - 1, "earlier", start.saturating_sub(REACH).max(1)..end),
            (1..)
                .zip(highlight::lines(&text, syntax, end - 1))
                .skip(start - 1)
                .map(line)
                .collect_view(),
            more(line_count + 1 - end, "later", start..(end + REACH).min(line_count + 1)),
        )
    };
    let mismatch = move || {
        let line = current.get().filter(|&it| it > line_count)?;
        Some(
            view! { <span class="finding">{format!("This file has no line {line}, so it is not the one that was traced.")}</span> },
        )
    };
    let heading = view! {
        <h2 class="cut-front" title=path.get_value()><bdi>{path.get_value()}</bdi></h2>
        {mismatch}
        {move || (!notes.read().times.is_empty()).then(|| view! { <span class="muted">"Self "{viewer.unit().noun()}" of each line"</span> })}
    };
    let is_busy = Signal::derive(move || state.source_job.is_pending());
    view! { <Pane viewer label="Source" heading=heading.into_any() is_busy body>{lines}</Pane> }
}

fn remark_rows(viewer: Viewer, remarks: Vec<SourceRemark>) -> AnyView {
    let unlisted = remarks.len().saturating_sub(MAX_REMARKS_OF_LINE) as u64;
    let row = |SourceRemark { handle, outcome, name, text, times, .. }| {
        let is_selected = move || {
            viewer
                .timeline()
                .selected
                .read()
                .as_ref()
                .is_some_and(|it| it.hover_info.handle == handle)
        };
        view! {
            <button class="remark" aria-current=move || is_selected().to_string() on:click=move |_| viewer.run(Command::Choose(handle))>
                <span class=format!("pill {}", outcome.word())>{outcome.word()}</span>
                <bdi>{name}{(times > 1).then(|| format!(" ×{times}"))}" "<span class="muted">{text}</span></bdi>
            </button>
        }
    };
    let rest = (unlisted > 0).then(|| view! { <div class="remark muted">{format!("and {} more on this line", grouped(unlisted))}</div> });
    (remarks.into_iter().take(MAX_REMARKS_OF_LINE).map(row).collect_view(), rest).into_any()
}
