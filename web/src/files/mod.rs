//! The files that a trace was opened from, and the recent ones.

pub(crate) mod recents;
pub(crate) mod source_file;
pub(crate) mod sources;
