//! The client of a share server.

use flamewalk_protocol::{NO_SUCH_SHARE, Place, SHARES, Source};
use js_sys::Date;
use serde::{Deserialize, Serialize};
use web_sys::{AbortSignal, Url};

use super::packing::{moved, packed};
use crate::browser::{address, clock, host};
use crate::files::sources::Sources;
use crate::wording;

const DELETE_TIMEOUT_MS: u32 = 20_000;

/// The files that one press of Upload has put on a server, and that are still there.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Upload {
    /// The name of the trace or pair.
    name: String,
    server: String,
    /// In milliseconds since 1970.
    time: f64,
    files: Vec<Receipt>,
    /// The link that was made, with the view of that time. It is empty if the upload failed.
    pub(super) link: String,
    /// Whether the browser has it in its storage.
    #[serde(skip)]
    pub(super) is_stored: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Receipt {
    id: String,
    secret: String,
    /// In seconds since 1970.
    expires: Option<f64>,
}

impl Upload {
    pub(super) fn new(name: String, server: &Url) -> Upload {
        Upload {
            name,
            server: server.href(),
            time: Date::now(),
            files: Vec::new(),
            link: String::new(),
            is_stored: false,
        }
    }

    /// The name and the upload time, since every rerun has the same name.
    pub(crate) fn title(&self) -> String {
        format!("{} (uploaded on {})", self.name, clock::date_and_time(self.time))
    }

    /// The expiry that the server gave, which may be sooner than the user asked for.
    pub(crate) fn expiry(&self) -> String {
        match self.files.iter().filter_map(|file| file.expires).reduce(f64::min) {
            Some(seconds) => format!("expires on {}", clock::date_and_time(seconds * 1000.0)),
            None => "does not expire".to_owned(),
        }
    }

    pub(super) fn has_expired(&self) -> bool {
        self.files.iter().all(|file| file.expires.is_some_and(|it| it * 1000.0 < Date::now()))
    }

    pub(super) fn is_same(&self, other: &Upload) -> bool {
        self.files.iter().any(|it| other.files.contains(it))
    }

    /// The shell commands that delete this upload.
    pub(crate) fn commands(&self) -> String {
        let command =
            |it: &Receipt| format!("flamewalk unshare {} --server {}", it.secret, self.server);
        self.files.iter().map(command).collect::<Vec<_>>().join("; ")
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn is_in(&self, link: &str) -> bool {
        self.files.iter().any(|file| link.contains(&file.id))
    }

    /// Uploads the files, and returns their sources for a link. `show` gets progress messages.
    pub(super) async fn send(
        &mut self,
        sources: &Sources,
        token: &str,
        lifetime: &str,
        show: impl Fn(String) + Copy + 'static,
        signal: &AbortSignal,
    ) -> Result<Vec<Source>, String> {
        // All are packed first, so that nothing is sent if one can no longer be read.
        let (mut bodies, mut shares) = (Vec::new(), Vec::new());
        for file in sources.with_code() {
            bodies.push(packed(file, signal).await?);
        }
        let query =
            if lifetime.is_empty() { String::new() } else { format!("?expires={lifetime}") };
        let url = format!("{}{SHARES}{query}", self.server);
        for (file, body) in sources.with_code().zip(bodies) {
            let (name, size) = (file.name.clone(), body.size() as i64);
            let on_sent = move |sent: f64| {
                show(format!("Uploading {name}: {}", wording::share(sent as i64, size)))
            };
            on_sent(0.0);
            let response =
                host::request(("POST", &url), token, Some(&body), on_sent, signal).await?;
            let Some(receipt) = host::parse_json::<Receipt>(&host::text(&response.body).await?)
            else {
                return Err(response.explain().await);
            };
            shares.push(moved(file, Place::Share, receipt.id.clone()));
            self.files.push(receipt);
        }
        Ok(shares)
    }

    /// Tries every file, and keeps those that may still be on the server. Gives the first failure.
    pub(super) async fn delete(&mut self) -> Result<(), String> {
        let mut outcome = Ok(());
        for file in std::mem::take(&mut self.files) {
            if let Err(cause) = file.delete(&self.server).await {
                outcome = outcome.and(Err(cause));
                self.files.push(file);
            }
        }
        outcome
    }
}

impl Receipt {
    /// Succeeds only if the server itself says that the file was deleted, or was already gone.
    async fn delete(&self, server: &str) -> Result<(), String> {
        let url = format!("{server}{SHARES}/{}", self.id);
        let signal = AbortSignal::timeout_with_u32(DELETE_TIMEOUT_MS);
        let response = host::request(("DELETE", &url), &self.secret, None, drop, &signal).await?;
        let is_gone = match response.status {
            204 => response.redirected_to.is_none(),
            404 => host::text(&response.body).await?.starts_with(NO_SUCH_SHARE),
            _ => false,
        };
        if is_gone { Ok(()) } else { Err(response.explain().await) }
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
