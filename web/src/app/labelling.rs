//! The toolbar's controls for what frames are called.

use flamewalk_protocol::{Field, Labelling, Tab};
use leptos::prelude::*;

use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::widgets::controls::Choice;
use crate::widgets::field_picker::FieldPicker;

#[component]
pub(crate) fn LabellingControls(viewer: Viewer) -> impl IntoView {
    let labelling = Memo::new(move |_| viewer.filters.read().labelling.clone());
    let is_for_tab = move || viewer.tab.get() != Tab::Decisions || labelling.read().changes_names();
    let has_keys =
        move || labelling.read().key().is_some() || !viewer.argument_keys.list.read().is_empty();
    let fold = move |text: &'static str,
                     title: &'static str,
                     field: fn(&mut Labelling) -> &mut bool,
                     suits: fn(Viewer) -> bool| {
        let is_on = move || *field(&mut labelling.get());
        let set = move |event| {
            viewer.filter(|it| *field(&mut it.labelling) = event_target_checked(&event))
        };
        view! {
            <Show when=move || is_for_tab() && (is_on() || suits(viewer))>
                <label title=title><input type="checkbox" prop:checked=is_on on:change=set />{text}</label>
            </Show>
        }
    };
    let has_templates = |viewer: Viewer| {
        let info = viewer.info.read();
        info.has_templates
            || info.default_label.is_some() && viewer.filters.read().labelling.key().is_some()
    };
    view! {
        <Show when=move || is_for_tab() && has_keys()>
            <label title="Put the value of an argument after each name">
                "Label by"
                <FieldPicker
                    viewer
                    name="Label by"
                    first=Signal::stored(vec![Choice::plain("name")])
                    chosen=Signal::derive(move || Some(labelling.get().by.unwrap_or(Field::Name)))
                    choose=Callback::new(move |field: Option<Field>| viewer.run(Command::LabelBy(field.unwrap_or(Field::Name))))
                />
            </label>
        </Show>
        {fold("Fold numbers", "Call Step#1 and Step#2 both Step#*", |it| &mut it.folds_numbers, |viewer| viewer.info.read().has_numbered_names)}
        {fold("Fold templates", "Call vector<int> and vector<char> both vector<…>", |it| &mut it.folds_templates, has_templates)}
    }
}
