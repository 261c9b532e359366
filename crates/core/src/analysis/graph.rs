//! A merged flame graph, heaviest first, that is worked out only as far as someone looks.
//!
//! Turned upside down, a tree of a million stacks is a graph of tens of millions of nodes, nearly
//! all far thinner than a pixel. So a node keeps the stacks that pass through it, and sorts them
//! into children when it is first wide enough to matter. Its own place never changes.

use std::cmp::Reverse;
use std::ops::{Index, Range};
use std::sync::Arc;

use foldhash::HashMap;

use super::call_tree::CallTree;
use crate::label::{NameId, Traits};
use crate::slices::{SLICE, pause};
use crate::store::Blocks;

/// Each level of callers costs a pass over the stacks, so a graph of them stops here.
const MAX_CALLER_LEVELS: u32 = 1000;

const MAX_DETOUR: usize = 20_000;

/// A graph of up to this many stacks is cheap, so it is broken down well below a pixel.
const FEW_STACKS: usize = 100_000;
const PARTS_OF_A_PIXEL: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// From the tree's tops to what they call.
    Callees,
    /// From the tree's tops to what calls them. Widths are the tops' total time.
    Callers,
    /// From every stack to what calls it. Widths are self time.
    BottomUp,
}

/// Meaningful only for the graph that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub u32);

#[derive(Debug)]
pub struct Node {
    pub name: NameId,
    pub traits: Traits,
    pub parent: Option<NodeId>,
    pub depth: u32,
    pub start: i64,
    pub width: i64,
    /// Towards callers, these are of the frames that the graph started from.
    pub count: u32,
    pub self_time: i64,
    /// Emptied when `children` is worked out.
    strands: Vec<Strand>,
    children: Range<u32>,
}

/// A stack on its way through the graph.
#[derive(Clone, Copy, Debug)]
struct Strand {
    /// The stack whose figures it carries.
    from: u32,
    /// The stack whose name it has reached.
    at: u32,
}

/// One node, or several thin ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GraphBar {
    pub start: i64,
    pub end: i64,
    /// The widest of those that stand out or, if none does, of all.
    pub node: NodeId,
}

#[derive(Debug)]
pub struct Graph {
    tree: Arc<CallTree>,
    growth: Growth,
    /// Siblings are neighbours, from left to right.
    nodes: Blocks<Node>,
    roots: Range<u32>,
}

impl Graph {
    pub async fn new(tree: Arc<CallTree>, growth: Growth) -> Graph {
        let mut brood = Brood::new(&tree, growth);
        let seeds = if growth == Growth::BottomUp { tree.len() } else { tree.tops.len() };
        for first in (0..seeds).step_by(SLICE) {
            for seed in first..seeds.min(first + SLICE) {
                let stack =
                    if growth == Growth::BottomUp { seed as u32 + 1 } else { tree.tops[seed] };
                brood.add(Strand { from: stack, at: stack });
            }
            pause().await;
        }
        let mut nodes = Blocks::default();
        let roots = brood.settle(None, &mut nodes);
        Graph { tree, growth, nodes, roots }
    }

    pub fn growth(&self) -> Growth {
        self.growth
    }

    pub fn width(&self) -> i64 {
        self.roots.clone().last().map_or(0, |last| self[NodeId(last)].end())
    }

