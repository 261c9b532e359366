//! A merged flame graph, sorted heaviest first, whose nodes are computed lazily.
//!
//! Millions of frames can make tens of millions of nodes, nearly all far thinner than a pixel. So a
//! node keeps its members (the frames or stacks merged into it), and groups them into child nodes
//! only when it is first wide enough to see. A node's position never changes.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::NodeStats;
use super::call_tree::CallTree;
use super::members::{MemberSource, NodeMember};
use super::nodes::{ChildrenBuilder, Expansion, Node, NodeId};
use super::scope::ResolvedScope;
use crate::coop::{YIELD_INTERVAL, pause};
use crate::model::trace::Origin;
use crate::store::Blocks;

/// The depth limit of a callers graph, where each level costs a pass over the stacks.
const MAX_CALLER_LEVELS: u32 = 1000;

/// The members to expand in one call of [`Graph::prepare`]: a few display refreshes of work.
const MEMBERS_AT_ONCE: usize = if cfg!(test) { 1 } else { 1 << 19 };

/// The most nodes that [`Graph::beside`] visits before it gives up.
const MAX_DETOUR: usize = 10_000;
const ROOTS_AT_ONCE: u32 = 500;

/// A graph of up to this many frames is cheap, so even nodes well under a pixel are expanded.
const FEW_FRAMES: usize = 200_000;
const PARTS_OF_A_PIXEL: i64 = 16;

/// One node, or several thin ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GraphBar {
    pub start: i64,
    pub end: i64,
    /// The node shown for the bar: the widest highlighted node, or else the widest node.
    pub node: NodeId,
}

#[derive(Debug)]
pub struct Graph {
    source: MemberSource,
    goes_down: bool,
    rows: u32,
    is_cheap: bool,
    /// Siblings are stored contiguously, from left to right.
    nodes: Blocks<Node>,
    roots: Range<u32>,
}

impl Graph {
    /// Builds the top-down graph, which starts at the root frames of the tracks.
    pub async fn top_down(scope: &ResolvedScope, origin: Origin) -> Graph {
        let mut source = MemberSource::new(scope, Arc::default());
        let (mut builder, mut rows) = (ChildrenBuilder::default(), 0);
        for track in scope.merged_tracks(origin) {
            let forest = scope.filtered.frames(track);
            rows = rows.max(scope.levels(forest));
            if scope.only.is_some() {
                source.find_ancestors(track).await;
            }
            for (number, row) in forest.root_rows().map(|number| (number, forest.row(number))) {
                for slice in slices(scope.inside(row, row.all())) {
                    builder.add_frames(&source, track, number, slice);
                    pause().await;
                }
            }
        }
        Graph::new(source, builder, true, rows)
    }

    /// Builds the callees graph of the function that `tree` was built for.
    pub async fn callees(scope: &ResolvedScope, tree: Arc<CallTree>) -> Graph {
        let (source, mut builder) =
            (MemberSource::new(scope, tree.clone()), ChildrenBuilder::default());
        for slice in slices(0..tree.calls.len()) {
            slice
                .map(|at| tree.calls[at])
                .for_each(|(track, id)| builder.add(&source, NodeMember::Frame(track, id)));
            pause().await;
        }
        Graph::new(source, builder, true, tree.levels_below)
    }

    /// Builds a graph whose children are callers: the callers graph if `tree` was built for one
    /// name, and otherwise the bottom-up graph.
    pub async fn callers(scope: &ResolvedScope, tree: Arc<CallTree>) -> Graph {
        let mut builder = ChildrenBuilder::default();
        for slice in slices(0..tree.stacks.len()) {
            builder.weigh_stacks(&tree, slice);
            pause().await;
        }
        let rows = tree.levels.min(MAX_CALLER_LEVELS);
        Graph::new(MemberSource::new(scope, tree), builder, false, rows)
    }

    fn new(source: MemberSource, builder: ChildrenBuilder, goes_down: bool, rows: u32) -> Graph {
        let is_cheap = source.scope.frame_count() <= FEW_FRAMES;
        let mut nodes = Blocks::default();
        let roots = builder.finish(None, &mut nodes);
        Graph { source, goes_down, rows, is_cheap, nodes, roots }
    }

    pub fn width(&self) -> i64 {
        self.roots.clone().last().map_or(0, |last| self[NodeId(last)].end())
    }

    /// Whether the graph is restricted by [`ResolvedScope::only`].
    pub fn is_restricted(&self) -> bool {
        self.source.scope.only.is_some()
    }

    pub fn row_count(&self) -> u32 {
        self.rows
    }

