//! The list of the user's own uploads, which this browser keeps. A server gives an upload's secret only once.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::upload::Upload;
use crate::browser::export::copy;
use crate::browser::storage::Storage;
use crate::wording;

const KEY: &str = "flamewalk.uploads";

#[derive(Clone, Copy)]
pub(crate) struct Uploads(pub(super) RwSignal<Vec<Upload>>);

impl Uploads {
    pub(crate) fn new() -> Uploads {
        let uploads = Uploads(RwSignal::default());
        uploads.change(|_| ());
        uploads
    }

    /// Other tabs change the list too, so it is read first. The newest upload comes first.
    pub(super) fn change(self, change: impl FnOnce(&mut Vec<Upload>)) {
        let mut all: Vec<Upload> = Storage::Site.get(KEY);
        // If the browser keeps nothing, the list lasts as long as the page.
        for unstored in self.0.get_untracked().into_iter().filter(|it| !it.is_stored).rev() {
            all.retain(|it| !it.is_same(&unstored));
            all.insert(0, unstored);
        }
        change(&mut all);
        all.retain(|it| !it.is_empty() && !it.has_expired());
        let is_stored = Storage::Site.set(KEY, &all);
        all.iter_mut().for_each(|it| it.is_stored = is_stored);
        self.0.set(all);
    }

    /// `then` is told how it went.
    pub(super) fn delete(
        self,
        upload: Upload,
        then: impl FnOnce(Result<String, String>) + 'static,
    ) {
        spawn_local(async move {
            let mut rest = upload.clone();
            let outcome = rest.delete().await;
            self.change(|all| {
                all.iter_mut().filter(|it| it.is_same(&upload)).for_each(|it| it.clone_from(&rest))
            });
            then(match outcome {
                Ok(()) => Ok(format!("Deleted. The link to {} works no longer.", upload.title())),
                Err(cause) => {
                    Err(wording::sentence(&format!("it may not have been deleted: {cause}")))
                }
            })
        });
    }
}

/// `shown` is the link that is on screen, if any. `on_deleted` gets an upload, and how its deletion went.
#[component]
pub(super) fn UploadRows(
    uploads: Uploads,
    shown: Signal<Option<String>>,
    on_deleted: Callback<(Upload, Result<String, String>)>,
) -> impl IntoView {
    uploads.change(|_| ());
    let row = move |upload: Upload| {
        let (title, expiry, commands) = (upload.title(), upload.expiry(), upload.commands());
        let is_shown = shown.read().as_ref().is_some_and(|link| upload.is_in(link));
        let (link, is_copied) = (upload.link.clone(), RwSignal::new(false));
        let delete = move |_| {
            let deleted = upload.clone();
            uploads
                .delete(upload.clone(), move |outcome| _ = on_deleted.try_run((deleted, outcome)))
        };
        view! {
            <p class="upload muted">
                {if is_shown { "This link to " } else { "The link to " }}<bdi>{title}</bdi>" "<strong>{expiry}</strong>". "
                <button class="inline" hidden=is_shown || link.is_empty() on:click=move |_| copy(&link, move |it| _ = is_copied.try_set(it))>
                    {move || if is_copied.get() { "Copied" } else { "Copy it" }}
                </button>
                " "
                <button class="inline" on:click=delete>"Delete it now"</button>
                <br />"To delete it from elsewhere: "<code>{commands}</code>
            </p>
        }
    };
    move || uploads.0.get().into_iter().map(row).collect_view()
}

/// The list on the empty page.
#[component]
pub(crate) fn OwnShares(uploads: Uploads) -> impl IntoView {
    let outcome = RwSignal::new(None::<String>);
    let on_deleted = Callback::new(move |(_, words): (Upload, Result<String, String>)| {
        outcome.set(Some(words.unwrap_or_else(|it| it)))
    });
    view! {
        <section class="shares" aria-label="Your shares" hidden=move || uploads.0.read().is_empty() && outcome.read().is_none()>
            <h2>"Your shares"</h2>
            <div class="made">
                <p aria-live="polite" hidden=move || outcome.read().is_none()>{outcome}</p>
                <UploadRows uploads shown=Signal::stored(None) on_deleted />
            </div>
        </section>
    }
}
