//! `flamewalk link`

use std::io::{self, Read, Write};

use anyhow::{Result, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flamewalk_protocol::{Link, Place, grouped, is_loopback};
use url::Url;

use crate::args::packing::{Packed, RunArgs, sources};
use crate::terminal;

pub(crate) const VIEWER: &str = "FLAMEWALK_VIEWER";

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    #[command(flatten)]
    runs: RunArgs,
    /// The address of a viewer that whoever gets the link can reach
    #[arg(long, value_name = "URL", env = VIEWER, value_parser = web_address)]
    viewer: Url,
}

pub(crate) fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("write a whole address, such as https://example.org/flamewalk/")
}

/// An address that others can be joined to, since its path ends with a slash.
pub(crate) fn folder_address(text: &str) -> Result<Url, &'static str> {
    let mut url = web_address(text)?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

pub(crate) fn run(options: &Options) -> Result<()> {
    const OTHER_WAYS: &str = "Use `flamewalk share`, or `flamewalk export --as html`";
    let packed = options.runs.pack()?;
    let length = packed.iter().map(|it| it.content.size()).sum::<u64>() * 4 / 3;
    ensure!(
        length <= Link::MAX_CHARS as u64,
        "the link would have {} characters, and browsers open up to {}. {OTHER_WAYS}",
        grouped(length),
        grouped(Link::MAX_CHARS as u64)
    );
    let encode = |Packed { content, .. }: &Packed| {
        let mut bytes = Vec::new();
        content.clone().read_to_end(&mut bytes).map(|_| URL_SAFE_NO_PAD.encode(bytes))
    };
    let values = packed.iter().map(encode).collect::<io::Result<_>>()?;
    let link = options.runs.inputs.reading.link(sources(&packed, Place::Data, values));
    let length = print(&options.viewer, &link)?;
    if length > Link::CHAT_CHARS {
        let length = grouped(length as u64);
        terminal::report(
            "warning",
            &format!(
                "at {length} characters, the link is too long for most chat tools. {OTHER_WAYS}"
            ),
        );
    }
    Ok(())
}

/// Prints the link, and returns its length.
pub(crate) fn print(viewer: &Url, link: &Link) -> io::Result<usize> {
    let text = format!("{}{link}", &viewer[..url::Position::AfterQuery]);
    writeln!(io::stdout(), "{text}")?;
    if viewer.host_str().is_some_and(is_loopback) {
        terminal::report(
            "warning",
            "this link works on this computer only. To send the trace, use `flamewalk export --as html`",
        );
    }
    Ok(text.len())
}