    pub fn row_count(&self) -> u32 {
        match self.growth {
            Growth::Callees => self.tree.levels_below,
            Growth::Callers => self.tree.levels_above.min(MAX_CALLER_LEVELS),
            Growth::BottomUp => self.tree.levels_below.min(MAX_CALLER_LEVELS),
        }
    }

    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id.0 as usize)
    }

    /// From left to right. With no parent, the roots.
    pub fn children(
        &mut self,
        parent: Option<NodeId>,
    ) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        parent.map_or(self.roots.clone(), |parent| self.expand(parent)).map(NodeId)
    }

    /// The nearest node of the same depth to the right or left, whoever its parent is. It gives
    /// up if that is thousands of shallower nodes away, since each must be worked out on the way.
    pub fn beside(&mut self, id: NodeId, rightwards: bool) -> Option<NodeId> {
        let (depth, mut at, mut is_fresh) = (self[id].depth, id, false);
        for _ in 0..MAX_DETOUR {
            if is_fresh && self[at].depth == depth {
                return Some(at);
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

    /// The bars of each row in `rows` that has any, for the part of the axis that fills `pixels`.
    /// There is nothing under a node that is too thin to see.
    pub fn bars(
        &mut self,
        rows: Range<u32>,
        window: Range<i64>,
        pixels: u32,
        stands_out: impl Fn(NameId) -> bool,
    ) -> Vec<Vec<GraphBar>> {
        let pixel = (window.end.saturating_sub(window.start) / i64::from(pixels.max(1))).max(1);
        let finest = if self.tree.len() <= FEW_STACKS { pixel / PARTS_OF_A_PIXEL } else { pixel };
        let (mut level, mut bars) = (self.children(None).collect::<Vec<_>>(), Vec::new());
        for row in 0..rows.end {
            level.retain(|&id| {
                self[id].width > 0 && self[id].start <= window.end && self[id].end() >= window.start
            });
            if level.is_empty() {
                break;
            }
            if row >= rows.start {
                bars.push(self.merge_thin(&level, 1 << pixel.ilog2(), &stands_out));
            }
            level.retain(|&id| self[id].width >= finest && row + 1 < rows.end);
            level = level.into_iter().flat_map(|id| self.children(Some(id))).collect();
        }
        bars
    }

    /// As on the timeline, nodes thinner than a grain share a bar with those that start in it.
    fn merge_thin(
        &self,
        level: &[NodeId],
        grain: i64,
        stands_out: impl Fn(NameId) -> bool,
    ) -> Vec<GraphBar> {
        let share_a_bar = |&one: &NodeId, &next: &NodeId| {
            self[next].width < grain && self[one].start / grain == self[next].start / grain
        };
        let bar = |ids: &[NodeId]| {
            let node =
                *ids.iter().max_by_key(|&&id| (stands_out(self[id].name), self[id].width))?;
            Some(GraphBar { start: self[ids[0]].start, end: self[*ids.last()?].end(), node })
        };
        level.chunk_by(share_a_bar).filter_map(bar).collect()
    }

    fn expand(&mut self, id: NodeId) -> Range<u32> {
        let strands = std::mem::take(&mut self.nodes[id.0 as usize].strands);
        if !strands.is_empty() && self[id].depth + 1 < self.row_count() {
            let mut brood = Brood::new(&self.tree, self.growth);
            for Strand { from, at } in strands {
                match self.growth {
                    Growth::Callees => {
                        self.tree.children(at).for_each(|at| brood.add(Strand { from: at, at }))
                    }
                    _ => self
                        .tree
                        .parent(at)
                        .into_iter()
                        .for_each(|at| brood.add(Strand { from, at })),
                }
            }
            self.nodes[id.0 as usize].children = brood.settle(Some(id), &mut self.nodes);
        }
        self[id].children.clone()
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Node {
    fn end(&self) -> i64 {
        self.start.saturating_add(self.width)
    }
}

/// The children of one node, as they are gathered by name.
struct Brood<'a> {
    tree: &'a CallTree,
    growth: Growth,
    nodes: Vec<Node>,
    places: HashMap<NameId, usize>,
}

impl<'a> Brood<'a> {
    fn new(tree: &'a CallTree, growth: Growth) -> Self {
        Brood { tree, growth, nodes: Vec::new(), places: HashMap::default() }
    }

    #[inline]
    fn add(&mut self, strand: Strand) {
        let (from, at) = (self.tree.stack(strand.from), self.tree.stack(strand.at));
        let place = *self.places.entry(at.name).or_insert_with(|| {
            self.nodes.push(Node {
                name: at.name,
                traits: at.traits,
                parent: None,
                depth: 0,
                start: 0,
                width: 0,
                count: 0,
                self_time: 0,
                strands: Vec::new(),
                children: 0..0,
            });
            self.nodes.len() - 1
        });
        let node = &mut self.nodes[place];
        let width = if self.growth == Growth::BottomUp { from.self_time } else { from.total };
        node.width = node.width.saturating_add(width);
        node.self_time = node.self_time.saturating_add(from.self_time);
        node.count += from.count;
        node.traits = node.traits.merged(at.traits);
        node.strands.push(strand);
    }

    /// Lays them out under their parent. Equal widths go in the order of the trace's names.
    fn settle(mut self, parent: Option<NodeId>, nodes: &mut Blocks<Node>) -> Range<u32> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::slices::finish;
    use crate::testing::{NaiveCall, for_seeds, naive_calls, random_portion, thread, whole};
    use crate::{Origin, Portion};

    fn graph(portion: &Portion, growth: Growth, about: Option<NameId>) -> Graph {
        let tree = finish(CallTree::of(portion, Origin::Sync, about));
        finish(Graph::new(Arc::new(tree), growth))
    }

    /// The width and count of each path from a root, by listing every frame's stack.
    fn naive(
        calls: &[NaiveCall],
        growth: Growth,
        about: Option<NameId>,
    ) -> HashMap<Vec<NameId>, (i64, u32)> {
        let mut paths: HashMap<Vec<NameId>, (i64, u32)> = HashMap::default();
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
                *sums = (sums.0 + width, sums.1 + 1);
            }
        }
        paths
    }

    #[test]
    fn agrees_with_listing_every_stack() {
        for_seeds(300, |rng| {
            let portion = random_portion(rng);
            let (calls, name) = (naive_calls(&portion), portion.labels().find_name("a"));
            for (growth, about) in [
                (Growth::Callees, None),
                (Growth::BottomUp, None),
                (Growth::Callees, name),
                (Growth::Callers, name),
            ] {
                let (mut graph, mut found) = (graph(&portion, growth, about), HashMap::default());
                let mut pending = vec![(None, Vec::new())];
                while let Some((parent, path)) = pending.pop() {
                    let (mut start, mut room) =
                        parent.map_or((0, i64::MAX), |id| (graph[id].start, graph[id].width));
                    let mut widest = room;
                    for id in graph.children(parent) {
                        let (node, path) = (&graph[id], [&path[..], &[graph[id].name]].concat());
                        assert!(node.start == start && node.width <= widest.min(room));
                        (start, room, widest) = (node.end(), room - node.width, node.width);
                        found.insert(path.clone(), (node.width, node.count));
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
        let portion =
            whole(thread(&[("a", 0, 64), ("b", 0, 3), ("c", 3, 5), ("d", 5, 6), ("e", 70, 71)]));
        let (mut graph, labels) = (graph(&portion, Growth::Callees, None), portion.labels());
        let mut sketch = |rows, window, sought| {
            let bars = graph.bars(rows, window, 4, |name| labels.text(name) == sought).concat();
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
