//! The Firefox Profiler's JSON: `raw` as Gecko writes it, or `processed` as the profiler's page and
//! samply do. Each is brought to the [`Thread`] here. Times are in milliseconds.

mod processed;
mod raw;

use flamewalk_core::{Place, Role, TraceBuilder, Traits, WarningKind};
use serde::Deserialize;
use serde_json::Value;

use crate::json::has_key;
use crate::stacks::{Pace, Sample, Stacks, bad_sample, is_counted, sampled_track, time_of};
use crate::whole::{self, Whole};
use crate::{Format, ReadError, trace_event};

pub(crate) static FORMAT: Format = Format {
    id: "firefox",
    name: "Firefox Profiler JSON",
    recognises: |head| {
        ["preprocessedProfileVersion", "breakpadId", "stackwalk", "stackTable"]
            .iter()
            .any(|key| has_key(head, key))
    },
    new_reader: || Whole::reader(read),
    scan_slice: None,
    ..trace_event::FORMAT
};

static UNDRAWN: WarningKind = WarningKind {
    id: "undrawn",
    is_data_loss: false,
    one: "marker or table is not drawn",
    many: "markers or tables are not drawn",
    explanation: "Allocations, a raw profile's counters, and markers with no usable time or from before Firefox 80 are left out. \
        So are all markers and counters when samples are counted.",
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

struct Reading<'a> {
    out: &'a mut TraceBuilder,
    stacks: Stacks,
    is_counted: bool,
}

struct Thread {
    pid: String,
    tid: String,
    name: String,
    process_name: Option<String>,
    pace: Pace,
    tree: crate::stacks::Tree,
    /// Each is a time, a node of the tree and a weight.
    samples: Vec<(Option<f64>, Option<i64>, f64)>,
    markers: Vec<Marker>,
}

struct Marker {
    name: String,
    /// An instant, an interval, the start of one, or its end.
    phase: Option<u64>,
    start: Option<f64>,
    end: Option<f64>,
    data: Value,
}

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let is_processed = whole::value::<Probe>(bytes)?
        .meta
        .is_some_and(|meta| meta.preprocessed_profile_version.is_some());
    let mut reading =
        Reading { is_counted: is_counted(wanted, out), out, stacks: Stacks::default() };
    if is_processed { processed::read(bytes, &mut reading) } else { raw::read(bytes, &mut reading) }
}

/// A pid or tid, which may be a number or a string.
fn id(value: &Value) -> String {
    value.as_str().map_or_else(|| value.as_i64().unwrap_or(0).to_string(), str::to_owned)
}

impl Reading<'_> {
    fn add(&mut self, thread: Thread) -> Result<(), ReadError> {
        let Thread { pid, tid, name, process_name, pace, tree, .. } = &thread;
        let group = trace_event::process(self.out, pid.as_bytes());
        process_name.iter().for_each(|name| self.out.rename_group(group, format!("{name} {pid}")));
        let (of_node, mut samples) = (self.stacks.of_tree(tree), Vec::new());
        for (number, &(time, node, weight)) in thread.samples.iter().enumerate() {
            let stack = node.map_or(Some(Default::default()), |node| of_node.get(&node).copied());
            match time.and_then(|it| time_of(it * 1e6)).zip(stack).filter(|_| weight >= 0.0) {
                Some((time, stack)) => samples.push(Sample { time, stack, weight }),
                None => bad_sample(name, number, self.out),
            }
        }
        let pace = if self.is_counted { Pace::Counted } else { *pace };
        self.stacks.draw(sampled_track(pid, tid, name, self.out), samples, pace, self.out)?;
        self.add_markers(&thread);
        Ok(())
    }

    fn add_markers(&mut self, Thread { pid, tid, name, markers, .. }: &Thread) {
        let (out, mut id) = (&mut *self.out, Vec::new());
        trace_event::compose(&mut id, pid.as_bytes(), "/async", &[tid.as_bytes()]);
        let group = trace_event::process(out, pid.as_bytes());
        let track = out.track(
            &id,
            group,
            Role::Async,
            format!("{name} · markers"),
            tid.parse().unwrap_or(u64::MAX),
        );
        for (number, marker) in markers.iter().enumerate() {
            let label = out.label(marker.name.as_bytes(), b"", Traits::default());
            let event = out.event(
                marker
                    .data
                    .as_object()
                    .map(|_| marker.data.to_string())
                    .unwrap_or_default()
                    .as_bytes(),
            );
            let mut family = |own: &str| out.key(format!("{pid} {tid} {own}").as_bytes());
            let [whole, by_name] = [family(&format!("#{number}")), family(&marker.name)];
            let [start, end] = [marker.start, marker.end].map(|it| time_of(it? * 1e6));
            match (marker.phase.filter(|_| !self.is_counted), start, end) {
                (Some(0), Some(start), _) => out.mark(track, start, label, event),
                (Some(1), Some(start), Some(end)) if start <= end => {
                    out.begin_async(track, whole, start, label, event);
                    out.end_async(track, whole, end, label, event);
                }
                (Some(2), Some(start), _) => out.begin_async(track, by_name, start, label, event),
                (Some(3), _, Some(end)) => out.end_async(track, by_name, end, label, event),
                _ => out.warn(&UNDRAWN, || Place::Part(format!("marker {} of {name}", number + 1))),
            }
        }
    }

    fn leave_out(&mut self, what: &str) {
        self.out.warn(&UNDRAWN, || Place::Part(what.to_owned()));
    }
}
