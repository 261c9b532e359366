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

pub use self::call_tree::CallTree;
pub use self::graph::{Graph, GraphBar};
pub use self::matches::Matches;
pub use self::nodes::{Node, NodeFigures, NodeId};
pub use self::partners::{Partners, pair_tracks};
pub use self::portion::Portion;
pub use self::spread::{Bin, Spread, histogram};
pub use self::totals::{Total, Totals};
