//! Ninja's `.ninja_log`. Each line has a step's start and end in milliseconds, a file time, one of
//! its outputs and a hash of its command.

mod last_build;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use flamewalk_core::{
    LabelAttrs, NestedFrames, Place, Role, Time, TraceBuilder, TrackId, Unit, WarningKind,
};
use serde_json::json;

use self::last_build::{Entry, NANOS_PER_MILLI, last_build};
use crate::api::error::{ReadError, excerpt};
use crate::api::format::Format;
use crate::api::on_demand::on_demand;
use crate::common::json_args;
use crate::common::text::{LineFormat, Lines, is_prompt};
use crate::common::warnings::OTHER_OUTPUT;

const HEADER: &str = "# ninja log v";

pub(crate) static FORMAT: Format = Format {
    trace_of_step: Some(time_trace_of),
    ..json_args::format(
        "ninja",
        "Ninja log",
        |head| head.line(|line| line.starts_with(HEADER)),
        on_demand!("ninja", Lines::<Log>::reader()),
    )
};

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that lacks a start, an end, a file time, an output or a hash is left out. \
        Ninja may have been stopped while it wrote the line.",
};

/// Whether the file at this path is named as a build's log. A copy has often lost its dot.
pub fn is_build_log(path: &str) -> bool {
    matches!(path.rsplit(['/', '\\']).next(), Some(".ninja_log" | "ninja_log"))
}

/// clang's `-ftime-trace` writes `a.cpp.json` beside `a.cpp.o`.
fn time_trace_of(output: &str) -> Option<String> {
    let (stem, extension) = output.rsplit_once('.')?;
    matches!(extension, "o" | "obj" | "lo" | "bc" | "pch" | "gch" | "pcm")
        .then(|| format!("{stem}.json"))
}

#[derive(Default)]
struct Log {
    version: Option<u32>,
    entries: Vec<Entry>,
    text_bytes: u64,
}

impl LineFormat for Log {
    const TRACK: (&str, &str) = ("lane:1", "Lane 1");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let (text, place) = (text.trim(), || Place::Line(number));
        if let Some(version) = text.strip_prefix(HEADER) {
            let known = version.parse().ok().filter(|version| (5..=7).contains(version));
            self.version = Some(known.ok_or_else(|| ReadError::Malformed {
                place: place(),
                problem: format!(
                    "this is version {:?} of Ninja's log",
                    excerpt(version.as_bytes())
                ),
                advice: "flamewalk reads versions 5 to 7. Build with Ninja 1.10 to 1.13",
            })?);
            // Where several logs are joined, the last holds the last build.
            self.entries.clear();
        } else if let Some(entry) = parse(text) {
            self.text_bytes += text.len() as u64;
            self.entries.push(entry);
        } else if !text.is_empty() {
            let is_outside = self.version.is_none() || text.starts_with('#') || is_prompt(text);
            out.warn(if is_outside { &OTHER_OUTPUT } else { &UNKNOWN_LINE }, place);
        }
        Ok(())
    }

    fn finish(self, first_lane: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if self.entries.is_empty() {
            return Err(ReadError::Malformed {
                place: Place::Line(1),
                problem: "the log lists no step".to_owned(),
                advice: "Ninja logs each step that succeeds, so run the build first",
            });
        }
        out.set_unit(Unit::Nanoseconds);
        let (entries, clock) = last_build(self.entries, self.version.unwrap_or(5));
        clock.into_iter().for_each(|clock| out.set_clock(clock));
        let group = out.group(b"", String::new(), 0);
        for (number, lane) in (1..).zip(lanes(&entries, out)) {
            let (id, name) = (format!("lane:{number}"), format!("Lane {number}"));
            let track = if number == 1 {
                first_lane
            } else {
                out.track(id.as_bytes(), group, Role::Thread, name, number)
            };
            out.sort_track(track, number as i64);
            out.nested(track, lane);
        }
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.text_bytes + (size_of::<Entry>() * self.entries.len()) as u64
    }
}

/// Ninja writes tabs between the fields, but pasting may turn them into spaces.
fn parse(mut text: &str) -> Option<Entry> {
    let mut number = || {
        let (field, rest) = text.split_once(char::is_whitespace)?;
        text = rest.trim_start();
        field.parse::<i64>().ok()
    };
    let (start, end, file_time) =
        (number()?.try_into().ok()?, number()?.try_into().ok()?, number()?);
    let (output, hash) = text.rsplit_once(char::is_whitespace)?;
    let (output, hash) = (output.trim_end().to_owned(), u64::from_str_radix(hash, 16).ok()?);
    (start <= end).then_some(Entry { start, end, file_time, output, hash })
}

/// Makes a frame of each step, and puts it in the first lane that is free.
fn lanes(entries: &[Entry], out: &mut TraceBuilder) -> Vec<NestedFrames> {
    let mut outputs: HashMap<_, (usize, Vec<&str>)> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let step =
            outputs.entry((entry.start, entry.end, entry.hash)).or_insert((index, Vec::new()));
        step.1.push(&entry.output);
    }
    let mut steps = BinaryHeap::from_iter(
        outputs.into_iter().map(|((start, end, _), step)| Reverse((start, end, step))),
    );
    let (mut lanes, mut busy, mut free) = (Vec::new(), BinaryHeap::new(), BinaryHeap::new());
    while let Some(Reverse((start, end, (_, outputs)))) = steps.pop() {
        while let Some(&Reverse((_, lane))) =
            busy.peek().filter(|it: &&Reverse<(u32, usize)>| it.0.0 <= start)
        {
            busy.pop();
            free.push(Reverse(lane));
        }
        let Reverse(lane) = free.pop().unwrap_or(Reverse(lanes.len()));
        lanes.resize_with(lanes.len().max(lane + 1), NestedFrames::default);
        busy.push(Reverse((end, lane)));
        let args =
            if outputs.len() > 1 { json!({"outputs": outputs}).to_string() } else { String::new() };
        let label = out.label(outputs[0].as_bytes(), b"step", LabelAttrs::default());
        let time = |millis: u32| Time::default() + i64::from(millis) * NANOS_PER_MILLI;
        lanes[lane].begin(time(start), label, out.event(args.as_bytes()));
        lanes[lane].end_down_to(0, time(end));
    }
    lanes
}
