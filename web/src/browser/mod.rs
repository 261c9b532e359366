//! The web APIs that the page uses, each behind a small type or hook.

pub(crate) mod address;
pub(crate) mod canvas;
pub(crate) mod chosen_files;
pub(crate) mod clock;
pub(crate) mod escaped;
pub(crate) mod export;
pub(crate) mod host;
pub(crate) mod input;
pub(crate) mod notebook;
pub(crate) mod size;
pub(crate) mod storage;
