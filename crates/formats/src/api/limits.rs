//! The limits that more than one module enforces or reports.

/// Real traces shrink by 10 to 60 times; gzip can reach 1,032.
pub(crate) const MAX_EXPANSION: u64 = 200;

/// The most text that a reader may need in one piece: one event, or one line.
pub(crate) const MAX_RECORD_MIB: usize = 256;

/// A snapshot's header, a shell's prompt or a test runner's output may come before a trace.
pub(crate) const LINES_BEFORE_A_TRACE: usize = 40;
