//! One module for each format that is both read and written.

pub(crate) mod speedscope;
pub(crate) mod trace_event;
pub(crate) mod vortex;
