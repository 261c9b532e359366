//! The list of groups of decisions, and its controls.

use flamewalk_protocol::{
    DecisionGroup, DecisionQuery, Decisions, GroupOrder, Grouping, JobResult, ListId, ListRow,
    Outcome, RowContent, Transform, grouped,
};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::chips::Chip;
use crate::viewer::commands::Command;
use crate::viewer::drawing::Screen;
use crate::widgets::controls::{Checkbox, Choice, Name, Picker};
use crate::widgets::frame_line::frame_line;
use crate::widgets::list::FoldingList;
use crate::wording;

#[component]
pub(crate) fn Groups(
    viewer: Viewer,
    query: RwSignal<DecisionQuery>,
    screen: Screen,
) -> impl IntoView {
    let heading = move |order: GroupOrder| {
        let sorted = if order == GroupOrder::Name { "ascending" } else { "descending" };
        let words = move || wording::group_column(order, query.get().grouping);
        view! {
            <div role="columnheader" aria-sort=move || (query.get().order == order).then_some(sorted)>
                <button title=move || words().1 on:click=move |_| query.write().order = order>{move || words().0}</button>
            </div>
        }
    };
    let headings = view! {
        {heading(GroupOrder::Name)}
        {move || figures(viewer).map(heading).collect_view()}
        {move || has_reasons(viewer).then(|| view! { <div role="columnheader" class="reasons">"Commonest reasons"</div> })}
    };
    let empty_message = Signal::derive(move || match counts(viewer) {
        Some(counts) if counts.total() > 0 => "No decision here has the outcomes that are chosen.",
        _ if viewer.found().is_some() => "No decision here matches the search.",
        _ => "There are no decisions in this range and these tracks.",
    });
    view! { <FoldingList viewer screen id=ListId::Decisions label="Decisions" cells empty_message headings=headings.into_any() /> }
}

/// The counts of the scope's decisions, including outcomes that are not listed.
fn counts(viewer: Viewer) -> Option<Decisions> {
    match &*viewer.list(ListId::Decisions).resource.last.read() {
        Some((_, JobResult::List(counts))) => Some(*counts),
        _ => None,
    }
}

/// The numeric columns. Applied and declined always show, and other outcomes if the trace has any.
fn figures(viewer: Viewer) -> impl Iterator<Item = GroupOrder> {
    let counts = viewer.info.read().summary.decisions;
    let outcomes = Outcome::ALL
        .into_iter()
        .filter(move |&it| matches!(it, Outcome::Applied | Outcome::Declined) || counts.of(it) > 0);
    outcomes.map(GroupOrder::Count).chain(viewer.unit().is_time().then_some(GroupOrder::Wasted))
}

fn has_reasons(viewer: Viewer) -> bool {
    viewer.info.read().summary.decisions.declined > 0
}

fn cells(viewer: Viewer, screen: Screen, row: ListRow, twisty: AnyView) -> AnyView {
    let DecisionGroup { name, counts, wasted, reasons } = match row.content {
        RowContent::Group(group) => *group,
        RowContent::Frame(line) => return frame_line(viewer, screen, *line, false, twisty),
        _ => return ().into_any(),
    };
    let figure = |column: GroupOrder| {
        let (class, text) = match column {
            GroupOrder::Count(outcome) if counts.of(outcome) > 0 => {
                (outcome.word(), grouped(counts.of(outcome)))
            }
            GroupOrder::Wasted if wasted > 0 => ("", viewer.unit().brief(wasted)),
            _ => ("muted", "–".to_owned()),
        };
        view! { <div role="gridcell" class=format!("count {class}")>{text}</div> }
    };
    let reason = |(reason, count): (String, u64)| format!("{} × {reason}", grouped(count));
    let reasons = reasons.into_iter().map(reason).collect::<Vec<_>>().join(" · ");
    view! {
        <div role="gridcell" class="line group">{twisty}<Name name /></div>
        {figures(viewer).map(figure).collect_view()}
        {has_reasons(viewer).then(|| view! { <div role="gridcell" class="reasons one-line muted" title=reasons.clone()>{reasons.clone()}</div> })}
    }
    .into_any()
}

/// The toolbar's controls for grouping and for choosing outcomes.
pub(crate) fn options(viewer: Viewer, query: RwSignal<DecisionQuery>) -> AnyView {
    let choices = Signal::derive(move || {
        let is_offered = |&it: &Grouping| {
            it != Grouping::Function
                || viewer.info.read().has_functions
                || query.get().grouping == it
        };
        Grouping::ALL.into_iter().filter(is_offered).map(|it| Choice::plain(it.word())).collect()
    });
    let hides_libraries = Signal::derive(move || {
        viewer.filters.read().transforms.contains(&Transform::HideLibraries)
    });
    let hide_libraries = Callback::new(move |hides| match hides {
        true => viewer.run(Command::Transform(Transform::HideLibraries)),
        false => viewer.remove_chip(&Chip::Transform(Transform::HideLibraries)),
    });
    let chosen = Signal::derive(move || query.get().grouping.word().to_owned());
    let choose = Callback::new(move |word: String| {
        query.write().grouping =
            Grouping::ALL.into_iter().find(|it| it.word() == word).unwrap_or_default()
    });
    // The last counts stay while the next are worked out.
    let counts = Memo::new(move |last| counts(viewer).or(last.copied()).unwrap_or_default());
    let toggle = move |outcome: Outcome| {
        view! {
            <button
                class=format!("pill {}", outcome.word())
                title="List or leave out the decisions with this outcome"
                hidden=move || viewer.info.read().summary.decisions.of(outcome) == 0
                aria-pressed=move || query.get().listed[outcome as usize].to_string()
                on:click=move |_| query.write().listed[outcome as usize] ^= true
            >
                {move || format!("{} {}", grouped(counts.get().of(outcome)), outcome.word())}
            </button>
        }
    };
    view! {
        <Picker label="Group by" choices chosen choose />
        <div class="toggles" role="group" aria-label="Outcomes">{Outcome::ALL.map(toggle)}</div>
        <Checkbox
            label="Hide libraries"
            title="Leave out the remarks in system headers, the standard library and installed packages"
            is_offered=Signal::derive(move || viewer.info.read().has_library_code)
            is_on=hides_libraries
            choose=hide_libraries
        />
    }
    .into_any()
}
