//! `flamewalk open`

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flamewalk_protocol::{Place, Side, Source};
use tokio::net::TcpListener;

use super::{link, share};
use crate::args::input;
use crate::terminal;
use crate::viewer::server::{ServedFile, Viewer};
use crate::viewer::snapshots::Snapshots;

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

    /// Listen on this port, rather than any free one
    #[arg(long)]
    port: Option<u16>,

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
    let files = paths.iter().map(|path| prepare(path, &paths)).collect::<Result<Vec<_>>>()?;
    let port = options.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    let viewer = Viewer::new(files)?;

    let base = format!("http://{}{}/", listener.local_addr()?, viewer.base());
    let source = |(number, url)| {
        let side = if number < options.files.len() { Side::After } else { Side::Before };
        Source { side, ..Source::new(Place::Url, url, None) }
    };
    let link = options.reading.link(viewer.file_urls().enumerate().map(source).collect());
    let url = if link.sources.is_empty() { base } else { format!("{base}{link}") };
    writeln!(io::stdout(), "{url}")?;
    terminal::report("flamewalk", "serving on this computer only; press Ctrl+C to stop");
    if !options.no_browser {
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
    tokio::select! {
        served = axum::serve(listener, viewer.router(config())) => Ok(served?),
        interrupted = tokio::signal::ctrl_c() => Ok(interrupted?),
    }
}

/// Prepares a file for serving, under its file name or, if that is not unique, its full path.
fn prepare(path: &Path, all: &[PathBuf]) -> Result<ServedFile> {
    let given = crate::files::paths::display_name(path);
    let content = Snapshots::new(path)?;
    let is_unique = all.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
    let name = match path.file_name() {
        _ if content.is_piped() => "piped input".to_owned(),
        Some(name) if is_unique => name.to_string_lossy().into_owned(),
        _ => given,
    };
    Ok(ServedFile { name, content })
}

/// Where the Share dialog's links open, and where it uploads to.
fn config() -> serde_json::Value {
    let setting = |name| std::env::var(name).ok();
    serde_json::json!({"viewer": setting(link::VIEWER), "server": setting(share::SERVER)})
}
