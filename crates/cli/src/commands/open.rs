//! `flamewalk open`

use std::env;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use flamewalk_protocol::{Input, Link, Open, Place, Side, Source};
use tokio::net::TcpListener;
use url::Url;

use super::{link, share};
use crate::args::input;
use crate::terminal;
use crate::viewer::access::Access;
use crate::viewer::server::Viewer;
use crate::viewer::source_root::SourceRoot;
use crate::viewer::versions::NamedPath;

/// A longer link is left out of the printed address, and is given to the page by the server.
const MAX_PRINTED_CHARS: usize = 1000;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// Traces, plain or compressed, or folders of them; - is standard input. Several go on one timeline
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Compare them with this earlier run. May be repeated
    #[arg(long, value_name = "FILE", requires = "files")]
    before: Vec<PathBuf>,
    #[command(flatten)]
    reading: input::ReadArgs,

    /// Show remarks and times beside the source code in this folder. Nothing outside it is read
    #[arg(long, value_name = "FOLDER")]
    source_root: Option<PathBuf>,

    /// Listen on this port, rather than the first free one from 7412 on
    #[arg(long)]
    port: Option<u16>,

    /// The address at which a proxy, such as a notebook's, offers that port. {port} stands for the port
    #[arg(long, value_name = "URL", env = "FLAMEWALK_PROXY_URL")]
    proxy_url: Option<String>,

    /// Print the address, but start no browser
    #[arg(long)]
    no_browser: bool,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(options: &Options) -> Result<()> {
    if let Some(word) =
        options.files.first().and_then(|it| it.to_str()).filter(|it| !Path::new(it).exists())
    {
        let is_word = word.bytes().all(|byte| byte.is_ascii_lowercase());
        anyhow::ensure!(
            !is_word,
            "{word} is neither a file nor a command. `flamewalk --help` lists the commands"
        );
    }
    let paths = [&*options.files, &options.before].concat();
    let named =
        paths.iter().map(|path| NamedPath::new(path, &paths)).collect::<Result<Vec<_>>>()?;
    let source_root = options.source_root.as_deref().map(SourceRoot::new).transpose()?;
    let listener = listen(options.port).await?;
    let port = listener.local_addr()?.port();
    let proxy = options.proxy_url.as_ref().map(|url| proxy_address(url, port)).transpose()?;
    let root = proxy.as_ref().map_or(format!("http://127.0.0.1:{port}/"), Url::to_string);

    let (open, link) = options.trace(&named);
    let viewer = Viewer::new(named, Access { proxy }, source_root)?;
    if !paths.is_empty() {
        viewer.preload(&open)?;
    }
    let is_long = link.to_string().len() > MAX_PRINTED_CHARS;
    let fragment = if paths.is_empty() || is_long { String::new() } else { link.to_string() };
    let url = format!("{root}{}/{fragment}", viewer.token);
    let router = viewer.router(config(), is_long.then_some(&link))?;
    writeln!(io::stdout(), "{url}")?;
    terminal::report("flamewalk", "serving on this computer only; press Ctrl+C to stop");
    match env::var("SSH_CONNECTION").ok().and_then(|it| ssh_command(&it, port)) {
        _ if options.proxy_url.is_some() => {}
        Some(command) => {
            terminal::report("on your own computer, run this and then open the address", &command)
        }
        None if options.no_browser => {}
        None => start_browser(url),
    }
    // Without this, a small reply could wait for the last one to be acknowledged.
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    tokio::select! {
        served = axum::serve(listener, router) => Ok(served?),
        // A load that is waiting on a pipe would keep the runtime from shutting down.
        interrupted = tokio::signal::ctrl_c() => interrupted.map(|()| std::process::exit(0))?,
    }
}

/// A browser keeps recent files and the list of shares for each port. With a new port on each run,
/// the user could neither see nor clear what earlier runs had left there.
async fn listen(port: Option<u16>) -> Result<TcpListener> {
    const USUAL_PORTS: std::ops::Range<u16> = 7412..7444;
    for usual in USUAL_PORTS.filter(|_| port.is_none()) {
        if let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, usual)).await {
            return Ok(listener);
        }
    }
    let port = port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    listener.with_context(|| format!("cannot listen on port {port}; choose another with --port"))
}

impl Options {
    /// The request that opens the files, and the link that makes the page send that request.
    fn trace(&self, named: &[NamedPath]) -> (Open, Link) {
        let (mut inputs, mut sources) = (Vec::new(), Vec::new());
        for (number, path) in named.iter().enumerate() {
            let (side, url) = (
                if number < self.files.len() { Side::After } else { Side::Before },
                path.address(number),
            );
            inputs.push(Input { url: Some(url.clone()), side, ..Input::default() });
            sources.push(Source { side, ..Source::new(Place::Url, url, None) });
        }
        let open = Open { inputs, reading: self.reading.settings(), alignment: self.reading.align };
        (open, self.reading.link(sources))
    }
}

fn proxy_address(text: &str, port: u16) -> Result<Url> {
    let url = link::folder_address(&text.replace("{port}", &port.to_string()));
    let mut url = url.map_err(|cause| anyhow::anyhow!("--proxy-url: {cause}"))?;
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

/// The command that forwards the port. `connection` is `SSH_CONNECTION`, which holds the client's
/// address and port, and then the server's.
fn ssh_command(connection: &str, port: u16) -> Option<String> {
    let [_, _, host, ssh_port] = *Vec::from_iter(connection.split_whitespace()) else {
        return None;
    };
    let user = env::var("USER").map(|user| user + "@").unwrap_or_default();
    let option = if ssh_port == "22" { String::new() } else { format!(" -p {ssh_port}") };
    Some(format!("ssh -L {port}:127.0.0.1:{port} -N{option} {user}{host}"))
}

fn start_browser(url: String) {
    // A text browser would block, and the server must be answering by then.
    std::thread::spawn(move || {
        if let Err(error) = webbrowser::open(&url) {
            terminal::report(
                "warning",
                &format!("no browser started ({error}); open the address yourself"),
            );
        }
    });
}

/// Where the Share dialog's links open, and where it uploads to.
fn config() -> serde_json::Value {
    let setting = |name| env::var(name).ok();
    serde_json::json!({"viewer": setting(link::VIEWER), "server": setting(share::SERVER)})
}
