//! Helper workers, one for each core, that parse slices of a file. They share no memory.
//!
//! A slice's buffer is transferred to the helper and back, and then reused. If a helper fails, the
//! loader parses that slice itself.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use flamewalk_engine::{Format, MAX_HELPERS, ParsedChunk, ParserPool};
use flamewalk_protocol::{decode, encode};
use js_sys::{Array, Function, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{from_value, preserve, to_value};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, MessageEvent, Worker};

#[wasm_bindgen]
extern "C" {
    /// From `ports.js`.
    #[wasm_bindgen(js_name = flamewalkStartWorker, catch)]
    fn start_worker() -> Result<Worker, JsValue>;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ParseRequest {
    #[serde(with = "preserve")]
    slice: Uint8Array,
    /// The id of the format.
    format: String,
}

#[derive(Serialize, Deserialize)]
struct ParseReply {
    #[serde(with = "preserve")]
    slice: Uint8Array,
    /// An encoded `Option<ParsedChunk>`.
    #[serde(with = "preserve")]
    parsed: Uint8Array,
}

#[derive(Default)]
pub(crate) struct Helpers {
    /// The helper that gets the next slice is at the front.
    helpers: RefCell<VecDeque<Rc<Helper>>>,
    /// The slices being parsed, each with its helper, oldest first.
    jobs: RefCell<VecDeque<(Rc<Helper>, Vec<u8>)>>,
    spare_buffers: RefCell<Vec<Uint8Array>>,
}

#[derive(Default)]
struct Helper {
    /// `None` if the worker did not start, or has failed.
    worker: RefCell<Option<Worker>>,
    answers: RefCell<VecDeque<ParseReply>>,
    /// Called when the worker next answers or fails.
    wake: RefCell<Option<Function>>,
}

impl Helpers {
    fn size() -> usize {
        let cores = crate::page::global().navigator().hardware_concurrency() as usize;
        if cores > 1 { cores.min(MAX_HELPERS) } else { 0 }
    }

    /// Waits until the oldest slice has been parsed.
    pub(crate) async fn wait(&self) {
        let Some(helper) = self.jobs.borrow().front().map(|(helper, _)| helper.clone()) else {
            return;
        };
        let _ = JsFuture::from(Promise::new(&mut |resolve, _| {
            drop(helper.wake.replace(Some(resolve)))
        }))
        .await;
    }
}

/// The loader's handle on the helpers. They stop when it is dropped.
pub(crate) struct HelperPool(pub(crate) Rc<Helpers>);

impl Drop for HelperPool {
    fn drop(&mut self) {
        self.0.helpers.take().iter().for_each(|helper| helper.stop());
    }
}

impl ParserPool for HelperPool {
    fn capacity(&self) -> usize {
        // Each slice is in memory three times. Two spares are enough to keep the helpers busy.
        Helpers::size() + Helpers::size().min(2)
    }

    fn slice_bytes(&self) -> usize {
        1 << 20
    }

    fn submit(&mut self, format: &'static Format, slice: Vec<u8>) {
        let mut helpers = self.0.helpers.borrow_mut();
        if helpers.len() < Helpers::size() {
            helpers.push_front(Helper::start());
        }
        if let Some(worker) = &*helpers[0].worker.borrow() {
            let copy = self
                .0
                .spare_buffers
                .borrow_mut()
                .pop()
                .unwrap_or_else(|| Uint8Array::new_with_length(slice.len() as u32));
            copy.copy_from(&slice);
            let transfer = Array::of1(&copy.buffer());
            let request = to_value(&ParseRequest { slice: copy, format: format.id.to_owned() })
                .unwrap_throw();
            worker.post_message_with_transfer(&request, &transfer).unwrap_throw();
        }
        self.0.jobs.borrow_mut().push_back((helpers[0].clone(), slice));
        helpers.rotate_left(1);
    }

    fn collect(&mut self, _must_wait: bool) -> Option<(Vec<u8>, Option<ParsedChunk>)> {
        let is_done = |(helper, _): &mut (Rc<Helper>, _)| {
            !helper.answers.borrow().is_empty() || helper.worker.borrow().is_none()
        };
        let (helper, slice) = self.0.jobs.borrow_mut().pop_front_if(is_done)?;
        let chunk = helper.answers.borrow_mut().pop_front().and_then(|answer| {
            self.0.spare_buffers.borrow_mut().push(answer.slice);
            decode(&answer.parsed.to_vec())?
        });
        Some((slice, chunk))
    }
}

impl Helper {
    fn start() -> Rc<Helper> {
        let helper = Rc::new(Helper::default());
        let Ok(worker) = start_worker() else { return helper };
        let weak = Rc::downgrade(&helper);
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            weak.upgrade().iter().for_each(|helper| helper.on_message(&event))
        });
        let listener = listener.into_js_value();
        worker.set_onmessage(Some(listener.unchecked_ref()));
        worker.set_onerror(Some(listener.unchecked_ref()));
        helper.worker.replace(Some(worker));
        helper
    }

    fn on_message(&self, event: &Event) {
        // Otherwise a helper's error would reach the page, as if the main worker had died.
        event.prevent_default();
        match event.dyn_ref::<MessageEvent>().and_then(|event| from_value(event.data()).ok()) {
            Some(answer) => self.answers.borrow_mut().push_back(answer),
            None => self.stop(),
        }
        self.wake.take().map(|wake| wake.call0(&JsValue::NULL));
    }

    fn stop(&self) {
        self.worker.take().inspect(Worker::terminate);
    }
}

/// Runs in the helper.
pub(crate) fn parse(ParseRequest { slice, format }: ParseRequest) {
    let chunk = Format::find(&format).and_then(|format| format.scan(&slice.to_vec()));
    let parsed = Uint8Array::new_from_slice(&encode(&chunk));
    let transfer = Array::of2(&slice.buffer(), &parsed.buffer());
    let reply = to_value(&ParseReply { slice, parsed }).unwrap_throw();
    crate::page::global().post_message_with_transfer(&reply, &transfer).unwrap_throw();
}
