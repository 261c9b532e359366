//! One frame beside its partner: its colour on the timeline, and what the side panel says.

use std::collections::HashMap;

use flamewalk_core::{Addresses, FrameRef, Layer, NameId};
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::{Change, ChangeLine, DiffColor, DiffSide, FrameDiff, Measure};

use super::Comparison;
use super::difference::{Difference, change_of_outcome, differing_arguments};
use crate::convert;
use crate::queries::args;
use crate::scope::handles;

/// The largest change is sought in the outermost ancestor with at most this many frames under it.
const MAX_SEARCHED_FRAMES: usize = 200_000;
const MAX_ARGUMENTS: usize = 50;

impl Comparison {
    /// The frame's colour, and its change in duration if that decided the colour. The first run is
    /// the baseline, so it highlights only what the second run lacks.
    pub(crate) fn diff_color(&self, frame_ref: FrameRef) -> (DiffColor, Option<i64>) {
        let filtered = &self.resolved.filtered;
        let difference =
            self.decisions.changed.get(&frame_ref).map(|&at| &self.decisions.differences[at]);
        if difference.is_some_and(|it| it.is_lost && it.frame_ref() == frame_ref) {
            return (DiffColor::MuchWorse, None);
        }
        let [Some(before), Some(after)] = self.pair(frame_ref) else {
            return (
                if frame_ref.layer == Layer::Frames { DiffColor::Other } else { DiffColor::Same },
                None,
            );
        };
        let [was, is] =
            [before, after].map(|it| self.resolved.labels().attrs(filtered[it].label()).outcome);
        let lengths = [before, after].map(|it| filtered[it].duration());
        match was.zip(is).and_then(|(was, is)| change_of_outcome(was, is)) {
            _ if frame_ref == before => (DiffColor::Same, None),
            Some(Change::Regressed) => (DiffColor::MuchWorse, None),
            Some(Change::Improved) => (DiffColor::MuchBetter, None),
            change if change.is_some() || difference.is_some() => (DiffColor::Other, None),
            // Fewer steps are not an improvement. Colour the ancestors of a loss instead, so that
            // the loss shows when zoomed out.
            _ if filtered.trace().unit() == flamewalk_core::Unit::Steps => {
                let has_loss =
                    [before, after].iter().any(|it| self.decisions.around_losses.contains(it));
                (if has_loss { DiffColor::Worse } else { DiffColor::Same }, None)
            }
            _ => {
                let diff_color = DiffColor::between(lengths);
                (diff_color, (diff_color != DiffColor::Same).then_some(lengths[1] - lengths[0]))
            }
        }
    }

    pub(crate) fn frame_diff(&self, frame_ref: FrameRef, decoder: &mut ArgsDecoder) -> FrameDiff {
        let filtered = &self.resolved.filtered;
        let difference =
            self.decisions.changed.get(&frame_ref).map(|&at| &self.decisions.differences[at]);
        let pair =
            difference.map_or_else(|| self.pair(frame_ref), |difference| difference.frame_refs);
        let mut arguments =
            match pair.map(|frame_ref| frame_ref.map(|it| decoder.frame(&filtered[it]))) {
                [Some(before), Some(after)] => differing_arguments([&before, &after]),
                _ => Vec::new(),
            };
        arguments.truncate(MAX_ARGUMENTS);
        let values = arguments.iter_mut().flat_map(|(_, values)| values).flatten();
        values.for_each(|value| *value = args::shortened(std::mem::take(value)));

        let forest = filtered.frames(frame_ref.track);
        let upwards = std::iter::successors(Some(frame_ref.frame), |&id| forest.parent(id));
        let paired = upwards.map(|frame| self.pair(FrameRef { frame, ..frame_ref }));
        let paired: Vec<[FrameRef; 2]> =
            paired.filter_map(|[before, after]| Some([before?, after?])).collect();
        let enclosing = &paired[usize::from(self.partner(frame_ref).is_some())..];
        let shown =
            enclosing.iter().enumerate().filter(|&(at, _)| at < 2 || at + 1 == enclosing.len());
        let lengths = |(_, &pair): (_, &[FrameRef; 2])| {
            (self.name(pair[1]), pair.map(|it| filtered[it].duration()))
        };
        let normalized_name = filtered.trace().normalized_name(filtered[frame_ref].label());
        let origin = convert::origin(filtered.origin(frame_ref));
        let row = self.names.iter().find(|row| {
            row.normalized_name == normalized_name && row.change.function.origin == origin
        });
        FrameDiff {
            frames: pair.map(|frame_ref| frame_ref.map(|it| self.diff_side(it))),
            change: difference.map(|difference| self.line(difference, decoder)),
            arguments,
            around: shown.rev().map(lengths).collect(),
            largest: self.largest_change(&paired),
            name_totals: row
                .map(|row| row.change.delta)
                .filter(|it| it.of(Measure::Count) != [1, 1]),
        }
    }

    pub(super) fn line(&self, difference: &Difference, decoder: &mut ArgsDecoder) -> ChangeLine {
        let FrameRef { track, frame, .. } = self.resolved.filtered.original(difference.frame_ref());
        let frames = &self.resolved.filtered.trace().tracks()[track as usize].frames;
        difference.line(&self.resolved, decoder, || {
            Addresses::new(frames, self.resolved.labels()).of(frame).path.to_owned()
        })
    }

    fn name(&self, frame_ref: FrameRef) -> String {
        self.resolved.labels().name(self.resolved.filtered[frame_ref].label()).to_owned()
    }

    fn self_time(&self, frame_ref: FrameRef) -> i64 {
        self.resolved.filtered.self_time(frame_ref).unwrap_or(0)
    }

    fn diff_side(&self, frame_ref: FrameRef) -> DiffSide {
        let filtered = &self.resolved.filtered;
        DiffSide {
            handle: handles::handle_of(filtered, frame_ref),
            start: filtered[frame_ref].window().start - filtered.extent().start,
            duration: filtered[frame_ref].duration(),
            self_time: self.self_time(frame_ref),
            outcome: self
                .resolved
                .labels()
                .attrs(filtered[frame_ref].label())
                .outcome
                .map(convert::outcome),
        }
    }

    /// Returns an enclosing frame's name, the name inside it whose self time changed most, and both
    /// self times. `paired` lists pairs of frames from the innermost outwards.
    fn largest_change(&self, paired: &[[FrameRef; 2]]) -> Option<(String, String, [i64; 2])> {
        let filtered = &self.resolved.filtered;
        let subtree =
            |frame_ref: FrameRef| filtered.frames(frame_ref.track).subtree(frame_ref.frame);
        let is_small = |&frame_ref: &FrameRef| {
            subtree(frame_ref).map(|row| row.len()).sum::<usize>() <= MAX_SEARCHED_FRAMES
        };
        let within =
            paired[paired.partition_point(|pair| pair.iter().all(is_small)).checked_sub(1)?];
        let mut self_times: HashMap<NameId, [i64; 2]> = HashMap::new();
        for (side, root) in within.into_iter().enumerate() {
            let forest = filtered.frames(root.track);
            for frame in subtree(root).flatten() {
                self_times
                    .entry(filtered.trace().normalized_name(forest[frame].label()))
                    .or_default()[side] += self.self_time(FrameRef { frame, ..root });
            }
        }
        let moved = self_times.into_iter().filter(|(_, [before, after])| before != after);
        let (name, times) =
            moved.max_by_key(|(name, [before, after])| (before.abs_diff(*after), name.index()))?;
        Some((self.name(within[1]), self.resolved.labels().text(name).to_owned(), times))
    }
}
