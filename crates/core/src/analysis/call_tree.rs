//! A scope's calls, summed by call stack, as input for the callers and bottom-up graphs. Those
//! graphs follow each stack up to its root, and there are usually far fewer stacks than calls.
//!
//! Stacks are deduplicated only through a small table of recently seen stacks, because a lookup
//! among millions would miss the CPU cache every time. So a rare stack may be in the tree more than
//! once. That costs a graph a little time, and changes none of its numbers.

use super::scope::ResolvedScope;
use super::sweep::Call;
use crate::coop::join_all;
use crate::model::forest::FrameId;
use crate::model::frame_test::FrameTest;
use crate::model::label::{Flags, LabelAttrs, Labels, NameId};
use crate::model::trace::Origin;
use crate::store::Blocks;

/// The table of recent stacks has `1 << RECENT_BITS` slots.
const RECENT_BITS: u32 = if cfg!(test) { 2 } else { 14 };

/// The parent of a root.
const NO_PARENT: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Stack {
    pub(super) name: NameId,
    pub(super) attrs: LabelAttrs,
    parent: u32,
    pub(super) count: u32,
    /// Self time, or total time if the tree was built for one function.
    pub(super) weight: i64,
}

#[derive(Debug, Default)]
pub struct CallTree {
    pub(super) stacks: Blocks<Stack>,
    /// The number of frames in the deepest stack that has a count.
    pub(super) levels: u32,
    /// Set only if the tree was built for one function. `calls` holds the track and id of each
    /// outermost call of that function, and `levels_below` is the height of their tallest subtree.
    pub(super) calls: Blocks<(u32, FrameId)>,
    pub(super) levels_below: u32,
}

impl CallTree {
    /// Builds the tree. If `about` is set, only the outermost calls that pass it are counted: their
    /// callers are stored with no count or weight, and their callees are not stored.
    pub async fn of(scope: &ResolvedScope, origin: Origin, about: Option<&FrameTest>) -> CallTree {
        let parts = scope.parts();
        let trees = join_all(parts.iter().map(|part| CallTree::of_part(part, origin, about))).await;
        trees.into_iter().reduce(CallTree::followed_by).unwrap_or_default()
    }

    /// Adds the tree of later tracks. The stacks that both trees have are not merged.
    fn followed_by(mut self, later: CallTree) -> CallTree {
        let earlier = self.stacks.len() as u32;
        for stack in later.stacks.drain() {
            self.stacks.push(Stack { parent: stack.parent.saturating_add(earlier), ..stack });
        }
        later.calls.drain().for_each(|call| self.calls.push(call));
        self.levels = self.levels.max(later.levels);
        self.levels_below = self.levels_below.max(later.levels_below);
        self
    }

    async fn of_part(scope: &ResolvedScope, origin: Origin, about: Option<&FrameTest>) -> CallTree {
        let mut builder = CallTreeBuilder {
            tree: CallTree::default(),
            scope,
            labels: scope.labels(),
            counted: Vec::new(),
            recent: vec![(NO_PARENT, NameId::NONE, NO_PARENT); 1 << RECENT_BITS],
            steps: Vec::new(),
            open_stacks: Vec::new(),
            inside: None,
        };
        let about = about.map(|test| (test, origin));
        for track in scope.merged_tracks(origin.of_track()) {
            scope.sweep(track, |calls| builder.take(track, calls, about)).await;
        }
        builder.tree
    }

    pub(super) fn parent(&self, stack: u32) -> Option<u32> {
        Some(self.stacks[stack as usize].parent).filter(|&parent| parent != NO_PARENT)
    }
}

struct CallTreeBuilder<'a> {
    tree: CallTree,
    scope: &'a ResolvedScope,
    labels: &'a Labels,
    /// A cache from (parent stack, name) to the index of the child stack.
    recent: Vec<(u32, NameId, u32)>,
    /// The stacks from the root down to the current call. Entries are added only when needed.
    open_stacks: Vec<u32>,
    /// When summing self times: whether each call in `open_stacks` is counted.
    counted: Vec<bool>,
    /// Used only when building for one function. `steps` is the path from the root to the current call,
    /// and `inside` is the depth of the enclosing call of that function, if any.
    steps: Vec<(NameId, LabelAttrs)>,
    inside: Option<u32>,
}

