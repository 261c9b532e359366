//! The engine as a web worker. Each worker opens one trace and lives while that trace is shown. The
//! same module also runs in the helper workers that parse a large file.

mod attachment;
mod blob_reader;
mod fetching;
mod load;
mod page;
mod parquet;
mod pool;
mod stream;

use std::cell::Cell;

use flamewalk_engine::Session;
use flamewalk_protocol::{EngineRequest, Reply, decode};
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::MessageEvent;

use self::load::with_session;
use self::page::global;

thread_local! {
    static IS_RUNNING_JOBS: Cell<bool> = const { Cell::new(false) };
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        page::post(&Reply::Failed(format!(
            "flamewalk itself failed, which is a bug worth reporting: {panic}"
        )));
    }));
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        match event.data().dyn_into() {
            Ok(message) => receive(&message),
            Err(other) => pool::parse(serde_wasm_bindgen::from_value(other).unwrap_throw()),
        }
    });
    global().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

/// Handles a message from the page, which is always an array. Helpers get objects instead.
fn receive(message: &Array) {
    match decode(&message.get(0).unchecked_into::<Uint8Array>().to_vec()) {
        Some(EngineRequest::Open(open)) => {
            let blobs = message.iter().skip(1).map(|blob| blob.dyn_into().ok()).collect();
            spawn_local(load::load(open, blobs));
        }
        Some(EngineRequest::Session(request)) => {
            match with_session(|it| it.handle(request)).flatten() {
                Some(reply) => page::post(&reply),
                None if !IS_RUNNING_JOBS.replace(true) => spawn_local(run_jobs()),
                None => {}
            }
        }
        Some(EngineRequest::Export(format, scope)) => {
            let export = |out: &mut attachment::BlobWriter| {
                with_session(|it| it.export(format, &scope, out, parquet::writer))
            };
            if let (Some(result), file) = attachment::collect(export) {
                page::post_with(&Reply::Exported(result), file);
            }
        }
        None => page::post(&Reply::Failed(
            "the viewer's parts are of different builds. Reload the page".to_owned(),
        )),
    }
}

/// Runs jobs until none is left, yielding to queries about twice per display frame.
async fn run_jobs() {
    const TIME_SLICE_MS: f64 = 8.0;
    let run_time_slice = |session: &mut Session| {
        let end = Date::now() + TIME_SLICE_MS;
        while session.is_busy() && Date::now() < end {
            session.poll().inspect(page::post);
        }
        session.is_busy()
    };
    // Yield first, so that jobs sent together have all arrived and the newest runs first.
    page::yield_now().await;
    while with_session(run_time_slice) == Some(true) {
        page::yield_now().await;
    }
    IS_RUNNING_JOBS.set(false);
}
