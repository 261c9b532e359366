//! The command line's requests to a share server.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use flamewalk_protocol::{SHARES, explain_refusal};
use futures_util::StreamExt;
use reqwest::header::{CONTENT_LENGTH, LOCATION};
use reqwest::redirect::Policy;
use reqwest::{Body, Client, RequestBuilder, StatusCode};
use tokio::sync::Notify;
use url::Url;

use crate::args::packing::Packed;
use crate::commands::serve::{Receipt, ShareId, choose_cryptography};
use crate::terminal::ProgressLine;

pub(crate) struct ShareClient {
    client: Client,
    server: Url,
    timeout: Duration,
    /// Notified for each chunk of an upload that the connection takes.
    progress: Arc<Notify>,
}

impl ShareClient {
    pub(crate) fn new(server: &Url, timeout: Duration) -> Result<ShareClient> {
        choose_cryptography();
        // If redirects were followed, a sign-in page's 200 would look like the server's answer.
        let builder = Client::builder().redirect(Policy::none());
        let client = builder.connect_timeout(Duration::from_secs(20)).build()?;
        Ok(ShareClient { client, server: server.clone(), timeout, progress: Arc::default() })
    }

    pub(crate) async fn upload(
        &self,
        Packed { content, .. }: &Packed,
        token: Option<&str>,
        lifetime: Option<Duration>,
    ) -> Result<Receipt> {
        const CHUNK: u64 = 64 << 10;
        let mut url = self.server.join(SHARES)?;
        url.set_query(lifetime.map(|it| format!("expires={}", it.as_secs())).as_deref());
        let (progress, bar, size, mut sent) =
            (self.progress.clone(), ProgressLine::of_bytes("Uploading"), content.size(), 0);
        let chunks = content.clone().chunks(CHUNK).inspect(move |_| {
            sent = size.min(sent + CHUNK);
            bar.show(sent, Some(size));
            progress.notify_one()
        });
        let request =
            self.client.post(url).header(CONTENT_LENGTH, size).body(Body::wrap_stream(chunks));
        let request = token.into_iter().fold(request, RequestBuilder::bearer_auth);
        serde_json::from_str(&self.send(request, StatusCode::CREATED).await?)
            .map_err(|_| anyhow!("that is no flamewalk server. Check the address"))
    }

    pub(crate) async fn delete(&self, secret: &str) -> Result<()> {
        let url = self.server.join(&format!("{SHARES}/{}", ShareId::of_secret(secret)))?;
        let request = self.client.delete(url).bearer_auth(secret);
        self.send(request, StatusCode::NO_CONTENT).await.map(drop)
    }

    /// Returns the body. reqwest's own read timeout would also end a long, healthy upload.
    async fn send(&self, request: RequestBuilder, wanted: StatusCode) -> Result<String> {
        let stalled = async {
            while tokio::time::timeout(self.timeout, self.progress.notified()).await.is_ok() {}
        };
        tokio::select! {
            body = exchange(request, wanted) => body,
            () = stalled => bail!(
                "the server did not answer for {}. Try again, or allow it longer with --timeout",
                humantime::format_duration(self.timeout)
            ),
        }
    }
}

async fn exchange(request: RequestBuilder, wanted: StatusCode) -> Result<String> {
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    let status = response.status();
    if let Some(target) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
        bail!(
            "the server answered {} and redirected to {:.200}. If it has moved, give its new address; \
            if that is a sign-in, flamewalk cannot pass it",
            status.as_u16(),
            String::from_utf8_lossy(target.as_bytes())
        );
    }
    let body = response.text().await.unwrap_or_default();
    if status == wanted { Ok(body) } else { bail!(explain_refusal(status.as_u16(), &body)) }
}
