//! Decisions in groups, each with its counts and, under it, its frames.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use flamewalk_core::{CompactSort, FrameRef, Time};
use flamewalk_formats::{ArgsDecoder, FrameMetadata};
use flamewalk_protocol::{
    DecisionGroup, DecisionQuery, Decisions, GroupOrder, Grouping, Outcome, RowContent,
};

use super::frame_line::frame_line;
use super::frames::{Listed, Lister};
use super::tree::{Node, Tree};
use crate::scope::SearchMatches;
use crate::scope::decisions::{enclosing, group_name};
use crate::{ScopedTrace, block_on, convert};

const COMMONEST_REASONS: usize = 10;
/// With at most this many decisions, every group starts expanded.
const FEW_DECISIONS: usize = 30;

pub(crate) struct Groups {
    scoped: ScopedTrace,
    groups: Vec<(DecisionGroup, Vec<FrameRef>)>,
    /// The counts over all groups, whether or not they are listed.
    pub(crate) counts: Decisions,
    are_open: bool,
}

#[derive(Default)]
struct GroupBuilder {
    group: DecisionGroup,
    reasons: HashMap<String, u64>,
    /// Each with its line and column, if the group is a file.
    members: Vec<((i64, i64), FrameRef)>,
    /// The track and end of the last wasted attempt, so that nested attempts are not counted twice.
    counted_until: Option<(u32, Time)>,
}

/// The groups of the Decisions view, without their frames.
pub async fn decision_groups(scoped: &ScopedTrace, query: DecisionQuery) -> Vec<DecisionGroup> {
    Groups::of(scoped, query).await.groups.into_iter().map(|(group, _)| group).collect()
}

/// Like [`list_frames`](super::list_frames), for the decisions of each file in the order of their lines.
pub fn list_decisions_by_line<E>(
    scoped: &ScopedTrace,
    mut each: impl FnMut(Listed) -> Result<(), E>,
) -> Result<(), E> {
    let query =
        DecisionQuery { grouping: Grouping::File, listed: [true; 4], order: GroupOrder::Name };
    let (groups, mut lister) = (block_on(Groups::of(scoped, query)).groups, Lister::new(scoped));
    groups.into_iter().flat_map(|it| it.1).try_for_each(|it| each(lister.listed(it)))
}

impl Groups {
    pub(crate) async fn of(scoped: &ScopedTrace, query: DecisionQuery) -> Groups {
        let (resolved, filtered, labels) =
            (&scoped.resolved, &scoped.resolved.filtered, scoped.resolved.labels());
        let (mut decoder, mut counts) = (scoped.database().decoder(), Decisions::default());
        let mut builders: HashMap<String, GroupBuilder> = HashMap::new();
        let take = |frame_ref: FrameRef| {
            let frame = &filtered[frame_ref];
            let outcome = labels.attrs(frame.label()).outcome.filter(|_| scoped.matches(frame_ref));
            let Some(outcome) = outcome.map(convert::outcome) else { return };
            // Most attempts do not match, and counting them by rule does not need their arguments.
            let is_plain = outcome == Outcome::NoMatch && query.grouping == Grouping::Rule;
            let metadata = if is_plain { FrameMetadata::default() } else { decoder.frame(frame) };
            let (name, times) =
                (group_name(resolved, frame_ref, &metadata, query.grouping), metadata.repeats + 1);
            if !builders.contains_key(name) {
                builders.insert(name.to_owned(), GroupBuilder::default());
            }
            let Some(builder) = builders.get_mut(name) else { return };
            counts.add(outcome, times);
            builder.group.counts.add(outcome, times);
            let location = metadata.location.as_ref().filter(|_| query.grouping == Grouping::File);
            let place = location.map_or((0, 0), |it| (it.start, it.within));
            builder.members.extend(query.listed[outcome as usize].then_some((place, frame_ref)));
            let end = Some((frame_ref.track, frame.window().end));
            if matches!(outcome, Outcome::Declined | Outcome::NoMatch)
                && end > builder.counted_until
            {
                builder.group.wasted = builder.group.wasted.saturating_add(resolved.clip(frame));
                builder.counted_until = end;
            }
            if let Some(reason) = metadata.reason.filter(|_| outcome == Outcome::Declined) {
                *builder.reasons.entry(reason).or_default() += times;
            }
        };
        resolved.decisions(take).await;
        let listed = builders.into_iter().filter(|(_, builder)| !builder.members.is_empty());
        let mut groups: Vec<_> = listed.map(|(name, builder)| builder.finish(name)).collect();
        groups.sort_compactly(|(a, _), (b, _)| {
            weight(b, query.order).cmp(&weight(a, query.order)).then(a.name.cmp(&b.name))
        });
        Groups { scoped: scoped.clone(), groups, counts, are_open: false }
    }
}

