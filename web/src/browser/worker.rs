//! One worker, which holds one trace. Dropping this ends it, and frees all its memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use flamewalk_protocol::{InputRead, Reply, Request, WAY_OUT, decode, encode};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Event, MessageEvent};

#[wasm_bindgen]
extern "C" {
    /// From `boot.js`.
    #[wasm_bindgen(js_name = flamewalkStartWorker)]
    fn start_worker() -> web_sys::Worker;
}

pub(crate) enum Message {
    Reply(Reply),
    /// With the copy that was made of the input, if any.
    InputRead(InputRead, Option<Blob>),
}

impl Message {
    fn decode(data: &JsValue) -> Option<Message> {
        let bytes = |value: &JsValue| value.dyn_ref::<Uint8Array>().map(Uint8Array::to_vec);
        Some(match data.dyn_ref::<Array>() {
            Some(parts) => {
                Message::InputRead(decode(&bytes(&parts.get(0))?)?, parts.get(1).dyn_into().ok())
            }
            None => Message::Reply(decode(&bytes(data)?)?),
        })
    }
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
        // Until it is asked something, it has nothing else to say.
        let failed = worker.failed_to_start.clone();
        worker.listen(move |_| failed.set(true));
        worker
    }

    pub(crate) fn is_sound(&self) -> bool {
        !self.failed_to_start.get()
    }

    /// Replaces the listener before it. If the worker dies, it hears [`Reply::Failed`].
    pub(crate) fn listen(&self, mut on_message: impl FnMut(Message) + 'static) {
        let listener = Listener::new(move |event: Event| {
            let message =
                event.dyn_ref::<MessageEvent>().and_then(|it| Message::decode(&it.data()));
            let stopped = || Message::Reply(Reply::Failed(format!("{STOPPED}. {WAY_OUT}")));
            on_message(message.unwrap_or_else(stopped));
        });
        self.set_listener(Some(listener));
    }

    pub(crate) fn send(&self, request: &Request, blobs: &[Option<Blob>]) {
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
