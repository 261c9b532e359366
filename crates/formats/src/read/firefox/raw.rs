//! Gecko's own form. Each table has a schema that names its columns, and a list of rows.

use std::collections::HashMap;

use flamewalk_core::TraceBuilder;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::markers::{Marker, StringFields};
use super::{Importer, SampleTable, Thread, WeightType, id};
use crate::api::error::ReadError;
use crate::common::buffering;
use crate::common::buffering::malformed;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Process {
    /// Firefox's old developer tools saved the profile under this key of an outer object.
    profile: Option<Box<Process>>,
    meta: Meta,
    threads: Vec<RawThread>,
    processes: Vec<Process>,
    counters: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    start_time: f64,
    interval: Option<f64>,
    marker_schema: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawThread {
    name: String,
    #[serde(default)]
    pid: Value,
    #[serde(default)]
    tid: Value,
    process_name: Option<String>,
    samples: Table,
    #[serde(default)]
    markers: Table,
    stack_table: Table,
    frame_table: Table,
    string_table: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Table {
    schema: HashMap<String, usize>,
    data: Vec<Vec<Value>>,
}

impl Table {
    /// The named columns of each row. A row may omit its last columns, which then read as null.
    fn rows<const N: usize>(&self, columns: [&str; N]) -> impl Iterator<Item = [&Value; N]> {
        let places = columns.map(|name| self.schema.get(name).copied());
        self.data.iter().map(move |row| {
            places.map(|place| place.and_then(|at| row.get(at)).unwrap_or(&Value::Null))
        })
    }
}

pub(super) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    out: &mut TraceBuilder,
) -> Result<(), ReadError> {
    let mut file: Process = buffering::value(bytes)?;
    let main = file.profile.take().map_or(file, |inner| *inner);
    if main.threads.is_empty() && main.processes.is_empty() {
        return Err(malformed("the profile", "it has no `threads`"));
    }
    let (mut processes, mut pending) = (Vec::new(), vec![&main]);
    while let Some(process) = pending.pop() {
        processes.push(process);
        pending.extend(process.processes.iter().rev());
    }
    let string_fields = StringFields::new(processes.iter().flat_map(|it| &it.meta.marker_schema));
    let mut importer = Importer::new(std::iter::empty(), wanted, out);
    for (number, Process { meta, threads, counters, .. }) in processes.into_iter().enumerate() {
        let context = Context {
            number,
            shift: meta.start_time - main.meta.start_time,
            interval: meta.interval.or(main.meta.interval),
            string_fields: &string_fields,
        };
        threads.iter().try_for_each(|thread| add(thread, &context, &mut importer))?;
        counters.iter().for_each(|_| importer.leave_out("a counter"));
    }
    Ok(())
}

/// What the threads of a process share.
struct Context<'a> {
    /// The process's index, used if the pid is missing.
    number: usize,
    /// The offset from the main process's start, since each process counts time from its own start.
    shift: f64,
    interval: Option<f64>,
    string_fields: &'a StringFields<'a>,
}

fn add(thread: &RawThread, process: &Context, importer: &mut Importer) -> Result<(), ReadError> {
    let text = |index: &Value| {
        index
            .as_u64()
            .and_then(|at| thread.string_table.get(at as usize))
            .map_or("", String::as_str)
    };
    let time = |value: &Value| Some(value.as_f64()? + process.shift);
    let function = |[location]: [&Value; 1]| {
        let (name, file, line) = split_location(text(location));
        importer.stacks.function(name, file, line, importer.out)
    };
    let functions: Vec<_> = thread.frame_table.rows(["location"]).map(function).collect();
    let node = |(id, [prefix, frame]): (i64, [&Value; 2])| {
        Some((id, (prefix.as_i64(), Some(*functions.get(frame.as_u64()? as usize)?))))
    };
    let marker = |[name, phase, start, end, data]: [&Value; 5]| Marker {
        name: text(name).to_owned(),
        phase: phase.as_u64(),
        start: time(start),
        end: time(end),
        data: process.string_fields.resolve(data, &thread.string_table),
    };
    importer.add(Thread {
        pid: if thread.pid.is_null() { process.number.to_string() } else { id(&thread.pid) },
        tid: id(&thread.tid),
        name: thread.name.clone(),
        process_name: thread.process_name.clone(),
        interval: process.interval,
        source: SampleTable::Samples(WeightType::Samples),
        tree: (0..).zip(thread.stack_table.rows(["prefix", "frame"])).filter_map(node).collect(),
        samples: Box::new(
            thread
                .samples
                .rows(["time", "stack"])
                .map(|[at, stack]| (time(at), stack.as_i64(), 1.0)),
        ),
        markers: thread
            .markers
            .rows(["name", "phase", "startTime", "endTime", "data"])
            .map(marker)
            .collect(),
    })
}

/// Splits `alpha (http://host/a.js:12:3)[7]` into a name, a file and a line. Text of any other
/// shape is all name.
fn split_location(location: &str) -> (&str, &str, Option<i64>) {
    fn number(text: &str) -> Option<(&str, i64)> {
        text.rsplit_once(':').and_then(|(before, digits)| Some((before, digits.parse().ok()?)))
    }
    let whole =
        location.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(location, |it| it.0);
    let parts =
        whole.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).and_then(|(name, place)| {
            let (file, line) = number(place)?;
            let (file, line) = number(file).unwrap_or((file, line));
            Some((name, file, Some(line)))
        });
    parts.unwrap_or((location, "", None))
}
