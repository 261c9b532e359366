//! Records what an optimizer or executor did, how long it took, and what it decided.
//!
//! ```
//! use flamewalk_record::{capture, scope};
//!
//! fn fold(left: i64, right: i64) -> Option<i64> {
//!     let rule = scope!(Rule, "FoldConstants", input = format!("{left} + {right}"));
//!     let sum = left.checked_add(right);
//!     match sum {
//!         Some(sum) => rule.applied().arg("output", || sum.to_string()),
//!         None => rule.declined(|| "it would overflow"),
//!     };
//!     sum
//! }
//!
//! let (sum, trace) = capture(|| fold(2, 3))?;
//! assert_eq!(sum, Some(5));
//! # #[cfg(not(feature = "off"))]
//! assert_eq!(trace.to_string(), "FoldConstants [rule, applied] input=\"2 + 3\" output=\"5\"\n");
//! trace.write_json(std::io::sink())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Outside a [`capture`], a scope costs one load and one branch, and evaluates neither its name nor
//! its arguments. The feature `off` removes even that, and `tracing` adds a layer for that crate.

mod capture;
mod json;
#[cfg(feature = "tracing")]
mod layer;
mod recorder;
mod scope;
mod text;
mod trace;
mod value;

pub use capture::{Handle, NestedCapture, capture, capture_catching};
#[cfg(feature = "tracing")]
pub use layer::RecordLayer;
pub use recorder::is_capturing;
pub use scope::{Scope, counter};
pub use trace::{Kind, Trace};
pub use value::Value;
