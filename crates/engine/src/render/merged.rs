//! A merged graph as a chart of one track, which the page draws just as it does the timeline.

use flamewalk_core::{self as core, Flags, Graph, Labels, Node, NodeId};
use flamewalk_protocol::{
    Ancestor, ChartId, Details, DiffColor, Direction, FrameHandle, Function, GraphSize, HoverInfo,
    Origin, Scene, SceneRequest, SelectTarget, Unit,
};

use super::builder::SceneBuilder;
use crate::convert;
use crate::database::styles;
use crate::queries::details::MAX_ANCESTORS;
use crate::scope::SearchMatches;

pub(crate) struct Merged {
    graph: Graph,
    origin: Origin,
    selected: Option<NodeId>,
    /// Whether the graph merges two runs, and is coloured by change.
    is_differential: bool,
    /// Whether the graph holds only the search's matches, with their callers and callees.
    is_of_matches: bool,
}

fn is_match(search: &SearchMatches, node: &Node, is_of_matches: bool) -> bool {
    if is_of_matches {
        node.attrs.flags.contains(Flags::MATCHED)
    } else {
        search.has_name(node.name)
    }
}

impl Merged {
    pub(crate) fn new(graph: Graph, origin: core::Origin) -> Merged {
        Merged {
            is_of_matches: graph.is_restricted(),
            graph,
            origin: convert::origin(origin.of_track()),
            selected: None,
            is_differential: false,
        }
    }

    pub(crate) fn differential(graph: Graph, origin: core::Origin) -> Merged {
        Merged { is_differential: true, ..Merged::new(graph, origin) }
    }

    pub(crate) fn size(&self) -> GraphSize {
        GraphSize {
            width: self.graph.width(),
            rows: self.graph.row_count(),
            is_of_matches: self.is_of_matches,
        }
    }

    pub(crate) fn scene(
        &mut self,
        request: SceneRequest,
        labels: &Labels,
        unit: Unit,
        search: Option<&SearchMatches>,
    ) -> Scene {
        // Only the Merged view is highlighted. In Callers and Callees, the search has already
        // narrowed the table, and would dim the very frames that the user wants to see.
        let search = search.filter(|_| request.chart == ChartId::Merged);
        let is_of_matches = self.is_of_matches;
        let is_match = |node: &Node| search.is_some_and(|it| is_match(it, node, is_of_matches));
        let mut builder = SceneBuilder::new(&request, labels, search.is_some());
        let mut is_partial = false;
        for rows in &request.rows {
            is_partial |=
                !self.graph.prepare(rows.range.end, request.start..request.end, request.pixels);
            let bars_by_row = self.graph.bars(
                rows.range.clone(),
                request.start..request.end,
                request.pixels,
                is_match,
            );
            for (row, bars) in rows.range.clone().zip(bars_by_row) {
                for bar in bars {
                    let node = &self.graph[bar.node];
                    let style =
                        styles::style(labels.text(node.name), node.attrs).matching(is_match(node));
                    let diff_color = if node.counts().contains(&0) {
                        DiffColor::Other
                    } else {
                        DiffColor::between(node.widths())
                    };
                    let style = if self.is_differential {
                        style.with_diff_color(diff_color)
                    } else {
                        style
                    };
                    builder.bar(
                        bar.start..bar.end,
                        bar.end - bar.start,
                        bar.node.0,
                        node.name,
                        style,
                        || {
                            if self.is_differential {
                                unit.moved(node.widths())
                            } else {
                                unit.brief(node.width)
                            }
                        },
                    );
                }
                builder.end_bars(rows.track, row);
            }
        }
        Scene { is_partial, ..builder.finish() }
    }

    pub(crate) fn hover_info(&mut self, handle: FrameHandle, labels: &Labels) -> Option<HoverInfo> {
        let id = self.resolve(handle)?;
        let delta = self.is_differential.then(|| crate::diff::delta(self.graph.sides(id)));
        let (self_time, node) = (self.graph.self_time(id), &self.graph[id]);
        let is_annotation = node.attrs.flags.contains(Flags::ANNOTATION);
        let origin = if is_annotation { Origin::Annotation } else { self.origin };
        Some(HoverInfo {
            handle: self.handle(id),
            function: Function::named(labels.text(node.name), origin),
            count: Some(node.count.into()),
            kind: convert::kind(node.attrs.kind),
            outcome: node.attrs.outcome.map(convert::outcome),
            reason: None,
            input: None,
            output: None,
            start: node.start,
            duration: Some(node.width),
            self_time: self_time.filter(|_| !node.attrs.flags.contains(Flags::NOT_WORK)),
            is_towards_callers: self_time.is_none(),
            delta,
            unfinished: node.attrs.flags.contains(Flags::UNFINISHED),
        })
    }

    pub(crate) fn select(
        &mut self,
        target: SelectTarget,
        labels: &Labels,
        search: Option<&SearchMatches>,
    ) -> Option<Box<Details>> {
        self.selected = match (target, self.selected) {
            (SelectTarget::Nothing, _) => None,
            (SelectTarget::Handle(handle), _) => self.resolve(handle),
            (SelectTarget::Neighbour { start, .. }, None) => start.and_then(|it| self.resolve(it)),
            (SelectTarget::Neighbour { direction, .. }, Some(node)) => {
                self.neighbour(node, direction).or(Some(node))
            }
            (SelectTarget::Match { forwards }, from) => search
                .and_then(|it| {
                    self.graph.step(from, forwards, |node| is_match(it, node, self.is_of_matches))
                })
                .or(from),
            (SelectTarget::Stack(names), _) => names
                .iter()
                .try_fold(None, |parent, name| {
                    self.graph
                        .children(parent)
                        .find(|&id| labels.text(self.graph[id].name) == name)
                        .map(Some)
                })
                .flatten(),
            (
                SelectTarget::Same
                | SelectTarget::Call { .. }
                | SelectTarget::Rewrite { .. }
                | SelectTarget::Frame { .. }
                | SelectTarget::Instant { .. }
                | SelectTarget::Within { .. },
                selected,
            ) => selected,
        };
        let node = self.selected?;
        let upwards = std::iter::successors(self.graph[node].parent, |&id| self.graph[id].parent);
        let ancestor = |id: NodeId| {
            let node = &self.graph[id];
            Ancestor {
                handle: self.handle(id),
                depth: node.depth,
                name: labels.text(node.name).to_owned(),
                duration: node.width,
            }
        };
        let mut ancestors: Vec<Ancestor> = upwards.take(MAX_ANCESTORS).map(ancestor).collect();
        ancestors.reverse();
        Some(Box::new(Details::of_node(self.hover_info(self.handle(node), labels)?, ancestors)))
    }

    fn neighbour(&mut self, node: NodeId, direction: Direction) -> Option<NodeId> {
        match direction {
            Direction::Parent => self.graph[node].parent,
            Direction::FirstChild => self.graph.children(Some(node)).next(),
            Direction::Previous => self.graph.beside(node, false),
            Direction::Next => self.graph.beside(node, true),
        }
    }

    fn resolve(&self, handle: FrameHandle) -> Option<NodeId> {
        self.graph.get(NodeId(handle.index)).map(|_| NodeId(handle.index))
    }

    fn handle(&self, node: NodeId) -> FrameHandle {
        FrameHandle { track: 0, row: self.graph[node].depth, index: node.0 }
    }
}
