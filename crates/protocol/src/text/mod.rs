//! How figures and names are written for people to read.

pub(crate) mod inert;
pub(crate) mod quantity;
