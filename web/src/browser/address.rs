//! The address bar.

use flamewalk_protocol::{BUILD_META, Link, LinkError, SERVED_FILES, SOCKET_PATH, Source, bundle};
use js_sys::Uint8Array;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Url;

use super::{host, notebook};

/// The link in the address bar or, failing that, the link that the page itself holds.
pub(crate) fn link() -> Result<Link, LinkError> {
    let of_notebook = notebook::get().map(|it| it.link());
    let fragment = of_notebook
        .or_else(|| window().location().hash().ok())
        .filter(|fragment| !fragment.is_empty());
    let (Some(fragment), own) = (fragment, own_link()) else {
        return Ok(own_link().unwrap_or_default());
    };
    let link = Link::parse(&fragment)?;
    let is_gone = |it: &Source| {
        bundle::is_trace_id(&it.value) && !host::has_embedded_file(&bundle::trace_file(&it.value))
    };
    let Some(mut own) = own.filter(|_| link.sources.iter().any(is_gone)) else { return Ok(link) };
    // This file has been exported again since the address was written.
    if own.sources.iter().map(|it| &it.name).eq(link.sources.iter().map(|it| &it.name)) {
        let notes = std::mem::replace(&mut own.view, link.view).notes;
        own.view.notes.extend(notes);
    }
    Ok(own)
}

/// The link that the page itself holds, as an exported HTML file does.
pub(crate) fn own_link() -> Option<Link> {
    Link::parse(&meta("flamewalk-link")?).ok()
}

/// What [`show`] has kept with the current entry of the history. An address that the user has typed
/// or followed has nothing.
pub(crate) fn kept_with_entry() -> Option<Vec<u8>> {
    Some(window().history().ok()?.state().ok()?.dyn_into::<Uint8Array>().ok()?.to_vec())
}

fn meta(name: &str) -> Option<String> {
    document().query_selector(&format!("meta[name={name}]")).ok()??.get_attribute("content")
}

/// The address of the native engine's socket, if `flamewalk open` serves this page.
pub(crate) fn native_engine() -> Option<String> {
    Some(resolve(&format!("{SOCKET_PATH}{}", meta(BUILD_META)?)).ok()?.href())
}

/// If the absolute `url` is that of a file which `flamewalk open` serves, its relative form.
pub(crate) fn served_file(url: &str) -> Option<String> {
    let folder = meta(BUILD_META).and_then(|_| resolve(SERVED_FILES).ok())?.href();
    Some(format!("{SERVED_FILES}{}", url.strip_prefix(&folder)?))
}

/// Puts the link in the address bar, or removes the fragment if there is no link. `kept` stays
/// with the entry, through a reload too. Returns false if the browser is throttling history changes.
pub(crate) fn show(link: Option<&Link>, kept: &[u8], is_new_entry: bool) -> bool {
    let fragment = link.map(Link::to_string).unwrap_or_default();
    if let Some(notebook) = notebook::get() {
        notebook.show_link(&fragment);
        return true;
    }
    let address = page() + &fragment;
    // Inside an iframe, new entries would go into the history of the outer page.
    let is_top = window().parent().ok().flatten().is_some_and(|parent| parent == window());
    let shown = window().history().and_then(|history| match is_new_entry && is_top {
        true => history.push_state_with_url(&Uint8Array::new_from_slice(kept), "", Some(&address)),
        false => {
            history.replace_state_with_url(&Uint8Array::new_from_slice(kept), "", Some(&address))
        }
    });
    shown.is_ok()
}

/// This page's address, less its fragment.
pub(crate) fn page() -> String {
    if notebook::is_host() {
        // Its frame has no address. This one is a base for the names of its traces, and is never fetched.
        return "https://notebook.invalid/".to_owned();
    }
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
