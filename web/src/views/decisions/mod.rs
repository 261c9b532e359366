//! x

pub(crate) mod groups;
pub(crate) mod panel;
