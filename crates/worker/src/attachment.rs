//! Gathers an export in `Blob`s, which are outside the wasm memory and can be larger than that.

use std::cell::RefCell;
use std::io::{self, Write};

use js_sys::{Array, Uint8Array};
use web_sys::Blob;

const PART_BYTES: usize = 4 << 20;

thread_local! {
    /// The finished parts. They live here because a writer must be `Send`, and a `Blob` is not.
    static PARTS: RefCell<Vec<Blob>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub(crate) struct BlobWriter(Vec<u8>);

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.extend_from_slice(bytes);
        if self.0.len() >= PART_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let part = Blob::new_with_blob_sequence(&Array::of1(&Uint8Array::new_from_slice(&self.0)))
            .map_err(|_| {
                io::Error::other("the browser has no room for it. Use `flamewalk export`")
            })?;
        PARTS.with_borrow_mut(|parts| parts.push(part));
        self.0.clear();
        Ok(())
    }
}

/// Runs `work`, and returns its result with a `Blob` of whatever it wrote.
pub(crate) fn collect<T>(work: impl FnOnce(&mut BlobWriter) -> T) -> (T, Option<Blob>) {
    let mut writer = BlobWriter::default();
    let (result, parts) = (work(&mut writer), PARTS.take());
    if parts.is_empty() && writer.0.is_empty() {
        return (result, None);
    }
    let parts = Array::from_iter(parts);
    parts.push(&Uint8Array::new_from_slice(&writer.0));
    (result, Blob::new_with_blob_sequence(&parts).ok())
}
