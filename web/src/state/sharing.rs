//! The ways of giving someone else what is on screen. Nothing is sent until one is chosen.

use flamewalk_protocol::{Link, Place, SHARES, Source, View, bundle, grouped};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, Url};

use super::Sources;
use super::sources::File;
use crate::browser::host::{self, member, text_of};
use crate::browser::{address, export};
use crate::wording;

/// More than this never compresses into a link, and trying would take seconds.
const MAX_INLINE_BYTES: f64 = 40e6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    /// The files have addresses, which the link gives.
    ByAddress,
    Inside,
    Upload,
    Html,
    /// For someone who has the files already.
    ViewOnly,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Made {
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
    /// In seconds, or empty.
    pub(crate) lifetime: RwSignal<String>,
    pub(crate) made: RwSignal<Option<Made>>,
    pub(crate) uploads: RwSignal<Vec<Upload>>,
    what: StoredValue<(Sources, View), LocalStorage>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Upload {
    server: String,
    id: String,
    secret: String,
}

impl Upload {
    pub(crate) fn command_to_delete(&self) -> String {
        format!("flamewalk unshare {} --server {}", self.secret, self.server)
    }
}

impl Sharing {
    pub(crate) fn new(sources: Sources, view: View, uploads: RwSignal<Vec<Upload>>) -> Sharing {
        let sharing = Sharing {
            viewer: RwSignal::new(address::page()),
            server: RwSignal::default(),
            token: RwSignal::default(),
            lifetime: RwSignal::default(),
            made: RwSignal::default(),
            uploads,
            what: StoredValue::new_local((sources, view)),
        };
        spawn_local(async move {
            let text = host::config().await;
            let config =
                text.ok().and_then(|text| js_sys::JSON::parse(&text).ok()).unwrap_or_default();
            for (name, setting) in sharing.settings() {
                let saved = storage()
                    .and_then(|storage| storage.get_item(&format!("flamewalk.{name}")).ok()?);
                let configured = text_of(&config, name)
                    .and_then(|it| address::resolve(&it).ok())
                    .map(|it| it.href());
                saved.or(configured).into_iter().for_each(|value| _ = setting.try_set(value));
            }
        });
        sharing
    }

    fn settings(self) -> [(&'static str, RwSignal<String>); 2] {
        [("viewer", self.viewer), ("server", self.server)]
    }

    /// Takes one of the two addresses as the user has changed it. Emptied, it is forgotten.
    pub(crate) fn remember(self, setting: RwSignal<String>) {
        let name = self
            .settings()
            .into_iter()
            .find(|it| it.1 == setting)
            .map(|it| format!("flamewalk.{}", it.0));
        let _ = storage().zip(name).map(|(storage, name)| match setting.get_untracked().trim() {
            "" => storage.remove_item(&name),
            value => storage.set_item(&name, value),
        });
    }

    pub(crate) fn fits(self, way: Way) -> bool {
        let files = &self.what.read_value().0.files;
        match way {
            Way::ByAddress => files.iter().all(|file| file.url.is_some()),
            Way::Inside => {
                files.iter().flat_map(|file| &file.blob).map(Blob::size).sum::<f64>()
                    <= MAX_INLINE_BYTES
            }
            Way::Upload | Way::Html => true,
            Way::ViewOnly => files.iter().any(|file| file.source.place == Place::File),
        }
    }

    pub(crate) fn make(self, way: Way) {
        self.made.set(Some(Made::Working("Preparing…".to_owned())));
        let (sources, view) = self.what.get_value();
        let [viewer, server, token, lifetime] =
            [self.viewer, self.server, self.token, self.lifetime]
                .map(|it| it.get_untracked().trim().to_owned());
        spawn_local(async move {
            let link = |files: Vec<Source>| Link::new(files, sources.reading.clone(), view.clone());
            let made = async {
                let viewer = Url::new(&viewer).map_err(|_| "the viewer's address is no whole address, such as https://example.org/flamewalk/");
                match way {
                    Way::ByAddress | Way::ViewOnly => {
                        self.offer(&viewer?, link(sources.files.iter().map(for_anywhere).collect()))
                    }
                    Way::Inside => self.offer(&viewer?, link(inside(&sources).await?)),
                    Way::Upload => {
                        let server = folder(&server)?;
                        self.offer(
                            &server,
                            link(self.upload(&sources, &server, &token, &lifetime).await?),
                        )
                    }
                    Way::Html => save_html(&sources, link).await,
                }
            };
            self.made.try_set(Some(
                made.await.unwrap_or_else(|cause| Made::Failed(wording::sentence(&cause))),
            ));
        });
    }

    fn offer(self, viewer: &Url, link: Link) -> Result<Made, String> {
        viewer.set_hash("");
        let text = format!("{}{link}", viewer.href());
        let mut addresses =
            link.sources.iter().filter_map(|source| Url::new(&source.address()?).ok());
        let is_local = address::is_local(viewer) || addresses.any(|it| address::is_local(&it));
        self.copy(&text);
        Ok(Made::Link { text, is_local, is_copied: false })
    }

    pub(crate) fn copy(self, text: &str) {
        export::copy(text, move |has_worked| {
            self.made.try_update(|made| {
                if let Some(Made::Link { is_copied, .. }) = made {
                    *is_copied = has_worked;
                }
            });
        });
    }

    /// Closing the dialog stops it.
    async fn upload(
        self,
        sources: &Sources,
        server: &Url,
        token: &str,
        lifetime: &str,
    ) -> Result<Vec<Source>, String> {
        let (route, mut shares) = (format!("{}{SHARES}", server.href()), Vec::new());
        let url =
            if lifetime.is_empty() { route.clone() } else { format!("{route}?expires={lifetime}") };
        for file in &sources.files {
            let (name, body) = (file.name.clone(), packed(file).await?);
            let size = body.size() as i64;
            let goes_on = move |sent: f64| {
                self.made
                    .try_set(Some(Made::Working(format!(
                        "Uploading {name}: {}",
                        wording::share(sent as i64, size)
                    ))))
                    .is_none()
            };
            if !goes_on(0.0) {
                break;
            }
            let receipt =
                host::text(&host::request(("POST", &url), token, Some(&body), goes_on).await?)
                    .await?;
            let receipt = js_sys::JSON::parse(&receipt).unwrap_or(JsValue::NULL);
            let (id, secret) = member(&receipt, "id")
                .as_string()
                .zip(text_of(&receipt, "secret"))
                .ok_or("that is no flamewalk server. Check its address")?;
            self.uploads.try_update(|uploads| {
                uploads.push(Upload { server: server.href(), id: id.clone(), secret })
            });
            shares.push(moved(file, Place::Share, id));
        }
        Ok(shares)
    }

    pub(crate) fn delete_uploads(self) {
        let uploads = self.uploads.get_untracked();
        spawn_local(async move {
            for upload in uploads {
                let url = format!("{}{SHARES}/{}", upload.server, upload.id);
                if let Err(cause) =
                    host::request(("DELETE", &url), &upload.secret, None, |_| true).await
                {
                    self.made.try_set(Some(Made::Failed(wording::sentence(&cause))));
                    return;
                }
                self.uploads.try_update(|uploads| uploads.retain(|it| *it != upload));
            }
            self.made.try_set(Some(Made::Done("Deleted. The link works no longer.".to_owned())));
        });
    }
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}

fn folder(server: &str) -> Result<Url, String> {
    Url::new(server).map_err(
        |_| "give the whole address of a `flamewalk serve`, such as https://traces.example.org/",
    )?;
    let url = address::resolve(server)?;
    url.set_pathname(&format!("{}/", url.pathname().trim_end_matches('/')));
    url.set_search("");
    url.set_hash("");
    Ok(url)
}

/// Its address is whole, so that it does not depend on the viewer's.
fn for_anywhere(file: &File) -> Source {
    Source { value: file.url.clone().unwrap_or(file.source.value.clone()), ..file.source.clone() }
}

fn moved(file: &File, place: Place, value: String) -> Source {
    Source { side: file.source.side, ..Source::new(place, value, Some(&file.name)) }
}

async fn packed(file: &File) -> Result<Blob, String> {
    let content = match &file.blob {
        Some(blob) => blob.clone(),
        None => {
            host::request(("GET", file.url.as_deref().unwrap_or_default()), "", None, |_| true)
                .await?
        }
    };
    host::packed(&content).await.map_err(|_| {
        format!(
            "the browser could not read {} again. It may have changed since it was opened",
            file.name
        )
    })
}

async fn inside(sources: &Sources) -> Result<Vec<Source>, String> {
    let (mut length, mut inline) = (0, Vec::new());
    for file in &sources.files {
        let content = packed(file).await?;
        length += content.size() as u64 * 4 / 3;
        if length > Link::MAX_CHARS as u64 {
            let [length, most] = [length, Link::MAX_CHARS as u64].map(grouped);
            return Err(format!(
                "the link would have {length} characters, and browsers open up to {most}. Upload the trace, or save the HTML file"
            ));
        }
        let text = String::from(host::base64(&content).await?);
        inline.push(moved(
            file,
            Place::Data,
            text.trim_end_matches('=').replace('+', "-").replace('/', "_"),
        ));
    }
    Ok(inline)
}

async fn save_html(sources: &Sources, link: impl Fn(Vec<Source>) -> Link) -> Result<Made, String> {
    let (index, mut files, mut listed) =
        (host::text(&host::site_file(bundle::INDEX).await?).await?, Vec::new(), Vec::new());
    for name in bundle::site_files(&index) {
        files.push((name.to_owned(), host::packed(&host::site_file(name).await?).await?));
    }
    for (number, file) in sources.files.iter().enumerate() {
        let content = packed(file).await?;
        let id = format!("{}-{number}", content.size() as u64);
        files.push((bundle::trace_file(&id), content));
        listed.push(moved(file, Place::File, id));
    }
    if files.iter().map(|(_, content)| content.size() as u64).sum::<u64>()
        > bundle::MAX_PACKED_BYTES
    {
        return Err(format!(
            "compressed, the trace is over the {} that an HTML file holds. Upload it instead",
            wording::bytes(bundle::MAX_PACKED_BYTES)
        ));
    }
    let mut parts = Array::of1(&bundle::head(&link(listed)).into());
    for (name, content) in files {
        parts.extend([
            bundle::file_start(&name).into(),
            JsValue::from(host::base64(&content).await?),
            bundle::FILE_END.into(),
        ]);
    }
    parts.push(&bundle::tail(&host::text(&host::site_file(bundle::BOOT).await?).await?).into());
    let page =
        Blob::new_with_blob_sequence(&parts).map_err(|_| "the browser has no room for the file")?;
    let name =
        wording::file_name(&sources.name_of(flamewalk_protocol::Side::After), "flamewalk.html");
    export::download(&name, &page);
    Ok(Made::Done(format!("Saved {name}, of {}.", wording::bytes(page.size() as u64))))
}
