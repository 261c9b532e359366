//! The page's signals, and what changes them. They hold view state, never the trace.

mod session;
mod timeline;

pub(crate) use session::{OpenTrace, Session};
pub(crate) use timeline::Timeline;
