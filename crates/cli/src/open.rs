//! `flamewalk open`

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flamewalk_protocol::Link;
use tokio::net::TcpListener;

use crate::server::{ServedFile, Viewer};
use crate::{input, terminal};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// Traces, plain or gzipped; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    reading: input::Reading,

    /// Listen on this port, rather than any free one
    #[arg(long)]
    port: Option<u16>,

    /// Print the address, but start no browser
    #[arg(long)]
    no_browser: bool,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(options: &Options) -> Result<()> {
    let files = options.files.iter().map(|path| prepare(path)).collect::<Result<Vec<_>>>()?;
    let port = options.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    let viewer = Viewer::new(files)?;

    let base = format!("http://{}{}/", listener.local_addr()?, viewer.base());
    let address = |url: String| {
        let mut link = Link::to_url(url);
        link.format = options.reading.format.map(|format| format.id.to_owned());
        format!("{base}{link}")
    };
    let mut urls: Vec<String> = viewer.file_urls().map(address).collect();
    if urls.is_empty() {
        urls.push(base);
    }
    writeln!(io::stdout(), "{}", urls.join("\n"))?;
    terminal::tell("flamewalk", "serving on this computer only; press Ctrl+C to stop");
    if !options.no_browser {
        // A text browser would block, and the server must be answering by then.
        std::thread::spawn(move || {
            if let Err(error) = urls.iter().try_for_each(|url| webbrowser::open(url)) {
                terminal::tell(
                    "warning",
                    &format!("no browser started ({error}); open the address yourself"),
                );
            }
        });
    }
    // Returning, rather than dying of the signal, removes the copies of piped input.
    tokio::select! {
        served = axum::serve(listener, viewer.router()) => Ok(served?),
        interrupted = tokio::signal::ctrl_c() => Ok(interrupted?),
    }
}

/// A pipe can be read only once, while a page can be reloaded, so a pipe is copied to a file.
fn prepare(path: &Path) -> Result<ServedFile> {
    let name = input::display_name(path);
    ensure!(
        input::is_stdin(path) || !path.is_dir(),
        "{name} is a folder; name the trace files in it"
    );
    let mut source = input::open(path)?;
    if !input::is_stdin(path) && path.is_file() {
        return Ok(ServedFile::on_disk(path));
    }
    let mut copy = tempfile::NamedTempFile::new()?;
    io::copy(&mut source, &mut copy).with_context(|| format!("cannot keep a copy of {name}"))?;
    Ok(ServedFile::copied(copy.into_temp_path()))
}
