//! The page as a client of the engine: the worker, and long queries as reactive values.

pub(crate) mod engine;
pub(crate) mod resource;
pub(crate) mod worker;
