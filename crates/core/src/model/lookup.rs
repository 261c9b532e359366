//! Finds frames by time.

use super::forest::{Forest, FrameId};
use super::time::Time;

/// The most frames to examine among those that start or end at the same time. The limit keeps
/// a lookup O(log n).
pub(crate) const MAX_TIES: usize = 64;

impl Forest {
    /// The innermost frame at `time`, in a forest of one lane. If one frame ends and another starts at
    /// `time`, the starting frame wins.
    pub fn innermost_at(&self, time: Time) -> Option<FrameId> {
        let last_begun = |row: u32, range| {
            let after = self.row(row).frames.partition_point(range, |frame| frame.start <= time);
            after
                .checked_sub(1)
                .map(|index| FrameId::at(row, index))
                .filter(|&id| time <= self[id].end)
        };
        // The rows that have a frame running past `time` come first, so binary search finds the last.
        let running =
            |row: u32| last_begun(row, self.row(row).all()).filter(|&id| time < self[id].end);
        let (mut low, mut high) = (0, self.row_count());
        while low + 1 < high {
            let middle = low.midpoint(high);
            if running(middle).is_some() { low = middle } else { high = middle }
        }
        let root = (low < high).then(|| last_begun(low, self.row(low).all())).flatten();
        let descent = std::iter::successors(root, |&id| {
            let children = Some(self.child_range(id)).filter(|children| !children.is_empty())?;
            last_begun(id.row + 1, children.clone())
                .filter(|child| child.index as usize >= children.start)
        });
        descent.take(MAX_TIES).last()
    }
}
