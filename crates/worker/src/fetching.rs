//! Fetches a trace from a server, and explains any failure.

use flamewalk_protocol::SHARES;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestInit, RequestMode, Response};

pub(crate) async fn get(url: &str) -> Result<Response, String> {
    let Ok(response) = JsFuture::from(crate::page::global().fetch_with_str(url)).await else {
        return Err(why_not(url).await.to_owned());
    };
    let response: Response = response.unchecked_into();
    let advice = match response.status() {
        200..300 => return Ok(response),
        // A share server asks for no sign-in, so these come from a proxy in front of it.
        401 | 403 | 407 => {
            "It needs a sign-in, which flamewalk cannot give. Sign in there and reload this page, \
            or download the file and drop it here"
        }
        404 | 410 if url.contains(&format!("/{SHARES}/")) => {
            "The share has expired or was deleted, or the link was cut off. Ask for it again"
        }
        404 | 410 => {
            "No file is at that address. Check it: the file may have moved, or the link been cut off"
        }
        _ => "Try again later",
    };
    let status = format!("{} {}", response.status(), response.status_text());
    Err(format!("the server answered {}. {advice}", status.trim_end()))
}

/// Explains a failed fetch, which the browser does not. A `no-cors` request succeeds if the server
/// is reachable, so it tells a CORS refusal from a network error.
async fn why_not(url: &str) -> &'static str {
    let blind = RequestInit::new();
    blind.set_method("HEAD");
    blind.set_mode(RequestMode::NoCors);
    match JsFuture::from(crate::page::global().fetch_with_str_and_init(url, &blind)).await {
        Ok(_) => {
            "its server does not let other sites read it (CORS). Have that send `Access-Control-Allow-Origin: *`, \
            or download the file and drop it here"
        }
        Err(_) => {
            "its server did not answer. Check the address, and that this computer can reach it"
        }
    }
}

pub(crate) fn refuse_a_page(head: &[u8]) -> Result<(), String> {
    let start = String::from_utf8_lossy(&head[..head.len().min(1024)]).to_lowercase();
    let start = start.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    if ["<!doctype html", "<html", "<head", "<!--"].iter().any(|opening| start.starts_with(opening))
    {
        let cause = "the address gives an HTML page, not a trace. It may be a sign-in or a preview: \
            use the address of the raw file, or download it and drop it here";
        return Err(cause.to_owned());
    }
    Ok(())
}
