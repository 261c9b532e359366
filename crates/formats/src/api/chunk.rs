//! A part of a file that a helper has parsed.

use std::ops::Range;

use flamewalk_core::{PartialTrace, Place};
use serde::{Deserialize, Serialize};

/// What [`Format::scan`](crate::Format::scan) made of a slice. It can be serialized, to pass between workers.
#[derive(Debug, Serialize, Deserialize)]
pub struct ParsedChunk {
    /// The part of the slice that it stands for: whole records only.
    pub(crate) range: Range<usize>,
    pub(crate) newlines: u64,
    pub(crate) partial: PartialTrace,
    /// What the format keeps beside the trace, in an encoding of its own.
    #[serde(with = "serde_bytes")]
    pub(crate) extra: Vec<u8>,
    /// Each kind's id and count, and its first place, counted from 0 at the start of `range`.
    pub(crate) warnings: Vec<(String, u64, Place)>,
}
