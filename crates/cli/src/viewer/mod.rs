//! The page inside the binary, and the local server that shows it and runs its engine.
//!
//! Each module imports only from those before it in this list: `site`, `access`, `source_root`,
//! `served_file`, `versions`, `loads`, `session`, `socket`, `server`.

pub(crate) mod access;
mod loads;
pub(crate) mod served_file;
pub(crate) mod server;
pub(crate) mod session;
pub(crate) mod site;
mod socket;
pub(crate) mod source_root;
pub(crate) mod versions;
