//! The verdict, the tables of the Runs view, and its side panel.

use flamewalk_protocol::{ChangeLine, Estimate, Function, RunsSummary, counted, shown_name};
use leptos::html;
use leptos::prelude::*;

use super::Runs;
use super::plot::{dots, interval};
use crate::viewer::Viewer;
use crate::widgets::change_pills::change_pills;
use crate::widgets::controls::Name;
use crate::widgets::focus::use_focus_request;
use crate::wording;

pub(super) fn content(view @ Runs { viewer, job, .. }: Runs) -> AnyView {
    let node = NodeRef::<html::Div>::new();
    use_focus_request(viewer, node, || true);
    let sections = move || {
        let threshold = view.threshold.get();
        view.with_summary(|it| untrack(|| sections(view, it, threshold))).unwrap_or_else(|| {
            let message =
                job.refusal().map_or("Working…".to_owned(), |it| wording::sentence(&it));
            view! { <p class="nothing muted">{message}</p> }.into_any()
        })
    };
    view! {
        <div class="list-frame">
            <div class="repeats" node_ref=node tabindex="0" role="region" aria-label="Repeated runs" aria-busy=move || job.is_pending().to_string()>{sections}</div>
        </div>
    }
    .into_any()
}

fn sections(view: Runs, summary: &RunsSummary, threshold: f64) -> AnyView {
    let RunsSummary { title, time, moved, others, name_count, moved_count, notes, .. } = summary;
    let verdict = time.verdict(threshold).word();
    let row = |name: &str, estimate: &Estimate, threshold: Option<f64>| {
        let [change, range] = estimate.texts();
        view! {
            <tr>
                <th scope="row"><Name name=name.to_owned() /></th>
                <td>{dots(view, summary, estimate, threshold.is_some())}</td>
                <td class="number">{summary.unit.moved(estimate.medians)}</td>
                <td class="number"><strong>{change}</strong></td>
                <td class="number muted">{interval(estimate, threshold)}{range}</td>
            </tr>
        }
        .into_any()
    };
    let table = |label: &'static str, rows: Vec<AnyView>| {
        let headings = [("Medians", "medians"), ("Change", "change"), ("95% interval", "bounds")];
        let headings = headings.map(
            |(text, class)| view! { <th scope="col" class=format!("number {class}")>{text}</th> },
        );
        (!rows.is_empty()).then(|| view! {
            <table aria-label=label>
                <thead><tr><th scope="col" class="first">{label}</th><th scope="col"><span class="key before">"before"</span><span class="key after">"after"</span></th>{headings}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        })
    };
    let rows = |names: &[(Function, Estimate)]| {
        names.iter().map(|(function, it)| row(&function.name, it, None)).collect()
    };
    let found = match moved_count {
        0 => format!(
            "No change can be told from noise in the self {} of any of {}.",
            summary.unit.noun(),
            counted(*name_count, "name", "names")
        ),
        _ => format!(
            "The self {} of {} of {} has really changed.",
            summary.unit.noun(),
            moved_count,
            counted(*name_count, "name", "names")
        ),
    };
    view! {
        {notes.iter().map(|it| view! { <p class="finding"><bdi>{wording::sentence(it)}</bdi></p> }).collect_view()}
        <p class="verdict"><span class=format!("pill {verdict}")>{verdict}</span>{time.explanation(threshold)}</p>
        {table("Total", vec![row(title, time, Some(threshold))])}
        {decisions(summary)}
        <h2>"Names"</h2>
        <p class="muted">{found}</p>
        {table("Changed", rows(moved))}
        {table("Within the noise", rows(others))}
    }
    .into_any()
}

fn decisions(RunsSummary { decisions, decision_count, .. }: &RunsSummary) -> Option<AnyView> {
    let item = |line @ ChangeLine { name, subject, what, .. }: &ChangeLine| {
        view! { <li>{change_pills(line)}<bdi>{shown_name(name).to_owned()}" "<span class="muted">{subject.clone()}</span>" "{what.clone()}</bdi></li> }
    };
    let unlisted = decision_count - decisions.len() as u64;
    let rest = (unlisted > 0).then(
        || view! { <p class="muted">{counted(unlisted, "more is", "more are")}" not listed."</p> },
    );
    (!decisions.is_empty()).then(|| {
        view! { <h2>"Decisions"</h2><ul>{decisions.iter().map(item).collect_view()}</ul>{rest} }
            .into_any()
    })
}

pub(super) fn about_method(viewer: Viewer) -> AnyView {
    view! {
        <h2><bdi>{viewer.name.get_untracked()}</bdi></h2>
        <p class="byline muted">{viewer.info.read_untracked().format_name.clone()}</p>
        <h3>"How to read this"</h3>
        <p>"Each dot is one run. Click it to open that run."</p>
        <p class="note">"The change is the median of the ratios between every later and every earlier run, so a few outliers do not move it."</p>
        <p class="note">"The verdict is slower if the whole interval is above the threshold, and ok if it is all below. The dashed line marks the threshold."</p>
        <p class="note">"A name counts as changed only after a correction for how many names were tested, so some intervals within the noise leave out zero."</p>
    }
    .into_any()
}
