//! The list of changed decisions and the table of names. Each row leads to a frame.

use std::cmp::Reverse;
use std::sync::Arc;

use flamewalk_core::{CompactSort, FrameRef};
use flamewalk_formats::ArgsDecoder;
use flamewalk_protocol::{Change, ChangeLine, Measure, RowContent};

use super::Comparison;
use super::difference::Difference;
use crate::convert;
use crate::queries::tree::{Node, Tree};
use crate::scope::SearchMatches;

pub(crate) struct Listing {
    comparison: Arc<Comparison>,
    is_of_names: bool,
    /// Indexes into the comparison's names or differences.
    items: Vec<u32>,
}

impl Listing {
    pub(crate) fn changes(
        comparison: Arc<Comparison>,
        only: Option<Change>,
        search: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> Listing {
        let mut is_found = |difference: &Difference, search: &SearchMatches| {
            let ChangeLine { name, subject, place, what, .. } =
                difference.line(&comparison.resolved, decoder, String::new);
            difference
                .frame_refs
                .iter()
                .flatten()
                .any(|&frame_ref| search.matches.contains(frame_ref))
                || [name, place, what].iter().chain(&subject).any(|text| search.is_in(text))
        };
        let listed = (0..).zip(&comparison.decisions.differences).filter(|(_, it)| {
            only.is_none_or(|only| only == it.change)
                && search.is_none_or(|search| is_found(it, search))
        });
        Listing { items: listed.map(|(place, _)| place).collect(), comparison, is_of_names: false }
    }

    pub(crate) fn names(
        comparison: Arc<Comparison>,
        order: Measure,
        search: Option<&SearchMatches>,
    ) -> Listing {
        let names = &comparison.names;
        let mut items: Vec<u32> = (0..names.len() as u32).collect();
        items.retain(|&place| {
            search.is_none_or(|it| it.has_name(names[place as usize].normalized_name))
        });
        items.sort_compactly_by_key(|&place| {
            Reverse(names[place as usize].change.delta.size(order))
        });
        Listing { comparison, is_of_names: true, items }
    }
}

impl Tree for Listing {
    fn children(&self, _: Option<Node>, _: &mut ArgsDecoder) -> Vec<Node> {
        self.items.iter().copied().map(Node::Item).collect()
    }

    fn has_children(&self, _: Node) -> bool {
        false
    }

    fn path_to(&self, frame_ref: FrameRef) -> Vec<Node> {
        let Comparison { resolved, names, decisions, .. } = &*self.comparison;
        let trace = resolved.filtered.trace();
        let own = (
            trace.normalized_name(resolved.filtered[frame_ref].label()),
            convert::origin(resolved.filtered.origin(frame_ref)),
        );
        let place = match self.is_of_names {
            true => names
                .iter()
                .position(|row| (row.normalized_name, row.change.function.origin) == own),
            false => decisions.changed.get(&frame_ref).copied(),
        };
        place.map(|place| Node::Item(place as u32)).into_iter().collect()
    }

    fn frame(&self, node: Node) -> Option<FrameRef> {
        let Node::Item(place) = node else { return None };
        Some(match self.is_of_names {
            true => self.comparison.names[place as usize].example,
            false => self.comparison.decisions.differences[place as usize].frame_ref(),
        })
    }

    fn content(
        &self,
        node: Node,
        _: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent {
        let (comparison, place) =
            (&self.comparison, if let Node::Item(place) = node { place as usize } else { 0 });
        match self.is_of_names {
            true => RowContent::Name(comparison.names[place].change.clone().into()),
            false => RowContent::Change(
                comparison.line(&comparison.decisions.differences[place], decoder).into(),
            ),
        }
    }
}
