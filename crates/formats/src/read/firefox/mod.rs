//! The Firefox Profiler's JSON: `raw` as Gecko writes it, or `processed` as the profiler's page and
//! samply write it. Both are converted to [`Thread`]s. Times are in milliseconds.

mod markers;
mod processed;
mod raw;

use flamewalk_core::{CompactSort, Place, TraceBuilder, Unit, WarningKind};
use serde::Deserialize;
use serde_json::Value;

use self::markers::Marker;
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::head::{HEAD_BYTES, Head};
use crate::api::on_demand::on_demand;
use crate::common::buffering::BufferingReader;
use crate::common::stacks::{
    DEFAULT_INTERVAL, OTHER_TYPE, SAMPLES, Sample, SampleTiming, Stacks, TIME, ThreadIds,
    bad_sample, choose_type, sampled_track, time_of,
};
use crate::common::track_ids::process;
use crate::common::{buffering, json_args};

pub(crate) static FORMAT: Format = json_args::format(
    "firefox",
    "Firefox Profiler JSON",
    |head| {
        let paths = [PROCESSED, "meta.stackwalk", "libs.breakpadId", "threads.stackTable"];
        head.keys(&["profile"], &paths)
    },
    on_demand!("firefox", BufferingReader::reader(read)),
);

const PROCESSED: &str = "meta.preprocessedProfileVersion";

static UNDRAWN: WarningKind = WarningKind {
    id: "undrawn",
    is_data_loss: false,
    one: "marker or table is not drawn",
    many: "markers or tables are not drawn",
    explanation: "A raw profile's counters, and markers with no usable time or from before Firefox 80 are left out. \
        So are all markers and counters when the axis is not time.",
};

#[derive(Deserialize)]
struct Probe {
    meta: Option<Version>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    preprocessed_profile_version: Option<u32>,
}

/// What a sample's weight counts: the file's `weightType`.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum WeightType {
    #[default]
    Samples,
    TracingMs,
    Bytes,
}

/// One of a thread's tables of samples.
#[derive(Clone, Copy, PartialEq)]
enum SampleTable {
    Samples(WeightType),
    JsAllocations,
    NativeAllocations,
}

impl SampleTable {
    fn sample_type(self) -> &'static str {
        match self {
            SampleTable::Samples(WeightType::Bytes) => "bytes",
            SampleTable::Samples(_) => TIME,
            SampleTable::JsAllocations => "js-allocations",
            SampleTable::NativeAllocations => "native-allocations",
        }
    }
}

struct Importer<'a> {
    out: &'a mut TraceBuilder,
    stacks: Stacks,
    thread_ids: ThreadIds,
    threads_read: usize,
    sample_type: &'static str,
}

/// A sample's time, node in its thread's `tree`, and weight.
type RawSample = (Option<f64>, Option<i64>, f64);

struct Thread<'a> {
    pid: String,
    tid: String,
    name: String,
    process_name: Option<String>,
    /// The intended time between samples.
    interval: Option<f64>,
    source: SampleTable,
    tree: crate::common::stacks::Tree,
    samples: Box<dyn Iterator<Item = RawSample> + 'a>,
    markers: Vec<Marker>,
}

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    // `meta` usually comes first, which saves a pass over the file.
    let is_processed = Head::new(&bytes[..bytes.len().min(HEAD_BYTES)]).has(PROCESSED)
        || buffering::value::<Probe>(bytes)?
            .meta
            .is_some_and(|meta| meta.preprocessed_profile_version.is_some());
    if is_processed { processed::read(bytes, wanted, out) } else { raw::read(bytes, wanted, out) }
}

/// A pid or tid, which may be a number or a string.
fn id(value: &Value) -> String {
    value.as_str().map_or_else(|| value.as_i64().unwrap_or(0).to_string(), str::to_owned)
}

