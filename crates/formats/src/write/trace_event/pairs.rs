//! Finds the frames that must be written as `B` and `E` pairs. `X` events nest by time alone, which
//! is ambiguous for a zero-length frame at the end of its parent or just before a sibling.

use std::collections::HashSet;

use flamewalk_core::{Forest, FrameId, Walk};

pub(super) fn needed(forest: &Forest, walk: Walk) -> HashSet<FrameId> {
    // `ending` has the frames that end with an empty frame inside them.
    let (mut needed, mut ending) = (HashSet::new(), HashSet::new());
    // The current frame's ancestors, each with the empty frames that came just before it.
    let mut open: Vec<(FrameId, Vec<FrameId>)> = Vec::new();
    for (id, depth) in walk.entered() {
        let window = forest[id].window();
        let mut empties = Vec::new();
        if let Some((sibling, earlier)) = open.drain(depth as usize..).next()
            && forest[sibling].window().start == window.start
        {
            empties = earlier;
            empties.push(sibling);
        }
        if window.duration() > 0 && !empties.is_empty() {
            needed.extend(empties.drain(..).chain([id]));
        }
        let ancestors = open.iter().rev().map(|&(ancestor, _)| ancestor);
        for ancestor in ancestors.take_while(|&it| forest[it].window().end == window.start) {
            needed.insert(id);
            // If this ancestor is already in the set, so are the ancestors above it.
            if !ending.insert(ancestor) {
                break;
            }
        }
        open.push((id, empties));
    }
    needed.extend(ending);
    needed
}
