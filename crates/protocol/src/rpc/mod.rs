//! The requests that a client sends to a session, and the replies that it gets.

pub(crate) mod bulk;
pub(crate) mod code;
pub(crate) mod compact;
pub(crate) mod compare;
pub(crate) mod critical_path;
pub(crate) mod decisions;
pub(crate) mod details;
pub(crate) mod export;
pub(crate) mod functions;
pub(crate) mod gpu;
pub(crate) mod info;
pub(crate) mod job;
pub(crate) mod layout;
pub(crate) mod list;
pub(crate) mod message;
pub(crate) mod plan;
pub(crate) mod runs;
pub(crate) mod scene;
pub(crate) mod socket;
pub(crate) mod summary;
