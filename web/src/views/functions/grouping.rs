//! The toolbar's controls for what the table groups by and adds up.

use flamewalk_protocol::{Field, Kind, TableQuery};
use leptos::prelude::*;

use super::state::FunctionTable;
use crate::viewer::Viewer;
use crate::widgets::controls::Choice;
use crate::widgets::field_picker::FieldPicker;

/// The fields other than arguments that would split this trace's frames.
fn built_in_fields(viewer: Viewer) -> Vec<Field> {
    let (info, is_labelled) = (viewer.info.read(), viewer.filters.read().labelling.key().is_some());
    let runs = info.sides.len().max(1) as u64;
    let fields = [
        (Field::Label, is_labelled),
        (Field::Name, true),
        (Field::Category, info.has_categories),
        (Field::Track, info.summary.tracks > runs),
        (Field::File, info.files > runs),
        (Field::Kind, info.kinds.iter().any(|it| it.0 != Kind::Other)),
        (Field::Outcome, info.summary.decisions.total() > 0),
        (Field::Rank, u64::from(info.gpu.ranks) > runs),
        (Field::Step, info.gpu.has_steps),
    ];
    fields.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

/// The fields as the pickers show them. Without an argument in it, a label is just the name.
pub(super) fn shown_fields(viewer: Viewer, query: &TableQuery) -> Vec<Field> {
    let is_labelled = viewer.filters.read().labelling.key().is_some();
    let shown = |field: &Field| {
        if *field == Field::Label && !is_labelled { Field::Name } else { field.clone() }
    };
    query.fields().iter().map(shown).collect()
}

/// Replaces, adds or removes the item at an index.
fn edited<T: PartialEq>(mut items: Vec<T>, at: usize, item: Option<T>) -> Vec<T> {
    let item = item.filter(|it| !items.contains(it));
    items.splice(at..items.len().min(at + 1), item);
    items
}

#[component]
pub(super) fn Grouping(viewer: Viewer, table: FunctionTable) -> impl IntoView {
    let fields = Memo::new(move |_| shown_fields(viewer, &table.query.read()));
    let sums = Memo::new(move |_| table.query.read().sums.clone());
    let has_numbers = move || {
        !sums.read().is_empty() || viewer.argument_keys.list.read().iter().any(|it| it.is_numeric)
    };
    let has_choice = move || {
        built_in_fields(viewer).len() + viewer.argument_keys.list.read().len() > 1
            || table.query.read().is_grouped()
    };
    // One picker for each choice made, and one more to add with.
    let slots = |used: usize| 0..(used + 1).min(TableQuery::MAX_FIELDS);
    let none = |text: &str| Choice { value: String::new(), label: text.to_owned() };
    let field_picker = move |at: usize| {
        let chosen = Signal::derive(move || fields.read().get(at).cloned());
        let first = Signal::derive(move || {
            let mut own = built_in_fields(viewer);
            own.extend(chosen.get().filter(|it| it.key().is_none() && !own.contains(it)));
            let none = (at > 0 || fields.read().len() > 1)
                .then(|| none(if chosen.read().is_some() { "(remove)" } else { "then…" }));
            none.into_iter().chain(own.iter().map(|it| Choice::plain(it.title()))).collect()
        });
        let choose = Callback::new(move |field| {
            untrack(|| table.group_by(viewer, edited(fields.get(), at, field)))
        });
        let name =
            if at == 0 { "Group by".to_owned() } else { format!("Then by, level {}", at + 1) };
        view! { <FieldPicker viewer name first chosen choose /> }
    };
    let sum_picker = move |at: usize| {
        let chosen = Signal::derive(move || sums.read().get(at).cloned().map(Field::Arg));
        let first = Signal::derive(move || {
            vec![none(if chosen.read().is_some() { "(remove)" } else { "add…" })]
        });
        let choose = Callback::new(move |field: Option<Field>| {
            table.add_up(edited(
                sums.get_untracked(),
                at,
                field.and_then(|it| it.key().map(str::to_owned)),
            ))
        });
        view! { <FieldPicker viewer name=format!("Sum, column {}", at + 1) first chosen choose only_numbers=true /> }
    };
    view! {
        <Show when=has_choice>
            <div class="pickers">"Group by"<For each=move || slots(fields.read().len()) key=|&at| at children=field_picker /></div>
        </Show>
        <Show when=has_numbers>
            <div class="pickers">"Sum"<For each=move || slots(sums.read().len()) key=|&at| at children=sum_picker /></div>
        </Show>
    }
}
