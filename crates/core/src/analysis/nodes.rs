//! The nodes of a merged graph, and how members are grouped by name into sibling nodes.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::call_tree::CallTree;
use super::members::{Contribution, MemberSource, NodeMember};
use crate::model::label::{LabelAttrs, NameId};
use crate::store::Blocks;

/// Meaningful only for the graph that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub u32);

#[derive(Debug)]
pub struct Node {
    pub name: NameId,
    pub attrs: LabelAttrs,
    pub parent: Option<NodeId>,
    pub depth: u32,
    pub start: i64,
    pub width: i64,
    /// The number of merged frames. In a callers or bottom-up graph, it counts the frames that the
    /// graph started from, not their callers.
    pub count: u32,
    /// In a top-down graph of two runs: the first run's share of `width` and `count`.
    width_before: i64,
    count_before: u32,
    pub(super) below: Expansion,
}

/// A node's count and times in one of two compared runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeStats {
    pub count: u32,
    pub total: i64,
    pub self_time: i64,
}

#[derive(Debug)]
pub(super) enum Expansion {
    /// The members are not collected yet. This is a root of a callers or bottom-up graph, and its
    /// members are the call tree's stacks with the node's name.
    Ungathered,
    Members(Blocks<NodeMember>),
    /// The child nodes, and the time in children that are under the minimum duration.
    Children(Range<u32>, i64),
}

impl Node {
    /// The node's width in each of two compared runs.
    pub fn widths(&self) -> [i64; 2] {
        [self.width_before, self.width - self.width_before]
    }

    pub fn counts(&self) -> [u32; 2] {
        [self.count_before, self.count - self.count_before]
    }

    pub(super) fn known_children(&self) -> Range<u32> {
        if let Expansion::Children(children, _) = &self.below { children.clone() } else { 0..0 }
    }

    pub(super) fn shows_in(&self, window: &Range<i64>) -> bool {
        self.width > 0 && self.start <= window.end && self.end() >= window.start
    }

    pub(super) fn end(&self) -> i64 {
        self.start.saturating_add(self.width)
    }
}

/// Builds the children of one node by grouping members by name.
#[derive(Default)]
pub(super) struct ChildrenBuilder {
    nodes: Vec<Node>,
    places: HashMap<NameId, usize>,
}

impl ChildrenBuilder {
    pub(super) fn add(&mut self, source: &MemberSource, member: NodeMember) {
        match &mut self.accumulate(source.contribution(member)).below {
            Expansion::Members(members) => members.push(member),
            below => {
                let mut members = Blocks::default();
                members.push(member);
                *below = Expansion::Members(members);
            }
        }
    }

    pub(super) fn add_frames(
        &mut self,
        source: &MemberSource,
        track: u32,
        row: u32,
        range: Range<usize>,
    ) {
        source.frames(track, row, range, |root| {
            if source.leads_to_any(root) {
                self.add(source, root);
            }
        });
    }

    /// Adds the stacks' weights without storing members, since most roots are never expanded.
    #[inline(never)]
    pub(super) fn weigh_stacks(&mut self, tree: &CallTree, stacks: Range<usize>) {
        for stack in stacks.map(|at| &tree.stacks[at]).filter(|stack| stack.count > 0) {
            self.accumulate(Contribution {
                name: stack.name,
                attrs: stack.attrs,
                count: stack.count,
                width: stack.weight,
                is_before: false,
            });
        }
    }

    #[inline(always)]
    fn accumulate(
        &mut self,
        Contribution { name, attrs, count, width, is_before }: Contribution,
    ) -> &mut Node {
        let place = match self.places.get(&name) {
            Some(&place) => place,
            None => self.insert_node(name, attrs),
        };
        let node = &mut self.nodes[place];
        node.width = node.width.saturating_add(width);
        node.count += count;
        if is_before {
            node.width_before = node.width_before.saturating_add(width);
            node.count_before += count;
        }
        node.attrs = node.attrs.merged(attrs);
        node
    }

    fn insert_node(&mut self, name: NameId, attrs: LabelAttrs) -> usize {
        self.places.insert(name, self.nodes.len());
        self.nodes.push(Node {
            name,
            attrs,
            parent: None,
            depth: 0,
            start: 0,
            width: 0,
            count: 0,
            width_before: 0,
            count_before: 0,
            below: Expansion::Ungathered,
        });
        self.nodes.len() - 1
    }

    /// Appends the children to `nodes`, widest first, and returns their indexes. Ties are ordered
    /// by name id.
    pub(super) fn finish(mut self, parent: Option<NodeId>, nodes: &mut Blocks<Node>) -> Range<u32> {
        self.nodes.sort_unstable_by_key(|node| (Reverse(node.width), node.name.index()));
        let above = parent.map(|parent| &nodes[parent.0 as usize]);
        let (depth, mut start) = above.map_or((0, 0), |above| (above.depth + 1, above.start));
        let first = nodes.len() as u32;
        for node in self.nodes {
            let node = Node { parent, depth, start, ..node };
            start = node.end();
            nodes.push(node);
        }
        first..nodes.len() as u32
    }
}
