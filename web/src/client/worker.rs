//! One worker, which holds one trace. Dropping this ends it, and frees all its memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use flamewalk_protocol::{EngineRequest, Reply, TOO_LARGE_ADVICE, decode, encode};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Event, MessageEvent};

#[wasm_bindgen]
extern "C" {
    /// From `boot.js`.
    #[wasm_bindgen(js_name = flamewalkStartWorker)]
    fn start_worker() -> web_sys::Worker;
}

/// A message is an array of a reply and its attachment.
fn decode_message(event: &Event) -> Option<(Reply, Option<Blob>)> {
    let parts: Array = event.dyn_ref::<MessageEvent>()?.data().dyn_into().ok()?;
    Some((
        decode(&parts.get(0).dyn_into::<Uint8Array>().ok()?.to_vec())?,
        parts.get(1).dyn_into().ok(),
    ))
}

type Listener = Closure<dyn FnMut(Event)>;

pub(crate) struct Worker {
    worker: web_sys::Worker,
    listener: RefCell<Option<Listener>>,
    failed_to_start: Rc<Cell<bool>>,
}

impl Worker {
    pub(crate) fn start() -> Worker {
        let worker = Worker {
            worker: start_worker(),
            listener: RefCell::new(None),
            failed_to_start: Rc::default(),
        };
        // Before any request, the only message that a worker can send is a failure.
        let failed = worker.failed_to_start.clone();
        worker.listen(move |_, _| failed.set(true));
        worker
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.failed_to_start.get()
    }

    /// Replaces the previous listener. If the worker dies, the listener gets [`Reply::Failed`].
    pub(crate) fn listen(&self, mut on_message: impl FnMut(Reply, Option<Blob>) + 'static) {
        let listener = Listener::new(move |event: Event| {
            let stopped = || (Reply::Failed(format!("{STOPPED}. {TOO_LARGE_ADVICE}")), None);
            let (reply, attachment) = decode_message(&event).unwrap_or_else(stopped);
            on_message(reply, attachment);
        });
        self.set_listener(Some(listener));
    }

    pub(crate) fn send(&self, request: &EngineRequest, blobs: &[Option<Blob>]) {
        let message = Array::of1(&Uint8Array::new_from_slice(&encode(request)));
        blobs.iter().for_each(|blob| _ = message.push(&blob.clone().into()));
        self.worker.post_message(&message).unwrap_throw();
    }

    fn set_listener(&self, listener: Option<Listener>) {
        let function = listener.as_ref().map(|listener| listener.as_ref().unchecked_ref());
        self.worker.set_onmessage(function);
        self.worker.set_onerror(function);
        self.listener.replace(listener);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.set_listener(None);
        self.worker.terminate();
    }
}

const STOPPED: &str = "the worker that holds the trace stopped, most likely for lack of memory";
