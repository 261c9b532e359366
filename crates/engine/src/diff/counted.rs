//! Compares decisions whose key is tried many times in a run. Only their counts are compared.

use std::collections::{BTreeMap, HashSet};

use flamewalk_core::{FrameMatching, FrameRef, Outcome, ResolvedScope};
use flamewalk_formats::{ArgsDecoder, Format, Matching};
use flamewalk_protocol::Change;

use super::DecisionDiff;
use super::difference::{AttemptCounts, Difference, Key, text};

/// The attempts with one key, on each side.
#[derive(Default)]
struct Attempts {
    key: Key,
    applied: [Vec<FrameRef>; 2],
    declined: [Vec<FrameRef>; 2],
}

pub(super) async fn compare(
    resolved: &ResolvedScope,
    formats: &[&'static Format],
    partners: &FrameMatching,
    out: &mut DecisionDiff,
) {
    let (trace, mut all) = (resolved.filtered.trace(), Vec::<Attempts>::new());
    let mut decoder = ArgsDecoder::new(trace, formats);
    let (mut by_key, mut by_label) = (BTreeMap::new(), vec![None; trace.labels().iter().len()]);
    let take = |frame_ref: FrameRef| {
        let (frame, side) = (&resolved.filtered[frame_ref], trace.side(frame_ref.track));
        let outcome = resolved.labels().attrs(frame.label()).outcome;
        if !matches!(outcome, Some(Outcome::Applied | Outcome::Declined))
            || decoder.format(frame).matching != Matching::Counted
        {
            return;
        }
        let may_have_key = decoder.may_have_key(frame);
        let mut look_up = || {
            let mut key = decoder.frame(frame).key;
            if !may_have_key
                || key.get("key").is_some_and(|it| it == resolved.labels().true_name(frame.label()))
            {
                key["key"] = resolved
                    .labels()
                    .text(trace.normalized_name(resolved.labels().original(frame.label())))
                    .into();
            }
            // A producer may write the fields of a key in any order.
            let mut sorted = key.clone();
            sorted.sort_keys();
            *by_key.entry(text(&sorted)).or_insert_with(|| {
                all.push(Attempts { key, ..Attempts::default() });
                all.len() - 1
            })
        };
        let place = if may_have_key {
            look_up()
        } else {
            *by_label[frame.label().index()].get_or_insert_with(look_up)
        };
        let Attempts { applied, declined, .. } = &mut all[place];
        (if outcome == Some(Outcome::Applied) { applied } else { declined })[side].push(frame_ref);
    };
    resolved.decisions(take).await;
    for attempts in by_key.into_values().map(|place| &all[place]) {
        out.in_baseline += (attempts.applied[0].len() + attempts.declined[0].len()) as u64;
        match attempts.difference(partners) {
            Some(difference) => out.differences.push(difference),
            None => out.unchanged += 1,
        }
    }
}

impl Attempts {
    fn difference(&self, partners: &FrameMatching) -> Option<Difference> {
        let counts = [0, 1].map(|side| AttemptCounts {
            applied: self.applied[side].len() as u64,
            declined: self.declined[side].len() as u64,
        });
        let is_lost = counts[1].applied < counts[0].applied;
        let (more, fewer) = if is_lost { (0, 1) } else { (1, 0) };
        let is_declined_instead = counts[fewer].declined > counts[more].declined;
        let change = match (is_lost, is_declined_instead) {
            _ if counts[0].applied == counts[1].applied => return None,
            (true, true) => Change::Regressed,
            (true, false) => Change::Removed,
            (false, true) => Change::Improved,
            (false, false) => Change::Added,
        };
        let mut frame_refs = [None; 2];
        (frame_refs[more], frame_refs[fewer]) = self.example(more, partners, is_declined_instead);
        Some(Difference {
            change,
            is_lost,
            keys: vec![self.key.clone()],
            frame_refs,
            counts: Some(counts),
            accepted: None,
        })
    }

    /// Finds an attempt that was applied in run `more` but not at the same place in the other run.
    /// Also returns the attempt that was declined instead, if any.
    fn example(
        &self,
        more: usize,
        partners: &FrameMatching,
        is_declined_instead: bool,
    ) -> (Option<FrameRef>, Option<FrameRef>) {
        let set = |frame_refs: &[FrameRef]| frame_refs.iter().copied().collect::<HashSet<_>>();
        let (kept, refused) = (set(&self.applied[1 - more]), set(&self.declined[1 - more]));
        let has_partner_in = |frame_ref: &FrameRef, set: &HashSet<FrameRef>| {
            partners.get(*frame_ref).is_some_and(|it| set.contains(&it))
        };
        let mut applied = self.applied[more].iter().copied();
        if let Some(turned) = applied.clone().find(|frame_ref| has_partner_in(frame_ref, &refused))
        {
            return (Some(turned), partners.get(turned));
        }
        let routine = set(&self.declined[more]);
        let declined =
            self.declined[1 - more].iter().find(|frame_ref| !has_partner_in(frame_ref, &routine));
        (
            applied.find(|frame_ref| !has_partner_in(frame_ref, &kept)),
            declined.copied().filter(|_| is_declined_instead),
        )
    }
}
