//! The processed form. A table has one array per column. Older versions give each thread its own
//! tables, and newer versions share tables among the threads.

use flamewalk_core::{Place, Role, TraceBuilder, WarningKind};
use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;
use serde_json::Value;

use super::markers::{Marker, StringFields};
use super::{Importer, SampleTable, Thread, WeightType, id};
use crate::api::error::ReadError;
use crate::common::buffering;
use crate::common::buffering::malformed;
use crate::common::stacks::{LineWeights, TIME, time_of};
use crate::common::track_ids::{compose, process};

static UNSYMBOLICATED: WarningKind = WarningKind {
    id: "unsymbolicated",
    is_data_loss: false,
    one: "function has only an address",
    many: "functions have only addresses",
    explanation: "samply saves a profile before it looks up names. Open it with `samply load`, download it from that page, and open that file here.",
};

#[derive(Deserialize)]
struct Profile {
    meta: Meta,
    threads: Vec<Tables>,
    #[serde(default)]
    shared: Tables,
    #[serde(default)]
    counters: Vec<Counter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    interval: Option<f64>,
    #[serde(default)]
    marker_schema: Vec<Value>,
}

/// The tables of one thread, or the tables that all threads share.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tables {
    name: String,
    pid: Value,
    tid: Value,
    process_name: Option<String>,
    samples: Samples,
    markers: Markers,
    stack_table: Option<StackTable>,
    frame_table: Option<FrameTable>,
    func_table: Option<FuncTable>,
    resource_table: Option<ResourceTable>,
    sources: Sources,
    #[serde(alias = "stringTable")]
    string_array: Option<Vec<String>>,
    native_allocations: Option<Samples>,
    js_allocations: Option<Samples>,
}

