//! The address bar.

use flamewalk_protocol::{Link, LinkError};
use leptos::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::Url;

pub(crate) fn link() -> Result<Link, LinkError> {
    Link::parse(&window().location().hash().unwrap_or_default())
}

/// Adds no entry to the history. With no link, the fragment goes.
pub(crate) fn show(link: Option<&Link>) {
    let location = window().location();
    let bare = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
    // A sandboxed frame has no history to write to, and works all the same.
    if let Ok(history) = window().history() {
        let _ = history.replace_state_with_url(
            &JsValue::NULL,
            "",
            Some(&link.map_or(bare, Link::to_string)),
        );
    }
}

/// The absolute form of an address, and the name of the file in it.
pub(crate) fn resolve(url: &str) -> Option<(String, String)> {
    let url = Url::new_with_base(url, &window().location().href().ok()?).ok()?;
    let path = url.pathname();
    let name = path
        .rsplit('/')
        .find(|segment| !segment.is_empty())
        .map_or_else(|| url.host(), str::to_owned);
    Some((url.href(), js_sys::decode_uri_component(&name).map_or(name, String::from)))
}
