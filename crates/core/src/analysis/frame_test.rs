//! A test of frames that is made of tables, so that trying it on a frame takes a few lookups.

use std::collections::HashSet;
use std::sync::Arc;

use crate::model::forest::Frame;
use crate::store::Column;

pub enum FrameTest {
    /// Indexed by label.
    Label(Vec<bool>),
    /// Whether each of the column's texts passes. A frame passes if either of its events does.
    Text(Arc<Column>, Vec<bool>),
    /// The indexes of events.
    Event(HashSet<usize>),
    Any(Vec<FrameTest>),
}

impl FrameTest {
    /// Sets the verdict of each frame that passes, and leaves the others as they are.
    #[inline(never)]
    pub(super) fn mark(&self, frames: &[Frame], verdicts: &mut [bool]) {
        let pairs = frames.iter().zip(verdicts.iter_mut());
        match self {
            FrameTest::Label(labels) => {
                pairs.for_each(|(it, verdict)| *verdict |= labels[it.label.index()])
            }
            FrameTest::Text(column, texts) => pairs.for_each(|(it, verdict)| {
                *verdict |=
                    texts[column.get(it.event) as usize] | texts[column.get(it.end_event) as usize]
            }),
            FrameTest::Event(events) if events.is_empty() => {}
            FrameTest::Event(events) => pairs.for_each(|(frame, verdict)| {
                *verdict |= frame.events().any(|it| events.contains(&it.index()))
            }),
            FrameTest::Any(tests) => tests.iter().for_each(|test| test.mark(frames, verdicts)),
        }
    }
}
