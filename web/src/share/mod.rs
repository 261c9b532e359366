//! The ways of giving someone else what is on screen. Nothing is sent until one is chosen.

mod config;
pub(crate) mod dialog;
pub(crate) mod export;
mod lifetime;
pub(crate) mod markdown;
mod packing;
mod upload;
pub(crate) mod uploads;

use flamewalk_protocol::{Link, Place, Source, ViewState};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{AbortController, AbortSignal, Url};

use self::config::Config;
use self::lifetime::ServerLimit;
use self::packing::{by_name_only, for_anywhere, inside, save_html};
use self::upload::Upload;
use self::uploads::Uploads;
use crate::browser::address;
use crate::browser::export::copy;
use crate::browser::storage::Storage;
use crate::files::sources::Sources;
use crate::wording;

/// A larger trace never compresses enough to fit in a link, and trying would take seconds.
const MAX_INLINE_BYTES: u64 = 40_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ShareMethod {
    /// The files have addresses, which the link gives.
    ByAddress,
    Inside,
    Upload,
    Html,
    /// For someone who has the files already.
    ViewOnly,
}

#[derive(Clone, PartialEq)]
pub(crate) enum ShareResult {
    Working(String),
    Link { text: String, is_local: bool, is_copied: bool },
    Done(String),
    Failed(String),
}

#[derive(Clone, Copy)]
pub(crate) struct Sharing {
    /// These two addresses come from the browser's storage, or else from `config.json`.
    pub(crate) viewer: RwSignal<String>,
    pub(crate) server: RwSignal<String>,
    pub(crate) token: RwSignal<String>,
    /// Whether the token came from the storage, rather than from typing.
    is_token_kept: StoredValue<bool>,
    /// How long to keep an upload, in seconds. Empty means as long as the server allows.
    pub(crate) lifetime: RwSignal<String>,
    pub(crate) made: RwSignal<Option<ShareResult>>,
    /// Whether the source files that the user has opened go with the trace.
    pub(crate) includes_code: RwSignal<bool>,
    uploads: Uploads,
    /// The limit on an upload's lifetime, known only for the server that hosts this page.
    limit: RwSignal<Option<ServerLimit>>,
    /// Aborts the share that is being prepared.
    controller: StoredValue<Option<AbortController>, LocalStorage>,
    what: StoredValue<(Sources, ViewState), LocalStorage>,
}

impl Sharing {
    pub(crate) fn new(sources: Sources, view: ViewState, uploads: Uploads) -> Sharing {
        let sharing = Sharing {
            viewer: RwSignal::new(address::page()),
            server: RwSignal::default(),
            token: RwSignal::default(),
            is_token_kept: StoredValue::default(),
            lifetime: RwSignal::default(),
            made: RwSignal::default(),
            includes_code: RwSignal::new(false),
            uploads,
            limit: RwSignal::default(),
            controller: StoredValue::new_local(None),
            what: StoredValue::new_local((sources.without_folders(), view)),
        };
        on_cleanup(move || sharing.cancel());
        // A token is kept for its own server only, so that it is never sent to another.
        Effect::new(move || {
            let kept: String = Storage::Tab.get(&token_key(&sharing.server.get()));
            if !kept.is_empty() || sharing.is_token_kept.get_value() {
                sharing.is_token_kept.set_value(!kept.is_empty());
                sharing.token.set(kept);
            }
        });
        spawn_local(async move {
            let config = Config::fetch().await;
            sharing.limit.try_set(ServerLimit::of_config(&config));
            for ((name, setting), configured) in
                sharing.settings().into_iter().zip([config.viewer, config.server])
            {
                let saved = Storage::Site
                    .open()
                    .and_then(|storage| storage.get_item(&format!("flamewalk.{name}")).ok()?);
                let configured =
                    configured.and_then(|it| address::resolve(&it).ok()).map(|it| it.href());
                saved.or(configured).into_iter().for_each(|value| _ = setting.try_set(value));
            }
        });
        sharing
    }

