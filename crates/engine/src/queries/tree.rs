//! What a query must provide to be shown as a list with rows that fold.

use flamewalk_core::FrameRef;
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::RowContent;

use crate::scope::SearchMatches;

/// "Expand all" stops at about this many rows. Further rows can still be opened one by one.
pub(crate) const MAX_OPEN_ROWS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    /// A row that the tree defines for itself, such as a track or a group of decisions.
    Item(u32),
    Frame(FrameRef),
    /// A frame, the index of one of its attached texts, and a line number (`None` for the title).
    AttachedText(FrameRef, u8, Option<u32>),
}

pub(crate) trait Tree {
    /// The children of `parent`, or the top-level rows if it is `None`.
    fn children(&self, parent: Option<Node>, decoder: &mut ArgsDecoder) -> Vec<Node>;

    /// May return true for a node whose children are all filtered out.
    fn has_children(&self, node: Node) -> bool;

    /// An id for the node that stays the same when the filters change.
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

    /// Chooses which nodes start open, so that about `rows` rows show. `None` means the default.
    fn open_up_to(&mut self, _rows: Option<usize>) {}

    /// The nodes from the top level down to the frame's node. Empty if the frame has no node.
    fn path_to(&self, frame: FrameRef) -> Vec<Node>;

    fn frame(&self, node: Node) -> Option<FrameRef> {
        if let Node::Frame(frame_ref) | Node::AttachedText(frame_ref, ..) = node {
            Some(frame_ref)
        } else {
            None
        }
    }

    /// What the node's row shows, with the matches of `search` highlighted.
    fn content(
        &self,
        node: Node,
        search: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent;
}
