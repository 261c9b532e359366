//! The outline of a plan, with each row's figures. Once it is sorted, it is a flat list of the nodes.

use std::sync::Arc;

use flamewalk_core::FrameRef;
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::{PlanColumn, RowContent};

use super::PlanTable;
use crate::ScopedTrace;
use crate::queries::outline::Outline;
use crate::queries::tree::{Node, Tree};
use crate::scope::SearchMatches;

pub(crate) struct PlanList {
    scoped: ScopedTrace,
    outline: Outline,
    table: Arc<PlanTable>,
    order: Option<PlanColumn>,
}

impl PlanList {
    pub(crate) fn new(
        scoped: ScopedTrace,
        table: Arc<PlanTable>,
        order: Option<PlanColumn>,
    ) -> PlanList {
        PlanList { outline: Outline::new(scoped.clone()), scoped, table, order }
    }
}

impl Tree for PlanList {
    fn children(&self, parent: Option<Node>, decoder: &mut ArgsDecoder) -> Vec<Node> {
        match self.order {
            Some(column) => {
                self.table.sorted(column).iter().map(|it| Node::Frame(it.frame_ref)).collect()
            }
            None => self.outline.children(parent, decoder),
        }
    }

    fn has_children(&self, node: Node) -> bool {
        self.order.is_none() && self.outline.has_children(node)
    }

    fn key(&self, node: Node) -> u64 {
        self.outline.key(node)
    }

    fn starts_open(&self, node: Node, decoder: &mut ArgsDecoder) -> bool {
        self.outline.starts_open(node, decoder)
    }

    fn open_up_to(&mut self, rows: Option<usize>) {
        self.outline.open_up_to(rows);
    }

    fn path_to(&self, frame_ref: FrameRef) -> Vec<Node> {
        if self.order.is_some() {
            vec![Node::Frame(frame_ref)]
        } else {
            self.outline.path_to(frame_ref)
        }
    }

    fn content(
        &self,
        node: Node,
        search: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent {
        let mut content = self.outline.content(node, search, decoder);
        if let (RowContent::Frame(line), Node::Frame(frame_ref)) = (&mut content, node) {
            // The rows have columns of their own.
            line.caption = decoder.frame(&self.scoped.resolved.filtered[frame_ref]).input;
            line.plan = self.table.cells(frame_ref).cloned();
        }
        content
    }
}
