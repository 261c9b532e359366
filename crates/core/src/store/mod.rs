//! Containers that hold tens of millions of records inside a 4 GiB heap.

mod blocks;
mod bytes;
mod interner;
mod notes;
mod peaks;
mod runs;

pub(crate) use self::blocks::Blocks;
pub use self::bytes::same_bytes;
pub(crate) use self::interner::{Interner, Strings};
pub use self::notes::{EventId, MAX_EVENTS, NoteReader};
pub(crate) use self::notes::{NoteWriter, Notes};
pub(crate) use self::peaks::Peaks;
pub(crate) use self::runs::{Keyed, Runs};
