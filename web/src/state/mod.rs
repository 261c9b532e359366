//! The page's signals, and what changes them. They hold view state, never the trace.

mod chart;
mod chips;
mod commands;
mod comparing;
mod drawing;
mod embedding;
mod functions;
mod history;
mod inquiry;
mod intake;
mod line;
mod list;
mod menu;
mod recents;
mod replies;
mod restoring;
mod session;
mod sharing;
mod source_file;
mod sources;
mod viewer;

pub(crate) use chart::{Chart, Framing};
pub(crate) use commands::Command;
pub(crate) use drawing::{Medium, Screen};
pub(crate) use embedding::use_embedding;
pub(crate) use flamewalk_protocol::Tab;
pub(crate) use functions::{CsvUse, Functions};
pub(crate) use intake::use_intake;
pub(crate) use list::List;
pub(crate) use menu::{Menu, MenuSubject};
pub(crate) use recents::{MAX_RECENT_BYTES, Recent};
pub(crate) use session::{Activity, OpenTrace, Session};
pub(crate) use sharing::{Made, Sharing, Upload, Way};
pub(crate) use sources::{Purpose, Sources};
pub(crate) use viewer::{Subject, Viewer};
