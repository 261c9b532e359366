//! The engine as a web worker. Each worker opens one trace and lives as long as that is shown.
//! The same module serves as the helpers that it starts for a large file.

mod crew;
mod inflow;
mod load;
mod page;

use std::cell::RefCell;

use flamewalk_engine::Engine;
use flamewalk_protocol::{Reply, Request};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

thread_local! {
    /// The trace, or a preview of it while it loads.
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        page::post(&Reply::Failed(format!(
            "flamewalk itself failed, which is a bug worth reporting: {panic}"
        )));
    }));
    let listener = Closure::<dyn Fn(MessageEvent)>::new(|event: MessageEvent| {
        receive(&event.data().unchecked_into())
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

fn receive(message: &Array) {
    if crew::is_job(message) {
        return crew::do_job(message);
    }
    match serde_wasm_bindgen::from_value(message.get(0)) {
        Ok(Request::Open { url, format }) => {
            let blob = message.get(1).unchecked_into();
            wasm_bindgen_futures::spawn_local(async move {
                if let Err(message) = load::load(url, blob, format).await {
                    page::post(&Reply::Failed(message));
                }
            });
        }

        Ok(Request::Query(query)) => {
            ENGINE.with_borrow_mut(|engine| {
                engine.as_mut().map(|engine| page::post(&engine.answer(query)))
            });
        }
        Err(error) => page::post(&Reply::Failed(format!(
            "the viewer's parts are of different builds ({error}). Reload the page"
        ))),
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
