//! The interface that each format implements, and its errors. This module imports
//! nothing else from the crate.

pub(crate) mod chunk;
pub(crate) mod error;
pub(crate) mod format;
pub(crate) mod gpu;
pub(crate) mod head;
pub(crate) mod limits;
pub(crate) mod metadata;
pub(crate) mod on_demand;
pub(crate) mod plan;
pub(crate) mod rewrite;
