//! A part of a file that was parsed on a helper thread or worker.

use std::ops::Range;

use flamewalk_core::{PartialTrace, Place};
use serde::{Deserialize, Serialize};

/// The result of [`Format::scan`](crate::Format::scan) for one slice of a file. It is serializable
/// so that it can pass between workers.
#[derive(Debug, Serialize, Deserialize)]
pub struct ParsedChunk {
    /// The bytes of the slice that were parsed. The range covers whole records only.
    pub(crate) range: Range<usize>,
    pub(crate) newlines: u64,
    pub(crate) partial: PartialTrace,
    /// Format-specific state that is not part of the trace. Each format has its own encoding.
    #[serde(with = "serde_bytes")]
    pub(crate) extra: Vec<u8>,
    /// For each kind of warning: its id, its count and where it first occurred. Places count from 0
    /// at the start of `range`.
    pub(crate) warnings: Vec<(String, u64, Place)>,
}
