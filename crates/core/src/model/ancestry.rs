//! The ancestors of one frame after another. Frames that are near each other share most of theirs.

use super::forest::{Forest, FrameId};

#[derive(Debug, Default)]
pub struct Ancestry {
    path: Vec<FrameId>,
}

impl Ancestry {
    /// Makes `frame` the end of the path. Returns how many frames of the old path remain in it.
    /// Every call must be with the same forest.
    pub fn move_to(&mut self, forest: &Forest, frame: FrameId) -> usize {
        let unknown = FrameId { row: u32::MAX, index: 0 };
        self.path.resize(forest.depth(frame) as usize + 1, unknown);
        let mut next = Some(frame);
        while let Some(id) = next {
            let depth = forest.depth(id) as usize;
            if std::mem::replace(&mut self.path[depth], id) == id {
                return depth + 1;
            }
            next = forest.parent(id);
        }
        0
    }

    /// From the root down.
    pub fn path(&self) -> &[FrameId] {
        &self.path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{all_frames, for_seeds, random_trace};

    #[test]
    fn agrees_with_following_each_frames_parents() {
        for_seeds(100, |rng| {
            for forest in random_trace(rng).tracks().iter().map(|it| &it.frames) {
                let (mut ancestry, mut frames) = (Ancestry::default(), all_frames(forest));
                rng.shuffle(&mut frames);
                for frame in frames {
                    let (old, kept) = (ancestry.path.clone(), ancestry.move_to(forest, frame));
                    let upwards = std::iter::successors(Some(frame), |&it| forest.parent(it));
                    assert!(upwards.eq(ancestry.path().iter().rev().copied()));
                    assert_eq!(
                        kept,
                        old.iter().zip(ancestry.path()).take_while(|(a, b)| a == b).count()
                    );
                }
            }
        });
    }
}
