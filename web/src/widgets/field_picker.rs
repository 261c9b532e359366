//! A list from which to choose an argument or another field.

use flamewalk_protocol::{ArgumentKey, Field};
use leptos::prelude::*;

use super::controls::Choice;
use crate::viewer::Viewer;

#[component]
pub(crate) fn FieldPicker(
    viewer: Viewer,
    /// The list's accessible name.
    #[prop(into)]
    name: String,
    /// The choices before the arguments. One whose value is no field stands for `None`.
    first: Signal<Vec<Choice>>,
    chosen: Signal<Option<Field>>,
    choose: Callback<Option<Field>>,
    #[prop(optional)] only_numbers: bool,
) -> impl IntoView {
    let keys = viewer.argument_keys;
    let options = move || {
        let listed = keys.list.get().into_iter().filter(|it| it.is_numeric || !only_numbers);
        let mut arguments = Vec::from_iter(listed.map(|ArgumentKey { key, .. }| Field::Arg(key)));
        // A link, or a frame's panel, may have chosen a key that the list lacks.
        arguments.extend(chosen.get().filter(|it| it.key().is_some() && !arguments.contains(it)));
        let current = chosen.get().map(|it| it.to_string()).unwrap_or_default();
        let option = |Choice { value, label }| view! { <option prop:selected=value == current value=value.clone()>{label}</option> };
        let of_argument = |field: &Field| {
            option(Choice { value: field.to_string(), label: field.title().to_owned() })
        };
        let group = (!arguments.is_empty()).then(|| view! { <optgroup label="Arguments">{arguments.iter().map(of_argument).collect_view()}</optgroup> });
        (first.get().into_iter().map(option).collect_view(), group)
    };
    view! {
        <select
            aria-label=name
            on:pointerenter=move |_| keys.ask_for_all()
            on:focus=move |_| keys.ask_for_all()
            on:change=move |event| choose.run(event_target_value(&event).parse().ok())
        >
            {options}
        </select>
    }
}
