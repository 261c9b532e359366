//! Trace Event JSON, as Chromium, PyTorch, clang, VizTracer and many others write it.
//!
//! `document` finds the events in the file, `fields` splits an event into its members,
//! and `events` interprets them. `typical` is a fast path for the commonest events. `slice` parses a slice of a file on its own, so that
//! threads can share the work.

mod clock;
mod document;
mod events;
mod fields;
pub(crate) mod file_metadata;
mod ids;
pub(crate) mod kineto;
mod position;
mod samples;
mod slice;
mod tracks;
mod typical;
mod warnings;
mod xla;

use flamewalk_core::Trace;

pub(crate) use self::document::Document;
pub(crate) use self::events::{Events, Naming};
pub(crate) use self::slice::scan;
use crate::api::format::Format;
use crate::api::gpu::GpuDialect;
use crate::common::json_args;

/// A file is in the first dialect that tells a stream by its title, or else that has its categories.
pub static GPU_DIALECTS: [&GpuDialect; 2] = [&xla::DIALECT, &kineto::DIALECT];

pub(crate) static FORMAT: Format = Format {
    scan_slice: Some(|slice| scan(slice, None)),
    default_label: |trace| is_from_clang(trace).then_some("detail"),
    ..json_args::format(
        "trace-event",
        "Trace Event JSON",
        |head| head.keys(&[], &["traceEvents", "ph", "stackFrames"]),
        || Ok(Box::new(Document::new(None))),
    )
};

/// Whether clang's `-ftime-trace` or lld's `--time-trace` wrote the trace.
fn is_from_clang(trace: &Trace) -> bool {
    let names = ["ExecuteCompiler", "ExecuteLinker", "InstantiateClass", "InstantiateFunction"];
    names.into_iter().any(|name| trace.labels().find_name(name).is_some())
}
