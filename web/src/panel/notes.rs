//! The list of notes, at the top of the side panel.

use flamewalk_protocol::{Note, NotePlace};
use leptos::html;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::browser::size::scroll_into_view;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::notes::NoteAction;
use crate::widgets::controls::Name;

#[component]
pub(super) fn NoteList(viewer: Viewer) -> impl IntoView {
    let notes = viewer.notes;
    let count = Memo::new(move |_| notes.all.read().len());
    let can_undo = move || !notes.deleted.read().is_empty();
    let list = move || {
        view! {
            <section class="notes" aria-label="Notes">
                <header hidden=move || count.get() == 0>
                    <h3>"Notes"</h3>
                    {button(viewer, "‹", "Previous note (K)", NoteAction::Step { forwards: false })}
                    {button(viewer, "›", "Next note (J)", NoteAction::Step { forwards: true })}
                    {button(viewer, "Copy as Markdown", "Copy the notes as Markdown", NoteAction::CopyMarkdown)}
                </header>
                <ol>{move || (0..count.get()).map(|index| row(viewer, index)).collect_view()}</ol>
                <p class="undo muted" hidden=move || !can_undo()>
                    "A note was deleted."{button(viewer, "Undo", "Undo the deletion (U)", NoteAction::Undo)}
                </p>
            </section>
        }
    };
    view! { <Show when=move || count.get() != 0 || can_undo()>{list()}</Show> }
}

fn button(viewer: Viewer, label: &'static str, title: &'static str, action: NoteAction) -> AnyView {
    view! { <button class="small" title=title aria-label=title on:click=move |_| viewer.run(Command::Note(action))>{label}</button> }.into_any()
}

fn row(viewer: Viewer, index: usize) -> impl IntoView {
    let (notes, item) = (viewer.notes, NodeRef::<html::Li>::new());
    let is_editing =
        Memo::new(move |_| notes.editing.read().as_ref().is_some_and(|it| it.0 == index));
    let is_current = move || notes.current.get() == Some(index);
    Effect::new(move || {
        is_editing.track();
        if let Some(item) = item.get().filter(|_| is_current()) {
            scroll_into_view(&item);
        }
    });
    let absence = move || match notes.place(index)? {
        NotePlace::Shown { .. } => None,
        NotePlace::Hidden => Some("hidden"),
        NotePlace::Missing => Some("not found"),
    };
    let text = move || notes.all.read().get(index).map(|it| it.text.clone()).unwrap_or_default();
    let body = move || match is_editing.get() {
        true => editor(viewer, index, untrack(text)),
        false => view! { <p>{text}</p> }.into_any(),
    };
    view! {
        <li node_ref=item aria-current=move || is_current().to_string()>
            <button class="target" on:click=move |_| viewer.run(Command::Note(NoteAction::Show(index)))>
                <span class="pin">{index + 1}</span>
                {move || view! { <Name name=viewer.note_title(index) /> }}
                <span class="muted">{absence}</span>
            </button>
            {button(viewer, "Edit", "Edit the note", NoteAction::Edit(index))}
            {button(viewer, "Delete", "Delete the note", NoteAction::Delete(index))}
            {body}
        </li>
    }
}

/// Each change is kept as it is typed, so there is nothing to save or to lose.
fn editor(viewer: Viewer, index: usize, text: String) -> AnyView {
    let (notes, field) = (viewer.notes, NodeRef::<html::Textarea>::new());
    Effect::new(move || _ = field.get().map(|it| it.focus()));
    let press_key = move |event: KeyboardEvent| {
        let is_done = event.key() == "Escape" || event.key() == "Enter" && !event.shift_key();
        if is_done && !event.is_composing() {
            event.prevent_default();
            notes.end_editing();
            viewer.wants_focus.set(true);
        }
    };
    view! {
        <textarea
            node_ref=field
            aria-label="Note"
            placeholder="What did you find? Enter ends the note."
            enterkeyhint="done"
            maxlength=Note::MAX_CHARS
            prop:value=text
            on:input=move |event| notes.set_text(index, event_target_value(&event))
            on:keydown=press_key
        ></textarea>
    }
    .into_any()
}
