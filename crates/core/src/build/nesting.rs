//! Nests time-ordered spans into a tree, in one pass with a stack.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::model::forest::{Frame, Lane};
use crate::model::label::LabelId;
use crate::model::time::Time;
use crate::store::{EventId, Keyed};

/// A frame that came with its start and end, not from a pair of begin and end events.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct CompleteEvent {
    pub(super) start: Time,
    pub(super) end: Time,
    pub(super) label: LabelId,
    pub(super) event: EventId,
}

impl CompleteEvent {
    pub(super) fn frame(self) -> Frame {
        Frame::new(self.start, self.end, self.label, self.event)
    }
}

impl Keyed for CompleteEvent {
    type Key = (Time, Reverse<Time>);

    fn key(&self) -> Self::Key {
        (self.start, Reverse(self.end))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) frame: Frame,
    /// For a span made from a begin and an end: how many other begins were open when it began.
    pub(super) stated_depth: Option<u32>,
}

/// Merges a thread's two sorted sequences, parents first, keeping the order within each.
pub(super) fn interleave(
    paired: impl Iterator<Item = Span>,
    timed: impl Iterator<Item = CompleteEvent>,
) -> impl Iterator<Item = Span> {
    let mut paired = paired.peekable();
    let mut timed = timed.map(|timed| Span { frame: timed.frame(), stated_depth: None }).peekable();
    // Zero-length pairs at the same time, read ahead to see which pair follows them.
    let mut empties: VecDeque<Span> = VecDeque::new();
    let mut stated_ends: Vec<Time> = Vec::new();
    std::iter::from_fn(move || {
        let Some(other) = timed.peek().map(|span| &span.frame) else {
            return empties.pop_front().or_else(|| paired.next());
        };
        while let Some(empty) =
            paired.next_if(|pair| pair.frame.end == other.start && pair.frame.duration() == 0)
        {
            empties.push_back(empty);
        }
        let next_long = paired.peek().map(|pair| pair.frame);
        let Some(pair) = empties.front().or(paired.peek()) else { return timed.next() };
        let (start, depth) = (pair.frame.start, pair.stated_depth.unwrap_or(0) as usize);
        // Choose the end to sort by. A zero-length pair goes first if its parent ends here.
        // Otherwise it borrows the end of the next pair that starts here, so as not to delay it.
        let end = match depth.checked_sub(1).map(|outer| stated_ends[outer]) {
            _ if pair.frame.end > start => pair.frame.end,
            Some(parent_end) if parent_end == start => Time::MAX,
            _ => next_long.filter(|next| next.start == start).map_or(start, |next| next.end),
        };
        if (other.start, Reverse(other.end), other.event) < (start, Reverse(end), pair.frame.event)
        {
            return timed.next();
        }
        stated_ends.truncate(depth);
        stated_ends.push(pair.frame.end);
        empties.pop_front().or_else(|| paired.next())
    })
}

/// For each span, returns false if it `gives_way`, and ends in the middle of a later span that does
/// not. Nesting such a span would push the other onto the overflow track, where it has no self time.
pub(super) fn may_nest(spans: &[Span], gives_way: impl Fn(&Span) -> bool) -> Vec<bool> {
    let (mut verdicts, mut open) = (vec![true; spans.len()], BinaryHeap::new());
    for (index, span @ Span { frame, .. }) in spans.iter().enumerate() {
        if gives_way(span) {
            open.push(Reverse((frame.end, index)));
            continue;
        }
        while let Some(&Reverse((end, earlier))) = open.peek().filter(|it| it.0.0 < frame.end) {
            verdicts[earlier] = end <= frame.start;
            open.pop();
        }
    }
    verdicts
}

/// A lane being built, with the end time and stated depth of each frame that is open in it.
#[derive(Default)]
pub(super) struct Stack {
    pub(super) lane: Lane,
    open: Vec<(Time, Option<u32>)>,
}

impl Stack {
    /// When the innermost open frame ends.
    pub(super) fn room(&self) -> Option<Time> {
        self.open.last().map(|&(end, _)| end)
    }

    /// Closes every open frame, and opens the span.
    pub(super) fn start_root(&mut self, span: &Span) {
        self.open.clear();
        self.try_push(span);
    }

    pub(super) fn close_innermost(&mut self) {
        self.open.pop();
    }

    /// Closes the frames that end by the time `span` starts. A frame that ends exactly then stays
    /// open if the order of begins and ends says that `span` is inside it.
    #[inline]
    pub(super) fn close_before(&mut self, span: &Span) {
        let is_over = |&mut (end, depth): &mut (Time, Option<u32>)| {
            let stated_ancestor =
                depth.zip(span.stated_depth).is_some_and(|(outer, own)| outer < own);
            end <= span.frame.start && !(stated_ancestor && end == span.frame.end)
        };
        while self.open.pop_if(is_over).is_some() {}
    }

    /// Adds the span under the innermost open frame. Returns false if the span ends after that
    /// frame.
    #[inline]
    pub(super) fn try_push(&mut self, span: &Span) -> bool {
        let fits = self.room().is_none_or(|room| span.frame.end <= room);
        if fits {
            self.lane.push(self.open.len(), span.frame);
            // Reserve just one slot: a track can have a million lanes, and most never nest.
            self.open.reserve_exact(usize::from(self.open.is_empty()));
            self.open.push((span.frame.end, span.stated_depth));
        }
        fits
    }
}
