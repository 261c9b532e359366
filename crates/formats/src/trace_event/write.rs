//! Writes a trace, or a part of it, as Trace Event JSON that any viewer opens.

use std::fmt;
use std::io::{self, Write};

use flamewalk_core::{
    Flags, Frame, Labels, Narrowing, Resolution, Role, Source, Time, Trace, Track, View, Visit,
    Walk,
};
use serde_json::{Value, json};

use super::ids::decompose;
use super::vocabulary::{kind_word, outcome_word, resolution_word};
use crate::description::Describer;
use crate::format::Format;

/// Of the `flamewalk` metadata event. Exports outlive releases, so this version must always be read.
const VERSION: u32 = 1;

const SAMPLED_TIDS: u32 = 1 << 30;

/// Writes the frames and instants that `narrowing` keeps, and the counter samples in its window.
/// `view` is at `resolution`, and `formats` are those of its sources. Flows are not written.
pub fn write_trace_event(
    view: &View,
    resolution: Resolution,
    formats: &[&'static Format],
    narrowing: &Narrowing,
    out: impl Write,
) -> io::Result<()> {
    let trace = view.trace();
    let describer = Describer::new(trace, formats);
    let mut writer = Writer { out, trace, describer, process: None, next_async_id: 0 };
    let unit = super::vocabulary::unit_word(trace.unit());
    let mut about = json!({"ph": "M", "name": "flamewalk", "pid": 0, "tid": 0, "args": {"version": VERSION, "unit": unit}});
    let recorded = trace.sources().iter().find_map(|source| source.resolution);
    if let Some(it) = Some(resolution).filter(|&it| it == Resolution::ExecutedOnly).or(recorded) {
        about["args"]["resolution"] = resolution_word(it).into();
    }
    writer.out.write_all(b"{")?;
    if let [Source { clock: Some(zero), .. }] = trace.sources() {
        write!(writer.out, "\"baseTimeNanoseconds\":{zero},")?;
    }
    write!(writer.out, "\"traceEvents\":[\n{about}")?;
    // Instants have no duration to fall short of.
    let for_marks = Narrowing { min_duration: 0, ..narrowing.clone() };
    for (index, track) in (0..).zip(trace.tracks()) {
        let home = Home::of(index, track);
        writer.names(index, &home)?;
        let frames = view.frames(index);
        for visit in Walk::new(frames, trace.labels(), narrowing) {
            match visit {
                Visit::Enter { frame, depth } => writer.enter(&frames[frame], depth, &home)?,
                Visit::Exit { frame } => writer.exit(&frames[frame], &home)?,
            }
        }
        for visit in Walk::new(&track.marks, trace.labels(), &for_marks) {
            if let Visit::Enter { frame, .. } = visit {
                writer.mark(&track.marks[frame], &home)?;
            }
        }
        for (time, value) in track.samples.within(narrowing.window) {
            writer.sample(time, value, &home)?;
        }
    }
    writer.out.write_all(b"\n]}\n")
}

/// Where a track's events go. A trace that was read from this format gets its own ids back.
struct Home {
    role: Role,

    pid: String,
    /// `"pid":1,"tid":2`
    ids: String,
    is_whole_trace: bool,
    /// What follows the role in the track's id: a category, or a counter's name, id and key.
    parts: Vec<String>,
    name: String,
}

impl Home {
    /// This format has no async tracks but one for each category, nor kinds but by category.
    fn category<'a>(&'a self, labels: &'a Labels, frame: &Frame) -> &'a str {
        match labels.category(frame.label()) {
            "" if self.role == Role::Async && self.parts.iter().any(|it| !it.is_empty()) => {
                &self.name
            }
            "" => kind_word(labels.traits(frame.label()).kind),
            category => category,
        }
    }

    fn of(index: u32, track: &Track) -> Home {
        let parts = decompose(&track.id);
        let identifier = |text: &str| {
            text.parse::<i128>()
                .ok()
                .filter(|number| number.to_string() == text)
                .map_or(json!(text), |number| json!(number))
        };
        let tid = parts.get(1).and_then(|part| part.strip_prefix(':')).unwrap_or("0");
        // Its thread may be there too. No system has this many.
        let made_up = (SAMPLED_TIDS + index).to_string();
        let tid = if track.role == Role::Sampled { &made_up } else { tid };
        Home {
            role: track.role,

            pid: parts[0].clone(),
            name: track.name.clone(),
            ids: format!(r#""pid":{},"tid":{}"#, identifier(&parts[0]), identifier(tid)),
            is_whole_trace: parts.len() == 1 && track.role == Role::Marks,
            parts: parts.iter().skip(2).map(|part| part[1..].to_owned()).collect(),
        }
    }
}

struct Writer<'a, W> {
    out: W,
    trace: &'a Trace,
    describer: Describer<'a>,
    /// The last that was named.
    process: Option<String>,

    next_async_id: u64,
}

impl<W: Write> Writer<'_, W> {
    /// The sort indexes keep the order of the whole trace in a part that has other busy tracks.
    fn names(&mut self, index: u32, home: &Home) -> io::Result<()> {
        let (track, index) = (&self.trace.tracks()[index as usize], index as usize);
        let mut describe = |what: &str, args: Value, order: usize| {
            let ids = &home.ids;
            write!(self.out, ",\n{{\"ph\":\"M\",\"name\":\"{what}_name\",{ids},\"args\":{args}}}")?;
            write!(
                self.out,
                ",\n{{\"ph\":\"M\",\"name\":\"{what}_sort_index\",{ids},\"args\":{{\"sort_index\":{order}}}}}"
            )
        };
        if !home.is_whole_trace
            && self.process.replace(home.pid.clone()).as_ref() != Some(&home.pid)
        {
            describe(
                "process",
                json!({"name": self.trace.groups()[track.group].name}),
                track.group,
            )?;
        }
        let mut args = json!({"name": track.name});
        if track.is_summed {
            args["summed"] = true.into();
        }
        if track.role == Role::Sampled {
            args["sampled_id"] = track.id.clone().into();
        }
        if matches!(track.role, Role::Thread | Role::Sampled) {
            describe("thread", args, index)
        } else {
            Ok(())
        }
    }

    fn enter(&mut self, frame: &Frame, depth: u32, home: &Home) -> io::Result<()> {
        if home.role == Role::Async {
            self.next_async_id += u64::from(depth == 0);
            let id = self.next_async_id;
            self.event(frame, home, format_args!(r#""ph":"b","id":{id}"#))
        } else if self.has(frame, Flags::UNFINISHED) {
            self.event(frame, home, format_args!(r#""ph":"B""#))
        } else {
            self.event(frame, home, format_args!(r#""ph":"X","dur":{}"#, Micros(frame.duration())))
        }
    }

    fn exit(&mut self, frame: &Frame, home: &Home) -> io::Result<()> {
        if home.role != Role::Async || self.has(frame, Flags::UNFINISHED) {
            return Ok(());
        }
        let (labels, id) = (self.trace.labels(), self.next_async_id);
        let (name, category) =
            (json!(labels.name(frame.label())), json!(home.category(labels, frame)));
        let (end, ids) = (Micros(frame.window().end.ticks()), &home.ids);
        write!(
            self.out,
            ",\n{{\"ph\":\"e\",\"id\":{id},\"name\":{name},\"cat\":{category},\"ts\":{end},{ids}}}"
        )
    }

    fn mark(&mut self, frame: &Frame, home: &Home) -> io::Result<()> {
        let phase = match (home.role, self.has(frame, Flags::AUXILIARY)) {
            (Role::Async, false) => r#""ph":"n","id":0"#,
            (Role::Async, true) => r#""ph":"T","id":0"#,
            (Role::Marks, _) if home.is_whole_trace => r#""ph":"i","s":"g""#,
            (Role::Marks, _) => r#""ph":"i","s":"p""#,
            (_, false) => r#""ph":"i","s":"t""#,
            (_, true) => r#""ph":"O","id":0"#,
        };
        self.event(frame, home, format_args!("{phase}"))
    }

    fn sample(&mut self, time: Time, value: f64, home: &Home) -> io::Result<()> {
        let part = |at: usize| home.parts.get(at).map_or("", String::as_str);
        let (name, args, time, ids) =
            (json!(part(0)), json!({part(2): value}), Micros(time.ticks()), &home.ids);
        let id =
            if part(1).is_empty() { String::new() } else { format!(",\"id\":{}", json!(part(1))) };
        write!(
            self.out,
            ",\n{{\"ph\":\"C\",\"name\":{name}{id},\"ts\":{time},{ids},\"args\":{args}}}"
        )
    }

    fn event(&mut self, frame: &Frame, home: &Home, phase: fmt::Arguments) -> io::Result<()> {
        let labels = self.trace.labels();
        let category = home.category(labels, frame);
        let (name, category, start) = (
            json!(labels.name(frame.label())),
            json!(category),
            Micros(frame.window().start.ticks()),
        );
        write!(
            self.out,
            ",\n{{{phase},\"name\":{name},\"cat\":{category},\"ts\":{start},{}",
            home.ids
        )?;
        match self.args(frame) {
            Some(args) => write!(self.out, ",\"args\":{args}}}"),
            None => self.out.write_all(b"}"),
        }
    }

    /// With whatever this format says in arguments and the source said some other way.
    fn args(&mut self, frame: &Frame) -> Option<Value> {
        let (description, labels) = (self.describer.frame(frame), self.trace.labels());
        let (outcome, mut args) = (labels.traits(frame.label()).outcome, description.args);
        let is_keyed = outcome.is_some() && !description.key.contains_key("key");
        for (key, value) in [
            ("outcome", outcome.map(|outcome| json!(outcome_word(outcome)))),
            ("bookkeeping", self.has(frame, Flags::BOOKKEEPING).then_some(json!(true))),
            ("input", description.input.map(Value::String)),
            ("output", description.output.map(Value::String)),
            ("reason", description.reason.map(Value::String)),
            ("key", is_keyed.then_some(Value::Object(description.key))),
        ] {
            args.extend(value.map(|value| (key.to_owned(), value)));
        }
        (!args.is_empty()).then_some(Value::Object(args))
    }

    fn has(&self, frame: &Frame, flags: Flags) -> bool {
        self.trace.labels().traits(frame.label()).flags.contains(flags)
    }
}

/// Nanoseconds written as microseconds, digit for digit.
struct Micros(i64);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        match size % 1000 {
            0 => write!(f, "{sign}{}", size / 1000),
            fraction => write!(f, "{sign}{}.{fraction:03}", size / 1000),
        }
    }
}
