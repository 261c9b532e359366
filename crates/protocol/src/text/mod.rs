//! Formats numbers and names for people to read.

pub(crate) mod escaped;
pub(crate) mod markdown;
pub(crate) mod quantity;
