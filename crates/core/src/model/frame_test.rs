//! A test of frames that is made of tables, so that trying it on a frame takes a few lookups.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::forest::Frame;
use super::frame_key::FrameKey;
use super::label::{LabelId, Labels};
use crate::store::Column;

#[derive(Clone, Debug)]
pub enum FrameTest {
    /// Indexed by label.
    Label(Vec<bool>),
    /// Indexed by the key's number.
    Key(FrameKey, Vec<bool>),
    /// Whether each of the column's texts passes. A frame passes if either of its events does.
    Text(Arc<Column>, Vec<bool>),
    /// The indexes of events.
    Event(HashSet<usize>),
    Duration(RangeInclusive<i64>),
    Not(Box<FrameTest>),
    Any(Vec<FrameTest>),
    All(Vec<FrameTest>),
}

impl FrameTest {
    pub const NEVER: FrameTest = FrameTest::Any(Vec::new());

    pub fn of_labels(labels: &Labels, test: impl FnMut(LabelId) -> bool) -> FrameTest {
        FrameTest::Label(labels.iter().map(test).collect())
    }

    /// Passes a frame if any of the tests does. It leaves out those whose tables pass nothing, and
    /// gives `None` if none is left.
    pub fn any_possible(mut tests: Vec<FrameTest>) -> Option<FrameTest> {
        tests.retain(|test| match test {
            FrameTest::Label(verdicts)
            | FrameTest::Key(_, verdicts)
            | FrameTest::Text(_, verdicts) => verdicts.contains(&true),
            FrameTest::Event(events) => !events.is_empty(),
            _ => true,
        });
        (!tests.is_empty()).then_some(FrameTest::Any(tests))
    }

    #[inline]
    pub fn passes(&self, track: u32, frame: &Frame) -> bool {
        match self {
            FrameTest::Label(labels) => labels[frame.label.index()],
            FrameTest::Key(key, verdicts) => verdicts[key.of(track, frame) as usize],
            FrameTest::Text(column, texts) => {
                frame.events().any(|it| texts[column.get(it) as usize])
            }
            FrameTest::Event(events) => frame.events().any(|it| events.contains(&it.index())),
            FrameTest::Duration(range) => range.contains(&frame.duration()),
            FrameTest::Not(test) => !test.passes(track, frame),
            FrameTest::Any(tests) => tests.iter().any(|test| test.passes(track, frame)),
            FrameTest::All(tests) => tests.iter().all(|test| test.passes(track, frame)),
        }
    }

    /// The verdict on every frame with this label, or `None` if that may differ among them.
    pub fn verdict_on(&self, label: LabelId) -> Option<bool> {
        let combined = |tests: &[FrameTest], decisive: bool| {
            let mut verdicts = tests.iter().map(|test| test.verdict_on(label));
            match verdicts.clone().any(|it| it == Some(decisive)) {
                true => Some(decisive),
                false => verdicts.all(|it| it.is_some()).then_some(!decisive),
            }
        };
        match self {
            FrameTest::Label(labels) => Some(labels[label.index()]),
            FrameTest::Key(FrameKey::Label(numbers), verdicts) => {
                Some(verdicts[numbers[label.index()] as usize])
            }
            FrameTest::Not(test) => test.verdict_on(label).map(|it| !it),
            FrameTest::Any(tests) => combined(tests, true),
            FrameTest::All(tests) => combined(tests, false),
            _ => None,
        }
    }

    /// Sets the verdict of each frame that passes, and leaves the others as they are. This is
    /// several times faster than [`Self::passes`] on each frame.
    #[inline(never)]
    pub(crate) fn mark(&self, track: u32, frames: &[Frame], verdicts: &mut [bool]) {
        let own_verdicts = |test: &FrameTest| {
            let mut own = vec![false; frames.len()];
            test.mark(track, frames, &mut own);
            own
        };
        let pairs = frames.iter().zip(verdicts.iter_mut());
        match self {
            FrameTest::Label(labels) => {
                pairs.for_each(|(it, verdict)| *verdict |= labels[it.label.index()])
            }
            FrameTest::Text(column, texts) => pairs.for_each(|(it, verdict)| {
                *verdict |=
                    texts[column.get(it.event) as usize] | texts[column.get(it.end_event) as usize]
            }),
            FrameTest::Not(test) => verdicts
                .iter_mut()
                .zip(own_verdicts(test))
                .for_each(|(verdict, own)| *verdict |= !own),
            FrameTest::Any(tests) => {
                tests.iter().for_each(|test| test.mark(track, frames, verdicts))
            }
            FrameTest::All(tests) => {
                let mut all = vec![true; frames.len()];
                for test in tests {
                    all.iter_mut().zip(own_verdicts(test)).for_each(|(all, own)| *all &= own);
                }
                verdicts.iter_mut().zip(all).for_each(|(verdict, all)| *verdict |= all);
            }
            _ => pairs.for_each(|(it, verdict)| *verdict |= self.passes(track, it)),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::Trace;
    use crate::testing::{for_seeds, random_column, random_trace};

    fn random_test(trace: &Trace, rng: &mut Rng, depth: u32) -> FrameTest {
        let column = random_column(trace, rng);
        let verdicts = column.texts().map(|_| rng.bool()).collect();
        let inner =
            |rng: &mut Rng| (0..rng.u8(..3)).map(|_| random_test(trace, rng, depth + 1)).collect();
        match rng.u8(..if depth < 3 { 8 } else { 5 }) {
            0 | 1 => FrameTest::of_labels(trace.labels(), |_| rng.bool()),
            2 => FrameTest::Text(column, verdicts),
            3 => FrameTest::Key(FrameKey::Argument(column), verdicts),
            4 => FrameTest::Duration(rng.i64(0..3)..=rng.i64(0..20)),
            5 => FrameTest::Not(random_test(trace, rng, depth + 1).into()),
            6 => FrameTest::Any(inner(rng)),
            _ => FrameTest::All(inner(rng)),
        }
    }

    #[test]
    fn a_run_of_frames_and_a_label_get_the_verdicts_of_each_frame() {
        for_seeds(500, |rng| {
            let trace = random_trace(rng);
            let test = random_test(&trace, rng, 0);
            let frames = Vec::from_iter(trace.tracks()[0].frames.frames().copied());
            let mut verdicts = vec![false; frames.len()];
            test.mark(0, &frames, &mut verdicts);
            for (frame, verdict) in frames.iter().zip(verdicts) {
                assert_eq!(verdict, test.passes(0, frame));
                assert_ne!(test.verdict_on(frame.label), Some(!verdict));
            }
        });
    }
}