impl<'a> Importer<'a> {
    /// `sources` are the file's tables that have any samples.
    fn new(
        sources: impl Iterator<Item = SampleTable>,
        wanted: Option<&str>,
        out: &'a mut TraceBuilder,
    ) -> Importer<'a> {
        let mut types: Vec<&str> = sources.map(SampleTable::sample_type).collect();
        types.sort_compactly_by_key(|&name| (name != TIME, name));
        types.dedup();
        types.extend(types.is_empty().then_some(TIME));
        types.push(SAMPLES);
        let sample_type = types[choose_type(&types, 0, wanted, out)];
        out.set_unit(match sample_type {
            TIME => Unit::Nanoseconds,
            SAMPLES => Unit::Samples,
            _ => Unit::Bytes,
        });
        let (stacks, thread_ids) = Default::default();
        Importer { out, stacks, thread_ids, threads_read: 0, sample_type }
    }

    /// Whether this table has the chosen sample type. If not, a warning is recorded.
    fn accepts(&mut self, source: SampleTable, thread: &str) -> bool {
        let is_counted = self.sample_type == SAMPLES && matches!(source, SampleTable::Samples(_));
        let is_shown = is_counted || self.sample_type == source.sample_type();
        if !is_shown {
            let place = || Place::Part(format!("the {} of {thread}", source.sample_type()));
            self.out.warn(&OTHER_TYPE, place);
        }
        is_shown
    }

    /// The thread's pace, and a function that converts the file's weights to that pace's unit.
    fn timing(&self, thread: &Thread) -> (SampleTiming, fn(f64) -> f64) {
        /// Times in milliseconds are rounded, so a sample may not end just where the next starts.
        const ROUNDING: i64 = 1000;
        let interval = thread.interval.filter(|&it| it > 0.0).map(|it| (it * 1e6).round() as i64);
        match (thread.source, self.sample_type) {
            (SampleTable::Samples(WeightType::Samples), TIME) => {
                (SampleTiming::Every(interval.unwrap_or(DEFAULT_INTERVAL)), |count| count)
            }
            (_, TIME) => {
                (SampleTiming::Measured { jitter: ROUNDING }, |milliseconds| milliseconds * 1e6)
            }
            (SampleTable::Samples(WeightType::TracingMs | WeightType::Bytes), SAMPLES) => {
                (SampleTiming::Counted, |_| 1.0)
            }
            // A negative weight is memory that was freed.
            (SampleTable::NativeAllocations, _) => (SampleTiming::Counted, |bytes| bytes.max(0.0)),
            _ => (SampleTiming::Counted, |weight| weight),
        }
    }

    fn add(&mut self, mut thread: Thread) -> Result<(), ReadError> {
        self.threads_read += 1;
        thread.tid =
            self.thread_ids.unique(&thread.pid, &thread.tid, &self.threads_read.to_string());
        let raw_samples = std::mem::replace(&mut thread.samples, Box::new(std::iter::empty()));
        let Thread { pid, tid, name, process_name, tree, .. } = &thread;
        let group = process(self.out, pid.as_bytes());
        process_name.iter().for_each(|name| self.out.rename_group(group, format!("{name} {pid}")));
        let ((timing, weigh), of_node) = (self.timing(&thread), self.stacks.of_tree(tree));
        let mut samples = Vec::with_capacity(raw_samples.size_hint().0);
        for (number, (time, node, weight)) in raw_samples.enumerate() {
            let stack = node.map_or(Some(Default::default()), |node| of_node.get(node));
            let weight = weigh(weight);
            match time.and_then(|it| time_of(it * 1e6)).zip(stack).filter(|_| weight >= 0.0) {
                Some((time, stack)) => samples.push(Sample { time, stack, weight }),
                None => bad_sample(name, number, self.out),
            }
        }
        self.stacks.draw(sampled_track(pid, tid, name, self.out), samples, timing, self.out)?;
        markers::add(&thread, self.sample_type == TIME, self.out);
        Ok(())
    }

    fn leave_out(&mut self, what: &str) {
        self.out.warn(&UNDRAWN, || Place::Part(what.to_owned()));
    }
}
