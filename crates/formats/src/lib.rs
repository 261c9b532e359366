//! Bytes in, [`Trace`](flamewalk_core::Trace) out. A format is one module and one row in [`FORMATS`].

mod error;
mod format;
mod json;
mod loader;
mod trace_event;
mod vortex;

pub use error::ReadError;
pub use format::{Description, FORMATS, Format};
pub use loader::{Loader, Step, read};
