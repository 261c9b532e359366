//! Decisions in groups, each with its counts and, under it, its frames.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use flamewalk_core::{Flags, Portion, Spot, Time};
use flamewalk_formats::{Describer, Description};
use flamewalk_protocol::{
    DecisionGroup, DecisionQuery, Decisions, GroupOrder, Grouping, Outcome, RowContent,
};

use super::frame_line::frame_line;
use super::tree::{Node, Tree};
use crate::scope::Searched;
use crate::{ScopedTrace, vocabulary};

const COMMONEST_REASONS: usize = 10;
/// A trace with no more decisions than this opens with them all on show.
const FEW_DECISIONS: usize = 30;

pub(crate) struct Groups {
    scoped: ScopedTrace,
    groups: Vec<(DecisionGroup, Vec<Spot>)>,
    /// Of all groups, listed or not.
    pub(crate) counts: Decisions,
    are_open: bool,
}

#[derive(Default)]
struct Draft {
    group: DecisionGroup,
    reasons: HashMap<String, u64>,
    /// In ascending order of track, then start.
    members: Vec<Spot>,
    /// The track and end of the last attempt that counted as wasted. One inside it adds nothing.
    counted_until: Option<(u32, Time)>,
}

/// The groups of the Decisions view, without their frames.
pub async fn decision_groups(scoped: &ScopedTrace, query: DecisionQuery) -> Vec<DecisionGroup> {
    Groups::of(scoped, query).await.groups.into_iter().map(|(group, _)| group).collect()
}

impl Groups {
    pub(crate) async fn of(scoped: &ScopedTrace, query: DecisionQuery) -> Groups {
        let (portion, view, labels) =
            (&scoped.portion, &scoped.portion.view, scoped.portion.labels());
        let (mut describer, mut counts) = (scoped.database().describer(), Decisions::default());
        let mut drafts: HashMap<String, Draft> = HashMap::new();
        let take = |spot: Spot| {
            let frame = &view[spot];
            let outcome = labels.traits(frame.label()).outcome.filter(|_| scoped.matches(spot));
            let Some(outcome) = outcome.map(vocabulary::outcome) else { return };
            // Most attempts do not match, and their notes are not needed to count them by rule.
            let is_plain = outcome == Outcome::NoMatch && query.grouping == Grouping::Rule;
            let description =
                if is_plain { Description::default() } else { describer.frame(frame) };
            let (name, times) =
                (group_name(portion, spot, &description, query.grouping), description.repeats + 1);
            if !drafts.contains_key(name) {
                drafts.insert(name.to_owned(), Draft::default());
            }
            let Some(draft) = drafts.get_mut(name) else { return };
            counts.add(outcome, times);
            draft.group.counts.add(outcome, times);
            draft.members.extend(query.listed[outcome as usize].then_some(spot));
            let end = Some((spot.track, frame.window().end));
            if matches!(outcome, Outcome::Declined | Outcome::NoMatch) && end > draft.counted_until
            {
                draft.group.wasted = draft.group.wasted.saturating_add(portion.clip(frame));
                draft.counted_until = end;
            }
            if let Some(reason) = description.reason.filter(|_| outcome == Outcome::Declined) {
                *draft.reasons.entry(reason).or_default() += times;
            }
        };
        portion.decisions(take).await;
        let listed = drafts.into_iter().filter(|(_, draft)| !draft.members.is_empty());
        let mut groups: Vec<_> = listed.map(|(name, draft)| draft.finish(name)).collect();
        groups.sort_unstable_by(|(a, _), (b, _)| {
            weight(b, query.order).cmp(&weight(a, query.order)).then(a.name.cmp(&b.name))
        });
        Groups { scoped: scoped.clone(), groups, counts, are_open: false }
    }
}

impl Draft {
    fn finish(self, name: String) -> (DecisionGroup, Vec<Spot>) {
        let mut reasons: Vec<_> =
            self.reasons.into_iter().map(|(reason, count)| (Reverse(count), reason)).collect();
        reasons.sort_unstable();
        let reasons = reasons
            .into_iter()
            .take(COMMONEST_REASONS)
            .map(|(Reverse(count), reason)| (reason, count));
        (DecisionGroup { name, reasons: reasons.collect(), ..self.group }, self.members)
    }
}

fn weight(group: &DecisionGroup, order: GroupOrder) -> (u64, u64) {
    match order {
        GroupOrder::Name => (0, 0),
        GroupOrder::Count(outcome) => (group.counts.of(outcome), group.counts.applied),
        GroupOrder::Wasted => (group.wasted as u64, 0),
    }
}

/// Where the file names no pass or source file, the enclosing frame and the trace's own file serve.
fn group_name<'a>(
    portion: &'a Portion,
    spot: Spot,
    description: &'a Description,
    grouping: Grouping,
) -> &'a str {
    let (trace, frame) = (portion.view.trace(), &portion.view[spot]);
    let name = match grouping {
        Grouping::Rule => return trace.labels().name(frame.label()),
        Grouping::Pass => description.pass.as_deref().or_else(|| enclosing(portion, spot)),
        Grouping::File => {
            description.location.as_ref().and_then(|location| location.file.as_deref())
        }
    };
    name.or(
        Some(&*trace.sources()[trace.source_of(frame)].name).filter(|_| grouping == Grouping::File)
    )
    .filter(|name| !name.is_empty())
    .unwrap_or(if grouping == Grouping::File { "(no file)" } else { "(no pass)" })
}

/// The name of the nearest frame around a decision that is neither a decision nor a loop.
fn enclosing(portion: &Portion, spot: Spot) -> Option<&str> {
    const NEAR: usize = 64;
    let (forest, labels) = (portion.view.frames(spot.track), portion.labels());
    let upwards = std::iter::successors(forest.parent(spot.frame), |&id| forest.parent(id));
    let is_work = |&label: &_| {
        labels.traits(label).outcome.is_none()
            && !labels.traits(label).flags.contains(Flags::BOOKKEEPING)
    };
    upwards.take(NEAR).map(|id| forest[id].label()).find(is_work).map(|label| labels.name(label))
}

impl Tree for Groups {
    fn children(&self, parent: Option<Node>, _: &mut Describer) -> Vec<Node> {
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

    fn starts_open(&self, _: Node, _: &mut Describer) -> bool {
        self.are_open
    }

    fn open_up_to(&mut self, rows: Option<usize>) {
        let members: usize = self.groups.iter().map(|(_, members)| members.len()).sum();
        self.are_open = members <= rows.unwrap_or(FEW_DECISIONS);
    }

    fn trail(&self, spot: Spot) -> Vec<Node> {
        let group = self.groups.iter().position(|(_, members)| members.contains(&spot));
        group.map_or(Vec::new(), |group| vec![Node::Item(group as u32), Node::Frame(spot)])
    }

    fn content(&self, node: Node, _: Option<&Searched>, describer: &mut Describer) -> RowContent {
        match node {
            Node::Item(group) => RowContent::Group(self.groups[group as usize].0.clone().into()),
            Node::Frame(spot) | Node::Aside(spot, ..) => {
                let frame = &self.scoped.portion.view[spot];
                let mut line = frame_line(&self.scoped, frame, describer.frame(frame));
                if line.owner.is_none() && line.location.is_none() {
                    let start =
                        self.scoped.database().unit().position(
                            frame.window().start - self.scoped.portion.view.extent().start,
                        );
                    line.owner = enclosing(&self.scoped.portion, spot)
                        .map(|name| format!("{name}, at {start}"));
                }
                RowContent::Frame(line.into())
            }
        }
    }
}
