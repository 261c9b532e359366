//! The address bar.

use flamewalk_protocol::{Link, LinkError};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Url;

/// The link in the address bar or, failing that, the link embedded in an exported HTML file.
pub(crate) fn link() -> Result<Link, LinkError> {
    let fragment = window().location().hash().ok().filter(|fragment| !fragment.is_empty());
    let own =
        || document().query_selector("meta[name=flamewalk-link]").ok()??.get_attribute("content");
    Link::parse(&fragment.or_else(own).unwrap_or_default())
}

/// Puts the link in the address bar, or removes the fragment if there is no link. Returns false if
/// the browser is throttling history changes.
pub(crate) fn show(link: Option<&Link>, is_new_entry: bool) -> bool {
    let address = page() + &link.map(Link::to_string).unwrap_or_default();
    // Inside an iframe, new entries would go into the history of the outer page.
    let is_top = window().parent().ok().flatten().is_some_and(|parent| parent == window());
    let shown = window().history().and_then(|history| match is_new_entry && is_top {
        true => history.push_state_with_url(&JsValue::NULL, "", Some(&address)),
        false => history.replace_state_with_url(&JsValue::NULL, "", Some(&address)),
    });
    shown.is_ok()
}

/// This page's address, less its fragment.
pub(crate) fn page() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().to_owned()
}

/// The absolute form of an address, if it is one that a browser can fetch.
pub(crate) fn resolve(url: &str) -> Result<Url, String> {
    let absolute = Url::new_with_base(url, &page())
        .ok()
        .filter(|it| matches!(&*it.protocol(), "http:" | "https:" | "blob:" | "data:"));
    let absolute = absolute.ok_or_else(|| {
        format!("{:?} is not a web address. It may have been cut off", format!("{url:.200}"))
    })?;
    if absolute.protocol() == "http:" && page().starts_with("https:") && !is_local(&absolute) {
        let host = absolute.host();
        return Err(format!(
            "this page is served over HTTPS, so the browser will not let it use {host} over plain HTTP (mixed content). \
            Use an https address, or download the file and drop it here"
        ));
    }
    Ok(absolute)
}

/// Whether the address works only on this computer.
pub(crate) fn is_local(url: &Url) -> bool {
    !url.protocol().starts_with("http") || flamewalk_protocol::is_loopback(&url.hostname())
}

pub(crate) fn file_name(url: &Url) -> String {
    let path = url.pathname();
    let name = path
        .rsplit('/')
        .find(|segment| !segment.is_empty())
        .map_or_else(|| url.host(), |it| format!("{it:.600}"));
    js_sys::decode_uri_component(&name).map_or(name, String::from)
}
