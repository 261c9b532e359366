//! Opens traces and answers queries about them, for any front end. It knows no transport.
//!
//! [`load`] reads files into an immutable [`Database`]. A [`ScopedTrace`] is that database narrowed
//! to one [`Scope`](flamewalk_protocol::Scope), and is what [`queries`], [`export`] and [`diff`]
//! take. An interactive client has a [`Session`], which runs the same queries and remembers its
//! selection.
//!
//! Each module imports only from those before it in this list: `convert`, `database`, `load`,
//! `scope`, `queries`, `tables`, `export`, `diff`, `render`, `session`.

mod convert;
mod database;
pub mod diff;
pub mod export;
pub mod load;
pub mod queries;
mod render;
mod scope;
mod session;
pub mod tables;

pub use database::{Bounds, CompareError, Database, Files, FilesError, Memory, SharedAxes};
pub use flamewalk_core::coop::block_on;
pub use flamewalk_core::parallel::threads;
pub use flamewalk_formats::{
    AttachedText, FORMATS, Format, Loader, MAX_HELPERS, ParsedChunk, ParserPool, ReadError,
    ReadOptions, Step, Threads, is_build_log, read, read_with,
};
pub use scope::ScopedTrace;
pub use session::{Session, SessionSnapshot};
