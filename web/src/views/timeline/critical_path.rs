//! The side panel while the timeline shows a critical path.

use flamewalk_protocol::{PathName, PathSummary, PathTarget, counted, grouped, shown_name};
use leptos::prelude::*;

use crate::panel::{Facts, LinkRow, LinkRows};
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::wording;

pub(super) fn panel(viewer: Viewer, target: PathTarget) -> AnyView {
    let (path, of) = (viewer.critical_path, move || match &target {
        PathTarget::Frame(frame) => format!("of {}", shown_name(&frame.name)),
        PathTarget::Whole if viewer.range.read().is_some() => "of the range".to_owned(),
        PathTarget::Whole => "of the whole trace".to_owned(),
    });
    let content = move || {
        path.with_summary(|summary| figures(viewer, summary)).unwrap_or_else(|| {
            view! { <p class="note">{path.job.refusal().map_or("Working…".to_owned(), |it| wording::sentence(&it))}</p> }.into_any()
        })
    };
    view! {
        <header>
            <h2>"Critical path"</h2>
            <button class="dismiss" aria-label="Hide the critical path" on:click=move |_| viewer.run(Command::ShowCriticalPath(None))>"×"</button>
        </header>
        <p class="byline muted"><bdi>{of}</bdi></p>
        {content}
    }
    .into_any()
}

fn figures(viewer: Viewer, summary: &PathSummary) -> AnyView {
    let &PathSummary { span, in_frames, ref names, name_count, link_count, inferred_count, .. } =
        summary;
    let (unit, length) = (viewer.unit(), span.1 - span.0);
    let facts = [
        Some(("Length", unit.exact(length), None)),
        Some(("In frames", unit.exact(in_frames), Some(wording::share(in_frames, length)))),
        (link_count > 0).then(|| {
            (
                "Links",
                grouped(link_count),
                (inferred_count > 0)
                    .then(|| format!("of which {} inferred", grouped(inferred_count))),
            )
        }),
    ];
    let row = |PathName { name, on_path, heaviest }: &PathName| LinkRow {
        name: name.clone(),
        figure: format!("{} · {}", unit.brief(*on_path), wording::share(*on_path, length)),
        bar: Some(("var(--accent)".to_owned(), *on_path as f64 / names[0].on_path as f64)),
        command: Command::to_frame(*heaviest),
    };
    let note = |text: String| view! { <p class="note">{text}</p> };
    let inferred = (inferred_count > 0).then(|| note("A dashed arrow is a link that the file does not state. It was inferred from times alone.".to_owned()));
    let unlisted = Some(name_count - names.len() as u64)
        .filter(|&it| it > 0)
        .map(|it| note(format!("And {}.", counted(it, "more name", "more names"))));
    view! {
        <h3>"Time"</h3>
        <Facts facts=facts.into_iter().flatten().collect() />
        {inferred}
        <h3>"Names, by time on the path"</h3>
        <LinkRows viewer rows=names.iter().map(row).collect() />
        {unlisted}
    }
    .into_any()
}
