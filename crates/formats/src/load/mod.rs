//! Detects the format of one file, and runs its reader on several cores.

pub(crate) mod loader;
pub(crate) mod parser;
pub(crate) mod pool;
pub(crate) mod registry;
pub(crate) mod unsupported;
