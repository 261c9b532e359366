//! A comparison as a whole, of two files or of two folders. No field of its JSON may be renamed or
//! removed.

use std::collections::HashMap;

use flamewalk_core::coop::block_on;
use flamewalk_core::{Addresses, CompactSort, FrameRef};
use flamewalk_protocol::{
    Change, ChangeLine, DiffSummary, Divergence, Measure, NameChange, Origin, StatsDelta, Sum,
    TableQuery, Unit, counted, grouped,
};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::difference::{Acceptance, Difference, Losses};
use super::names::StackChange;
use super::{Comparison, Evidence, groups, names};
use crate::queries::record::{Record, TreePosition};
use crate::queries::table::json::{group_json, sum_json};
use crate::{Database, ScopedTrace};

#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// The names of the two runs.
    pub names: [String; 2],
    pub brief: DiffSummary,
    pub decisions: Vec<Entry<ChangeLine>>,
    /// Every name, the greatest change first.
    pub functions: Vec<Entry<NameChange>>,
    /// When folders are compared: the files that only one folder has, as added or removed.
    pub files: Vec<(String, Change)>,
    /// The acceptances that cover no loss.
    pub stale: Vec<Acceptance>,
    pub evidence: Evidence,
    /// Parallel to `decisions`: each difference, with its before and after as JSON. That is kept as
    /// text, which takes a twentieth of the memory of a value.
    differences: Vec<(Difference, [Box<str>; 2])>,
    stacks: Vec<Entry<StackChange>>,
    omitted_stacks: u64,
}

#[non_exhaustive]
pub struct Entry<T> {
    /// The file's path within its folder, when folders are compared.
    pub file: Option<String>,
    pub unit: Unit,
    pub it: T,
}

/// Compares the two runs that [`Database::beside`] has joined. Set `stacks` to prepare the report
/// for its JSON; it is the most stacks to include.
pub fn compare(scoped: &ScopedTrace, is_exact: bool, stacks: Option<usize>) -> Report {
    let (database, runs) = (scoped.database(), scoped.database().runs.as_ref());
    let comparison = block_on(Comparison::of(&scoped.resolved, &database.formats, is_exact));
    let mut report = comparison.report(database);
    report.evidence = Evidence {
        data_loss: database.data_loss(),
        baseline_decisions: comparison.decisions.in_baseline,
        has_baseline_frames: runs.is_some_and(|it| it.info[0].summary.tracks > 0),
        shows_declined: !scoped.scope.filters.executed_only
            && runs.is_some_and(|it| !it.after_lacks_attempts),
    };
    if let Some(most) = stacks {
        let (stacks, omitted) = names::stacks(&comparison.resolved, most);
        report.stacks = stacks.into_iter().map(|it| entry(database, it)).collect();
        report.omitted_stacks = omitted;
        comparison.add_records(database, &mut report);
    }
    report
}

fn json_text(value: &impl Serialize) -> Box<str> {
    serde_json::to_string(value).unwrap_or_default().as_str().into()
}

fn entry<T>(database: &Database, it: T) -> Entry<T> {
    Entry { file: None, unit: database.unit(), it }
}

impl Comparison {
    pub(crate) fn report(&self, database: &Database) -> Report {
        let (differences, mut decoder) = (&self.decisions.differences, database.decoder());
        let mut paths = HashMap::new();
        self.address(differences.iter().map(Difference::frame_ref), |frame_ref, address| {
            paths.insert(frame_ref, address.path.to_owned());
        });
        let line = |it: &Difference| {
            entry(
                database,
                it.line(&self.resolved, &mut decoder, || paths[&it.frame_ref()].clone()),
            )
        };
        let mut notes = database.comparison_notes();
        notes.extend(
            database.warnings().into_iter().map(|it| format!("{} ({})", it.title, it.first)),
        );
        Report {
            names: database.runs.as_ref().map(|runs| runs.names.clone()).unwrap_or_default(),
            brief: DiffSummary { notes, ..self.brief() },
            decisions: differences.iter().map(line).collect(),
            functions: self.names.iter().map(|row| entry(database, row.change.clone())).collect(),
            stale: self.decisions.stale_waivers.clone(),
            differences: differences.iter().map(|it| (it.clone(), Default::default())).collect(),
            ..Report::default()
        }
    }

