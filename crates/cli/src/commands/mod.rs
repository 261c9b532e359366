//! One module for each command.

pub(crate) mod critical_path;
pub(crate) mod decisions;
pub(crate) mod diff;
pub(crate) mod export;
pub(crate) mod frames;
pub(crate) mod gpu;
pub(crate) mod link;
pub(crate) mod open;
pub(crate) mod outline;
pub(crate) mod plan;
pub(crate) mod serve;
pub(crate) mod share;
pub(crate) mod summary;
pub(crate) mod top;
