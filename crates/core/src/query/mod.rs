//! Questions that are answered at once: where a frame is, and what fits on a screen.

pub(crate) mod address;
pub(crate) mod bars;
pub(crate) mod counts;
pub(crate) mod overview;
