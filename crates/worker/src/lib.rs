//! The engine as a web worker. Each worker opens one trace and lives as long as that is shown.
//! The same module serves as the helpers that it starts for a large file.

mod crew;
mod fetching;
mod inflow;
mod load;
mod page;
mod seekable;

use std::cell::{Cell, RefCell};

use flamewalk_engine::Engine;
use flamewalk_protocol::{Reply, Request, decode};
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use self::load::Failure;

thread_local! {
    /// The trace, or a preview of it while it loads.
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
    static IS_STUDYING: Cell<bool> = const { Cell::new(false) };
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        page::post(&Reply::Failed(format!(
            "flamewalk itself failed, which is a bug worth reporting: {panic}"
        )));
    }));
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        receive(&event.data().unchecked_into())
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

fn receive(message: &Array) {
    if crew::is_job(message) {
        return crew::do_job(message);
    }
    match decode(&message.get(0).unchecked_into::<Uint8Array>().to_vec()) {
        Some(Request::Open(open)) => {
            let blobs = message.iter().skip(1).map(|blob| blob.dyn_into().ok()).collect();
            spawn_local(async move {
                match load::load(open, blobs).await {
                    Ok(()) => {}
                    Err(Failure::OfFile(message) | Failure::OfAll(message)) => {
                        page::post(&Reply::Failed(message))
                    }
                }
            });
        }
        Some(Request::Query(query)) => _ = with_engine(|engine| page::post(&engine.answer(query))),
        Some(Request::Study(study)) => {
            with_engine(|engine| engine.begin(study));
            if !IS_STUDYING.replace(true) {
                spawn_local(study_on());
            }
        }
        None => page::post(&Reply::Failed(
            "the viewer's parts are of different builds. Reload the page".to_owned(),
        )),
    }
}

/// Until no study is left, with a break for queries twice in each frame of the display.
async fn study_on() {
    const STINT_MS: f64 = 8.0;
    let stint = |engine: &mut Engine| {
        let end = Date::now() + STINT_MS;
        while engine.is_busy() && Date::now() < end {
            engine.work().inspect(page::post);
        }
        engine.is_busy()
    };
    // The studies that the page sent together are all in by then, and the newest goes first.
    page::let_speak().await;
    while with_engine(stint) == Some(true) {
        page::let_speak().await;
    }
    IS_STUDYING.set(false);
}

fn with_engine<T>(work: impl FnOnce(&mut Engine) -> T) -> Option<T> {
    ENGINE.with_borrow_mut(|engine| engine.as_mut().map(work))
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
