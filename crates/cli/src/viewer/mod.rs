//! The page inside the binary, and the local server that shows it.

pub(crate) mod server;
pub(crate) mod site;
pub(crate) mod snapshots;
