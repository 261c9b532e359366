//! Gives a small number to each combination of the values of several keys.

use foldhash::HashMap;

use crate::model::frame_key::FrameKey;
use crate::model::label::LabelId;
use crate::store::EventId;

/// What a [`FrameKey`] looks at: a frame's track, its label and its two events.
pub(super) type KeyInput = (u32, LabelId, [EventId; 2]);

type PairNumbers = HashMap<(u32, u32), u32>;

#[derive(Debug)]
pub(super) struct GroupNumbers {
    first: FrameKey,
    /// Each further key, with the number for each pair of a number so far and the key's value.
    others: Vec<(FrameKey, PairNumbers)>,
}

impl GroupNumbers {
    /// There must be at least one key.
    pub(super) fn new(keys: &[FrameKey]) -> GroupNumbers {
        let others = keys[1..].iter().map(|key| (key.clone(), HashMap::default()));
        GroupNumbers { first: keys[0].clone(), others: others.collect() }
    }

    #[inline(always)]
    pub(super) fn intern(&mut self, (track, label, events): KeyInput) -> usize {
        let mut number = self.first.of_parts(track, label, events);
        for (key, numbers) in &mut self.others {
            let fresh = numbers.len() as u32;
            number = *numbers.entry((number, key.of_parts(track, label, events))).or_insert(fresh);
        }
        number as usize
    }

    #[inline(always)]
    pub(super) fn find(&self, (track, label, events): KeyInput) -> Option<usize> {
        let mut number = self.first.of_parts(track, label, events);
        for (key, numbers) in &self.others {
            number = *numbers.get(&(number, key.of_parts(track, label, events)))?;
        }
        Some(number as usize)
    }

    /// The value of the last key.
    pub(super) fn last_value(&self, (track, label, events): KeyInput) -> u32 {
        self.others.last().map_or(&self.first, |it| &it.0).of_parts(track, label, events)
    }
}
