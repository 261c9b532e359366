//! Builds async tracks. A family is the async events that share a key. Each family's begins and
//! ends are paired like a thread's, and each resulting tree is packed whole into one lane.

use super::TrackId;
use super::nesting::Span;
use super::packing::Packer;
use super::pairing::{AsyncEdge, Pairing};
use crate::model::forest::Forest;
use crate::model::time::Time;
use crate::store::{BlockSorter, EventId, Keyed};

#[derive(Clone, Copy)]
pub(super) struct Member {
    span: Span,
    /// The start time and event of the root of this span's tree.
    root: (Time, EventId),
    depth: u32,
}

/// The sort is stable, so the members of a tree stay together and in order.
impl Keyed for Member {
    type Key = (Time, EventId);

    fn key(&self) -> Self::Key {
        self.root
    }
}

/// Returns the spans of each track. A family may cross tracks; each tree goes on its root's track.
pub(super) fn pair(
    edges: BlockSorter<AsyncEdge>,
    tracks: usize,
    pairing: &mut Pairing,
) -> Vec<BlockSorter<Member>> {
    let mut by_track = vec![BlockSorter::default(); tracks];
    let mut edges = edges.into_sorted().peekable();
    let (mut begun_on, mut open) = (Vec::new(), Vec::<(Member, TrackId)>::new());
    while let Some(family) = edges.peek().map(|edge| edge.family) {
        let own = std::iter::from_fn(|| edges.next_if(|edge| edge.family == family));
        let spans = pairing.pair(own.map(|AsyncEdge { edge, track, .. }| {
            begun_on.extend((!edge.is_end()).then_some(track));
            edge
        }));
        for (span, track) in spans.drain().zip(begun_on.drain(..)) {
            open.truncate(span.stated_depth.unwrap_or(0) as usize);
            // A span that outlives its parent starts a tree of its own.
            let (member, track) =
                match open.last().filter(|(parent, _)| span.frame.end <= parent.span.frame.end) {
                    Some(&(parent, track)) => {
                        (Member { span, root: parent.root, depth: parent.depth + 1 }, track)
                    }
                    None => (
                        Member { span, root: (span.frame.start, span.frame.event), depth: 0 },
                        track,
                    ),
                };
            open.push((member, track));
            by_track[track.0 as usize].push(member);
        }
    }
    by_track
}

pub(super) fn pack(members: BlockSorter<Member>) -> Forest {
    let (mut packer, mut lane) = (Packer::default(), 0);
    for Member { span, depth, .. } in members.into_sorted() {
        match depth {
            0 => lane = packer.add_root(&span),
            _ => packer.add_descendant(lane, depth, &span),
        }
    }
    packer.finish()
}
