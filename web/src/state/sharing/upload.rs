//! The client of a share server.

use flamewalk_protocol::{Place, SHARES, Source};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Url;

use super::packing::{moved, packed};
use super::{Made, Sharing};
use crate::browser::address;
use crate::browser::host::{self, text_of};
use crate::state::Sources;
use crate::wording;

/// Of one file.
#[derive(Clone, PartialEq)]
pub(crate) struct Upload {
    /// The name of the trace or pair that it is part of.
    trace: String,
    server: String,
    id: String,
    secret: String,
}

impl Sharing {
    /// Each trace that this page has uploaded, with the commands that delete it.
    pub(crate) fn deletions(self) -> Vec<(String, String)> {
        let command =
            |it: &Upload| format!("flamewalk unshare {} --server {}", it.secret, it.server);
        let of_trace = |files: &[Upload]| {
            (files[0].trace.clone(), files.iter().map(command).collect::<Vec<_>>().join("; "))
        };
        self.uploads.read().chunk_by(|a, b| a.trace == b.trace).map(of_trace).collect()
    }

    /// Closing the dialog stops it.
    pub(super) async fn upload(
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
                return Err("the upload was stopped".to_owned());
            }
            let receipt =
                host::text(&host::request(("POST", &url), token, Some(&body), goes_on).await?)
                    .await?;
            let receipt = js_sys::JSON::parse(&receipt).unwrap_or(JsValue::NULL);
            let (id, secret) = text_of(&receipt, "id")
                .zip(text_of(&receipt, "secret"))
                .ok_or("that is no flamewalk server. Check its address")?;
            self.uploads.try_update(|uploads| {
                uploads.push(Upload {
                    trace: sources.name(),
                    server: server.href(),
                    id: id.clone(),
                    secret,
                })
            });
            shares.push(moved(file, Place::Share, id));
        }
        Ok(shares)
    }

    pub(crate) fn delete_uploads(self, trace: &str) {
        let mut uploads = self.uploads.get_untracked();
        uploads.retain(|it| it.trace == trace);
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

pub(super) fn folder(server: &str) -> Result<Url, String> {
    Url::new(server).map_err(
        |_| "give the whole address of a `flamewalk serve`, such as https://traces.example.org/",
    )?;
    let url = address::resolve(server)?;
    url.set_pathname(&format!("{}/", url.pathname().trim_end_matches('/')));
    url.set_search("");
    url.set_hash("");
    Ok(url)
}
