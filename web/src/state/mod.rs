//! The page's signals, and what changes them. They hold view state, never the trace.

mod chart;
mod chips;
mod commands;
mod comparing;
mod functions;
mod inquiry;
mod line;
mod list;
mod menu;
mod replies;
mod session;
mod sources;
mod tab;
mod viewer;

pub(crate) use chart::{Chart, Framing};
pub(crate) use commands::Command;
pub(crate) use functions::{CsvUse, Functions};
pub(crate) use list::List;
pub(crate) use menu::{Menu, MenuSubject};
pub(crate) use session::{OpenTrace, Session};
pub(crate) use sources::{Purpose, Sources};
pub(crate) use tab::Tab;
pub(crate) use viewer::{Subject, Viewer};
