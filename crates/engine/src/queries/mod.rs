//! The figures and lists of a scope, with one file for each query.
//!
//! A query that looks at every frame is `async`, so that a session can pause or cancel it. To wait
//! for its result instead, pass it to [`block_on`](crate::block_on).

pub(crate) mod args;
pub(crate) mod calls;
mod critical_path;
pub(crate) mod decisions;
pub(crate) mod details;
mod frame_line;
mod frames;
pub(crate) mod gpu;
mod line_diff;
pub(crate) mod notes;
pub(crate) mod outline;
pub(crate) mod overview;
pub(crate) mod plan;
pub(crate) mod range_summary;
pub(crate) mod record;
pub(crate) mod rewrites;
pub(crate) mod source;
pub(crate) mod table;
mod totals;
pub(crate) mod tree;

pub use self::critical_path::{CriticalPath, critical_path, longest_named};
pub use self::decisions::{decision_groups, list_decisions_by_line};
pub use self::frames::{Listed, list_frames};
pub use self::gpu::{GpuExcerpt, GpuReportBuilder, gpu_excerpt, gpu_json};
pub use self::plan::PlanTable;
pub use self::record::Record;
pub use self::rewrites::final_texts;
pub use self::table::{GroupedTable, row_json, table, write_csv};
