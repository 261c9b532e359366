//! Figures about a [`Portion`] of a view: totals by name, merged stacks, and the frames that match.
//!
//! Whatever looks at every frame is an `async fn`, to be run in [slices](crate::slices).

mod call_tree;
mod graph;
mod matches;
mod nodes;
mod partners;
mod portion;
mod spread;
mod strands;
mod sweep;
mod totals;
mod wall_time;

pub use call_tree::CallTree;
pub use graph::{Graph, GraphBar};
pub use matches::Matches;
pub use nodes::{Node, NodeFigures, NodeId};
pub use partners::{Partners, pair_tracks};
pub use portion::Portion;
pub use spread::{Bin, Spread, histogram};
pub use totals::{Total, Totals};
