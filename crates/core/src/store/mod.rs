//! Containers that hold tens of millions of records inside a 4 GiB heap.

mod block_sorter;
mod blocks;
mod bytes;
mod column;
mod interner;
mod range_max;
mod raw_args;

pub(crate) use self::block_sorter::{BlockSorter, Keyed};
pub(crate) use self::blocks::Blocks;
pub use self::bytes::same_bytes;
pub use self::column::Column;
pub(crate) use self::interner::{Interner, Strings};
pub(crate) use self::range_max::RangeMaxTree;
pub use self::raw_args::{EventId, MAX_EVENTS, RawArgsReader};
pub(crate) use self::raw_args::{RawArgs, RawArgsWriter};
