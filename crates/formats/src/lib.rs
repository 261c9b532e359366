//! Reads a file's bytes into a [`Trace`](flamewalk_core::Trace). To add a format, write one module
//! and add one row to [`FORMATS`].
//!
//! Each module imports only from the modules before it in this list: `api`, `io`, `common`, `read`,
//! `write`, `load`.

mod api;
mod common;
mod io;
mod load;
mod read;
mod write;

pub use self::api::chunk::ParsedChunk;
pub use self::api::error::ReadError;
pub use self::api::format::{ArgsDecoder, FirstView, Format, Matching, RemarkAnchors};
pub use self::api::gpu::{GpuArgs, GpuDialect, GpuRole, WorkClass};
pub use self::api::metadata::{AttachedText, FrameMetadata, Location};
pub use self::api::plan::PlanFigures;
pub use self::api::rewrite::{Rewrite, Text};
pub use self::common::arg_values::{ArgKey, ArgMember, any_scalar, parse_value};
pub use self::common::symbols::with_symbols_demangled;
pub use self::io::archive::{Archive, Member};
pub use self::load::loader::{Loader, Step, read, read_with};
pub use self::load::parser::ReadOptions;
pub use self::load::pool::{MAX_HELPERS, ParserPool, Threads};
pub use self::load::registry::FORMATS;
pub use self::read::ninja::is_build_log;
pub use self::read::trace_event::GPU_DIALECTS;
pub use self::write::speedscope::write_speedscope;
pub use self::write::trace_event::write_trace_event;
pub use self::write::vortex::write_vortex;