impl Tables {
    /// The sample tables that are not empty.
    fn sample_tables(&self) -> impl Iterator<Item = (SampleTable, &Samples)> {
        let tables = [
            (
                SampleTable::Samples(self.samples.weight_type.unwrap_or_default()),
                Some(&self.samples),
            ),
            (SampleTable::JsAllocations, self.js_allocations.as_ref()),
            (SampleTable::NativeAllocations, self.native_allocations.as_ref()),
        ];
        tables
            .into_iter()
            .filter_map(|(source, table)| Some((source, table.filter(|it| !it.stack.is_empty())?)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Samples {
    stack: Vec<Option<i64>>,
    time: Vec<f64>,
    time_deltas: Vec<f64>,
    weight: Option<Vec<f64>>,
    weight_type: Option<WeightType>,
    /// A counter's change since its last sample.
    count: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Markers {
    name: Vec<usize>,
    phase: Vec<u64>,
    start_time: Vec<Option<f64>>,
    end_time: Vec<Option<f64>>,
    data: Vec<Value>,
}

#[derive(Deserialize)]
struct StackTable {
    #[serde(default)]
    prefix: Vec<Option<i64>>,
    /// Replaces `prefix` in newer versions: how many rows back the parent is, or 0 for no parent.
    #[serde(default, rename = "prefixOffset")]
    prefix_offset: Vec<i64>,
    frame: Vec<usize>,
}

#[derive(Deserialize)]
struct FrameTable {
    func: Vec<usize>,
    #[serde(default)]
    line: Vec<Option<i64>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FuncTable {
    name: Vec<usize>,
    resource: Vec<Option<i64>>,
    file_name: Vec<Option<usize>>,
    line_number: Vec<Option<i64>>,
    source: Vec<Option<i64>>,
    /// The newest versions have no nulls. These bits say which of a row's columns hold a value.
    flags: Vec<u32>,
}

const HAS_RESOURCE: u32 = 1 << 2;
const HAS_SOURCE: u32 = 1 << 3;
const HAS_LINE: u32 = 1 << 4;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sources {
    filename: Vec<usize>,
}

#[derive(Deserialize)]
struct ResourceTable {
    name: Vec<Option<usize>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counter {
    name: String,
    pid: Value,
    samples: Option<Samples>,
}

impl Samples {
    fn times(&self) -> impl Iterator<Item = f64> {
        let summed = self.time_deltas.iter().scan(0.0, |sum, delta| {
            *sum += delta;
            Some(*sum)
        });
        self.time.iter().copied().chain(summed)
    }
}

pub(super) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    out: &mut TraceBuilder,
) -> Result<(), ReadError> {
    let Profile { meta, threads, shared, counters } = buffering::value(bytes)?;
    let sources = threads.iter().flat_map(Tables::sample_tables).map(|(source, _)| source);
    let importer = &mut Importer::new(sources, wanted, out);
    let (string_fields, no_samples) = (StringFields::new(&meta.marker_schema), Samples::default());
    let mut lines = LineWeights::default();
    for thread in &threads {
        let (mut source, mut samples) = (SampleTable::Samples(WeightType::Samples), &no_samples);
        for table in thread.sample_tables().filter(|it| importer.accepts(it.0, &thread.name)) {
            (source, samples) = table;
        }
        let strings =
            thread.string_array.as_ref().or(shared.string_array.as_ref()).map_or(&[][..], |it| it);
        let (Samples { stack, weight, .. }, markers) = (samples, &thread.markers);
        let mut times = samples.times();
        let sample = |(at, &stack): (usize, _)| {
            (times.next(), stack, weight.as_ref().and_then(|it| it.get(at).copied()).unwrap_or(1.0))
        };
        let marker = |(at, &name): (usize, &usize)| Marker {
            name: strings.get(name).cloned().unwrap_or_default(),
            phase: markers.phase.get(at).copied(),
            start: markers.start_time.get(at).copied().flatten(),
            end: markers.end_time.get(at).copied().flatten(),
            data: markers
                .data
                .get(at)
                .map_or(Value::Null, |data| string_fields.resolve(data, strings)),
        };
        let mut stack_tables = thread.stack_table.iter().chain(&shared.stack_table);
        if stack_tables.any(|it| it.prefix.len() + it.prefix_offset.len() != it.frame.len()) {
            return Err(malformed(
                &*thread.name,
                "its table of stacks does not give each one's caller",
            ));
        }
        let owner = if thread.stack_table.is_some() { thread } else { &shared };
        let tree = tree(owner, strings, stack, importer).ok_or_else(|| {
            malformed(&*thread.name, "it has no table of stacks, frames or functions")
        })?;
        for (at, stack) in stack.iter().enumerate().filter_map(|(at, &it)| Some((at, it?))) {
            let place = || {
                let frame = owner.stack_table.as_ref()?.frame.get(stack as usize)?;
                let line = (*owner.frame_table.as_ref()?.line.get(*frame)?)?;
                Some((tree.get(&stack)?.1?, line))
            };
            lines.add(
                place(),
                weight.as_ref().and_then(|it| it.get(at)).map_or(1.0, |it| it.max(0.0)),
            );
        }
        importer.add(Thread {
            pid: id(&thread.pid),
            tid: id(&thread.tid),
            name: thread.name.clone(),
            process_name: thread.process_name.clone(),
            interval: meta.interval,
            source,
            tree,
            samples: Box::new(stack.iter().enumerate().map(sample)),
            markers: markers.name.iter().enumerate().map(marker).collect(),
        })?;
    }
    lines.finish(&importer.stacks, importer.out);
    counters
        .iter()
        .enumerate()
        .for_each(|(number, counter)| add_counter(number, counter, importer));
    Ok(())
}

/// Builds a tree of only the `sampled` stacks, since the table may be shared by all threads.
fn tree(
    tables: &Tables,
    strings: &[String],
    sampled: &[Option<i64>],
    importer: &mut Importer,
) -> Option<crate::common::stacks::Tree> {
    let (stacks, frames, funcs) =
        (tables.stack_table.as_ref()?, tables.frame_table.as_ref()?, tables.func_table.as_ref()?);
    let text = |index: Option<usize>| strings.get(index?).map(String::as_str);
    let mut function = |func: usize| {
        let name = text(funcs.name.get(func).copied())?;
        let cell = |column: &[Option<i64>], flag: u32| {
            column.get(func).copied()?.filter(|&it| {
                it >= 0 && funcs.flags.get(func).is_none_or(|flags| flags & flag != 0)
            })
        };
        let resource = cell(&funcs.resource, HAS_RESOURCE)
            .and_then(|at| *tables.resource_table.as_ref()?.name.get(at as usize)?);
        let source = cell(&funcs.source, HAS_SOURCE)
            .and_then(|at| tables.sources.filename.get(at as usize).copied());
        let library = text(resource);
        let file = text(funcs.file_name.get(func).copied().flatten().or(source))
            .or(library)
            .unwrap_or_default();
        let address =
            library.filter(|_| name.starts_with("0x")).map(|library| format!("{library}+{name}"));
        address.iter().for_each(|address| {
            importer.out.warn(&UNSYMBOLICATED, || Place::Part(address.clone()))
        });
        let line = cell(&funcs.line_number, HAS_LINE);
        Some(importer.stacks.function(address.as_deref().unwrap_or(name), file, line, importer.out))
    };
    let (mut tree, mut functions) = (HashMap::new(), HashMap::new());
    for &(mut next) in sampled {
        while let Some(stack) = next.take().filter(|stack| !tree.contains_key(stack)) {
            let func = stacks.frame.get(stack as usize).and_then(|&frame| frames.func.get(frame));
            let Some(function) =
                func.and_then(|&func| *functions.entry(func).or_insert_with(|| function(func)))
            else {
                break;
            };
            let offset = stacks.prefix_offset.get(stack as usize).filter(|&&offset| offset > 0);
            let prefix =
                stacks.prefix.get(stack as usize).copied().flatten().filter(|&prefix| prefix >= 0);
            next = prefix.or(offset.map(|offset| stack - offset));
            tree.insert(stack, (next, Some(function)));
        }
    }
    Some(tree)
}

fn add_counter(number: usize, Counter { name, pid, samples }: &Counter, importer: &mut Importer) {
    let Some(samples) = samples.as_ref().filter(|_| importer.sample_type == TIME) else {
        return importer.leave_out(name);
    };
    let (pid, mut track_id, mut sum) = (id(pid), Vec::new(), 0.0);
    compose(
        &mut track_id,
        pid.as_bytes(),
        "/counter",
        &[name.as_bytes(), number.to_string().as_bytes(), b"value"],
    );
    let group = process(importer.out, pid.as_bytes());
    let track = importer.out.track(&track_id, group, Role::Counter, name.clone(), 0);
    for (time, change) in samples.times().zip(&samples.count) {
        sum += change;
        match time_of(time * 1e6).filter(|_| f64::is_finite(sum)) {
            Some(time) => importer.out.sample(track, time, sum),
            None => importer.leave_out(name),
        }
    }
}
