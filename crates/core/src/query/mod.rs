//! Queries that run without yielding, such as a frame's address and what fits on a screen.

pub(crate) mod address;
pub(crate) mod bars;
pub(crate) mod counts;
pub(crate) mod overview;
