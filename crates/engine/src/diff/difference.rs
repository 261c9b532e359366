//! One changed decision, its description, and the acceptances that can cover it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use flamewalk_core::{Flags, FrameRef, FrameTest, Layer, Outcome, ResolvedScope};
use flamewalk_formats::{ArgsDecoder, Format, FrameMetadata};
use flamewalk_protocol::{Change, ChangeLine, grouped};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::convert;

pub(super) type Key = Map<String, Value>;

#[derive(Clone)]
pub(super) struct Difference {
    pub(super) change: Change,
    pub(super) is_lost: bool,
    /// The decision's key in each run that has it. The keys differ if the code has moved.
    pub(super) keys: Vec<Key>,
    /// The decision's frame in each run. For a decision matched by count, these are examples.
    pub(super) frame_refs: [Option<FrameRef>; 2],
    pub(super) counts: Option<[AttemptCounts; 2]>,
    pub(super) accepted: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub(super) struct AttemptCounts {
    pub(super) applied: u64,
    pub(super) declined: u64,
}

/// A loss that is known, and is not to fail a build.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Acceptance {
    /// Some or all of the fields of a key, and perhaps the `file` in a folder.
    pub key: Key,
    pub reason: String,
}

impl Acceptance {
    fn covers(&self, difference: &Difference, file: Option<&str>) -> bool {
        let covers = |key: &Key| {
            self.key.iter().all(|(name, wanted)| match key.get(name) {
                Some(value) => is_part_of(wanted, value),
                None => name == "file" && file.is_some() && wanted.as_str() == file,
            })
        };
        difference.is_lost && difference.keys.iter().any(covers)
    }
}

/// The losses among some differences, indexed so that an acceptance is tried only on likely ones.
pub(super) struct Losses<'a> {
    /// Each difference, and its file if folders are compared.
    differences: Vec<(&'a Difference, Option<&'a str>)>,
    all: Vec<usize>,
    /// Keyed by the name of a key's field and the JSON of its value.
    by_field: HashMap<(String, String), Vec<usize>>,
}

impl<'a> Losses<'a> {
    pub(super) fn new(
        differences: impl Iterator<Item = (&'a Difference, Option<&'a str>)>,
    ) -> Self {
        let differences = Vec::from_iter(differences);
        let (mut all, mut by_field) = (Vec::new(), HashMap::<_, Vec<usize>>::new());
        for (at, (difference, file)) in differences.iter().enumerate().filter(|it| it.1.0.is_lost) {
            let file = file.map(Value::from);
            let own = difference.keys.iter().flatten().map(|(name, value)| (&**name, value));
            for (name, value) in own.chain(file.iter().map(|it| ("file", it))) {
                scalars(value, &mut |text| {
                    by_field.entry((name.to_owned(), text)).or_default().push(at)
                });
            }
            all.push(at);
        }
        Losses { differences, all, by_field }
    }

    /// The indexes of the differences that the acceptance covers. One may come twice.
    pub(super) fn covered_by(&self, acceptance: &Acceptance) -> Vec<usize> {
        let mut fewest = &*self.all;
        for (name, value) in &acceptance.key {
            scalars(value, &mut |text| {
                let alike = self.by_field.get(&(name.clone(), text)).map_or(&[][..], |it| it);
                fewest = if alike.len() < fewest.len() { alike } else { fewest };
            });
        }
        let is_covered =
            |&at: &usize| acceptance.covers(self.differences[at].0, self.differences[at].1);
        fewest.iter().copied().filter(is_covered).collect()
    }
}

/// Calls `take` with the JSON of each string, number and boolean in a value or in its members.
fn scalars(value: &Value, take: &mut dyn FnMut(String)) {
    match value {
        Value::Object(fields) => fields.values().for_each(|it| scalars(it, take)),
        Value::Null | Value::Array(_) => {}
        scalar => take(scalar.to_string()),
    }
}

fn is_part_of(part: &Value, whole: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, part)| is_part_of(part, &whole[name])),
        _ => part == whole,
    }
}