    /// Returns `None` in a callers or bottom-up graph.
    pub fn self_time(&mut self, id: NodeId) -> Option<i64> {
        if !self.goes_down {
            return None;
        }
        let (children, left_out) = self.expand(id);
        let called =
            children.map(|child| self[NodeId(child)].width).fold(left_out, i64::saturating_add);
        Some(self[id].width - called)
    }

    /// The node's numbers in each of two compared runs. Valid only in a top-down graph with no
    /// minimum duration.
    pub fn sides(&mut self, id: NodeId) -> [NodeStats; 2] {
        let children = self.expand(id).0;
        [0, 1].map(|side| {
            let called = children.clone().map(|child| self[NodeId(child)].widths()[side]);
            let (count, total) = (self[id].counts()[side], self[id].widths()[side]);
            NodeStats { count, total, self_time: total - called.fold(0, i64::saturating_add) }
        })
    }

    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0 as usize)
    }

    /// The children of `parent` from left to right, or the roots if `parent` is `None`.
    pub fn children(
        &mut self,
        parent: Option<NodeId>,
    ) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        parent.map_or(self.roots.clone(), |parent| self.expand(parent).0).map(NodeId)
    }

    /// The nearest node of the same depth to the right or left, under any parent. Gives up if that
    /// node is thousands of shallower nodes away, because each must be expanded on the way.
    pub fn beside(&mut self, id: NodeId, rightwards: bool) -> Option<NodeId> {
        let (depth, mut at, mut is_fresh) = (self[id].depth, id, false);
        for _ in 0..MAX_DETOUR {
            if is_fresh && self[at].depth == depth {
                return Some(at);
            }
            if is_fresh && matches!(self[at].below, Expansion::Ungathered) {
                // Nearby roots will probably be needed too, and one pass gathers them all.
                let near =
                    at.0.saturating_sub(ROOTS_AT_ONCE)..self.roots.end.min(at.0 + ROOTS_AT_ONCE);
                self.gather(&near.map(NodeId).collect::<Vec<_>>());
            }
            let mut children = is_fresh.then(|| self.children(Some(at))).into_iter().flatten();
            let child = if rightwards { children.next() } else { children.next_back() };
            let next = child.or_else(|| {
                let sibling = NodeId(if rightwards { at.0 + 1 } else { at.0.checked_sub(1)? });
                self.get(sibling).filter(|it| it.parent == self[at].parent).map(|_| sibling)
            });
            (at, is_fresh) = (next.or(self[at].parent)?, next.is_some());
        }
        None
    }

    /// The next or previous node that passes `is_sought`, among the nodes computed so far. Nodes
    /// are ordered by start, then by depth. Wraps around if `from` is `None` or the last match.
    pub fn step(
        &self,
        from: Option<NodeId>,
        forwards: bool,
        is_sought: impl Fn(&Node) -> bool,
    ) -> Option<NodeId> {
        let order = |id: NodeId| {
            let sign = if forwards { 1 } else { -1 };
            (sign * self[id].start, sign * i64::from(self[id].depth))
        };
        let sought = (0..self.nodes.len() as u32)
            .map(NodeId)
            .filter(|&id| self[id].width > 0 && is_sought(&self[id]));
        sought.min_by_key(|&id| (from.is_some_and(|from| order(id) <= order(from)), order(id)))
    }

    /// Expands some of the nodes that [`Self::bars`] needs. Returns true once all are expanded.
    pub fn prepare(&mut self, rows: u32, window: Range<i64>, pixels: u32) -> bool {
        let (mut level, mut work) = (self.children(None).collect::<Vec<_>>(), 0);
        for _ in 1..rows {
            level.retain(|&id| self.should_expand(id, &window, pixels));
            self.gather(&level);
            for &id in &level {
                work += if let Expansion::Members(members) = &self[id].below {
                    members.len()
                } else {
                    0
                };
                self.expand(id);
                if work > MEMBERS_AT_ONCE {
                    return false;
                }
            }
            level = level.into_iter().flat_map(|id| self.children(Some(id))).collect();
        }
        true
    }

    /// The bars of each non-empty row in `rows`, with `window` drawn across `pixels`. A node's
    /// children are omitted if the node is too thin to see or has not been prepared yet.
    pub fn bars(
        &self,
        rows: Range<u32>,
        window: Range<i64>,
        pixels: u32,
        is_highlighted: impl Fn(&Node) -> bool,
    ) -> Vec<Vec<GraphBar>> {
        let bucket_width = 1 << pixel(&window, pixels).ilog2();
        let (mut level, mut bars) =
            (self.roots.clone().map(NodeId).collect::<Vec<_>>(), Vec::new());
        for row in 0..rows.end {
            level.retain(|&id| self[id].shows_in(&window));
            if level.is_empty() {
                break;
            }
            if row >= rows.start {
                bars.push(self.merge_thin(&level, bucket_width, &is_highlighted));
            }
            level.retain(|&id| self.should_expand(id, &window, pixels));
            level =
                level.into_iter().flat_map(|id| self[id].known_children().map(NodeId)).collect();
        }
        bars
    }

    fn should_expand(&self, id: NodeId, window: &Range<i64>, pixels: u32) -> bool {
        let parts = if self.is_cheap { PARTS_OF_A_PIXEL } else { 1 };
        self[id].shows_in(window) && self[id].width >= pixel(window, pixels) / parts
    }

    /// As on the timeline, thin nodes that start in the same grain (about a pixel) share a bar.
    fn merge_thin(
        &self,
        level: &[NodeId],
        bucket_width: i64,
        is_highlighted: impl Fn(&Node) -> bool,
    ) -> Vec<GraphBar> {
        let share_a_bar = |&one: &NodeId, &next: &NodeId| {
            self[next].width < bucket_width
                && self[one].start / bucket_width == self[next].start / bucket_width
        };
        let bar = |ids: &[NodeId]| {
            let node =
                *ids.iter().max_by_key(|&&id| (is_highlighted(&self[id]), self[id].width))?;
            Some(GraphBar { start: self[ids[0]].start, end: self[*ids.last()?].end(), node })
        };
        level.chunk_by(share_a_bar).filter_map(bar).collect()
    }

    fn expand(&mut self, id: NodeId) -> (Range<u32>, i64) {
        self.gather(&[id]);
        let (children, left_out) =
            match std::mem::replace(&mut self.nodes[id.0 as usize].below, Expansion::Ungathered) {
                Expansion::Children(children, left_out) => (children, left_out),
                Expansion::Members(members) if self.goes_down || self[id].depth + 1 < self.rows => {
                    let (source, mut builder) = (&self.source, ChildrenBuilder::default());
                    let left_out = members
                        .drain()
                        .map(|member| source.follow(member, |next| builder.add(source, next)));
                    let left_out = left_out.fold(0, i64::saturating_add);
                    (builder.finish(Some(id), &mut self.nodes), left_out)
                }
                Expansion::Members(_) | Expansion::Ungathered => (0..0, 0),
            };
        self.nodes[id.0 as usize].below = Expansion::Children(children.clone(), left_out);
        (children, left_out)
    }

    /// Finds the members of the nodes in `ids` that have none yet, in one pass over the call tree.
    fn gather(&mut self, ids: &[NodeId]) {
        let lacking: Vec<NodeId> = ids
            .iter()
            .copied()
            .filter(|&id| matches!(self[id].below, Expansion::Ungathered))
            .collect();
        if lacking.is_empty() {
            return;
        }
        let mut places = vec![u32::MAX; self.source.scope.labels().name_count()];
        (0..).zip(&lacking).for_each(|(place, &id)| places[self[id].name.index()] = place);
        let mut found = vec![Blocks::default(); lacking.len()];
        for (number, stack) in (0..).zip(self.source.tree.stacks.iter()) {
            if let Some(members) =
                found.get_mut(places[stack.name.index()] as usize).filter(|_| stack.count > 0)
            {
                members.push(NodeMember::Stack { from: number, at: number });
            }
        }
        for (id, members) in lacking.into_iter().zip(found) {
            self.nodes[id.0 as usize].below = Expansion::Members(members);
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

fn pixel(window: &Range<i64>, pixels: u32) -> i64 {
    (window.end.saturating_sub(window.start) / i64::from(pixels.max(1))).max(1)
}

fn slices(all: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(YIELD_INTERVAL).map(move |first| first..all.end.min(first + YIELD_INTERVAL))
}

#[cfg(test)]
mod tests {
    use foldhash::HashMap;

    use super::*;
    use crate::coop::block_on;
    use crate::model::label::NameId;
    use crate::testing::{NaiveCall, for_seeds, naive_calls, random_scope, thread, whole};

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Growth {
        Callees,
        Callers,
        BottomUp,
    }

    fn graph(scope: &ResolvedScope, growth: Growth, about: Option<NameId>) -> Graph {
        let labels = scope.labels();
        let about =
            about.map(|name| crate::FrameTest::of_labels(labels, |it| labels.name_id(it) == name));
        let tree = Arc::new(block_on(CallTree::of(scope, Origin::Sync, about.as_ref())));
        match (growth, about) {
            (Growth::Callees, None) => block_on(Graph::top_down(scope, Origin::Sync)),
            (Growth::Callees, Some(_)) => block_on(Graph::callees(scope, tree)),
            _ => block_on(Graph::callers(scope, tree)),
        }
    }

    /// The width, count and self time of each path from a root, by listing every frame's stack.
    fn naive(
        calls: &[NaiveCall],
        growth: Growth,
        about: Option<NameId>,
    ) -> HashMap<Vec<NameId>, (i64, u32, i64)> {
        let mut paths: HashMap<Vec<NameId>, (i64, u32, i64)> = HashMap::default();
        for call in calls {
            let Some(self_time) = call.self_time else { continue };
            let Some(top) = call.stack.iter().position(|&name| about.is_none_or(|it| it == name))
            else {
                continue;
            };
            let upwards = (0..call.stack.len())
                .map(|from| call.stack[from..].iter().rev().copied().collect());
            let (through, width): (Vec<Vec<NameId>>, i64) = match growth {
                Growth::Callees => (vec![call.stack[top..].to_vec()], call.duration),
                Growth::Callers if top + 1 < call.stack.len() => continue,
                Growth::Callers => (upwards.collect(), call.duration),
                Growth::BottomUp => (upwards.collect(), self_time),
            };
            for path in through {
                let sums = paths.entry(path).or_default();
                *sums = (
                    sums.0 + width,
                    sums.1 + 1,
                    sums.2 + if growth == Growth::Callees { self_time } else { 0 },
                );
            }
        }
        paths
    }

    #[test]
    fn agrees_with_listing_every_stack() {
        for_seeds(300, |rng| {
            let scope = random_scope(rng);
            let (calls, name) = (naive_calls(&scope), scope.labels().find_name("a"));
            for (growth, about) in [
                (Growth::Callees, None),
                (Growth::BottomUp, None),
                (Growth::Callees, name),
                (Growth::Callers, name),
            ]
            .into_iter()
            .take(if name.is_some() { 4 } else { 2 })
            {
                let (mut graph, mut found) = (graph(&scope, growth, about), HashMap::default());
                let mut pending = vec![(None, Vec::new())];
                while let Some((parent, path)) = pending.pop() {
                    let (mut start, mut room) =
                        parent.map_or((0, i64::MAX), |id| (graph[id].start, graph[id].width));
                    let mut widest = room;
                    for id in graph.children(parent) {
                        let self_time = graph.self_time(id).unwrap_or(0);
                        let (node, path) = (&graph[id], [&path[..], &[graph[id].name]].concat());
                        assert!(node.start == start && node.width <= widest.min(room));
                        (start, room, widest) = (node.end(), room - node.width, node.width);
                        found.insert(path.clone(), (node.width, node.count, self_time));
                        pending.push((Some(id), path));
                    }
                }
                for row in 0..graph.row_count() {
                    let mut level: Vec<NodeId> = graph.children(None).collect();
                    (0..row).for_each(|_| {
                        level = level.iter().flat_map(|&id| graph.children(Some(id))).collect()
                    });
                    for (at, &id) in level.iter().enumerate() {
                        assert_eq!(graph.beside(id, true), level.get(at + 1).copied());
                        assert_eq!(graph.beside(id, false), level[..at].last().copied());
                    }
                }
                assert_eq!(
                    found.keys().map(Vec::len).max().unwrap_or(0),
                    graph.row_count() as usize
                );
                assert_eq!(found, naive(&calls, growth, about), "{growth:?} {about:?}");
            }
        });
    }

    #[test]
    fn thin_nodes_share_a_bar_that_shows_a_match() {
        let scope =
            whole(thread(&[("a", 0, 64), ("b", 0, 3), ("c", 3, 5), ("d", 5, 6), ("e", 70, 71)]));
        let (mut graph, labels) = (graph(&scope, Growth::Callees, None), scope.labels());
        let mut sketch = |rows: Range<u32>, window: Range<i64>, sought| {
            while !graph.prepare(rows.end, window.clone(), 4) {}
            let bars =
                graph.bars(rows, window, 4, |node| labels.text(node.name) == sought).concat();
            let word = |bar: &GraphBar| {
                format!("{}[{},{})", labels.text(graph[bar.node].name), bar.start, bar.end)
            };
            bars.iter().map(word).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(sketch(0..9, 0..65, ""), "a[0,64) e[64,65) b[0,6)");
        assert_eq!(sketch(1..2, 0..65, "d"), "d[0,6)");
        assert_eq!(sketch(1..2, 4..8, ""), "c[3,5) d[5,6)");
    }
}
