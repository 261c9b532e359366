//! The views.

pub(crate) mod compare;
pub(crate) mod decisions;
pub(crate) mod functions;
pub(crate) mod outline;
