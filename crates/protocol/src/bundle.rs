//! A bundle: one HTML file that holds the viewer and a trace. The page and the CLI both write it.
//!
//! A bundle is [`head`]; then for each file [`file_start`], its gzipped bytes in base64, and
//! [`FILE_END`]; then [`tail`]. The viewer reads these embedded files instead of fetching them.

use crate::link::Link;
use crate::rpc::socket::BUILD_META;

/// The limit on compressed size. Base64 adds a third, and a browser's strings hold twice this.
pub const MAX_PACKED_BYTES: u64 = 250_000_000;

pub const INDEX: &str = "index.html";
pub const BOOT: &str = "static/boot.js";
pub const PAGE_MODULE: &str = "flamewalk-web_bg.wasm";
pub const WORKER_SCRIPT: &str = "flamewalk-worker.js";
pub const FILE_END: &str = "</script>\n";

/// The bundle's Content Security Policy. It blocks remote scripts and styles, but allows
/// connections, which sharing needs.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src blob:; \
    style-src 'unsafe-inline'; connect-src *; base-uri 'none'; form-action 'none'";

/// The site files that a bundle must embed, given the texts of [`INDEX`] and [`WORKER_SCRIPT`].
pub fn site_files<'a>(index: &'a str, worker: &'a str) -> impl Iterator<Item = &'a str> {
    const FIXED: [&str; 4] = [
        WORKER_SCRIPT,
        "flamewalk-worker_bg.wasm",
        "flamewalk-parquet.js",
        "flamewalk-parquet_bg.wasm",
    ];
    let readers = worker.split('"').filter(|value| value.starts_with("readers/"));
    page_files(index).chain(FIXED).chain(readers)
}

/// Those of [`site_files`] that the page needs if its engine is native.
pub fn page_files(index: &str) -> impl Iterator<Item = &str> {
    const FIXED: [&str; 6] =
        [INDEX, BOOT, "static/host.js", "static/ports.js", "flamewalk-web.js", PAGE_MODULE];
    FIXED.into_iter().chain(index.split('"').filter(|value| value.ends_with(".css")))
}

/// The id of an embedded trace. Unlike a local file's id, it does not start with the file's size,
/// because the uncompressed size is not known.
pub fn trace_id(number: usize, packed_size: u64) -> String {
    format!("packed{packed_size}.{number}")
}

pub fn is_trace_id(id: &str) -> bool {
    id.strip_prefix("packed")
        .is_some_and(|rest| rest.bytes().all(|it| it.is_ascii_digit() || it == b'.'))
}

/// The name of the file that holds a [`Place::File`](crate::Place::File) with this id.
pub fn trace_file(id: &str) -> String {
    format!("traces/{id}")
}

/// The element that makes a page open `link` if its URL has no link of its own. The link is
/// percent-encoded, so it cannot inject markup.
pub fn link_element(link: &Link) -> String {
    format!(
        "<meta name=\"flamewalk-link\" content=\"{}\">\n",
        link.to_string().replace('&', "&amp;")
    )
}

/// The start of the bundle.
pub fn head(link: &Link) -> String {
    head_with(&link_element(link))
}

/// The start of a bundle that is shown in a notebook, which gives it its link and its engine.
pub fn notebook_head() -> String {
    head_with(&format!("<meta name=\"{BUILD_META}\" content=\"notebook\">\n"))
}

fn head_with(element: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta name=\"color-scheme\" content=\"light dark\">\n\
        {element}<title>flamewalk</title>\n\
        <body>\n<noscript>flamewalk needs JavaScript and WebAssembly.</noscript>\n"
    )
}

/// `name` is not escaped, so it must never come from a user.
pub fn file_start(name: &str) -> String {
    format!("<script type=\"application/gzip\" data-file=\"{name}\">")
}

/// The end of the bundle. `boot` is the text of [`BOOT`].
pub fn tail(boot: &str) -> String {
    format!("<script>\n{boot}</script>\n</body>\n</html>\n")
}