    fn add_records(&self, database: &Database, report: &mut Report) {
        let (filtered, mut decoder, mut records) =
            (&self.resolved.filtered, database.decoder(), HashMap::new());
        let frame_refs = report.differences.iter().flat_map(|(it, _)| it.frame_refs).flatten();
        self.address(frame_refs, |frame_ref, address| {
            let forest = filtered.frames(frame_ref.track);
            let self_time = filtered.self_time(frame_ref);
            let position = TreePosition { depth: forest.depth(frame_ref.frame), self_time };
            let metadata = decoder.frame(&filtered[frame_ref]);
            let record = Record::new(filtered, frame_ref, position, address, metadata).of_its_run();
            records.insert(frame_ref, json_text(&record));
        });
        for (difference, sides) in &mut report.differences {
            let record =
                |side: Option<FrameRef>| side.map_or("null".into(), |it| records[&it].clone());
            *sides = difference
                .counts
                .map_or(difference.frame_refs.map(record), |both| both.map(|it| json_text(&it)));
        }
    }

    /// Calls `take` with each frame's address. Going in trace order counts each sibling only once.
    fn address(
        &self,
        frame_refs: impl Iterator<Item = FrameRef>,
        mut take: impl FnMut(FrameRef, flamewalk_core::Address),
    ) {
        let (filtered, mut frame_refs) = (&self.resolved.filtered, frame_refs.collect::<Vec<_>>());
        frame_refs.sort_compactly_by_key(|&frame_ref| {
            (frame_ref.track, filtered[frame_ref].window().start, frame_ref)
        });
        for of_track in frame_refs.chunk_by(|a, b| a.track == b.track) {
            let frames = &filtered.trace().tracks()[of_track[0].track as usize].frames;
            let mut addresses = Addresses::new(frames, filtered.trace().labels());
            of_track.iter().for_each(|&frame_ref| {
                take(frame_ref, addresses.of(filtered.original(frame_ref).frame))
            });
        }
    }
}

impl Report {
    /// Replaces the names with the groups of the query. `scoped` must be the runs of this report.
    pub fn group(&mut self, scoped: &ScopedTrace, query: &TableQuery) -> Result<(), String> {
        let groups = block_on(groups::compare(scoped, query))?;
        self.functions = groups.into_iter().map(|it| entry(scoped.database(), it)).collect();
        Ok(())
    }

    /// Adds the report for one file of two folders. `change` is set if one folder lacks the file.
    pub fn add_file(&mut self, file: &str, change: Option<Change>, other: Report) {
        fn filed<T>(file: &str, entries: Vec<Entry<T>>) -> impl Iterator<Item = Entry<T>> {
            entries.into_iter().map(move |entry| Entry { file: Some(file.to_owned()), ..entry })
        }
        let brief = &mut self.brief;
        brief.changes.iter_mut().zip(other.brief.changes).for_each(|(sum, more)| *sum += more);
        (brief.lost, brief.unchanged) =
            (brief.lost + other.brief.lost, brief.unchanged + other.brief.unchanged);
        brief.notes.extend(other.brief.notes.iter().map(|note| format!("{file}: {note}")));
        if let Some(divergence) =
            other.brief.divergence.filter(|_| brief.divergence.is_none() && change.is_none())
        {
            let subject =
                divergence.subject.as_ref().map_or(file.to_owned(), |it| format!("{file}: {it}"));
            brief.divergence = Some(Divergence { subject: Some(subject), ..divergence });
        }
        // Skip unpaired files, or a missing run would make up for others that got slower.
        if let Some(times) = other.brief.times.filter(|_| change.is_none()) {
            match &mut brief.times {
                Some(sums) if sums.unit == times.unit => {
                    sums.sides = [0, 1].map(|it| sums.sides[it].saturating_add(times.sides[it]));
                    sums.is_wall_time &= times.is_wall_time;
                }
                // Different units cannot be added, and time is what a gate is about.
                Some(sums) if !times.unit.is_time() => {
                    brief.notes.push(format!(
                        "{file}: its {} are not in the total {}",
                        times.unit.noun(),
                        sums.unit.noun()
                    ));
                }
                sums => *sums = Some(times),
            }
        }
        // A file that one folder lacks has no decisions there, declined or not.
        let shows_declined = other.evidence.shows_declined && change.is_none();
        self.evidence.add_file(Evidence { shows_declined, ..other.evidence });
        self.files.extend(change.map(|change| (file.to_owned(), change)));
        self.decisions.extend(filed(file, other.decisions));
        self.differences.extend(other.differences);
        self.functions.extend(filed(file, other.functions));
        self.stacks.extend(filed(file, other.stacks));
        self.omitted_stacks += other.omitted_stacks;
        self.stale.extend(other.stale);
    }