impl CallTreeBuilder<'_> {
    #[inline(never)]
    fn take(&mut self, track: u32, calls: &[Call], about: Option<(&FrameTest, Origin)>) {
        match about {
            None => calls
                .iter()
                .filter(|it| it.is_work)
                .for_each(|call| self.add_self_time(track, call)),
            Some(sought) => {
                calls.iter().for_each(|call| self.add_if_outermost(track, call, sought))
            }
        }
    }

    fn add_self_time(&mut self, track: u32, call: &Call) {
        self.open_stacks.truncate(call.work_depth as usize);
        self.counted.truncate(call.work_depth as usize);
        if let (Some(&parent), Some(true)) = (self.open_stacks.last(), self.counted.last()) {
            let parent = &mut self.tree.stacks[parent as usize];
            parent.weight = parent.weight.saturating_sub(call.duration);
        }
        if call.is_left_out {
            return;
        }
        if *self.counted.push_mut(self.scope.counts(track, call.frame)) {
            self.count(call);
        } else {
            self.descend((self.labels.name_id(call.label), self.labels.attrs(call.label)));
        }
    }

    fn add_if_outermost(
        &mut self,
        track: u32,
        call: &Call,
        (sought, origin): (&FrameTest, Origin),
    ) {
        if call.is_left_out {
            return;
        }
        self.inside = self.inside.filter(|&depth| depth < call.depth);
        if self.inside.is_none() {
            let (name, depth) = (self.labels.name_id(call.label), call.depth as usize);
            self.open_stacks.truncate(depth);
            self.steps.truncate(depth);
            let passes = match sought {
                FrameTest::Label(labels) => labels[call.label.index()],
                _ => sought.passes(track, &self.scope.filtered.frames(track)[call.frame]),
            };
            if !passes
                || origin.of_track().of_frame(self.labels, call.label) != origin
                || !self.scope.counts(track, call.frame)
            {
                return self.steps.push((name, self.labels.attrs(call.label)));
            }
            (self.open_stacks.len()..depth).for_each(|above| _ = self.descend(self.steps[above]));
            self.count(call);
            self.tree.calls.push((track, call.frame));
        }
        let outermost = *self.inside.get_or_insert(call.depth);
        self.tree.levels_below = self.tree.levels_below.max(call.depth - outermost + 1);
    }

    #[inline(always)]
    fn count(&mut self, call: &Call) {
        let mut attrs = self.labels.attrs(call.label);
        if self.scope.only.is_some() {
            attrs.flags |= Flags::MATCHED;
        }
        self.tree.levels = self.tree.levels.max(self.open_stacks.len() as u32 + 1);
        let stack = self.descend((self.labels.name_id(call.label), attrs));
        stack.count += 1;
        stack.attrs = stack.attrs.merged(attrs);
        stack.weight = stack.weight.saturating_add(call.duration);
    }

    /// Pushes the child stack with this name onto `open_stacks`, and returns that stack.
    #[inline(always)]
    fn descend(&mut self, (name, attrs): (NameId, LabelAttrs)) -> &mut Stack {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let (parent, stacks) =
            (self.open_stacks.last().copied().unwrap_or(NO_PARENT), &mut self.tree.stacks);
        let hash = (u64::from(parent) << 32 | name.index() as u64).wrapping_mul(GOLDEN_RATIO);
        let recent = &mut self.recent[(hash >> (64 - RECENT_BITS)) as usize];
        if (recent.0, recent.1) != (parent, name) {
            *recent = (parent, name, stacks.len() as u32);
            stacks.push(Stack { name, attrs, parent, count: 0, weight: 0 });
        }
        &mut stacks[*self.open_stacks.push_mut(recent.2) as usize]
    }
}
