//! Events in, frame tree out. This crate knows no file format, does no I/O and never sees the DOM.
//!
//! A reader describes what it finds to a [`TraceBuilder`], which yields an immutable [`Trace`].
//! Each track of a trace holds a [`Forest`] of frames, to be walked ([`Walk`]), addressed
//! ([`Addresses`]) or reduced to what fits a screen ([`Forest::bars`]). A [`View`] is the trace at
//! one [`Resolution`], perhaps reshaped, and all figures are of a [`Portion`] of a view. Nothing
//! here recurses on the depth of its input.
//!
//! Each module imports only from those before it in this list: `store`, `model`, `build`, `transform`,
//! `query`, `analysis`.

mod analysis;
mod build;
mod model;
mod query;
pub mod slices;
mod store;
#[cfg(test)]
mod testing;
mod transform;

pub use self::analysis::{
    Bin, CallTree, Graph, GraphBar, Matches, Node, NodeFigures, NodeId, Partners, Portion, Spread,
    Total, Totals, histogram, pair_tracks,
};
pub use self::build::spans::spans_nest;
pub use self::build::{
    Binding, FlowPoint, FlowRole, Fragment, GroupId, OutlineNode, TraceBuilder, TrackId,
};
pub use self::model::detail::Detail;
pub use self::model::forest::{Forest, Frame, FrameId};
pub use self::model::label::{Flags, Kind, LabelId, Labels, NameId, Outcome, Traits};
pub use self::model::resolution::Resolution;
pub use self::model::series::{Level, Series};
pub use self::model::time::{Time, Unit, Window};
pub use self::model::trace::{
    Alignment, Flow, Group, Layer, Origin, Role, Source, Spot, Trace, Track,
};
pub use self::model::walk::{Visit, Walk};
pub use self::model::warning::{Place, Warning, WarningKind};
pub use self::query::address::{Address, Addresses};
pub use self::query::bars::Bar;
pub use self::query::census::Census;
pub use self::query::overview::{Activity, overview};
pub use self::store::{EventId, MAX_EVENTS, NoteReader, same_bytes};
pub use self::transform::reshaping::Reshaping;
pub use self::transform::view::View;
