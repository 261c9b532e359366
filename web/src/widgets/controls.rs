//! Small parts that several views use.

use flamewalk_protocol::{Outcome, shown_name};
use leptos::prelude::*;

use crate::wording;

/// A name on one line. If it does not fit, its qualifiers are cut first, to keep the last part.
#[component]
pub(crate) fn Name(name: String) -> impl IntoView {
    let name = &shown_name(&name).replace('\n', "↵");
    let (qualifiers, last) =
        name.split_at(name.len() - wording::unqualified(name).unwrap_or(name).len());
    view! { <bdi class="name" title=name.to_owned()><span>{qualifiers.to_owned()}</span><span>{last.to_owned()}</span></bdi> }
}

#[component]
pub(crate) fn Logo() -> impl IntoView {
    view! { <span class="logo" aria-hidden="true" inner_html=include_str!("../../static/icon.svg")></span> }
}

/// A two-way switch. Each choice has a label and a tooltip.
#[component]
pub(crate) fn Switch(
    label: &'static str,
    choices: [(&'static str, &'static str); 2],
    is_second: Signal<bool>,
    choose: Callback<bool>,
) -> impl IntoView {
    let button = move |second: bool| {
        let ((label, explanation), is_pressed) =
            (choices[usize::from(second)], move || is_second.get() == second);
        view! { <button aria-pressed=move || is_pressed().to_string() title=explanation on:click=move |_| choose.run(second)>{label}</button> }
    };
    view! { <div class="switch" role="group" aria-label=label>{[false, true].map(button)}</div> }
}

#[component]
pub(crate) fn Checkbox(
    label: &'static str,
    title: &'static str,
    is_offered: Signal<bool>,
    is_on: Signal<bool>,
    choose: Callback<bool>,
) -> impl IntoView {
    let is_offered = Memo::new(move |_| is_offered.get());
    move || {
        is_offered.get().then(|| {
            view! {
                <label title=title>
                    <input type="checkbox" prop:checked=is_on on:change=move |event| choose.run(event_target_checked(&event)) />
                    {label}
                </label>
            }
        })
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Choice {
    pub(crate) value: String,
    pub(crate) label: String,
}

impl Choice {
    pub(crate) fn plain(word: &str) -> Choice {
        Choice { value: word.to_owned(), label: word.to_owned() }
    }
}

#[component]
pub(crate) fn Picker(
    label: &'static str,
    choices: Signal<Vec<Choice>>,
    chosen: Signal<String>,
    choose: Callback<String>,
) -> impl IntoView {
    let choices = Memo::new(move |_| choices.get());
    let options = move || {
        let chosen = chosen.get();
        let option = |Choice { value, label }| view! { <option prop:selected=value == chosen value=value.clone()>{label}</option> };
        choices.get().into_iter().map(option).collect_view()
    };
    view! {
        <label>
            {label}
            <select on:change=move |event| choose.run(event_target_value(&event))>{options}</select>
        </label>
    }
}

/// A dialog that is modal for as long as it is mounted. `close` must unmount it.
#[component]
pub(crate) fn Dialog(title: String, close: Callback<()>, children: Children) -> impl IntoView {
    let node = NodeRef::<leptos::html::Dialog>::new();
    Effect::new(move || _ = node.get().map(|dialog| dialog.show_modal()));
    view! {
        <dialog node_ref=node aria-label=title.clone() on:close=move |_: web_sys::Event| close.run(())>
            <h2 class="one-line"><bdi>{title.clone()}</bdi></h2>
            {children()}
            <button class="dismiss" aria-label="Close" on:click=move |_| _ = node.get_untracked().map(|it| it.close())>"×"</button>
        </dialog>
    }
}

/// A CSS length.
pub(crate) fn px(pixels: f64) -> String {
    format!("{pixels:.2}px")
}

#[component]
pub(crate) fn Badges(outcome: Option<Outcome>, unfinished: bool) -> impl IntoView {
    let words = outcome.map(Outcome::word).into_iter().chain(unfinished.then_some("unfinished"));
    words.map(|word| view! { <span class=format!("pill {word}")>{word}</span> }).collect_view()
}
