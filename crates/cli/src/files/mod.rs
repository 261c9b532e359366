//! The file system as the commands use it: paths and folders, loading, and temporary storage.

pub(crate) mod host;
pub(crate) mod memory;
pub(crate) mod paths;
pub(crate) mod spool;
