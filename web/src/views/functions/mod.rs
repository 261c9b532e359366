//! x

pub(crate) mod panel;
pub(crate) mod state;
pub(crate) mod table;
