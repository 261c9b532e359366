//! Events in, frame tree out. This crate knows no file format, does no I/O and never sees the DOM.
//!
//! A reader describes what it finds to a [`TraceBuilder`], which yields an immutable [`Trace`].
//! Each track of a trace holds a [`Forest`] of frames, to be walked ([`Walk`]), addressed
//! ([`Addresses`]) or reduced to what fits a screen ([`Forest::bars`]). A [`View`] is the trace at
//! one [`Resolution`], perhaps reshaped, and all figures are of a [`Portion`] of a view. Nothing
//! here recurses on the depth of its input.

mod address;
mod analysis;
mod axis;
mod bars;
mod build;
mod census;
mod forest;
mod graft;
mod join;
mod label;
mod overview;
mod reshaping;
mod series;
pub mod slices;
mod spans;
mod stems;
mod store;
#[cfg(test)]
mod testing;
mod time;
mod trace;
mod view;
mod walk;
mod warning;

pub use address::{Address, Addresses};
pub use analysis::{
    Bin, CallTree, Graph, GraphBar, Matches, Node, NodeFigures, NodeId, Partners, Portion, Spread,
    Total, Totals, histogram, pair_tracks,
};
pub use bars::{Bar, Detail};
pub use build::{
    Binding, FlowPoint, FlowRole, Fragment, GroupId, OutlineNode, TraceBuilder, TrackId,
};
pub use census::Census;
pub use forest::{Forest, Frame, FrameId};
pub use join::Alignment;
pub use label::{Flags, Kind, LabelId, Labels, NameId, Outcome, Traits};
pub use overview::{Activity, overview};
pub use reshaping::Reshaping;
pub use series::{Level, Series};
pub use spans::spans_nest;
pub use store::{EventId, MAX_EVENTS, NoteReader, same_bytes};
pub use time::{Time, Unit, Window};
pub use trace::{Flow, Group, Layer, Origin, Role, Source, Spot, Trace, Track};
pub use view::{Resolution, View};
pub use walk::{Visit, Walk};
pub use warning::{Place, Warning, WarningKind};
