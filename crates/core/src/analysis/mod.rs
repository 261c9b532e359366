//! Figures about a [`ResolvedScope`] of a filtered trace: totals by name, merged stacks, and the frames that match.
//!
//! Whatever looks at every frame is an `async fn`, to be run in [slices](crate::slices).

mod call_tree;
mod graph;
mod matches;
mod matching;
mod members;
mod nodes;
mod percentiles;
mod scope;
mod sweep;
mod totals;
mod wall_time;

pub use self::call_tree::CallTree;
pub use self::graph::{Graph, GraphBar};
pub use self::matches::Matches;
pub use self::matching::{FrameMatching, pair_tracks};
pub use self::nodes::{Node, NodeFigures, NodeId};
pub use self::percentiles::{Bin, Percentiles, histogram};
pub use self::scope::ResolvedScope;
pub use self::totals::{Total, Totals};