impl GroupBuilder {
    fn finish(mut self, name: String) -> (DecisionGroup, Vec<FrameRef>) {
        let mut reasons: Vec<_> =
            self.reasons.into_iter().map(|(reason, count)| (Reverse(count), reason)).collect();
        reasons.sort_compactly(Ord::cmp);
        let reasons = reasons
            .into_iter()
            .take(COMMONEST_REASONS)
            .map(|(Reverse(count), reason)| (reason, count));
        self.members.sort_compactly_by_key(|it| it.0);
        let members = self.members.into_iter().map(|it| it.1).collect();
        (DecisionGroup { name, reasons: reasons.collect(), ..self.group }, members)
    }
}

fn weight(group: &DecisionGroup, order: GroupOrder) -> (u64, u64) {
    match order {
        GroupOrder::Name => (0, 0),
        GroupOrder::Count(outcome) => (group.counts.of(outcome), group.counts.applied),
        GroupOrder::Wasted => (group.wasted as u64, 0),
    }
}

impl Tree for Groups {
    fn children(&self, parent: Option<Node>, _: &mut ArgsDecoder) -> Vec<Node> {
        match parent {
            Some(Node::Item(group)) => {
                self.groups[group as usize].1.iter().copied().map(Node::Frame).collect()
            }
            _ => (0..self.groups.len() as u32).map(Node::Item).collect(),
        }
    }

    fn has_children(&self, node: Node) -> bool {
        matches!(node, Node::Item(_))
    }

    fn key(&self, node: Node) -> u64 {
        let Node::Item(group) = node else { return 0 };
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.groups[group as usize].0.name)
    }

    fn named(&self, name: &str) -> Option<Node> {
        self.groups.iter().position(|(group, _)| group.name == name).map(|at| Node::Item(at as u32))
    }

    fn starts_open(&self, _: Node, _: &mut ArgsDecoder) -> bool {
        self.are_open
    }

    fn open_up_to(&mut self, rows: Option<usize>) {
        let members: usize = self.groups.iter().map(|(_, members)| members.len()).sum();
        self.are_open = members <= rows.unwrap_or(FEW_DECISIONS);
    }

    fn path_to(&self, frame_ref: FrameRef) -> Vec<Node> {
        let group = self.groups.iter().position(|(_, members)| members.contains(&frame_ref));
        group.map_or(Vec::new(), |group| vec![Node::Item(group as u32), Node::Frame(frame_ref)])
    }

    fn content(
        &self,
        node: Node,
        _: Option<&SearchMatches>,
        decoder: &mut ArgsDecoder,
    ) -> RowContent {
        match node {
            Node::Item(group) => RowContent::Group(self.groups[group as usize].0.clone().into()),
            Node::Frame(frame_ref) | Node::AttachedText(frame_ref, ..) => {
                let frame = &self.scoped.resolved.filtered[frame_ref];
                let mut line = frame_line(&self.scoped, frame, decoder.frame(frame));
                if line.owner.is_none() && line.location.is_none() {
                    let start = self.scoped.database().unit().position(
                        frame.window().start - self.scoped.resolved.filtered.extent().start,
                    );
                    line.owner = enclosing(&self.scoped.resolved, frame_ref)
                        .map(|name| format!("{name}, at {start}"));
                }
                RowContent::Frame(line.into())
            }
        }
    }
}
