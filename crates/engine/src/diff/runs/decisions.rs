//! Finds the decisions that vary among the runs of one side.

use std::collections::{BTreeMap, HashSet};

use flamewalk_core::{FrameRef, Outcome, ResolvedScope, normalized_name};
use flamewalk_formats::{ArgsDecoder, FrameMetadata, Matching};
use flamewalk_protocol::{Change, ChangeLine, counted, grouped};
use serde_json::{Value, json};

use super::figures::RunId;
use crate::diff::difference::{Difference, Key, format_key, text};
use crate::diff::{Entry, Report};
use crate::{Database, ScopedTrace};

/// Keyed by the id from [`identify`].
#[derive(Default)]
pub(super) struct DecisionCounts(BTreeMap<String, Counts>);

struct Counts {
    key: Key,
    name: String,
    place: String,
    /// How often it was applied in each run. A list ends with the last run that has the decision.
    applied: [Vec<u64>; 2],
}

/// An id for the decision among the runs of one side, and its key. The id has no counters, and has
/// the location, so that one loop that varies does not hide the others of its function.
fn identify(
    resolved: &ResolvedScope,
    frame_ref: FrameRef,
    decoder: &mut ArgsDecoder,
) -> (String, Key, FrameMetadata) {
    let frame = &resolved.filtered[frame_ref];
    let mut metadata = decoder.frame(frame);
    let (mut key, name) =
        (std::mem::take(&mut metadata.key), resolved.labels().true_name(frame.label()));
    match decoder.format(frame).matching {
        Matching::Aligned { location, .. } => key.retain(|field, _| !location.contains(&&**field)),
        Matching::Counted if key.get("key").is_some_and(|it| it == name) => {
            key["key"] = normalized_name(name).into()
        }
        Matching::Counted => {}
    }
    let mut sorted = key.clone();
    sorted.sort_keys();
    (text(&sorted) + metadata.location.as_ref().map_or("", |it| &it.text), key, metadata)
}

impl DecisionCounts {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) async fn add(
        &mut self,
        RunId { side, number }: RunId,
        resolved: &ResolvedScope,
        database: &Database,
    ) {
        let (labels, mut decoder) = (resolved.labels(), database.decoder());
        // A decision with no key of its own is known by its label, which saves decoding it.
        let mut of_label = vec![None::<String>; labels.iter().len()];
        let take = |frame_ref: FrameRef| {
            let frame = &resolved.filtered[frame_ref];
            let is_plain =
                decoder.format(frame).matching == Matching::Counted && !decoder.may_have_key(frame);
            let (mut id, mut times) =
                (of_label[frame.label().index()].take().filter(|_| is_plain), 1);
            if id.is_none() {
                let (own, key, metadata) = identify(resolved, frame_ref, &mut decoder);
                let (name, place) = (
                    labels.true_name(frame.label()).to_owned(),
                    metadata.location.map(|it| it.text).or(metadata.owner),
                );
                let counts = Counts {
                    key,
                    name,
                    place: place.unwrap_or_default(),
                    applied: Default::default(),
                };
                self.0.entry(id.insert(own).clone()).or_insert(counts);
                times += metadata.repeats;
            }
            if let Some(counts) = id.as_ref().and_then(|it| self.0.get_mut(it)) {
                counts.applied[side].resize(number + 1, 0);
                counts.applied[side][number] += times
                    * u64::from(labels.attrs(frame.label()).outcome == Some(Outcome::Applied));
            }
            of_label[frame.label().index()] = id.filter(|_| is_plain);
        };
        resolved.decisions(take).await;
    }

    /// Replaces the changes of the decisions that vary with one entry for each such decision.
    pub(super) fn set_aside_unstable(
        mut self,
        report: &mut Report,
        pair: &ScopedTrace,
        runs: [usize; 2],
    ) {
        let in_baseline = self.0.values().filter(|it| !it.applied[0].is_empty()).count();
        report.evidence.baseline_decisions =
            report.evidence.baseline_decisions.max(in_baseline as u64);
        self.0.retain(|_, counts| {
            counts.applied.iter_mut().zip(runs).for_each(|(list, runs)| list.resize(runs, 0));
            counts.is_unstable()
        });
        let (mut decoder, unit) = (pair.database().decoder(), pair.database().unit());
        let mut changed = HashSet::new();
        let mut is_stable = |difference: &Difference| {
            let ids = difference
                .frame_refs
                .into_iter()
                .flatten()
                .map(|it| identify(&pair.resolved, it, &mut decoder).0);
            let unstable = Vec::from_iter(ids.filter(|it| self.0.contains_key(it)));
            changed.extend(unstable.iter().cloned());
            unstable.is_empty()
        };
        let entries = std::mem::take(&mut report.decisions)
            .into_iter()
            .zip(std::mem::take(&mut report.differences));
        (report.decisions, report.differences) =
            entries.filter(|(_, (difference, _))| is_stable(difference)).unzip();
        for (id, Counts { key, name, place, applied }) in self.0 {
            // The two runs that were compared agreed on it.
            let was_unchanged = !changed.contains(&id) && applied.iter().all(|it| it[0] > 0);
            report.brief.unchanged = report.brief.unchanged.saturating_sub(was_unchanged.into());
            let is_once = applied.iter().flatten().all(|&it| it <= 1);
            let what = format!(
                "applied {}",
                applied.each_ref().map(|it| range_text(it, is_once)).join(" → ")
            );
            let (change, subject) = (Change::Unstable, format_key(&key, &name));
            let it =
                ChangeLine { change, is_lost: false, name, subject, place, what, accepted: None };
            report.decisions.push(Entry { file: None, unit, it, estimate: None });
            let (frame_refs, counts, accepted) = Default::default();
            let difference = Difference {
                change,
                is_lost: false,
                keys: vec![key],
                frame_refs,
                counts,
                accepted,
            };
            let sides =
                applied.map(|runs| json!({"applied_by_run": Value::from(runs)}).to_string().into());
            report.differences.push((difference, sides));
        }
        let count = |test: &dyn Fn(&ChangeLine) -> bool| {
            report.decisions.iter().filter(|it| test(&it.it)).count() as u64
        };
        report.brief.changes = Change::ALL.map(|change| count(&|it| it.change == change));
        report.brief.lost = count(&|it| it.is_lost);
        // Two runs that vary would always part somewhere.
        report.brief.divergence.take_if(|_| report.brief.changes[Change::Unstable as usize] > 0);
    }
}

impl Counts {
    /// A count that varies has changed all the same if the sides are further apart than they vary, or
    /// if one side always applies the decision and the other never does.
    fn is_unstable(&self) -> bool {
        let [before, after] = self.applied.each_ref().map(|it| bounds(it));
        let spread = (before.1 - before.0) + (after.1 - after.0);
        let gap = before.0.saturating_sub(after.1).max(after.0.saturating_sub(before.1));
        spread > 0 && gap <= spread && !(gap > 0 && before.1.min(after.1) == 0)
    }
}

fn bounds(counts: &[u64]) -> (u64, u64) {
    counts.iter().fold((u64::MAX, 0), |(least, most), &it| (least.min(it), most.max(it)))
}

/// `in 3 of 10 runs` for what no run applies more than once, or else `5 to 7 times`.
fn range_text(counts: &[u64], is_once: bool) -> String {
    match bounds(counts) {
        _ if is_once => format!("in {} of {} runs", counts.iter().sum::<u64>(), counts.len()),
        (least, most) if least == most => counted(most, "time", "times"),
        (least, most) => format!("{} to {} times", grouped(least), grouped(most)),
    }
}
