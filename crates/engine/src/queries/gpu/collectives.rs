//! Matches the communication of each rank with that of the others.

use std::collections::HashMap;

use flamewalk_core::{CompactSort, Time, Trace};
use flamewalk_protocol::Collective;

use crate::database::gpu::{Rank, Work};
use crate::scope::Selection;

/// A rank's number and a device's.
type Member = (Option<i64>, i64);

/// The collectives of any number of ranks. `T` is what is kept about the rank that came last.
pub(crate) struct Collectives<T> {
    /// How many recordings of each member have been added. A job may profile itself several times,
    /// and a rank's second file then goes with the second files of the others.
    recordings: HashMap<Member, u32>,
    /// For a recording, a process group and a name: the indexes in `all`, in order.
    series: HashMap<(u32, String), Vec<usize>>,
    pub(crate) all: Vec<Matched<T>>,
}

pub(crate) struct Matched<T> {
    pub(crate) of_last: T,
    members: u32,
    first: Time,
    last: Time,
    sum_of_starts: i128,
}

impl<T> Default for Collectives<T> {
    fn default() -> Self {
        Collectives { recordings: HashMap::new(), series: HashMap::new(), all: Vec::new() }
    }
}

/// Each communication of a device in order, with its process group and name, and its start by the clock.
pub(crate) fn communication<'a>(
    trace: &'a Trace,
    rank: &'a Rank,
    device: usize,
) -> impl Iterator<Item = (String, Time, &'a Work)> {
    let to_clock =
        trace.sources()[rank.source].clock.unwrap_or(0).saturating_sub(rank.shift(trace));
    let all = rank.collectives.iter().map(|(work, group)| (&rank.work[*work as usize], group));
    all.filter(move |it| rank.stream(it.0.frame.track).is_some_and(|it| it.device == device)).map(
        move |(work, group)| {
            let frame = &trace[work.frame];
            (
                format!("{group}\n{}", trace.labels().true_name(frame.label())),
                frame.window().start + to_clock,
                work,
            )
        },
    )
}

impl<T> Collectives<T> {
    /// Adds the [`communication`] of one device. Returns the index in `all` of each.
    pub(crate) fn add(&mut self, member: Member, calls: Vec<(String, Time, T)>) -> Vec<usize> {
        let recording = *self.recordings.entry(member).and_modify(|it| *it += 1).or_default();
        let (mut counts, mut places) = (HashMap::new(), Vec::new());
        for (key, start, about) in calls {
            let ordinal = *counts.entry(key.clone()).and_modify(|it| *it += 1).or_insert(0);
            let series = self.series.entry((recording, key)).or_default();
            match series.get(ordinal).map(|&at| &mut self.all[at]) {
                Some(matched) => {
                    (matched.members, matched.first) =
                        (matched.members + 1, matched.first.min(start));
                    matched.sum_of_starts += i128::from(start.ticks());
                    if start > matched.last {
                        (matched.last, matched.of_last) = (start, about);
                    }
                }
                None => {
                    series.push(self.all.len());
                    self.all.push(Matched {
                        of_last: about,
                        members: 1,
                        first: start,
                        last: start,
                        sum_of_starts: start.ticks().into(),
                    });
                }
            }
            places.push(series[ordinal]);
        }
        places
    }
}

/// What one device adds to a report. A call that is outside the scope has no description.
pub(crate) struct Participant(Member, Vec<(String, Time, Option<Collective>)>);

/// One device's part in a collective.
pub(crate) struct Call<'a> {
    pub(crate) group: &'a str,
    /// How many calls of this group and name came before. It is the same on every rank.
    pub(crate) number: u32,
    pub(crate) clock_start: Time,
    pub(crate) collective: &'a Collective,
}

impl Participant {
    pub(super) fn of(selection: Selection, rank: &Rank, device: usize) -> Participant {
        let (trace, last_device) = (selection.trace(), rank.devices[device].number);
        let describe = |work: &Work| {
            selection.find(work.frame).and(selection.clip(trace[work.frame].window()))?;
            let step = rank.step_of(trace, work).map(|it| rank.steps[it].name.clone());
            Some(Collective {
                kernel: selection.link(work.frame),
                step,
                last_rank: rank.number,
                last_device,
                ranks: 1,
                wait: 0,
                total_wait: 0,
            })
        };
        Participant(
            (rank.number, last_device),
            communication(trace, rank, device)
                .map(|(key, start, work)| (key, start, describe(work)))
                .collect(),
        )
    }

    /// The calls that are in the scope.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        let mut counts = HashMap::new();
        self.1.iter().filter_map(move |(key, start, collective)| {
            let number = *counts.entry(key).and_modify(|it| *it += 1).or_insert(0);
            let group = key.split('\n').next().unwrap_or_default();
            Some(Call { group, number, clock_start: *start, collective: collective.as_ref()? })
        })
    }

    pub(super) fn add_to(self, collectives: &mut Collectives<Option<Collective>>) {
        collectives.add(self.0, self.1);
    }
}

impl Collectives<Option<Collective>> {
    /// The collectives that at least two devices took part in.
    pub(super) fn into_report(mut self) -> Vec<Collective> {
        self.all.sort_compactly_by_key(|it| it.first);
        let describe = |Matched { of_last, members, first, last, sum_of_starts }: Matched<
            Option<Collective>,
        >| {
            let total_wait = (i128::from(last.ticks()) * i128::from(members) - sum_of_starts)
                .try_into()
                .unwrap_or(i64::MAX);
            Some(Collective {
                ranks: members,
                wait: last - first,
                total_wait,
                ..of_last.filter(|_| members > 1)?
            })
        };
        self.all.into_iter().filter_map(describe).collect()
    }
}
