//! The text that a rule changed: as a diff, before, or after with the origin of each line.

use flamewalk_protocol::{Code, CodeLine, FrameLink, JobRequest, JobResult, LineKind, TextView};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{Pane, scroll_to};
use crate::viewer::code::has_final_text;
use crate::viewer::commands::Command;
use crate::viewer::{Subject, Viewer};

#[component]
pub(super) fn RewritePane(viewer: Viewer) -> impl IntoView {
    let (state, body) = (viewer.code, NodeRef::new());
    let is_of_rule =
        Memo::new(move |_| matches!(*state.rewrite.read(), Some(JobRequest::Rewrite(Some(_), _))));
    let code = Memo::new(move |_| match &*state.rewrite_job.last.read() {
        Some((_, JobResult::Rewrite(code))) => Some(code.clone()),
        _ => None,
    });
    Effect::new(move || code.with(|_| scroll_to(body, ".added, .removed")));
    let title = move || match &*viewer.subject.read() {
        Subject::Selection(_, details) if is_of_rule.get() => {
            details.hover_info.function.name.clone()
        }
        _ => "Final text, with the rule that introduced each line".to_owned(),
    };
    let choice = move |view: TextView| {
        let (label, meaning) = [
            ("Diff", "What the rule changed"),
            ("Before", "The whole text before the rule"),
            ("After", "The whole text after it, with the rule that introduced each line"),
        ][view as usize];
        view! { <button title=meaning aria-pressed=move || (state.text_view.get() == view).to_string() on:click=move |_| state.text_view.set(view)>{label}</button> }
    };
    let step = move |label: &'static str, title: &'static str, forwards: bool| {
        view! { <button class="button" title=title on:click=move |_| viewer.run(Command::OtherRewrite { forwards })>{label}</button> }
    };
    let heading = view! {
        <h2 class="one-line"><bdi>{title}</bdi></h2>
        <div class="switch" role="group" aria-label="Text" hidden=move || !is_of_rule.get()>{TextView::ALL.map(choice)}</div>
        {step("‹ Previous change", "The previous rule that changed something (←)", false)}
        {step("Next change ›", "The next rule that changed something (→)", true)}
    };
    let press_key = move |event: KeyboardEvent| {
        let key = event.key();
        if matches!(&*key, "ArrowLeft" | "ArrowRight")
            && !(event.alt_key() || event.ctrl_key() || event.meta_key())
        {
            event.prevent_default();
            viewer.run(Command::OtherRewrite { forwards: key == "ArrowRight" });
        } else if key.starts_with("Arrow") || key.starts_with("Page") {
            // These scroll the pane, so the chart must not take them.
            event.stop_propagation();
        }
    };
    let is_busy = Signal::derive(move || state.rewrite_job.is_pending());
    view! {
        <Pane viewer label="Text" heading=heading.into_any() is_busy body on:keydown=press_key class:fitted=move || !has_final_text(&viewer.info.read())>
            {move || code.get().map(|code| lines(viewer, code))}
        </Pane>
    }
}

fn lines(viewer: Viewer, Code { lines, is_cut }: Code) -> AnyView {
    let has_origins = lines.iter().any(|it| it.origin.is_some());
    let ending = match () {
        () if is_cut => Some(
            "The rest is left out. `flamewalk decisions --diff` and `--blame` print all of it.",
        ),
        () if lines.iter().all(|it| it.kind == LineKind::Heading) => {
            Some("The trace has no text for this.")
        }
        () => None,
    };
    let line = |CodeLine { kind, text, changed, origin }| {
        let class = ["heading", "same", "added", "removed", "gap"][kind as usize];
        // A line that wraps stays under its own indent.
        let indent = format!("{}ch", (text.len() - text.trim_start().len() + 2).min(40));
        let changed = changed.filter(|it| text.get(it.clone()).is_some()).unwrap_or(0..0);
        let [before, within, after] =
            [&text[..changed.start], &text[changed.clone()], &text[changed.end..]]
                .map(str::to_owned);
        let origin = (has_origins && kind == LineKind::Same).then(
            || view! { <span class="origin">{origin.map(|it| origin_link(viewer, it))}</span> },
        );
        view! { <div class=class>{origin}<code style=("--indent", indent)>{before}{(!within.is_empty()).then(|| view! { <mark>{within}</mark> })}{after}</code></div> }
    };
    (
        lines.into_iter().map(line).collect_view(),
        ending.map(|words| view! { <div class="gap">{words}</div> }),
    )
        .into_any()
}

fn origin_link(viewer: Viewer, FrameLink { name, handle }: FrameLink) -> impl IntoView {
    let choose = move |_| {
        viewer.code.text_view.set(TextView::Diff);
        handle.into_iter().for_each(|it| viewer.run(Command::Choose(it)));
    };
    let title = format!(
        "{name} introduced this line{}",
        if handle.is_some() { "" } else { ". A filter hides it" }
    );
    view! { <button class="one-line" title=title disabled=handle.is_none() on:click=choose>{name}</button> }
}
