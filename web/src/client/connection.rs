//! The connection to one engine, which holds one trace. The engine is a worker, or the native one
//! of `flamewalk open`. Dropping the connection ends the worker and frees all its memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use flamewalk_protocol::{
    EngineRequest, ExportFormat, Reply, SocketReply, TOO_LARGE_ADVICE, decode, encode,
};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

const STOPPED: &str = "the worker that holds the trace stopped, most likely for lack of memory";

type Listener = Closure<dyn FnMut(JsValue)>;

#[wasm_bindgen]
extern "C" {
    /// From `ports.js`.
    type Port;

    #[wasm_bindgen(js_namespace = flamewalkPorts, js_name = toWorker)]
    fn port_to_worker() -> Port;
    #[wasm_bindgen(js_namespace = flamewalkPorts, js_name = toSocket)]
    fn port_to_socket(url: &str) -> Port;
    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &Port, listener: &Listener);
    #[wasm_bindgen(method)]
    fn post(this: &Port, message: &Array);
    #[wasm_bindgen(method, js_name = loadParquet)]
    fn load_parquet(this: &Port);
    #[wasm_bindgen(method)]
    fn close(this: &Port);
}

#[allow(clippy::large_enum_variant, reason = "each is handled at once, and none is stored")]
pub(crate) enum Event {
    /// A reply and its attachment. If a worker dies, the reply is [`Reply::Failed`].
    Reply(Reply, Option<Blob>),
    /// The other events come only from a socket.
    Alive,
    Lost,
    FileChanged(String),
}

pub(crate) struct Connection {
    port: Port,
    /// Whether the engine is at the other end of a socket, so that a reply may take a while.
    pub(crate) is_remote: bool,
    listener: RefCell<Option<Listener>>,
    failed_to_start: Rc<Cell<bool>>,
}

impl Connection {
    pub(crate) fn to_worker() -> Connection {
        let worker = Connection::new(port_to_worker(), false);
        // Before any request, the only message that a worker can send is a failure.
        let failed = worker.failed_to_start.clone();
        worker.listen(move |_| failed.set(true));
        worker
    }

    pub(crate) fn to_socket(url: &str) -> Connection {
        Connection::new(port_to_socket(url), true)
    }

    fn new(port: Port, is_remote: bool) -> Connection {
        Connection { port, is_remote, listener: RefCell::new(None), failed_to_start: Rc::default() }
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.failed_to_start.get()
    }

    /// Replaces the previous listener.
    pub(crate) fn listen(&self, mut on_event: impl FnMut(Event) + 'static) {
        let (is_remote, mut attachment) = (self.is_remote, Array::new());
        let listener = Listener::new(move |message: JsValue| {
            let event =
                if is_remote { of_socket(message, &mut attachment) } else { of_worker(message) };
            on_event(event);
        });
        self.port.set_onmessage(&listener);
        self.listener.replace(Some(listener));
    }

    pub(crate) fn send(&self, request: &EngineRequest, blobs: &[Option<Blob>]) {
        if let EngineRequest::Export(ExportFormat::Parquet, _) = request {
            self.port.load_parquet();
        }
        let message = Array::of1(&Uint8Array::new_from_slice(&encode(request)));
        blobs.iter().for_each(|blob| _ = message.push(&blob.clone().into()));
        self.port.post(&message);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.port.close();
    }
}

/// A worker's message is an array of a reply and its attachment.
fn of_worker(message: JsValue) -> Event {
    let reply = message.dyn_ref::<Array>().and_then(|parts| {
        let reply = decode(&parts.get(0).dyn_into::<Uint8Array>().ok()?.to_vec())?;
        Some(Event::Reply(reply, parts.get(1).dyn_into().ok()))
    });
    reply.unwrap_or_else(|| {
        let cause = message.as_string().filter(|cause| !cause.is_empty());
        Event::Reply(Reply::Failed(cause.unwrap_or(format!("{STOPPED}. {TOO_LARGE_ADVICE}"))), None)
    })
}

/// `attachment` holds the parts that have come since the last reply.
fn of_socket(message: JsValue, attachment: &mut Array) -> Event {
    match message.dyn_into::<Uint8Array>().ok().and_then(|bytes| decode(&bytes.to_vec())) {
        None => Event::Lost,
        Some(SocketReply::Heartbeat) => Event::Alive,
        Some(SocketReply::FileChanged(name)) => Event::FileChanged(name),
        Some(SocketReply::Scene(scene)) => Event::Reply(Reply::Scene(scene.into()), None),
        Some(SocketReply::AttachmentPart(bytes)) => {
            // A `Blob` can be larger than the page's memory.
            let part = Uint8Array::new_from_slice(&bytes);
            attachment.push(
                &Blob::new_with_blob_sequence(&Array::of1(&part))
                    .map_or(part.into(), JsValue::from),
            );
            Event::Alive
        }
        Some(SocketReply::Reply(reply)) => {
            let parts = (attachment.length() > 0).then(|| std::mem::take(attachment));
            Event::Reply(reply, parts.and_then(|parts| Blob::new_with_blob_sequence(&parts).ok()))
        }
    }
}
