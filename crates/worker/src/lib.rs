//! The engine as a web worker. Each worker opens one trace and lives as long as that is shown.

mod inflow;
mod load;

use std::cell::RefCell;
use std::rc::Rc;

use flamewalk_engine::Engine;
use flamewalk_protocol::{Reply, Request, Scene};
use js_sys::{Array, Reflect, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use self::inflow::Inflow;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        post(&Reply::Failed(format!(
            "flamewalk itself failed, which is a bug worth reporting: {panic}"
        )));
    }));
    let engine = Rc::default();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        receive(&engine, &event.data().unchecked_into());
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

fn receive(engine: &Rc<RefCell<Option<Engine>>>, message: &Array) {
    match serde_wasm_bindgen::from_value(message.get(0)) {
        Ok(Request::OpenBlob) => {
            let inflow = Inflow::from_blob(message.get(1).unchecked_into());
            open(engine.clone(), async { Ok(inflow) });
        }
        Ok(Request::OpenUrl(url)) => open(engine.clone(), Inflow::from_url(url)),
        Ok(Request::Query(query)) => {
            if let Some(engine) = &mut *engine.borrow_mut() {
                post(&engine.answer(query));
            }
        }
        Err(error) => post(&Reply::Failed(format!(
            "the viewer's parts are of different builds ({error}). Reload the page"
        ))),
    }
}

fn open(
    slot: Rc<RefCell<Option<Engine>>>,
    inflow: impl Future<Output = Result<Inflow, String>> + 'static,
) {
    wasm_bindgen_futures::spawn_local(async move {
        let report = |progress| post(&Reply::Progress(progress));
        match async { load::load(inflow.await?, report).await }.await {
            Ok(engine) => {
                post(&Reply::Opened(Box::new(engine.opened()), engine.layout()));
                slot.replace(Some(engine));
            }
            Err(message) => post(&Reply::Failed(message)),
        }
    });
}

fn post(reply: &Reply) {
    let serializer =
        serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    let message = reply.serialize(&serializer).unwrap_throw();
    let transfer = Array::new();
    if let Reply::Scene(_) = reply {
        let scene = Reflect::get(&message, &"Scene".into()).unwrap_throw();
        for field in Scene::FLAT_FIELDS {
            let bytes: Uint8Array =
                Reflect::get(&scene, &field.into()).unwrap_throw().unchecked_into();
            transfer.push(&bytes.buffer());
        }
    }
    scope().post_message_with_transfer(&message, &transfer).unwrap_throw();
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
