//! The limits that more than one module enforces or reports.

/// The highest compression ratio allowed. Real traces have 10 to 60; gzip can reach 1,032.
pub(crate) const MAX_EXPANSION: u64 = 200;

/// The size limit for one event or one line, which a reader must hold in one piece.
pub(crate) const MAX_RECORD_MIB: usize = 256;

/// How many lines detection searches for the start of a trace. A snapshot's header, a shell prompt
/// or a test runner's output may come first.
pub(crate) const LINES_BEFORE_A_TRACE: usize = 40;
