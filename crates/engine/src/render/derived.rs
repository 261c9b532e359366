//! The rows of the tracks that are derived from a GPU trace: utilization and memory.

use flamewalk_core::{Coverage, Time, Window};
use flamewalk_protocol::Usage;

use crate::queries::gpu::busy_parts;

/// More than any screen has, so that a request cannot take up the memory.
const MAX_COLUMNS: u32 = 1 << 15;

/// What the device did in each of some equal columns of the window.
pub(super) fn usage(
    coverage: &Coverage,
    window: Window,
    columns: u32,
) -> impl Iterator<Item = Usage> {
    let columns = columns.clamp(1, MAX_COLUMNS);
    let edge = move |column: u32| {
        window.start
            + (i128::from(window.duration()) * i128::from(column) / i128::from(columns)) as i64
    };
    let busy_before = |time: Time| busy_parts(coverage.before(time));
    let mut last = (window.start, busy_before(window.start));
    (0..columns).map(move |column| {
        // When zoomed in far, several columns show the same tick.
        let start = edge(column);
        let end = edge(column + 1).max(start + 1);
        let before = if last.0 == start { last.1 } else { busy_before(start) };
        last = (end, busy_before(end));
        [0, 1, 2].map(|part| {
            ((last.1[part] - before[part]) as f64 / (end - start).max(1) as f64 * 255.0).ceil()
                as u8
        })
    })
}
