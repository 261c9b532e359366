//! Pairs decisions one by one, among decisions whose keys are equal apart from the location. In
//! exact mode, decisions are paired by their whole key and their order in the file.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use flamewalk_core::coop::pause;
use flamewalk_core::{CompactSort, Flags, FrameRef, Outcome, ResolvedScope};
use flamewalk_formats::{ArgsDecoder, Format, FrameMetadata, Matching};
use flamewalk_protocol::Change;
use serde_json::Value;

use super::DecisionDiff;
use super::difference::{Difference, Key, change_of_outcome, text};
use super::matching::{self, DecisionFeatures};

struct Member {
    features: DecisionFeatures,
    frame_ref: FrameRef,
    outcome: Outcome,
    is_fallback: bool,
}

pub(super) async fn compare(
    resolved: &ResolvedScope,
    formats: &[&'static Format],
    is_exact: bool,
    out: &mut DecisionDiff,
) {
    if !is_exact && formats.iter().all(|format| format.matching == Matching::Counted) {
        return;
    }
    let mut decoder = ArgsDecoder::new(resolved.filtered.trace(), formats);
    for (count, mut sides) in gather(resolved, &mut decoder, is_exact).await.into_iter().enumerate()
    {
        out.in_baseline += sides[0].len() as u64;
        let pairs = if is_exact {
            let longest = sides[0].len().max(sides[1].len());
            (0..longest)
                .map(|at| sides.each_ref().map(|side| (at < side.len()).then_some(at)))
                .collect()
        } else {
            // Without a location, the order of the file is all that there is to go by.
            sides.iter_mut().for_each(|side| {
                side.sort_compactly_by_key(|it| it.features.place.map(|_| it.features))
            });
            matching::pair(sides.each_ref().map(|side| side.iter().map(|it| it.features).collect()))
        };
        let members =
            |pair: &[Option<usize>; 2]| [0, 1].map(|it| pair[it].map(|at| &sides[it][at]));
        let paired = pairs.iter().filter(|pair| !pair.contains(&None)).flat_map(members);
        let mut seen: HashSet<FrameRef> = paired.flatten().map(|it| it.frame_ref).collect();
        for members in pairs.iter().map(members) {
            // A pass that runs once more repeats its refusals, and that is no change.
            if let [Some(alone), None] | [None, Some(alone)] = members
                && alone.outcome != Outcome::Applied
                && alone.features.place.is_some()
                && !seen.insert(alone.frame_ref)
            {
                continue;
            }
            judge(members, out, |frame_ref| decoder.frame(&resolved.filtered[frame_ref]).key);
        }
        if count % 256 == 0 {
            pause().await;
        }
    }
    // In exact mode, additions go last, as vize lists them.
    out.differences
        .sort_compactly_by_key(|difference| is_exact && difference.change == Change::Added);
}

/// Groups the decisions by key, and each group by run. The groups are sorted by key.
async fn gather(
    resolved: &ResolvedScope,
    decoder: &mut ArgsDecoder<'_>,
    is_exact: bool,
) -> Vec<[Vec<Member>; 2]> {
    let (mut groups, mut places) = (Vec::<(Value, [Vec<Member>; 2])>::new(), HashMap::new());
    let take = |frame_ref: FrameRef| {
        let (frame, side) =
            (&resolved.filtered[frame_ref], resolved.filtered.trace().side(frame_ref.track));
        let attrs = resolved.labels().attrs(frame.label());
        let (location, has_analyses) = match decoder.format(frame).matching {
            Matching::Aligned { location, has_analyses } => (location, has_analyses),
            Matching::Counted if is_exact => (&[][..], true),
            Matching::Counted => return,
        };
        let is_compared = |&outcome: &Outcome| {
            outcome != Outcome::NoMatch
                && (has_analyses || outcome != Outcome::Analysis)
                && !attrs.flags.contains(Flags::STATISTIC)
        };
        let Some(outcome) = attrs.outcome.filter(is_compared) else { return };
        let metadata = decoder.frame(frame);
        let features = features(&metadata, outcome);
        // Loops that were inlined from one helper share a location, so each repeat counts.
        let copies = metadata.repeats + 1;
        let (mut key, is_fallback) = (metadata.key, metadata.is_fallback);
        key.retain(|name, _| is_exact || !location.contains(&&**name));
        let place = *places.entry(text(&key)).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (key.into(), Default::default())));
        groups[place].1[side].extend((0..copies).map(|_| Member {
            features,
            frame_ref,
            outcome,
            is_fallback,
        }));
    };
    resolved.decisions(take).await;
    groups.sort_compactly(|a, b| order(&a.0, &b.0));
    groups.into_iter().map(|(_, sides)| sides).collect()
}

fn features(metadata: &FrameMetadata, outcome: Outcome) -> DecisionFeatures {
    let FrameMetadata { location, match_hints, state, args, .. } = metadata;
    DecisionFeatures {
        place: location.as_ref().map(|it| (hash(&it.file), it.start, it.within)),
        match_hints: [0, 1].map(|at| match_hints.get(at).map(hash)),
        state: hash((outcome, text(state.as_ref().unwrap_or(args)))),
    }
}

/// A hash with no random seed, so that a report has the same order every time.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn judge(members: [Option<&Member>; 2], out: &mut DecisionDiff, key: impl FnMut(FrameRef) -> Key) {
    let frame_refs = members.map(|member| member.map(|it| it.frame_ref));
    for (frame_ref, partner) in
        [0, 1].into_iter().filter_map(|it| Some((frame_refs[it]?, frame_refs[1 - it])))
    {
        // A frame that stands for several repeats keeps the first partner that any of them has.
        let known = out.partners.entry(frame_ref).or_default();
        *known = known.or(partner);
    }
    let change = match members {
        [Some(before), Some(after)] if before.features.state == after.features.state => {
            return out.unchanged += 1;
        }
        [Some(before), Some(after)] => change_of_outcome(before.outcome, after.outcome).unwrap_or(
            match [before.is_fallback, after.is_fallback] {
                [false, true] => Change::Regressed,
                [true, false] => Change::Improved,
                _ => Change::Reargued,
            },
        ),
        [Some(_), None] => Change::Removed,
        [None, _] => Change::Added,
    };
    let [was_applied, is_applied] =
        members.map(|it| it.is_some_and(|it| it.outcome == Outcome::Applied));
    let keys = frame_refs.into_iter().flatten().map(key).collect();
    out.differences.push(Difference {
        change,
        is_lost: was_applied && !is_applied || change == Change::Regressed,
        keys,
        frame_refs,
        counts: None,
        accepted: None,
    });
}

/// Compares keys field by field: strings by their bytes, and integers by their value.
fn order(one: &Value, other: &Value) -> Ordering {
    let kind =
        |value: &Value| (value.is_object(), value.is_string(), !value.is_null(), !value.is_i64());
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => {
            let mut fields = one.values().zip(other.values()).map(|(one, other)| order(one, other));
            fields.find(|it| it.is_ne()).unwrap_or(one.len().cmp(&other.len()))
        }
        _ => (kind(one), one.as_i64(), one.as_str()).cmp(&(
            kind(other),
            other.as_i64(),
            other.as_str(),
        )),
    }
}
