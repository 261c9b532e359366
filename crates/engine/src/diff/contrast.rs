//! One frame beside its partner: its colour on the timeline, and what the side panel says.

use std::collections::HashMap;

use flamewalk_core::{Addresses, Layer, NameId, Spot};
use flamewalk_formats::Describer;
use flamewalk_protocol::{Change, ChangeLine, Contrast, Counterpart, Measure, Tint};

use super::Comparison;
use super::difference::{Difference, change_of_outcome, differing_arguments};
use crate::queries::args;
use crate::scope::spots;
use crate::vocabulary;

/// The largest change is sought in the outermost frame that has no more than this under it.
const MAX_SEARCHED_FRAMES: usize = 200_000;
const MAX_ARGUMENTS: usize = 50;

impl Comparison {
    /// With the change of its length, if that is why. The first run is the measure, so it shows
    /// only what the second lacks.
    pub(crate) fn tint(&self, spot: Spot) -> (Tint, Option<i64>) {
        let view = &self.portion.view;
        let difference =
            self.decisions.changed.get(&spot).map(|&at| &self.decisions.differences[at]);
        if difference.is_some_and(|it| it.is_lost && it.spot() == spot) {
            return (Tint::MuchWorse, None);
        }
        let [Some(before), Some(after)] = self.pair(spot) else {
            return (if spot.layer == Layer::Frames { Tint::Other } else { Tint::Same }, None);
        };
        let [was, is] =
            [before, after].map(|it| self.portion.labels().traits(view[it].label()).outcome);
        let lengths = [before, after].map(|it| view[it].duration());
        match was.zip(is).and_then(|(was, is)| change_of_outcome(was, is)) {
            _ if spot == before => (Tint::Same, None),
            Some(Change::Regressed) => (Tint::MuchWorse, None),
            Some(Change::Improved) => (Tint::MuchBetter, None),
            change if change.is_some() || difference.is_some() => (Tint::Other, None),
            // Fewer steps are no better, but where a loss is should show from afar.
            _ if view.trace().unit() == flamewalk_core::Unit::Steps => {
                let has_loss =
                    [before, after].iter().any(|it| self.decisions.around_losses.contains(it));
                (if has_loss { Tint::Worse } else { Tint::Same }, None)
            }
            _ => {
                let tint = Tint::between(lengths);
                (tint, (tint != Tint::Same).then_some(lengths[1] - lengths[0]))
            }
        }
    }

    pub(crate) fn contrast(&self, spot: Spot, describer: &mut Describer) -> Contrast {
        let view = &self.portion.view;
        let difference =
            self.decisions.changed.get(&spot).map(|&at| &self.decisions.differences[at]);
        let pair = difference.map_or_else(|| self.pair(spot), |difference| difference.spots);
        let mut arguments = match pair.map(|spot| spot.map(|it| describer.frame(&view[it]))) {
            [Some(before), Some(after)] => differing_arguments([&before, &after]),
            _ => Vec::new(),
        };
        arguments.truncate(MAX_ARGUMENTS);
        let values = arguments.iter_mut().flat_map(|(_, values)| values).flatten();
        values.for_each(|value| *value = args::shortened(std::mem::take(value)));

        let forest = view.frames(spot.track);
        let upwards = std::iter::successors(Some(spot.frame), |&id| forest.parent(id));
        let paired = upwards.map(|frame| self.pair(Spot { frame, ..spot }));
        let paired: Vec<[Spot; 2]> =
            paired.filter_map(|[before, after]| Some([before?, after?])).collect();
        let enclosing = &paired[usize::from(self.partner(spot).is_some())..];
        let shown =
            enclosing.iter().enumerate().filter(|&(at, _)| at < 2 || at + 1 == enclosing.len());
        let lengths =
            |(_, &pair): (_, &[Spot; 2])| (self.name(pair[1]), pair.map(|it| view[it].duration()));
        let stem = view.trace().stem(view[spot].label());
        let origin = vocabulary::origin(view.origin(spot));
        let row =
            self.names.iter().find(|row| row.stem == stem && row.change.function.origin == origin);
        Contrast {
            frames: pair.map(|spot| spot.map(|it| self.counterpart(it))),
            change: difference.map(|difference| self.line(difference, describer)),
            arguments,
            around: shown.rev().map(lengths).collect(),
            largest: self.largest_change(&paired),
            namesakes: row
                .map(|row| row.change.movement)
                .filter(|it| it.of(Measure::Count) != [1, 1]),
        }
    }

    pub(super) fn line(&self, difference: &Difference, describer: &mut Describer) -> ChangeLine {
        let Spot { track, frame, .. } = self.portion.view.original(difference.spot());
        let frames = &self.portion.view.trace().tracks()[track as usize].frames;
        difference.line(&self.portion, describer, || {
            Addresses::new(frames, self.portion.labels()).of(frame).path.to_owned()
        })
    }

    fn name(&self, spot: Spot) -> String {
        self.portion.labels().name(self.portion.view[spot].label()).to_owned()
    }

    fn self_time(&self, spot: Spot) -> i64 {
        self.portion.view.self_time(spot).unwrap_or(0)
    }

    fn counterpart(&self, spot: Spot) -> Counterpart {
        let view = &self.portion.view;
        Counterpart {
            spot: spots::for_page(view, spot),
            start: view[spot].window().start - view.extent().start,
            duration: view[spot].duration(),
            self_time: self.self_time(spot),
            outcome: self
                .portion
                .labels()
                .traits(view[spot].label())
                .outcome
                .map(vocabulary::outcome),
        }
    }

    /// `paired` goes from the innermost outwards.
    fn largest_change(&self, paired: &[[Spot; 2]]) -> Option<(String, String, [i64; 2])> {
        let view = &self.portion.view;
        let subtree = |spot: Spot| view.frames(spot.track).subtree(spot.frame);
        let is_small =
            |&spot: &Spot| subtree(spot).map(|row| row.len()).sum::<usize>() <= MAX_SEARCHED_FRAMES;
        let within =
            paired[paired.partition_point(|pair| pair.iter().all(is_small)).checked_sub(1)?];
        let mut self_times: HashMap<NameId, [i64; 2]> = HashMap::new();
        for (side, root) in within.into_iter().enumerate() {
            let forest = view.frames(root.track);
            for frame in subtree(root).flatten() {
                self_times.entry(view.trace().stem(forest[frame].label())).or_default()[side] +=
                    self.self_time(Spot { frame, ..root });
            }
        }
        let moved = self_times.into_iter().filter(|(_, [before, after])| before != after);
        let (name, times) =
            moved.max_by_key(|(name, [before, after])| (before.abs_diff(*after), name.index()))?;
        Some((self.name(within[1]), self.portion.labels().text(name).to_owned(), times))
    }
}
