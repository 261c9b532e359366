//! Writes protocol buffers a field at a time.

use prost::encoding::{bytes, uint64};

#[derive(Default)]
pub(crate) struct Message(pub(crate) Vec<u8>);

pub(crate) fn new() -> Message {
    Message::default()
}

impl Message {
    pub(crate) fn number(mut self, field: u32, value: u64) -> Message {
        uint64::encode(field, &value, &mut self.0);
        self
    }

    pub(crate) fn numbers(mut self, field: u32, values: &[u64]) -> Message {
        uint64::encode_packed(field, values, &mut self.0);
        self
    }

    pub(crate) fn text(self, field: u32, text: String) -> Message {
        self.inner(field, Message(text.into_bytes()))
    }

    pub(crate) fn inner(mut self, field: u32, inner: Message) -> Message {
        bytes::encode(field, &inner.0, &mut self.0);
        self
    }
}
