//! The options that several commands share: the input files, and which of their frames count.

pub(crate) mod grouping;
pub(crate) mod input;
pub(crate) mod packing;
pub(crate) mod scope;
pub(crate) mod tables;
