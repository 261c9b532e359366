//! x

pub(crate) mod content;
pub(crate) mod marks;
pub(crate) mod panel;
