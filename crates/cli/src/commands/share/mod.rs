//! `flamewalk share` and `flamewalk unshare`

pub(crate) mod client;

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use flamewalk_protocol::Place;
use url::Url;

use self::client::ShareClient;
use super::link;
use super::link::folder_address;
use super::serve::{Receipt, TOKEN, duration};
use crate::args::packing::{RunArgs, sources};
use crate::{signals, terminal};

pub(crate) const SERVER: &str = "FLAMEWALK_SERVER";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    runs: RunArgs,
    #[command(flatten)]
    server: Server,
    /// The server's token for uploads
    #[arg(long, env = TOKEN, hide_env_values = true)]
    token: Option<String>,
    /// Have the share end after this long, such as 12h or 30d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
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
    /// Give up when the server has taken or answered nothing for this long
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    timeout: Duration,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(options: &Options) -> Result<()> {
    let (packed, server) = (options.runs.pack()?, &options.server.url);
    let (client, mut receipts) = (ShareClient::new(server, options.server.timeout)?, Vec::new());
    let stop = signals::stop()?;
    let upload_all = async {
        for file in &packed {
            let receipt = client.upload(file, options.token.as_deref(), options.expires).await;
            receipts
                .push(receipt.with_context(|| format!("cannot upload {} to {server}", file.name))?);
        }
        anyhow::Ok(())
    };
    let outcome = tokio::select! {
        uploaded = upload_all => Ok(uploaded),
        signal = stop => Err(signal),
    };
    if !matches!(outcome, Ok(Ok(()))) {
        tokio::select! {
            () = roll_back(&client, server, &receipts) => {}
            signal = signals::stop()? => signals::exit_by(signal),
        }
    }
    outcome.unwrap_or_else(|signal| signals::exit_by(signal))?;

    receipts.iter().for_each(|receipt| terminal::report("to delete it", &command(receipt, server)));
    report_expiry(&receipts, options.expires);
    let ids = receipts.into_iter().map(|receipt| receipt.id).collect();
    link::print(server, &options.runs.inputs.reading.link(sources(&packed, Place::Share, ids)))?;
    Ok(())
}

/// Deletes the files of a share that was not completed.
async fn roll_back(client: &ShareClient, server: &Url, receipts: &[Receipt]) {
    for receipt in receipts {
        if let Err(error) = client.delete(&receipt.secret).await {
            let cause = format!("a file that was already uploaded could not be deleted: {error:#}");
            terminal::report("warning", &cause);
            terminal::report("to delete it", &command(receipt, server));
        }
    }
}

fn command(receipt: &Receipt, server: &Url) -> String {
    format!("flamewalk unshare {} --server {server}", receipt.secret)
}

/// Prints the expiry that the server set. The link expires when its first file does.
fn report_expiry(receipts: &[Receipt], wanted: Option<Duration>) {
    /// The latest time that can be written with a four-digit year.
    const MAX_SECONDS: u64 = 253_402_300_799;
    let Some(seconds) = receipts.iter().filter_map(|receipt| receipt.expires).min() else {
        return terminal::report("expires", "never; it is kept until it is deleted");
    };
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(MAX_SECONDS));
    let reason = if wanted.is_none() { ", which is this server's limit" } else { "" };
    terminal::report("expires", &format!("{}{reason}", humantime::format_rfc3339_seconds(time)));
}

/// One secret that fails does not keep the others from being tried.
#[tokio::main(flavor = "current_thread")]
pub(crate) async fn remove(Removal { secrets, server }: &Removal) -> Result<()> {
    let (client, mut failures) = (ShareClient::new(&server.url, server.timeout)?, Vec::new());
    for (number, secret) in (1..).zip(secrets) {
        if let Err(error) = client.delete(secret).await {
            failures.push(match secrets.len() {
                1 => format!("{error:#}"),
                count => format!("secret {number} of {count}: {error:#}"),
            });
        }
    }
    match secrets.len() - failures.len() {
        _ if failures.is_empty() => Ok(()),
        0 => bail!("cannot delete from {}: {}", server.url, failures.join("; ")),
        _ => bail!(
            "cannot delete from {}: {}. The rest were deleted",
            server.url,
            failures.join("; ")
        ),
    }
}
