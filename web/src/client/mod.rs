//! The page as a client of the engine: the worker, and long queries as reactive values.

pub(crate) mod inquiry;
pub(crate) mod line;
pub(crate) mod worker;
