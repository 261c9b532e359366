//! MegEngine's `chrome_timeline.json`. It is Trace Event JSON, but operators' names are in the
//! arguments, and event names include tensor ids.

use std::borrow::Cow;

use flamewalk_core::{Flags, Kind};

use super::trace_event;
use super::trace_event::{Document, Naming};
use crate::api::format::Format;
use crate::api::head::Evidence;
use crate::api::metadata::FrameMetadata;
use crate::common::json::Scanner;

pub(crate) static FORMAT: Format = Format {
    id: "megengine",
    name: "MegEngine timeline",
    // The misspelling is MegEngine's.
    detect: |head| {
        let has_counter = memchr::memmem::find(head.bytes, b"\"gpu_usgae_ratio\"").is_some();
        (trace_event::FORMAT.detect)(head).filter(|_| has_counter).map(|_| Evidence::Dialect)
    },
    new_reader: || Ok(Box::new(Document::new(Some(rename)))),
    scan_slice: Some(|slice| trace_event::scan(slice, Some(rename))),
    decode_args,
    row_text_keys: &["input", "output", "reason", "dtype", "shape"],
    ..trace_event::FORMAT
};

/// Event names that are followed by a tensor's id, as in `Input 12`. The arguments have the id too.
const ABOUT_A_TENSOR: [&str; 4] = ["Input", "Output", "Put", "Del"];
/// The profiler's own records, which MegEngine does not count in a scope path.
const NO_SCOPES: [&str; 6] =
    ["Input", "Output", "Del", "GetValue", "TensorGetProp", "TensorWaitProp"];

fn rename<'a>(naming: &mut Naming<'a>, args: &'a [u8]) {
    if let Some(word) = word_before_id(&naming.name) {
        naming.name = word.as_bytes().into();
    }
    if *naming.category == *b"Kernel" {
        naming.attrs.kind = Kind::Kernel;
    }
    if *naming.name == *b"OpDispatch"
        && let Some(operator) = member(args, b"__name__")
    {
        naming.category = std::mem::replace(&mut naming.name, operator);
        naming.attrs.flags |= Flags::RENAMES;
    }
    // A tensor has `Put` in its scope path only if the program called `Put` explicitly.
    let is_implied_put = *naming.name == *b"Put"
        && member(args, b"name").is_some_and(|path| innermost_scope(&path) != b"Put");
    if is_implied_put || NO_SCOPES.iter().any(|word| *naming.name == *word.as_bytes()) {
        naming.attrs.flags |= Flags::UNSCOPED;
    }
    if member(args, b"shape").is_some() {
        naming.attrs.flags |= Flags::CAPTIONED;
    }
}

fn word_before_id(name: &[u8]) -> Option<&'static str> {
    ABOUT_A_TENSOR.into_iter().find(|word| {
        let id = name.strip_prefix(word.as_bytes()).and_then(|rest| rest.strip_prefix(b" "));
        id.is_some_and(|id| id.iter().all(u8::is_ascii_digit))
    })
}

/// The last scope in a tensor's name: `b` for `a[1].b:0`.
fn innermost_scope(path: &[u8]) -> &[u8] {
    let last = path.rsplit(|&byte| byte == b'.').next().unwrap_or(path);
    last.split(|&byte| byte == b':').next().unwrap_or(last)
}

fn member<'a>(args: &'a [u8], name: &[u8]) -> Option<Cow<'a, [u8]>> {
    let mut found = None;
    let object = args.starts_with(b"{").then(|| Scanner::new(args, 0));
    let scanned = object?.members(|scanner, key| {
        let value = scanner.value()?;
        found = found.or((key.raw == name).then_some(value));
        Ok(())
    });
    scanned.ok().and(found).map(|value| value.text())
}

fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    (trace_event::FORMAT.decode_args)(raw_args, into);
    if let (Some(shape), Some(dtype)) = (into.text("shape"), into.text("dtype")) {
        into.input = Some(format!("{dtype} {shape}"));
    }
}
