//! Changes to a finished trace: filtering it, joining several, and attaching remarks.

pub(crate) mod axis;
pub(crate) mod graft;
pub(crate) mod join;
pub(crate) mod reshaping;
pub(crate) mod stems;
pub(crate) mod view;
