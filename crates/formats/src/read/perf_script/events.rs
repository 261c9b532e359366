//! Groups perf's samples by event, and derives the sample types that the user can choose from.

use std::collections::{BTreeMap, HashMap, HashSet};

use flamewalk_core::{CompactSort, Place, Time, TraceBuilder, Unit, Warning};

use super::line::Header;
use crate::api::error::ReadError;
use crate::common::stacks::{
    DEFAULT_INTERVAL, OTHER_TYPE, SAMPLES, Sample, SampleTiming, Stack, Stacks, TIME, choose_type,
    median, sampled_track,
};

/// The name of the event when perf was told not to print it.
const UNNAMED: &str = "event";

/// The thread that a sample belongs to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Thread {
    pid: String,
    tid: String,
    /// Set only for a thread id that can run on several processors at once, such as the
    /// idle task's.
    cpu: Option<u32>,
}

/// What a header says, kept while the sample's stack is read.
pub(super) struct SampleInfo {
    pub(super) event: String,
    thread: Thread,
    command: String,
    time: Option<Time>,
    period: Option<u64>,
}

impl SampleInfo {
    pub(super) fn new(header: &Header) -> SampleInfo {
        // Every processor's idle task is thread 0, and every thread that has exited is -1.
        let is_shared = matches!(header.tid, None | Some("0" | "-1"));
        let [pid, tid] = [header.pid, header.tid].map(|id| id.unwrap_or("0").to_owned());
        SampleInfo {
            event: header.event.unwrap_or(UNNAMED).to_owned(),
            thread: Thread { pid, tid, cpu: header.cpu.filter(|_| is_shared) },
            command: header.command.to_owned(),
            time: header.time,
            period: header.period,
        }
    }

    pub(super) fn has_event(&self) -> bool {
        self.event != UNNAMED
    }
}

/// Each thread's latest command name and its samples. A sample's weight is its period.
type Threads = BTreeMap<Thread, (String, Vec<Sample>)>;

#[derive(Default)]
struct Event {
    name: String,
    threads: Threads,
    count: u64,
    lacks_times: bool,
    lacks_periods: bool,
    has_stacks: bool,
}

/// What an event counts, in order of preference for the default sample type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Nanoseconds that a thread ran for.
    Clock,
    /// A count that rises steadily while a thread runs, so the gaps between samples measure time.
    Cycles,
    /// Nanoseconds that a thread waited for.
    Waiting,
    Other,
}

impl Kind {
    fn of(event: &str) -> Kind {
        match &*event.split([':', '/', ',']).next().unwrap_or(event).to_ascii_lowercase() {
            "cpu-clock" | "task-clock" => Kind::Clock,
            "cycles" | "cpu-cycles" | "cpu_cycles" | "ref-cycles" | "bus-cycles" | UNNAMED => {
                Kind::Cycles
            }
            name if name.starts_with("cpu_clk_unhalted.") => Kind::Cycles,
            "offcpu-time" => Kind::Waiting,
            _ => Kind::Other,
        }
    }
}

