//! One node for each distinct stack of names. Every merged graph is grown from this.

use foldhash::HashMap;

use super::portion::{Call, Portion};
use crate::label::{NameId, Traits};
use crate::store::Blocks;
use crate::trace::Origin;

/// At 40 bytes each, these fit in a browser beside the 50 million events that it takes to have them.
pub const MAX_STACKS: usize = 30_000_000;

/// Stands for no stack.
const NONE: u32 = u32::MAX;

/// A stack's first few children are looked for in its list, which is mostly in the cache. Only the
/// rest go in a hash table, where every lookup is a miss.
const LISTED: usize = if cfg!(test) { 2 } else { 8 };

#[derive(Debug)]
pub(super) struct Stack {
    pub(super) name: NameId,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    pub(super) count: u32,
    pub(super) traits: Traits,
    pub(super) total: i64,
    pub(super) self_time: i64,
}

#[derive(Debug)]
pub struct CallTree {
    /// The first is above the roots, and has no name of its own.
    stacks: Blocks<Stack>,
    unlisted: HashMap<(u32, NameId), u32>,
    /// The roots or, in a tree about one name, its outermost stacks.
    pub(super) tops: Vec<u32>,
    /// The most levels from a root down to a top, and from a top down to a leaf, ends included.
    pub(super) levels_above: u32,
    pub(super) levels_below: u32,
}

impl CallTree {
    /// Overflow tracks stay out. With `about`, only the calls of that name and what is inside them
    /// are counted; the stacks above them have a name and no figures.
    pub async fn of(portion: &Portion, origin: Origin, about: Option<NameId>) -> CallTree {
        let mut tree = CallTree {
            stacks: Blocks::default(),
            unlisted: HashMap::default(),
            tops: Vec::new(),
            levels_above: 0,
            levels_below: 0,
        };
        tree.stacks.push(Stack::new(NameId::NONE, NONE, Traits::default()));
        let (labels, mut trail) = (portion.labels(), Trail::default());
        for (index, track) in portion.tracks() {
            if track.origin() == origin && track.has_self_time() {
                let add = |call: Call| {
                    let step = (labels.name_id(call.label), labels.traits(call.label));
                    if tree.is_whole() {
                        tree.add(&mut trail, step, call, about);
                    }
                };
                portion.sweep(index, add).await;
            }
        }
        tree.unlisted = HashMap::default();
        tree
    }

    /// If not, it stopped at [`MAX_STACKS`] and its figures are short.
    pub fn is_whole(&self) -> bool {
        self.len() <= MAX_STACKS
    }

    /// Stacks are numbered from 1 to this.
    pub(super) fn len(&self) -> usize {
        self.stacks.len() - 1
    }

    #[inline]
    pub(super) fn stack(&self, stack: u32) -> &Stack {
        &self.stacks[stack as usize]
    }

    pub(super) fn parent(&self, stack: u32) -> Option<u32> {
        Some(self.stack(stack).parent).filter(|&parent| parent > 0)
    }

    pub(super) fn children(&self, stack: u32) -> impl Iterator<Item = u32> {
        let some = |stack: u32| (stack != NONE).then_some(stack);
        std::iter::successors(some(self.stack(stack).first_child), move |&child| {
            some(self.stack(child).next_sibling)
        })
    }

    #[inline]
    fn add(
        &mut self,
        trail: &mut Trail,
        step: (NameId, Traits),
        call: Call,
        about: Option<NameId>,
    ) {
        trail.steps.truncate(call.depth);
        trail.steps.push(step);
        trail.stacks.truncate(call.depth);
        trail.top = trail.top.filter(|&top| top < call.depth);
        let is_top = trail.top.is_none() && about.is_none_or(|name| name == step.0);
        if is_top {
            trail.top = Some(call.depth);
        }
        let Some(top) = trail.top else { return };
        for &step in &trail.steps[trail.stacks.len()..] {
            trail.stacks.push(self.child(trail.stacks.last().copied().unwrap_or(0), step));
        }
        let number = trail.stacks[call.depth];
        let stack = &mut self.stacks[number as usize];
        if stack.count == 0 {
            self.tops.extend(is_top.then_some(number));
            self.levels_above = self.levels_above.max(top as u32 + 1);
            self.levels_below = self.levels_below.max((call.depth - top) as u32 + 1);
        }
        stack.count += 1;
        stack.traits = stack.traits.merged(step.1);
        stack.total = stack.total.saturating_add(call.duration);
        stack.self_time = stack.self_time.saturating_add(call.self_time);
    }

    /// Makes it if it is new.
    #[inline]
    fn child(&mut self, parent: u32, (name, traits): (NameId, Traits)) -> u32 {
        let (mut last, mut next, mut seen) = (NONE, self.stack(parent).first_child, 0);
        while next != NONE && seen < LISTED {
            let child = self.stack(next);
            if child.name == name {
                return next;
            }
            (last, next, seen) = (next, child.next_sibling, seen + 1);
        }
        let fresh = self.stacks.len() as u32;
        if seen == LISTED {
            let found = *self.unlisted.entry((parent, name)).or_insert(fresh);
            if found != fresh {
                return found;
            }
        }
        match last {
            NONE => self.stacks[parent as usize].first_child = fresh,
            _ => self.stacks[last as usize].next_sibling = fresh,
        }
        self.stacks.push(Stack { next_sibling: next, ..Stack::new(name, parent, traits) });
        fresh
    }
}

impl Stack {
    fn new(name: NameId, parent: u32, traits: Traits) -> Stack {
        Stack {
            name,
            parent,
            first_child: NONE,
            next_sibling: NONE,
            count: 0,
            traits,
            total: 0,
            self_time: 0,
        }
    }
}

/// The way down to the frame that a sweep is at.
#[derive(Default)]
struct Trail {
    steps: Vec<(NameId, Traits)>,
    /// The stack of each step, as far as one has been needed.
    stacks: Vec<u32>,
    /// The depth of the top that the frame is in, if any.
    top: Option<usize>,
}
