//! What a format must provide, and the errors that it can give. It imports nothing else in this crate.

pub(crate) mod chunk;
pub(crate) mod error;
pub(crate) mod format;
pub(crate) mod head;
pub(crate) mod limits;
pub(crate) mod metadata;
