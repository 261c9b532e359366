//! Receives traces by `postMessage` from a page that has opened or framed this one. Replies say
//! only whether the trace opened. No message may be renamed or removed.

use flamewalk_protocol::{Link, ViewState};
use js_sys::{Array, ArrayBuffer};
use leptos::ev;
use leptos::prelude::*;
use leptos_use_event_listener::use_event_listener;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{from_value, preserve, to_value};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Window};

use super::state::{Activity, AppState};
use crate::browser::notebook;
use crate::files::sources::{Purpose, Sources};

const VERSION: u32 = 1;
const GIVEN_UP: &str = "The load was cancelled, or another took its place.";

/// The fields that tell what kind of message an object is.
#[derive(Default, Deserialize)]
struct Envelope {
    flamewalk: Option<String>,
    perfetto: Option<PerfettoMessage>,
}

/// What a page posts to Perfetto's viewer.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PerfettoMessage {
    #[serde(default, with = "preserve")]
    buffer: JsValue,
    title: Option<String>,
    file_name: Option<String>,
}

/// The `open` message. `before` is an earlier run with the same fields, or any falsy value.
#[derive(Deserialize)]
struct OpenMessage {
    #[serde(default, with = "preserve")]
    data: JsValue,
    name: Option<String>,
    #[serde(default, with = "preserve")]
    before: JsValue,
    view: Option<String>,
}

#[derive(Serialize)]
struct ReplyMessage<'a> {
    flamewalk: &'a str,
    version: u32,
    message: Option<&'a str>,
}

/// A page that is waiting to hear how the load of `sources` went.
#[derive(Clone)]
struct PendingOpen {
    host: JsValue,
    origin: String,
    sources: Sources,
}

pub(crate) fn use_embedding(app: AppState) {
    if notebook::is_host() {
        return;
    }
    let hosts = || {
        let all = [window().parent().ok().flatten().into(), window().opener().unwrap_or_default()];
        all.into_iter()
            .filter(|host: &JsValue| host.is_truthy() && *host != JsValue::from(window()))
    };
    let pending_open = RwSignal::new_local(None::<PendingOpen>);
    let _ = use_event_listener(window(), ev::message, move |event| {
        let Some(host) = hosts().find(|host| *host == JsValue::from(event.source())) else {
            return;
        };
        let (data, origin) = (event.data(), event.origin());
        let Envelope { flamewalk, perfetto } = from_value(data.clone()).unwrap_or_default();
        match (data.as_string().as_deref(), flamewalk.as_deref()) {
            (Some("PING"), _) => post(&host, &"PONG".into(), &origin),
            (_, Some("ping")) => post_status(&host, "ready", None, &origin),
            (_, Some("open")) => match request(data) {
                Ok((sources, view)) => {
                    app.open_at(sources.clone(), view);
                    let earlier =
                        pending_open.write().replace(PendingOpen { host, origin, sources });
                    earlier
                        .inspect(|it| post_status(&it.host, "failed", Some(GIVEN_UP), &it.origin));
                }
                Err(cause) => post_status(&host, "failed", Some(&cause), &origin),
            },
            _ if data.is_instance_of::<ArrayBuffer>() => {
                _ = file(&data, None).map(|it| app.open(it))
            }
            _ => {
                let sources = perfetto.and_then(|it| file(&it.buffer, it.title.or(it.file_name)));
                sources.into_iter().for_each(|it| app.open(it));
            }
        }
    });
    Effect::new(move || {
        let is_busy = || matches!(app.activity(), Activity::Loading | Activity::Drawing);
        let Some(PendingOpen { host, origin, sources }) = pending_open.get().filter(|_| !is_busy())
        else {
            return;
        };
        match (untrack(|| app.sources()).is_same(&sources), app.problem.get_untracked()) {
            (true, _) => post_status(&host, "opened", None, &origin),
            (_, Some(problem)) => post_status(&host, "failed", Some(&problem.detail), &origin),
            (_, None) => post_status(&host, "failed", Some(GIVEN_UP), &origin),
        }
        pending_open.set(None);
    });
    hosts().for_each(|host| post_status(&host, "ready", None, "*"));
}

fn request(message: JsValue) -> Result<(Sources, ViewState), String> {
    let parse = |value| {
        from_value::<OpenMessage>(value)
            .map_err(|_| "`name` and `view` must be strings, and `before` an object")
    };
    let run = |it: &OpenMessage| {
        file(&it.data, it.name.clone())
            .ok_or("`data` must be an ArrayBuffer, a typed array, a Blob or a string")
    };
    let message = parse(message)?;
    let mut sources = run(&message)?;
    if message.before.is_truthy() {
        sources = run(&parse(message.before)?)?.with(Purpose::Compare, sources);
    }
    let link = Link::parse(&message.view.unwrap_or_default()).map_err(|error| error.to_string())?;
    sources.reading = link.reading;
    Ok((sources, link.view))
}

fn file(data: &JsValue, name: Option<String>) -> Option<Sources> {
    let is_bytes = data.is_instance_of::<ArrayBuffer>()
        || ArrayBuffer::is_view(data)
        || data.is_instance_of::<Blob>()
        || data.is_string();
    let blob = is_bytes.then(|| Blob::new_with_blob_sequence(&Array::of1(data)))?.ok()?;
    Some(Sources::of_blob(name.as_deref().unwrap_or("posted trace"), blob))
}

fn post_status(host: &JsValue, word: &str, message: Option<&str>, origin: &str) {
    let reply = ReplyMessage { flamewalk: word, version: VERSION, message };
    to_value(&reply).iter().for_each(|reply| post(host, reply, origin));
}

fn post(host: &JsValue, message: &JsValue, origin: &str) {
    // A page from disk has no origin that can be named.
    let _ = host
        .unchecked_ref::<Window>()
        .post_message(message, if origin.starts_with("http") { origin } else { "*" });
}
