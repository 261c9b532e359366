//! How busy some tracks are along the whole axis.

use flamewalk_core::{self as core, FilteredTrace, overview};
use flamewalk_protocol::Activity;

use crate::convert;
use crate::scope::OVERVIEW_COLUMNS;

/// A track that is busy for a third of each column is a third as high.
pub(crate) fn activity(filtered: &FilteredTrace, tracks: &[u32]) -> Vec<Activity> {
    let columns = overview(filtered, tracks, OVERVIEW_COLUMNS);
    let busiest = columns.iter().map(|column| column.frames).fold(1.0, f64::max);
    let activity = |column: core::Activity| Activity {
        level: (column.frames / busiest) as f32,
        kind: convert::kind(column.kind),
    };
    columns.into_iter().map(activity).collect()
}
