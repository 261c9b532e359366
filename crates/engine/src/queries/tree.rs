//! What a query must provide to be shown as a list with rows that fold.

use flamewalk_core::FrameRef;
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::RowContent;

use crate::scope::SearchMatches;

/// Opening everything stops at about this many rows. Single ones can still be opened.
pub(crate) const MAX_OPEN_ROWS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    /// One of the tree's own, such as a track or a group of decisions.
    Item(u32),
    Frame(FrameRef),
    /// One of a frame's attached texts, and one of its lines or, with none, its title.
    AttachedText(FrameRef, u8, Option<u32>),
}

pub(crate) trait Tree {
    /// With no parent, the rows at the top.
    fn children(&self, parent: Option<Node>, decoder: &mut ArgsDecoder) -> Vec<Node>;

    /// It may be wrong for a node whose children are all filtered out.
    fn has_children(&self, node: Node) -> bool;

    /// Tells a node from the others under any filters.
    fn key(&self, _: Node) -> u64 {
        0
    }

    fn named(&self, _: &str) -> Option<Node> {
        None
    }

    /// Whether a node is open unless the user has said otherwise.
    fn starts_open(&self, _: Node, _: &mut ArgsDecoder) -> bool {
        false
    }

    /// Has as many start open as make about this many rows; with `None`, a comfortable number.
    fn open_up_to(&mut self, _rows: Option<usize>) {}

    /// The nodes from the top down to that of a frame. Empty if it has none.
    fn trail(&self, frame: FrameRef) -> Vec<Node>;

    fn frame(&self, node: Node) -> Option<FrameRef> {
        if let Node::Frame(frame_ref) | Node::AttachedText(frame_ref, ..) = node {
            Some(frame_ref)
        } else {
            None
        }
    }

    /// `search` is the one whose matches are to be highlighted.
    fn content(
        &self,
        node: Node,
        search: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent;
}
