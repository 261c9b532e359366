//! The files that a trace was opened from, the recent ones, and source code.

pub(crate) mod recents;
pub(crate) mod source_code;
pub(crate) mod source_file;
pub(crate) mod sources;
