//! Sends replies to the page, and yields time to it.

use flamewalk_protocol::{Reply, encode};
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageChannel};

pub(crate) fn global() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub(crate) fn post(reply: &Reply) {
    post_with(reply, None);
}

/// A message is an array of the reply and its attachment.
pub(crate) fn post_with(reply: &Reply, attachment: Option<Blob>) {
    let bytes = Uint8Array::new_from_slice(&encode(reply));
    let message = Array::of2(&bytes, &attachment.into());
    global().post_message_with_transfer(&message, &Array::of1(&bytes.buffer())).unwrap_throw();
}

/// Leaves the processor to the page while it builds and paints its first chart. With every core
/// parsing, that would take it three times as long, and be felt as a stall.
pub(crate) async fn pause_for_first_paint() {
    const PAUSE_MS: i32 = 160;
    let mut wait = |resolve, _| {
        _ = global().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, PAUSE_MS)
    };
    let _ = JsFuture::from(Promise::new(&mut wait)).await;
}

/// Lets the queries that are waiting be answered. A timer would do, but takes 4 ms at least.
pub(crate) async fn yield_now() {
    let channel = MessageChannel::new().unwrap_throw();
    let heard = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    channel.port2().post_message(&JsValue::NULL).unwrap_throw();
    let _ = JsFuture::from(heard).await;
    channel.port1().close();
}
