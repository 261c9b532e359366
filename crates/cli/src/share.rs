//! `flamewalk share` and `flamewalk unshare`

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use flamewalk_protocol::{Place, SHARES};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Client, RequestBuilder, Response};
use url::Url;

use crate::link::{self, web_address};
use crate::packing::{Packed, Runs, sources};
use crate::serve::{Receipt, ShareId, TOKEN};
use crate::terminal;

pub(crate) const SERVER: &str = "FLAMEWALK_SERVER";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    server: Server,
    /// The server's token for uploads
    #[arg(long, env = TOKEN, hide_env_values = true)]
    token: Option<String>,
    /// Have the share end after this long, such as 12h or 30d
    #[arg(long, value_name = "DURATION", value_parser = lifetime)]
    expires: Option<Duration>,
}

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Removal {
    /// As `flamewalk share` or the Share dialog gave them
    #[arg(required = true, value_name = "SECRET")]
    secrets: Vec<String>,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
struct Server {
    /// The address of a `flamewalk serve`
    #[arg(long = "server", value_name = "URL", env = SERVER, value_parser = folder_address)]
    url: Url,
}

fn lifetime(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    anyhow::ensure!(duration.as_secs() > 0, "it must be a second or more");
    Ok(duration)
}

fn folder_address(text: &str) -> Result<Url, &'static str> {
    let mut url = web_address(text)?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(options: &Options) -> Result<()> {
    let (packed, client, server) = (options.runs.pack()?, client()?, &options.server.url);
    let mut ids = Vec::new();
    for Packed { name, file, size, .. } in &packed {
        let mut url = server.join(SHARES)?;
        url.set_query(options.expires.map(|it| format!("expires={}", it.as_secs())).as_deref());
        let request = client
            .post(url)
            .header(CONTENT_LENGTH, *size)
            .body(tokio::fs::File::from_std(file.try_clone()?));
        let request = options.token.iter().fold(request, RequestBuilder::bearer_auth);
        let response =
            send(request).await.with_context(|| format!("cannot upload {name} to {server}"))?;
        let Receipt { id, secret, .. } = response
            .json()
            .await
            .map_err(|_| anyhow!("{server} is no flamewalk server. Check the address"))?;
        terminal::tell("to delete it", &format!("flamewalk unshare {secret} --server {server}"));
        ids.push(id);
    }
    link::print(server, &options.runs.inputs.reading.link(sources(&packed, Place::Share, ids)))?;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn remove(Removal { secrets, server }: &Removal) -> Result<()> {
    for secret in secrets {
        let request =
            client()?.delete(server.url.join(&format!("{SHARES}/{}", ShareId::of_secret(secret)))?);
        send(request.bearer_auth(secret))
            .await
            .with_context(|| format!("cannot delete from {}", server.url))?;
    }
    Ok(())
}

fn client() -> Result<Client> {
    crate::serve::choose_cryptography();
    Ok(Client::builder().connect_timeout(Duration::from_secs(20)).build()?)
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.map_err(reqwest::Error::without_url)?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let explanation =
        response.text().await.ok().filter(|text| !text.trim().is_empty() && !text.contains('<'));
    bail!(
        "it answered {status}. {:.300}",
        explanation.as_deref().unwrap_or("Check the address").trim()
    )
}
