//! Containers that hold tens of millions of records inside a 4 GiB heap.

mod blocks;
mod bytes;
mod interner;
mod notes;
mod peaks;
mod runs;

pub(crate) use blocks::Blocks;
pub use bytes::same_bytes;
pub(crate) use interner::{Interner, Strings};
pub use notes::{EventId, MAX_EVENTS, NoteReader};
pub(crate) use notes::{NoteWriter, Notes};
pub(crate) use peaks::Peaks;
pub(crate) use runs::{Keyed, Runs};
