//! Changes to a finished trace: filtering it, relabelling it, joining several, and attaching remarks.

pub(crate) mod attach_remarks;
pub(crate) mod axis;
pub(crate) mod charged;
pub(crate) mod extract;
pub(crate) mod filtered;
pub(crate) mod join;
pub(crate) mod normalized_names;
pub(crate) mod relabel;
pub(crate) mod transforms;