    fn settings(self) -> [(&'static str, RwSignal<String>); 2] {
        [("viewer", self.viewer), ("server", self.server)]
    }

    /// Saves the viewer or server address in local storage, or removes it if it is empty.
    pub(crate) fn remember(self, setting: RwSignal<String>) {
        let name = self
            .settings()
            .into_iter()
            .find(|it| it.1 == setting)
            .map(|it| format!("flamewalk.{}", it.0));
        let _ = Storage::Site.open().zip(name).map(|(storage, name)| {
            match setting.get_untracked().trim() {
                "" => storage.remove_item(&name),
                value => storage.set_item(&name, value),
            }
        });
    }

    pub(crate) fn fits(self, method: ShareMethod) -> bool {
        let files = &self.what.read_value().0.files;
        match method {
            ShareMethod::ByAddress => files.iter().all(|file| file.address().is_some()),
            ShareMethod::Inside => {
                files.iter().filter_map(|file| Some(file.checksum()?.size)).sum::<u64>()
                    <= MAX_INLINE_BYTES
            }
            ShareMethod::Upload | ShareMethod::Html => true,
            ShareMethod::ViewOnly => files.iter().any(|file| file.source.place == Place::File),
        }
    }

    pub(crate) fn code_names(self) -> Vec<String> {
        self.what.read_value().0.code.iter().map(|it| it.name.clone()).collect()
    }

    /// The values and labels to choose among for how long an upload is kept.
    pub(crate) fn lifetimes(self) -> Vec<(String, String)> {
        let server = upload::folder(self.server.read().trim()).ok();
        lifetime::choices(self.limit.read().as_ref().filter(|limit| limit.is_of(server.as_ref())))
    }

    /// Aborts the share that is being prepared. Closing the dialog also calls this.
    pub(crate) fn cancel(self) {
        self.controller.try_with_value(|it| it.iter().for_each(AbortController::abort));
    }

    pub(crate) fn make(self, method: ShareMethod) {
        let Ok(controller) = AbortController::new() else { return };
        let signal = controller.signal();
        self.controller.set_value(Some(controller));
        self.made.set(Some(ShareResult::Working("Preparing…".to_owned())));
        let (mut sources, view) = self.what.get_value();
        if !self.includes_code.get_untracked() {
            sources.code = Default::default();
        }
        let [viewer, server, token, lifetime] =
            [self.viewer, self.server, self.token, self.lifetime]
                .map(|it| it.get_untracked().trim().to_owned());
        spawn_local(async move {
            let link = |files: Vec<Source>| Link::new(files, sources.reading.clone(), view.clone());
            let made = async {
                let viewer = Url::new(&viewer).map_err(|_| "the viewer's address is no whole address, such as https://example.org/flamewalk/");
                match method {
                    ShareMethod::ViewOnly => {
                        self.offer(&viewer?, link(sources.files.iter().map(by_name_only).collect()))
                    }
                    ShareMethod::ByAddress => {
                        self.offer(&viewer?, link(sources.files.iter().map(for_anywhere).collect()))
                    }
                    ShareMethod::Inside => {
                        self.offer(&viewer?, link(inside(&sources, &signal).await?))
                    }
                    ShareMethod::Upload => {
                        Storage::Tab.set(&token_key(&server), &token);
                        let server = upload::folder(&server)?;
                        let files =
                            self.upload(&sources, &server, &token, &lifetime, &signal).await?;
                        let (link, id) = (link(files.clone()), &files[0].value);
                        let own = |it: &&mut Upload| it.is_in(id);
                        self.uploads.change(|all| {
                            all.iter_mut()
                                .filter(own)
                                .for_each(|it| it.link = format!("{}{link}", server.href()))
                        });
                        self.offer(&server, link)
                    }
                    ShareMethod::Html => {
                        save_html(&sources, link, &signal).await.map(ShareResult::Done)
                    }
                }
            };
            self.made.try_set(Some(match made.await {
                Ok(made) => made,
                Err(_) if signal.aborted() => ShareResult::Done("Cancelled.".to_owned()),
                Err(cause) => ShareResult::Failed(wording::sentence(&cause)),
            }));
        });
    }

    /// Returns the uploaded files. If one fails, those before it are deleted again.
    async fn upload(
        self,
        sources: &Sources,
        server: &Url,
        token: &str,
        lifetime: &str,
        signal: &AbortSignal,
    ) -> Result<Vec<Source>, String> {
        let show = move |words| _ = self.made.try_set(Some(ShareResult::Working(words)));
        let mut upload = Upload::new(sources.name(), server);
        let sent = upload.send(sources, token, lifetime, show, signal).await;
        if sent.is_err() {
            // What cannot be deleted stays in the list, with its secret.
            let _ = upload.delete().await;
        }
        if !upload.is_empty() {
            self.uploads.change(|all| all.insert(0, upload));
        }
        sent
    }

    fn shown_link(self) -> Option<String> {
        match self.made.get()? {
            ShareResult::Link { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Says how a deletion went, unless it went well and the dialog is about something else.
    fn on_deleted(self, upload: &Upload, outcome: Result<String, String>) {
        let shows_another = match &*self.made.read_untracked() {
            Some(ShareResult::Link { text, .. }) => !upload.is_in(text),
            other => matches!(other, Some(ShareResult::Working(_))),
        };
        if outcome.is_err() || !shows_another {
            self.made.set(Some(outcome.map_or_else(ShareResult::Failed, ShareResult::Done)));
        }
    }

    fn offer(self, viewer: &Url, link: Link) -> Result<ShareResult, String> {
        viewer.set_hash("");
        let text = format!("{}{link}", viewer.href());
        let mut addresses =
            link.sources.iter().filter_map(|source| Url::new(&source.address()?).ok());
        let is_local = address::is_local(viewer) || addresses.any(|it| address::is_local(&it));
        self.copy(&text);
        Ok(ShareResult::Link { text, is_local, is_copied: false })
    }

    pub(crate) fn copy(self, text: &str) {
        copy(text, move |has_worked| {
            self.made.try_update(|made| {
                if let Some(ShareResult::Link { is_copied, .. }) = made {
                    *is_copied = has_worked;
                }
            });
        });
    }
}

fn token_key(server: &str) -> String {
    format!("flamewalk.token {}", server.trim())
}
