//! Statistics over a [`ResolvedScope`]: totals by group, merged stacks, and matching frames.
//!
//! Every pass over all frames is an `async fn` that yields regularly. See [`coop`](crate::coop).

mod call_tree;
mod coverage;
mod critical_path;
mod graph;
mod group_numbers;
mod matches;
mod matching;
mod members;
mod nodes;
mod percentiles;
mod scope;
mod sums;
mod sweep;
mod totals;
mod wall_time;

pub use self::call_tree::CallTree;
pub use self::coverage::{Coverage, Lengths};
pub use self::critical_path::{CriticalPath, Dependencies, Dependency, PathFrame, TrackOrder};
pub use self::graph::{Graph, GraphBar};
pub use self::matches::Matches;
pub use self::matching::{FrameMatching, pair_tracks};
pub use self::nodes::{Node, NodeId, NodeStats};
pub use self::percentiles::{Bin, Percentiles, histogram};
pub use self::scope::ResolvedScope;
pub use self::sums::{Number, Sum};
pub use self::totals::{Total, Totals};
