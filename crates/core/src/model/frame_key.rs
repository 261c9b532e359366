//! A property of frames, such as their name or an argument, with a small number for each value.

use std::sync::Arc;

use super::forest::Frame;
use super::label::{LabelId, Labels};
use super::trace::Trace;
use crate::store::{Column, EventId};

#[derive(Clone, Debug)]
pub enum FrameKey {
    /// The number of each label.
    Label(Arc<[u32]>),
    /// The track's index.
    Track,
    /// The index of the frame's source. The list has the end of each source's events.
    Source(Arc<[u32]>),
    /// The number of the frame's text in the column. The end event's text wins, if it has one.
    Argument(Arc<Column>),
}

impl FrameKey {
    pub fn of_labels(labels: &Labels, number: impl FnMut(LabelId) -> u32) -> FrameKey {
        FrameKey::Label(labels.iter().map(number).collect())
    }

    pub fn of_sources(trace: &Trace) -> FrameKey {
        FrameKey::Source(trace.sources.iter().map(|source| source.events.end).collect())
    }

    #[inline]
    pub fn of(&self, track: u32, frame: &Frame) -> u32 {
        self.of_parts(track, frame.label, [frame.event, frame.end_event])
    }

    #[inline(always)]
    pub(crate) fn of_parts(&self, track: u32, label: LabelId, events: [EventId; 2]) -> u32 {
        match self {
            FrameKey::Label(numbers) => numbers[label.index()],
            FrameKey::Track => track,
            FrameKey::Source(ends) => ends.partition_point(|&end| end <= events[0].0) as u32,
            FrameKey::Argument(column) => column.get_later(events),
        }
    }
}
