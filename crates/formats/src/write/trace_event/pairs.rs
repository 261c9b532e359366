//! Which frames must be written as a begin and an end. As `X` events, frames nest by their times
//! alone, and that cannot place an empty frame at the end of its parent, or just before a sibling.

use std::collections::HashSet;

use flamewalk_core::{Forest, FrameId, Walk};

pub(super) fn needed(forest: &Forest, walk: Walk) -> HashSet<FrameId> {
    // `ending` has the frames that end with an empty frame inside them.
    let (mut needed, mut ending) = (HashSet::new(), HashSet::new());
    // The ancestors of the frame in hand, each with the empty frames that came just before it.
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
            // Those above it are needed already if it has had such a child before.
            if !ending.insert(ancestor) {
                break;
            }
        }
        open.push((id, empties));
    }
    needed.extend(ending);
    needed
}
