//! One HTML file with the viewer and a trace inside, as both the page and the command line write it.
//!
//! It is [`head`]; then each file as [`file_start`], its gzipped bytes in base64, and [`FILE_END`];
//! then [`tail`]. The viewer reads those in place of its own site.

use crate::link::Link;

/// A string in a browser holds twice this, and base64 adds a third.
pub const MAX_PACKED_BYTES: u64 = 250_000_000;

pub const INDEX: &str = "index.html";
pub const BOOT: &str = "static/boot.js";
pub const FILE_END: &str = "</script>\n";

/// Only the links that the trace names may reach out, and only when the user shares it.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; worker-src blob:; \
    style-src 'unsafe-inline'; connect-src *; base-uri 'none'; form-action 'none'";

/// The files of the site that it needs, given the text of [`INDEX`].
pub fn site_files(index: &str) -> impl Iterator<Item = &str> {
    const FIXED: [&str; 7] = [
        INDEX,
        BOOT,
        "static/host.js",
        "flamewalk-web.js",
        "flamewalk-web_bg.wasm",
        "flamewalk-worker.js",
        "flamewalk-worker_bg.wasm",
    ];
    FIXED.into_iter().chain(index.split('"').filter(|value| value.ends_with(".css")))
}

/// Unlike a local file's, it states no size: that of the original is not known.
pub fn trace_id(number: usize, packed_size: u64) -> String {
    format!("packed{packed_size}.{number}")
}

/// The name of the file that holds a [`Place::File`](crate::Place::File) with this id.
pub fn trace_file(id: &str) -> String {
    format!("traces/{id}")
}

/// The page opens `link` when its address has none. Being percent-encoded, that cannot be markup.
pub fn head(link: &Link) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <meta name=\"color-scheme\" content=\"light dark\">\n\
        <meta name=\"flamewalk-link\" content=\"{}\">\n<title>flamewalk</title>\n\
        <body>\n<noscript>flamewalk needs JavaScript and WebAssembly.</noscript>\n",
        link.to_string().replace('&', "&amp;")
    )
}

/// `name` is one of ours, never a user's.
pub fn file_start(name: &str) -> String {
    format!("<script type=\"application/gzip\" data-file=\"{name}\">")
}

/// Takes the text of [`BOOT`].
pub fn tail(boot: &str) -> String {
    format!("<script>\n{boot}</script>\n</body>\n</html>\n")
}
