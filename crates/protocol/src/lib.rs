//! What the page and the worker say to each other, and what a link holds: plain serde types.
//!
//! Times here are offsets from the start of the trace, in its [`Unit`].

mod bulk;
mod frame;
mod layout;
mod link;
mod message;
mod quantity;
mod scene;
mod summary;

pub use frame::{Arg, ArgValue, Details, Glance, Kind, Outcome, Parent, Spot, shown_name};
pub use layout::{Activity, CounterRange, Filters, Layout, Role, Track};
pub use link::{Link, LinkError};
pub use message::{Direction, Opened, Progress, Query, Reply, Request, Reshaped, WAY_OUT};
pub use quantity::{Amount, AmountError, Unit, counted, grouped};
pub use scene::{Bar, Level, Look, Rows, Scene, SceneRequest, Strip};
pub use summary::{Decisions, FrameCounts, Summary, Warning};
