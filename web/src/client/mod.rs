//! The page as a client of the engine: the connection, and long queries as reactive values.

pub(crate) mod connection;
pub(crate) mod engine;
pub(crate) mod resource;