/// Removes the kind of core from an event's name: `cpu_atom/cycles/P` becomes `cycles:P`. On a
/// hybrid processor, perf records one event for each kind of core, and threads move between them.
fn without_core(event: &str) -> String {
    let parts: Vec<&str> = event.splitn(3, '/').collect();
    match parts[..] {
        // With two slashes, `cycles/freq=99/` is an event and its settings.
        [first, name, _] if name.is_empty() || Kind::of(first) != Kind::Other => event.to_owned(),
        [first, name, _] if name.contains('=') && !first.starts_with("cpu") => event.to_owned(),
        [_, name, ""] => name.to_owned(),
        [_, name, modifiers] => format!("{name}:{}", modifiers.trim_start_matches(':')),
        _ => event.to_owned(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// The period, as nanoseconds.
    Duration,
    /// The time to the thread's next sample.
    Interval,
    Period,
    One,
}

/// A choice of what the axis measures.
#[derive(Clone)]
struct SampleType {
    name: String,
    /// Indexes of the events whose samples it shows.
    events: Vec<usize>,
    kind: Kind,
    weight: Weight,
    has_times: bool,
}

#[derive(Default)]
pub(super) struct Events {
    events: Vec<Event>,
    by_name: HashMap<String, usize>,
    pub(super) samples: u64,
}

impl Events {
    pub(super) fn add(&mut self, sample: SampleInfo, stack: Stack, has_stack: bool) {
        let SampleInfo { event, thread, command, time, period } = sample;
        let index = *self.by_name.entry(event).or_insert_with_key(|name| {
            self.events.push(Event { name: name.clone(), ..Event::default() });
            self.events.len() - 1
        });
        let event = &mut self.events[index];
        event.lacks_times |= time.is_none();
        event.lacks_periods |= period.is_none();
        event.has_stacks |= has_stack;
        (event.count, self.samples) = (event.count + 1, self.samples + 1);
        let (last_command, samples) = event.threads.entry(thread).or_default();
        *last_command = command;
        let weight = period.unwrap_or(1) as f64;
        samples.push(Sample { time: time.unwrap_or_default(), stack, weight });
    }

    pub(super) fn has(&self, event: &str) -> bool {
        self.by_name.contains_key(event)
    }

    /// Whether earlier samples of this event had stacks. For a new event, whether any sample did.
    pub(super) fn expects_stack(&self, event: &str) -> bool {
        match self.by_name.get(event) {
            Some(&index) => self.events[index].has_stacks,
            None => self.events.iter().any(|event| event.has_stacks),
        }
    }

    fn sample_type(&self, name: String, events: Vec<usize>, kind: Kind) -> SampleType {
        let has_times = events.iter().all(|&at| !self.events[at].lacks_times);
        let has_periods = events.iter().all(|&at| !self.events[at].lacks_periods);
        let weight = match kind {
            Kind::Clock | Kind::Waiting if has_periods => Weight::Duration,
            _ if has_periods => Weight::Period,
            Kind::Clock | Kind::Cycles if has_times => Weight::Interval,
            _ => Weight::One,
        };
        SampleType { name, events, kind, weight, has_times }
    }

    /// The available sample types, with the default first. There must be at least one event.
    fn sample_types(&self) -> Vec<SampleType> {
        let mut groups = BTreeMap::<String, Vec<usize>>::new();
        for (index, event) in self.events.iter().enumerate() {
            groups.entry(without_core(&event.name)).or_default().push(index);
        }
        let of_group = |(name, events): (String, _)| {
            let kind = Kind::of(&name);
            self.sample_type(name, events, kind)
        };
        let mut types: Vec<SampleType> = groups.into_iter().map(of_group).collect();
        // Which event fires first is chance, so sort them to give two runs the same default.
        types.sort_compactly_by_key(|it| {
            let count: u64 = it.events.iter().map(|&at| self.events[at].count).sum();
            (it.kind, std::cmp::Reverse(count))
        });
        let main = types[0].clone();
        if main.kind == Kind::Cycles && main.weight == Weight::Period && main.has_times {
            let name = TIME.to_owned();
            types.insert(0, SampleType { name, weight: Weight::Interval, ..main.clone() });
        }
        for (index, Event { name, .. }) in self.events.iter().enumerate() {
            let group = without_core(name);
            if group != *name {
                types.push(self.sample_type(name.clone(), vec![index], Kind::of(&group)));
            }
        }
        types.push(SampleType { name: SAMPLES.to_owned(), weight: Weight::One, ..main });
        types
    }

    pub(super) fn draw(
        self,
        wanted: Option<&str>,
        stacks: &mut Stacks,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let types = self.sample_types();
        let names: Vec<&str> = types.iter().map(|it| &*it.name).collect();
        let chosen = &types[choose_type(&names, 0, wanted, out)];
        let threads = self.into_threads(chosen, out);
        let (unit, timing) = match chosen.weight {
            Weight::Duration if chosen.has_times => {
                let samples = threads.values().flat_map(|(_, samples)| samples);
                let period = median(samples.map(|sample| sample.weight as i64));
                (Unit::Nanoseconds, SampleTiming::Measured { jitter: period.unwrap_or(0) / 2 })
            }
            Weight::Duration => (Unit::Nanoseconds, SampleTiming::Counted),
            Weight::Interval => (Unit::Nanoseconds, SampleTiming::Every(usual_interval(&threads))),
            Weight::Period => (Unit::Events, SampleTiming::Counted),
            Weight::One => (Unit::Samples, SampleTiming::Counted),
        };
        out.set_unit(unit);
        for (Thread { pid, tid, cpu }, (command, mut samples)) in threads {
            if matches!(chosen.weight, Weight::Interval | Weight::One) {
                samples.iter_mut().for_each(|sample| sample.weight = 1.0);
            }
            let (id, name) = match cpu {
                Some(cpu) => (format!("{tid} cpu{cpu}"), format!("{command} {tid} · CPU {cpu}")),
                None => (tid.clone(), format!("{command} {tid}")),
            };
            let track = sampled_track(&pid, &id, name.trim_start(), out);
            stacks.draw(track, samples, timing, out)?;
        }
        Ok(())
    }

    /// The samples of the chosen type, in time order. Other samples are counted in a warning.
    fn into_threads(self, chosen: &SampleType, out: &mut TraceBuilder) -> Threads {
        let (mut threads, shown) = (Threads::new(), HashSet::<_>::from_iter(&chosen.events));
        for (index, event) in self.events.into_iter().enumerate() {
            if !shown.contains(&index) {
                let first = Place::Part(format!("the event {}", event.name));
                out.add_warning(Warning { kind: &OTHER_TYPE, count: event.count, first });
                continue;
            }
            for (thread, (command, samples)) in event.threads {
                threads.entry(thread).or_insert((command, Vec::new())).1.extend(samples);
            }
        }
        threads
            .values_mut()
            .for_each(|(_, samples)| samples.sort_compactly_by_key(|sample| sample.time));
        threads
    }
}

/// The median time between a thread's samples, weighed by period: perf starts each thread with a
/// burst of samples of tiny periods, which say nothing about its rate.
fn usual_interval(threads: &Threads) -> i64 {
    let pairs = threads.values().flat_map(|(_, samples)| samples.windows(2));
    let gaps = pairs.map(|pair| (pair[1].time - pair[0].time, pair[1].weight));
    let mut gaps: Vec<(i64, f64)> = gaps.filter(|&(gap, _)| gap > 0).collect();
    gaps.sort_compactly_by_key(|&(gap, _)| gap);
    let mut left = gaps.iter().map(|(_, period)| period).sum::<f64>() / 2.0;
    let middle = gaps.iter().find(|(_, period)| {
        left -= period;
        left <= 0.0
    });
    middle.map_or(DEFAULT_INTERVAL, |&(gap, _)| gap)
}