    pub fn accept(&mut self, acceptances: Vec<Acceptance>) {
        if acceptances.is_empty() {
            return;
        }
        let files = self.decisions.iter().map(|entry| entry.file.as_deref());
        let losses = Losses::new(self.differences.iter().map(|it| &it.0).zip(files));
        let covered = Vec::from_iter(acceptances.iter().map(|it| losses.covered_by(it)));
        for (acceptance, covered) in acceptances.into_iter().zip(covered) {
            for &at in &covered {
                self.decisions[at].it.accepted.get_or_insert_with(|| acceptance.reason.clone());
            }
            self.stale.extend(covered.is_empty().then_some(acceptance));
        }
    }

    /// The summary lines: one for the decision counts and one for the times.
    pub fn headlines(&self) -> Vec<String> {
        let DiffSummary { changes, lost, unchanged, times, .. } = self.brief;
        let classes = Change::ALL.into_iter().zip(changes).filter(|&(_, count)| count > 0);
        let mut counts: Vec<String> =
            classes.map(|(class, count)| format!("{} {}", grouped(count), class.word())).collect();
        let decisions = match counts.is_empty() {
            true => (unchanged > 0 || times.is_none())
                .then(|| format!("No decision changed, of {}.", grouped(unchanged))),
            false => {
                counts.push(format!("{} unchanged", grouped(unchanged)));
                let lost = (lost > 0)
                    .then(|| format!(" {} lost.", counted(lost, "optimization", "optimizations")));
                Some(format!("Decisions: {}.{}", counts.join(", "), lost.unwrap_or_default()))
            }
        };
        let time = times.map(|times| format!("{}: {}.", times.title(), times.text()));
        decisions.into_iter().chain(time).collect()
    }

    /// Says where the runs diverge. `quote` is applied to the text that comes from a trace.
    pub fn divergence(&self, quote: impl Fn(&str) -> String) -> Option<String> {
        let divergence = self.brief.divergence.as_ref()?;
        let subject =
            divergence.subject.as_ref().map(|it| format!(", in {}", quote(it))).unwrap_or_default();
        Some(format!(
            "The runs first diverge at {}{subject}. {}",
            quote(&divergence.rule),
            divergence.explanation()
        ))
    }

    /// The changed decisions of all files, with unaccepted losses first.
    pub fn worst_first(&self) -> Vec<&Entry<ChangeLine>> {
        let mut entries: Vec<_> = self.decisions.iter().collect();
        entries.sort_compactly_by_key(|Entry { it, .. }| {
            (!it.is_lost || it.accepted.is_some(), it.change)
        });
        entries
    }

