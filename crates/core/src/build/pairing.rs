//! Pairs time-ordered begin and end events (edges) into spans.

use serde::{Deserialize, Serialize};

use super::TrackId;
use super::nesting::Span;
use crate::model::forest::Frame;
use crate::model::label::{AddedLabels, Flags, LabelId, LabelOverlay, Labels, NameId};
use crate::model::time::Time;
use crate::model::warning::{WarningKind, Warnings};
use crate::store::{Blocks, EventId, Keyed};

const UNFINISHED: WarningKind = WarningKind {
    id: "unfinished",
    is_data_loss: false,
    one: "frame never ended",
    many: "frames never ended",
    explanation: "A frame that begins and never ends runs to the end of the trace and is marked \
        unfinished, so its duration is a guess. This is usual when recording stops during work.",
};

static UNFINISHED_IN_OPEN_FILE: WarningKind = WarningKind {
    is_data_loss: true,
    explanation: "A frame that begins and never ends runs to the end of the trace and is marked \
        unfinished. The file has no end either, so check that its writer finished.",
    ..UNFINISHED
};

static UNMATCHED_END: WarningKind = WarningKind {
    id: "unmatched-end",
    is_data_loss: false,
    one: "end had no begin",
    many: "ends had no begin",
    explanation: "An end that matches no open frame is left out. This is usual when recording \
        starts during work; otherwise check that the end has the name, thread and id of its begin.",
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Edge {
    time: Time,
    label: LabelId,
    /// `event << 1 | is_end`. A separate field for the flag would cost 8 more bytes.
    order: u32,
}

impl Edge {
    pub(super) fn begin(time: Time, label: LabelId, event: EventId) -> Edge {
        Edge { time, label, order: event.0 << 1 }
    }

    pub(super) fn end(time: Time, label: LabelId, event: EventId) -> Edge {
        Edge { time, label, order: event.0 << 1 | 1 }
    }

    /// Maps the label through `labels`, and adds `earlier` to the event's number.
    pub(super) fn renumbered(self, labels: &[LabelId], earlier: u32) -> Edge {
        Edge { label: labels[self.label.index()], order: self.order + (earlier << 1), ..self }
    }

    pub(super) fn is_end(&self) -> bool {
        self.order & 1 == 1
    }

    fn event(&self) -> EventId {
        EventId(self.order >> 1)
    }
}

impl Keyed for Edge {
    type Key = Time;

    fn key(&self) -> Time {
        self.time
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct AsyncEdge {
    pub(super) edge: Edge,
    pub(super) family: u32,
    pub(super) track: TrackId,
}

impl Keyed for AsyncEdge {
    type Key = (u32, Time);

    fn key(&self) -> (u32, Time) {
        (self.family, self.edge.time)
    }
}

/// Pairs the edges of one thread or async family at a time. Each edge takes O(1), even an end that
/// matches nothing.
pub(super) struct Pairing<'a> {
    labels: &'a Labels,
    /// The labels of frames whose end event changed their outcome or flags, or that never ended.
    amended: LabelOverlay<'a>,
    warnings: Warnings,
    trace_end: Time,
    unfinished: &'static WarningKind,
    empty_name: Option<NameId>,
    /// The open frames, outermost first. A frame that ends before its children stays here until
    /// they have ended.
    stack: Vec<Open>,
    /// Indexed by name: the position in `stack` of the innermost open frame with that name.
    innermost: Vec<Option<u32>>,
}

struct Open {
    span: usize,
    name: NameId,
    outer_namesake: Option<u32>,
    ended: bool,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(labels: &'a Labels, trace_end: Time, is_unterminated: bool) -> Self {
        let unfinished = if is_unterminated { &UNFINISHED_IN_OPEN_FILE } else { &UNFINISHED };
        let (empty_name, innermost) = (labels.find_name(""), vec![None; labels.name_count()]);
        Pairing {
            labels,
            amended: LabelOverlay::new(labels),
            warnings: Warnings::default(),
            trace_end,
            unfinished,
            empty_name,
            stack: Vec::new(),
            innermost,
        }
    }

    pub(super) fn labels(&self) -> &LabelOverlay<'a> {
        &self.amended
    }

    pub(super) fn finish(self) -> (AddedLabels, Warnings) {
        (self.amended.into_added(), self.warnings)
    }

    /// One span for each begin, in the order of the begins.
    pub(super) fn pair(&mut self, edges: impl Iterator<Item = Edge>) -> Blocks<Span> {
        let mut spans = Blocks::default();
        let mut edges = edges.peekable();
        while let Some(edge) = edges.next() {
            if !edge.is_end() {
                self.begin(edge, &mut spans);
            } else if !self.end(edge, &mut spans) {
                // Some writers put the end of a zero-length frame before its begin.
                let name = self.labels.name_id(edge.label);
                let own_begin = |next: &Edge| {
                    !next.is_end()
                        && next.time == edge.time
                        && self.labels.name_id(next.label) == name
                };
                match edges.next_if(own_begin) {
                    Some(begin) => {
                        self.begin(begin, &mut spans);
                        self.end(edge, &mut spans);
                    }
                    None => self.warn(&UNMATCHED_END, edge.event(), edge.label),
                }
            }
        }
        while let Some(open) = self.stack.pop() {
            if !open.ended {
                self.innermost[open.name.index()] = None;
                let frame = &mut spans[open.span].frame;
                frame.label = self.amended.amend(frame.label, None, Flags::UNFINISHED);
                self.warn(self.unfinished, frame.event, frame.label);
            }
        }
        spans
    }

    fn begin(&mut self, edge: Edge, spans: &mut Blocks<Span>) {
        let (name, depth) = (self.labels.name_id(edge.label), self.stack.len() as u32);
        let outer_namesake = self.innermost[name.index()].replace(depth);
        self.stack.push(Open { span: spans.len(), name, outer_namesake, ended: false });
        let frame = Frame::new(edge.time, self.trace_end, edge.label, edge.event());
        spans.push(Span { frame, stated_depth: Some(depth) });
    }

    /// Ends the matching open frame. Returns false if there is no such frame.
    fn end(&mut self, edge: Edge, spans: &mut Blocks<Span>) -> bool {
        let name = self.labels.name_id(edge.label);
        let renames = self.labels.attrs(edge.label).flags.contains(Flags::RENAMES);
        let open = if renames || Some(name) == self.empty_name {
            self.stack.last_mut()
        } else {
            self.innermost[name.index()].map(|at| &mut self.stack[at as usize])
        };
        let Some(open) = open else { return false };
        open.ended = true;
        self.innermost[open.name.index()] = open.outer_namesake;

        let frame = &mut spans[open.span].frame;
        (frame.end, frame.end_event) = (edge.time, edge.event());
        if renames {
            frame.label = edge.label;
        } else if edge.label != frame.label {
            let attrs = self.labels.attrs(edge.label);
            frame.label = self.amended.amend(frame.label, attrs.outcome, attrs.flags);
        }
        while self.stack.pop_if(|open| open.ended).is_some() {}
        true
    }

    fn warn(&mut self, kind: &'static WarningKind, event: EventId, label: LabelId) {
        self.warnings.add_at_event(kind, event.ordinal(), self.amended.name(label));
    }
}