/// The acceptances recorded in the traces themselves, without duplicates.
pub(super) async fn waivers(
    resolved: &ResolvedScope,
    formats: &[&'static Format],
) -> Vec<Acceptance> {
    let (labels, mut decoder) =
        (resolved.labels(), ArgsDecoder::new(resolved.filtered.trace(), formats));
    let is_waiver = |label| labels.attrs(label).flags.contains(Flags::WAIVER);
    if !labels.iter().any(is_waiver) {
        return Vec::new();
    }
    let frames = resolved.find(&[Layer::Frames], &FrameTest::of_labels(labels, is_waiver)).await;
    let mut seen = HashSet::new();
    let described =
        frames.frame_refs().map(|frame_ref| decoder.frame(&resolved.filtered[frame_ref]));
    described
        .filter(|it| seen.insert(text(&it.key)))
        .map(|it| Acceptance { key: it.key, reason: it.reason.unwrap_or_default() })
        .collect()
}

/// The fields as JSON text. Field order and value types both affect the result.
pub(super) fn text(fields: &Key) -> String {
    serde_json::to_string(fields).unwrap_or_default()
}

/// `None` if the outcome is the same.
pub(super) fn change_of_outcome(before: Outcome, after: Outcome) -> Option<Change> {
    match (before, after) {
        (Outcome::Applied, Outcome::Declined) => Some(Change::Regressed),
        (Outcome::Declined, Outcome::Applied) => Some(Change::Improved),
        _ => (before != after).then_some(Change::Rekinded),
    }
}

/// What differs between two frames' arguments, or their states if their format gives those.
pub(super) fn differing_arguments(
    sides: [&FrameMetadata; 2],
) -> Vec<(String, [Option<String>; 2])> {
    let [before, after] = sides.map(|it| it.state.as_ref().unwrap_or(&it.args));
    let names = before.keys().chain(after.keys().filter(|name| !before.contains_key(*name)));
    let differing = names.filter(|&name| name != "outcome" && before.get(name) != after.get(name));
    let show = |name: &String| {
        let values = [before, after].map(|side| side.get(name));
        // Quote strings when the types are mixed, or `1` and `"1"` would look alike.
        let are_texts = values.into_iter().flatten().all(Value::is_string);
        let show = |value: &Value| {
            value.as_str().filter(|_| are_texts).map_or_else(|| value.to_string(), str::to_owned)
        };
        (name.clone(), values.map(|value| value.map(show)))
    };
    differing.map(show).collect()
}

impl Difference {
    /// A sort key that puts the worst change first.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let size = self.counts.map_or(1, |[before, after]| before.applied.abs_diff(after.applied));
        (Reverse(self.is_lost && self.accepted.is_none()), self.change, Reverse(size))
    }

    /// The frame to show for this change, from the later run if possible.
    pub(super) fn frame_ref(&self) -> FrameRef {
        self.frame_refs[1].or(self.frame_refs[0]).expect("a decision is on one side at least")
    }

    /// Describes the change. `path` returns the path of [`Self::frame_ref`].
    pub(super) fn line(
        &self,
        resolved: &ResolvedScope,
        decoder: &mut ArgsDecoder,
        path: impl FnOnce() -> String,
    ) -> ChangeLine {
        let label = |frame_ref: FrameRef| resolved.filtered[frame_ref].label();
        let (own, name) = (
            decoder.frame(&resolved.filtered[self.frame_ref()]),
            resolved.labels().true_name(label(self.frame_ref())),
        );
        let outcomes = self.frame_refs.map(|frame_ref| {
            Some(convert::outcome(resolved.labels().attrs(label(frame_ref?)).outcome?).word())
        });
        let mut what = match (self.counts, outcomes, self.frame_refs[0]) {
            (Some(counts), ..) => format_counts(counts),
            // One step of a plan, or a fallback, has taken the place of another.
            (_, [_, Some(_)], Some(before))
                if (own.pass.is_none()
                    || outcomes[0] == outcomes[1] && self.change != Change::Reargued)
                    && resolved.labels().true_name(label(before)) != name =>
            {
                format!("{} → {name}", resolved.labels().true_name(label(before)))
            }
            (_, _, Some(before)) if self.change == Change::Reargued => {
                let arguments =
                    differing_arguments([&decoder.frame(&resolved.filtered[before]), &own]);
                let names: Vec<String> = arguments.into_iter().map(|(name, _)| name).collect();
                format!(
                    "{} changed",
                    if names.is_empty() {
                        "the order of arguments".to_owned()
                    } else {
                        names.join(", ")
                    }
                )
            }
            (_, outcomes, _) => outcomes.map(|word| word.unwrap_or("absent")).join(" → "),
        };
        if let Some(reason) = own.reason.as_ref().filter(|_| self.frame_refs[1].is_some()) {
            what.extend([": ", reason]);
        }
        let (name, subject) = match &own.pass {
            Some(pass) if self.counts.is_none() => (format!("{pass}: {name}"), own.input),
            _ => (name.to_owned(), format_key(&own.key, name)),
        };
        let place = match (own.location, own.owner) {
            (Some(location), Some(owner)) => format!("{owner}, {}", location.text),
            (location, owner) => location.map(|it| it.text).or(owner).unwrap_or_else(path),
        };
        ChangeLine {
            change: self.change,
            is_lost: self.is_lost,
            name,
            subject,
            place,
            what,
            accepted: self.accepted.clone(),
        }
    }
}

fn format_counts([before, after]: [AttemptCounts; 2]) -> String {
    let applied = format!("applied {} → {}", grouped(before.applied), grouped(after.applied));
    if before.declined == after.declined {
        return applied;
    }
    format!("{applied}, declined {} → {}", grouped(before.declined), grouped(after.declined))
}

/// The key's values as text, leaving out nulls and any value equal to `name`.
pub(super) fn format_key(key: &Key, name: &str) -> Option<String> {
    let values = key.values().filter(|value| !value.is_null() && *value != name);
    let words = values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    words.reduce(|all, next| all + " " + &next)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_index_finds_what_trying_every_difference_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let values = [
            json!("a"),
            json!("b"),
            json!(1),
            json!(null),
            json!([1]),
            json!({"x": 1}),
            json!({"x": 1, "y": "a"}),
        ];
        let key = |rng: &mut fastrand::Rng| -> Key {
            let field = |name: &str| {
                rng.bool().then(|| (name.to_owned(), rng.choice(&values).unwrap().clone()))
            };
            ["pass", "file", "rule"].into_iter().filter_map(field).collect()
        };
        let difference = |_| {
            let (keys, is_lost) = (vec![key(&mut rng), key(&mut rng)], rng.u8(..4) > 0);
            let (frame_refs, counts, accepted) = Default::default();
            let it =
                Difference { change: Change::Removed, is_lost, keys, frame_refs, counts, accepted };
            (it, rng.choice([None, Some("a"), Some("b")]).unwrap())
        };
        let differences = Vec::from_iter((0..100).map(difference));
        let losses = Losses::new(differences.iter().map(|it| (&it.0, it.1)));
        for _ in 0..500 {
            let acceptance = Acceptance { key: key(&mut rng), reason: String::new() };
            let mut found = losses.covered_by(&acceptance);
            found.dedup();
            let covered =
                (0..100).filter(|&at| acceptance.covers(&differences[at].0, differences[at].1));
            assert_eq!(found, Vec::from_iter(covered));
        }
    }
}
