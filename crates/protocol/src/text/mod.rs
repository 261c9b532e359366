//! How figures and names are written for people to read.

pub(crate) mod escaped;
pub(crate) mod quantity;