    /// The names whose figures changed, by descending change in self time. Steps are left out.
    pub fn moved_names(&self) -> Vec<&Entry<NameChange>> {
        let mut entries: Vec<_> = self.functions.iter().collect();
        entries.retain(|Entry { unit, it, .. }| {
            unit.is_measure() && it.delta.0[0] != it.delta.0[1]
                || it.sums.iter().any(|(_, [before, after])| before != after)
        });
        entries.sort_compactly_by_key(|entry| {
            std::cmp::Reverse(entry.it.delta.size(Measure::SelfTime))
        });
        entries
    }
}

/// The JSON of `flamewalk diff --json`. Each row is made only as it is written.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let decision = |at: usize| {
            let (entry, (difference, sides)) = (self.decisions.get(at)?, &self.differences[at]);
            let [before, after] = sides.each_ref().map(|it| it.parse::<Value>().ok());
            Some(json!({
                "change": difference.change, "lost": difference.is_lost, "key": difference.keys.last(),
                "before": before, "after": after, "accepted": entry.it.accepted, "file": entry.file,
            }))
        };
        let name = |at: usize| {
            let entry @ Entry { it: NameChange { function, delta, sums }, .. } =
                self.functions.get(at)?;
            let mut record = json!({"name": function.name, "origin": function.origin});
            if !function.group.is_empty() || !sums.is_empty() {
                let both = |[before, after]: [Sum; 2]| json!({"before": sum_json(before), "after": sum_json(after)});
                record["group"] = group_json(function);
                record["sums"] =
                    sums.iter().map(|(key, sums)| (format!("args.{key}"), both(*sums))).collect();
            }
            Some(entry.with_figures(record, *delta, function.origin))
        };
        let stack = |at: usize| {
            let entry = self.stacks.get(at)?;
            Some(entry.with_figures(
                json!({"stack": entry.it.names}),
                entry.it.delta,
                entry.it.origin,
            ))
        };
        let file = |at: usize| {
            self.files.get(at).map(|(file, change)| json!({"file": file, "change": change}))
        };
        let (mut fields, times) = (serializer.serialize_map(None)?, self.brief.times);
        fields.serialize_entry("decisions", &Rows(&decision))?;
        fields.serialize_entry("names", &Rows(&name))?;
        fields.serialize_entry("stacks", &Rows(&stack))?;
        fields.serialize_entry("omitted_stacks", &self.omitted_stacks)?;
        fields.serialize_entry("unchanged", &self.brief.unchanged)?;
        fields.serialize_entry(
            "time",
            &times.map(|it| json!({"before": it.sides[0], "after": it.sides[1]})),
        )?;
        fields.serialize_entry("time_unit", &times.map(|it| it.unit))?;
        let divergence = self.brief.divergence.as_ref().map(|it| {
            let changed = json!({"before": it.frames[0].is_some(), "after": it.frames[1].is_some()});
            json!({"rule": it.rule, "subject": it.subject, "changed": changed, "inputs_differ": it.inputs_differ})
        });
        fields.serialize_entry("divergence", &divergence)?;
        fields.serialize_entry("files", &Rows(&file))?;
        fields.serialize_entry("stale", &self.stale)?;
        fields.serialize_entry("notes", &self.brief.notes)?;
        fields.end()
    }
}

/// A list, given as a function from each index to its row.
struct Rows<'a>(&'a dyn Fn(usize) -> Option<Value>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..).map_while(self.0))
    }
}

impl<T> Entry<T> {
    fn with_figures(&self, mut record: Value, delta: StatsDelta, origin: Origin) -> Value {
        (record["before"], record["after"]) = (json!(delta.0[0]), json!(delta.0[1]));
        record["change"] = Value::from_iter(Measure::ALL.map(|it| (it.word(), delta.change(it))));
        (record["cause"], record["unit"]) =
            (json!(delta.cause(origin, self.unit)), json!(self.unit));
        record["file"] = json!(self.file);
        record
    }

    /// Prefixes `text` with the entry's file, if there is one.
    pub fn in_file(&self, text: &str) -> String {
        self.file.as_ref().map_or_else(|| text.to_owned(), |file| format!("{file}: {text}"))
    }
}
