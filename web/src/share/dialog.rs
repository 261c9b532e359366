//! The Share dialog.

use flamewalk_protocol::{Link, counted, grouped};
use leptos::prelude::*;

use super::markdown::notes_markdown;
use super::uploads::{UploadRows, Uploads};
use super::{ShareMethod, ShareResult, Sharing};
use crate::browser::export::copy;
use crate::files::sources::Sources;
use crate::viewer::Viewer;
use crate::widgets::controls::{Choice, Dialog, Picker};

#[component]
pub(crate) fn Share(
    viewer: Viewer,
    sources: impl Fn() -> Sources + Send + 'static,
    uploads: Uploads,
) -> impl IntoView {
    move || {
        let sources =
            || Sources { code: viewer.code.sources.opened.get_value().into(), ..sources() };
        let sharing = viewer
            .is_sharing
            .get()
            .then(|| Sharing::new(sources(), untrack(|| viewer.view_state()), uploads))?;
        let close = Callback::new(move |()| {
            viewer.is_sharing.set(false);
            viewer.wants_focus.set(true);
        });
        let count = untrack(|| viewer.notes.written().len() as u64);
        let about_notes = (count > 0).then(|| view! {
            <p class="scope">{format!("The view includes your {}. Once you have a link, you can copy them as Markdown.", counted(count, "note", "notes"))}</p>
        });
        Some(
            view! { <Dialog title="Share this view".to_owned() close>{about_notes}<Methods sharing /><ShareStatus viewer sharing /></Dialog> },
        )
    }
}

#[component]
fn Methods(sharing: Sharing) -> impl IntoView {
    let is_working = move || matches!(*sharing.made.read(), Some(ShareResult::Working(_)));
    let method = move |method: ShareMethod,
                       title: &'static str,
                       explanation: &'static str,
                       action: &'static str,
                       more: Option<AnyView>| {
        let is_disabled = move || {
            is_working() || method == ShareMethod::Upload && sharing.server.read().trim().is_empty()
        };
        sharing.fits(method).then(|| {
            view! {
                <section aria-label=title>
                    <div><strong>{title}</strong><p class="muted">{explanation}</p></div>
                    <button class="button" disabled=is_disabled on:click=move |_| sharing.make(method)>{action}</button>
                    {more}
                </section>
            }
        })
    };
    let field = move |label: &'static str,
                      kind: &'static str,
                      placeholder: &'static str,
                      value: RwSignal<String>| {
        view! {
            <label>
                {label}
                <input
                    type=kind
                    placeholder=placeholder
                    spellcheck="false"
                    autocomplete="off"
                    prop:value=value
                    on:input=move |event| value.set(event_target_value(&event))
                    on:change=move |_| sharing.remember(value)
                />
            </label>
        }
    };
    let lifetimes = Signal::derive(move || {
        sharing.lifetimes().into_iter().map(|(value, label)| Choice { value, label }).collect()
    });
    let server = view! {
        <div class="fields">
            {field("Server", "url", "The address of a flamewalk serve", sharing.server)}
            {field("Token", "password", "If it needs one", sharing.token)}
            <Picker label="Keep it" choices=lifetimes chosen=sharing.lifetime.into() choose=Callback::new(move |it| sharing.lifetime.set(it)) />
        </div>
    };
    let code = Some(sharing.code_names()).filter(|it| !it.is_empty()).map(|names| view! {
        <label class="with-code">
            <input type="checkbox" prop:checked=sharing.includes_code on:change=move |event| sharing.includes_code.set(event_target_checked(&event)) />
            <span>"Wherever the trace goes, include the source files that I opened: "<bdi class="muted">{names.join(", ")}</bdi></span>
        </label>
    });
    view! {
        {code}
        <div class="ways">
            {method(ShareMethod::ByAddress, "Link to where the trace is", "Nothing is uploaded. It opens for whoever can reach that address.", "Copy link", None)}
            {method(ShareMethod::Inside, "Link with the trace inside", "Nothing is uploaded: the link itself is the data. It suits small traces.", "Copy link", None)}
            {method(ShareMethod::Upload, "Short link", "Sends the whole trace to this server, where anyone with the link can read it.", "Upload", Some(server.into_any()))}
            {method(ShareMethod::Html, "One HTML file", "The viewer and the trace together, on your disk. It opens with no network.", "Save", None)}
            {method(ShareMethod::ViewOnly, "Link without the trace", "For someone who has the file. It holds only its name, its checksum and this view.", "Copy link", None)}
            <div class="fields">{field("Links open in", "url", "The address of a viewer", sharing.viewer)}</div>
        </div>
    }
}

#[component]
fn ShareStatus(viewer: Viewer, sharing: Sharing) -> impl IntoView {
    let caution = move |words: String| {
        view! { <p class="caution">{words}" "<button class="inline" on:click=move |_| sharing.make(ShareMethod::Html)>"Save one HTML file instead"</button></p> }
    };
    let made = move || match sharing.made.get()? {
        // Progress is rendered separately, so that updates do not recreate its Cancel button.
        ShareResult::Working(_) => None,
        ShareResult::Done(words) => Some(view! { <p><bdi>{words}</bdi></p> }.into_any()),
        ShareResult::Failed(words) => {
            Some(view! { <p class="worse" role="alert">{words}</p> }.into_any())
        }
        ShareResult::Link { text, is_local, is_copied } => {
            let select = |event: web_sys::FocusEvent| {
                event_target::<web_sys::HtmlInputElement>(&event).select()
            };
            let (length, copied) = (text.len(), text.clone());
            let notes = untrack(|| {
                let (address, fragment) =
                    text.split_once('#').filter(|_| !viewer.notes.written().is_empty())?;
                let (address, link, is_copied) =
                    (address.to_owned(), Link::parse(fragment).ok()?, RwSignal::new(false));
                let copy_notes = move |_| {
                    let markdown = untrack(|| notes_markdown(viewer, Some(&address), link.clone()));
                    copy(&markdown, move |it| _ = is_copied.try_set(it))
                };
                let label = move || {
                    if is_copied.get() {
                        "Copied the notes"
                    } else {
                        "Copy the notes as Markdown, with a link for each"
                    }
                };
                Some(view! { <p><button class="inline" on:click=copy_notes>{label}</button></p> })
            });
            let link = view! {
                <div class="fields">
                    <label>"Link"<input readonly prop:value=text on:focus=select /></label>
                    <button class="button" on:click=move |_| sharing.copy(&copied)>{if is_copied { "Copied" } else { "Copy" }}</button>
                </div>
                {notes}
                {is_local.then(|| caution("This link works on this computer only.".to_owned()))}
                {(length > Link::CHAT_CHARS).then(|| caution(format!("At {} characters, it is too long for most chat tools.", grouped(length as u64))))}
            };
            Some(link.into_any())
        }
    };
    let progress = move || match sharing.made.get()? {
        ShareResult::Working(words) => Some(words),
        _ => None,
    };
    let on_deleted = Callback::new(move |(upload, outcome)| sharing.on_deleted(&upload, outcome));
    let status = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        let is_made = sharing.made.read().is_some();
        status.get().filter(|_| is_made).inspect(|it| it.scroll_into_view());
    });
    view! {
        <div class="made" aria-live="polite" node_ref=status>
            <Show when=move || progress().is_some()>
                <p class="working">
                    <bdi>{progress}</bdi>
                    <button class="button" on:click=move |_| sharing.cancel()>"Cancel"</button>
                </p>
            </Show>
            {made}
            <UploadRows uploads=sharing.uploads shown=Signal::derive(move || sharing.shown_link()) on_deleted />
        </div>
    }
}
