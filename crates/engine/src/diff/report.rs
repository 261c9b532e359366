//! A comparison as a whole: of two files, of two folders, or of repeated runs.

use std::collections::HashMap;

use flamewalk_core::coop::block_on;
use flamewalk_core::{Addresses, CompactSort, FrameRef};
use flamewalk_protocol::{
    Change, ChangeLine, DEFAULT_THRESHOLD, DiffSummary, Divergence, Estimate, Measure, NameChange,
    PerCall, RunTimes, TableQuery, Timed, Unit, counted, grouped,
};
use serde::Serialize;

use super::difference::{Acceptance, Difference, Losses};
use super::names::StackChange;
use super::runs::Repeats;
use super::statistics::median;
use super::{Comparison, Evidence, comparable, groups, names, occurrences};
use crate::queries::record::{Record, TreePosition};
use crate::{Database, ScopedTrace};

#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// The names of the two runs.
    pub names: [String; 2],
    pub brief: DiffSummary,
    pub decisions: Vec<Entry<ChangeLine>>,
    /// Every name, the greatest change first. Of repeated runs, only those whose change is real.
    pub functions: Vec<Entry<NameChange>>,
    /// When folders are compared: the files that only one folder has, as added or removed.
    pub files: Vec<(String, Change)>,
    /// The acceptances that cover no loss.
    pub stale: Vec<Acceptance>,
    pub evidence: Evidence,
    /// Parallel to `decisions`: each difference, with its before and after as JSON. That is kept as
    /// text, which takes a twentieth of the memory of a value.
    pub(super) differences: Vec<(Difference, [Box<str>; 2])>,
    pub(super) stacks: Vec<Entry<StackChange>>,
    pub(super) omitted_stacks: u64,
    /// Set if the sides are repeated runs.
    pub repeats: Option<Repeats>,
    /// The slowdown in percent that the user allows.
    pub allowed: Option<f64>,
    pub(super) timed: Timed,
    /// With one run a side: how often the timed name occurs, and its median length. For two folders,
    /// both are sums over their files.
    pub(super) occurrences: [usize; 2],
    pub(super) medians: [i64; 2],
}

#[non_exhaustive]
pub struct Entry<T> {
    /// The file's path within its folder, when folders are compared.
    pub file: Option<String>,
    pub unit: Unit,
    pub it: T,
    /// For a name or a stack of repeated runs: how its self time changed.
    pub estimate: Option<Box<Estimate>>,
}

/// Compares the two runs that [`Database::beside`] has joined. Set `stacks` to prepare the report
/// for its JSON; it is the most stacks to include.
pub fn compare(scoped: &ScopedTrace, is_exact: bool, stacks: Option<usize>) -> Report {
    block_on(of_pair(scoped, is_exact, stacks))
}

