//! Bytes in, [`Trace`](flamewalk_core::Trace) out. A format is one module and one row in [`FORMATS`].

mod archive;
mod crew;
mod decoding;
mod error;
mod feeder;
mod format;
mod json;
mod loader;
mod trace_event;
mod vortex;

pub use archive::{Archive, Member};
pub use crew::{Crew, MAX_HELPERS, Piece, Threads};
pub use error::ReadError;
pub use format::{Description, FORMATS, Format};
pub use loader::{Loader, Step, read};
pub use trace_event::write_trace_event;
pub use vortex::write_vortex;
