//! Bytes in, [`Trace`](flamewalk_core::Trace) out. A format is one module and one row in [`FORMATS`].

mod archive;
mod crew;
mod decoding;
mod description;
mod error;
mod feeder;
mod format;
mod jay;
mod json;
mod llvm;
mod loader;
mod megengine;
mod remarks;
mod repertoire;
mod text;
mod trace_event;
mod vize;
mod vortex;

pub use archive::{Archive, Member};
pub use crew::{Crew, MAX_HELPERS, Piece, Threads};
pub use description::{Aside, Describer, Description, Location};
pub use error::ReadError;
pub use format::{FirstView, Format, Matching, Pins};
pub use loader::{Loader, Step, read};
pub use repertoire::{FORMATS, Repertoire};
pub use trace_event::write_trace_event;
pub use vortex::write_vortex;