pub(super) async fn of_pair(scoped: &ScopedTrace, is_exact: bool, stacks: Option<usize>) -> Report {
    let (database, runs) = (scoped.database(), scoped.database().runs.as_ref());
    let comparison = Comparison::of(&scoped.resolved, &database.formats, is_exact).await;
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
    Entry { file: None, unit: database.unit(), it, estimate: None }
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

    /// Makes the times those of one name. `scoped` must be the runs of this report.
    pub fn time_only(&mut self, scoped: &ScopedTrace, timed: &Timed) {
        let (Some(name), Some(times)) = (&timed.name, &mut self.brief.times) else { return };
        let run = |side| {
            block_on(occurrences::of(&comparable(&scoped.resolved).side(side), name, timed.warm_up))
        };
        let lengths = [0, 1].map(run);
        (self.timed, self.occurrences) = (timed.clone(), lengths.each_ref().map(Vec::len));
        self.medians = lengths.each_ref().map(|it| median(it));
        times.sides = lengths.map(|it| it.into_iter().fold(0, i64::saturating_add));
    }

    /// Fails if a name is timed that one side lacks.
    pub fn check_timed_name(&self) -> Result<(), String> {
        match (&self.timed.name, self.occurrences.iter().position(|&it| it == 0)) {
            (Some(name), Some(side)) if self.repeats.is_none() => {
                Err(occurrences::refusal(&self.names[side], name, self.timed.warm_up))
            }
            _ => Ok(()),
        }
    }

    /// The title and the figures of what a time gate compares. `quote` is applied to a name.
    pub fn gated_times(&self, quote: impl Fn(&str) -> String) -> Option<(String, RunTimes)> {
        let times = self.brief.times?;
        let Some(name) = &self.timed.name else { return Some((times.title(), times)) };
        let sides = if self.repeats.is_some() { times.sides } else { self.medians };
        Some((
            format!("Median {} of {}", times.unit.noun(), quote(name)),
            RunTimes { sides, ..times },
        ))
    }

    /// How the time changed, if the sides are repeated runs that have times.
    pub fn time_estimate(&self) -> Option<&Estimate> {
        self.repeats.as_ref()?.time.as_ref()
    }

    /// The slowdown in percent that verdicts are about.
    pub fn threshold(&self) -> f64 {
        self.allowed.unwrap_or(DEFAULT_THRESHOLD)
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
            self.timed = other.timed;
            self.occurrences = [0, 1].map(|it| self.occurrences[it] + other.occurrences[it]);
            self.medians = [0, 1].map(|it| self.medians[it].saturating_add(other.medians[it]));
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

    /// The summary lines: the decision counts, the times and any verdict. `quote` is applied to a name.
    pub fn headlines(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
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
        decisions.into_iter().chain(self.time_lines(quote)).collect()
    }

    fn time_lines(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
        let Some((title, times)) = self.gated_times(quote) else { return Vec::new() };
        let counts = |counts: [usize; 2]| counts.map(|it| grouped(it as u64)).join(" and ");
        if let Some(estimate) = self.time_estimate() {
            let ([change, interval], threshold) = (estimate.texts(), self.threshold());
            return vec![
                format!(
                    "{title}: {}, {change} (95% interval {interval}), in {} runs.",
                    times.unit.moved(times.sides),
                    counts(estimate.runs())
                ),
                format!(
                    "Verdict: {}. {}",
                    estimate.verdict(threshold).word(),
                    estimate.explanation(threshold)
                ),
            ];
        }
        let of_name = self
            .timed
            .name
            .as_ref()
            .map(|_| format!(", in {} occurrences", counts(self.occurrences)));
        vec![format!("{title}: {}{}.", times.text(), of_name.unwrap_or_default())]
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

    /// The names whose figures changed, by descending change in self time. Steps are left out. Also
    /// returns a sentence on the names that are left out because their change may be noise.
    pub fn moved_names(&self) -> (Vec<&Entry<NameChange>>, Option<String>) {
        /// One slow call does not move a median, so a change of this part of the run is listed anyway.
        const NOTABLE: i64 = 100;
        let mut entries: Vec<_> = self.functions.iter().collect();
        if let Some(repeats) = &self.repeats {
            let rest = repeats.name_count - entries.len() as u64;
            let whose =
                if entries.is_empty() { ["name", "names"] } else { ["other name", "other names"] };
            let words = format!(
                "No change can be told from noise in {}.",
                counted(rest, whose[0], whose[1])
            );
            return (entries, (rest > 0).then_some(words));
        }
        entries.retain(|Entry { unit, it, .. }| {
            unit.is_measure() && it.delta.sides[0] != it.delta.sides[1]
                || it.sums.iter().any(|(_, [before, after])| before != after)
        });
        let (all, whole) = (entries.len(), self.brief.times.map_or(0, |it| it.sides[0]));
        entries.retain(|Entry { it: NameChange { delta, .. }, .. }| {
            delta.per_call != Some(PerCall::Steady)
                || delta.change(Measure::Count) != 0
                || delta.change(Measure::SelfTime).saturating_abs() > whole / NOTABLE
        });
        entries.sort_compactly_by_key(|entry| {
            std::cmp::Reverse(entry.it.delta.size(Measure::SelfTime))
        });
        let steady = counted(
            (all - entries.len()) as u64,
            "name moved no more than its calls vary",
            "names moved no more than their calls vary",
        );
        let words = (all > entries.len()).then(|| steady + ".");
        (entries, words)
    }
}

impl<T> Entry<T> {
    /// Prefixes `text` with the entry's file, if there is one.
    pub fn in_file(&self, text: &str) -> String {
        self.file.as_ref().map_or_else(|| text.to_owned(), |file| format!("{file}: {text}"))
    }
}

impl Entry<NameChange> {
    /// The change, the self time, the total or else the interval, and the count.
    pub fn cells(&self) -> [String; 4] {
        let [own, total, count] = Measure::ALL.map(|measure| self.it.text(measure, self.unit));
        let [change, total] = match &self.estimate {
            Some(estimate) => estimate.texts(),
            None => [self.unit.signed(self.it.delta.change(Measure::SelfTime)), total],
        };
        [change, own, total, count]
    }
}
