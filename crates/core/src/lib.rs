//! Events in, frame tree out. This crate knows no file format, does no I/O and never sees the DOM.
//!
//! A reader describes what it finds to a [`TraceBuilder`], which yields an immutable [`Trace`].
//! Each track of a trace holds a [`Forest`] of frames, to be walked ([`Walk`]), addressed
//! ([`Addresses`]) or reduced to what fits a screen ([`Forest::bars`]). A [`FilteredTrace`] is the
//! trace at one [`Resolution`], with any transforms applied. Statistics are computed over a
//! [`ResolvedScope`], which selects part of a filtered trace. Nothing here recurses on the depth of
//! its input.
//!
//! Each module imports only from the modules before it in this list: `parallel`, `sort`, `coop`, `store`, `model`, `build`,
//! `transform`, `query`, `analysis`.

mod analysis;
mod build;
pub mod coop;
mod model;
pub mod parallel;
mod query;
mod sort;
mod store;
#[cfg(test)]
mod testing;
mod transform;

pub use self::analysis::{
    Bin, CallTree, Coverage, CriticalPath, Dependencies, Dependency, FrameMatching, Graph,
    GraphBar, Lengths, Matches, Node, NodeId, NodeStats, Number, PathFrame, Percentiles,
    ResolvedScope, Sum, Total, Totals, TrackOrder, histogram, pair_tracks,
};
pub use self::build::spans::spans_nest;
pub use self::build::{
    Binding, Embedded, FlowPoint, FlowRole, GroupId, NestedFrames, OutlineNode, PartialTrace,
    TraceBuilder, TrackId,
};
pub use self::model::ancestry::Ancestry;
pub use self::model::detail::LevelOfDetail;
pub use self::model::forest::{Forest, Frame, FrameId};
pub use self::model::frame_key::FrameKey;
pub use self::model::frame_test::FrameTest;
pub use self::model::label::{Flags, Kind, LabelAttrs, LabelId, Labels, NameId, Outcome};
pub use self::model::resolution::Resolution;
pub use self::model::series::{Level, Series};
pub use self::model::time::{Time, Unit, Window};
pub use self::model::trace::{
    Alignment, Flow, FrameRef, Group, Layer, LineShares, Origin, Role, Source, Trace, Track,
};
pub use self::model::walk::{Visit, Walk};
pub use self::model::warning::{Place, Warning, WarningKind};
pub use self::query::address::{Address, Addresses};
pub use self::query::bars::Bar;
pub use self::query::counts::TraceCounts;
pub use self::query::overview::{Activity, overview};
pub use self::sort::CompactSort;
pub use self::store::{Column, EventId, MAX_EVENTS, RawArgsReader, same_bytes};
pub use self::transform::charged::Charge;
pub use self::transform::filtered::FilteredTrace;
pub use self::transform::normalized_names::{NameSet, normalized_name};
pub use self::transform::transforms::Transform;
