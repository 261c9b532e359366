//! Writes a trace, or a part of it, as Trace Event JSON that any viewer opens.

mod pairs;
mod target;

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};

use flamewalk_core::{
    FilteredTrace, Flags, Frame, FrameRef, Layer, Resolution, ResolvedScope, Role, Time, Trace,
    Visit, Window,
};
use serde_json::{Value, json};

use self::target::Target;
use crate::api::format::{ArgsDecoder, Format};
use crate::api::rewrite::Text;
use crate::common::vocabulary::{kind_word, outcome_word, resolution_word, unit_word};
use crate::read::trace_event::{file_metadata, kineto};

/// The version in the `flamewalk` metadata event. Exports outlive releases, so every later release
/// must be able to read this version.
const VERSION: u32 = 1;

/// Writes the scope's frames and instants, the flows between them, and the counter samples in the
/// scope's window. `formats` has the format of each of the trace's sources.
pub fn write_trace_event(
    scope: &ResolvedScope,
    formats: &[&'static Format],
    mut out: impl Write,
) -> io::Result<()> {
    let (filtered, trace, resolution) =
        (&*scope.filtered, scope.filtered.trace(), scope.filtered.resolution());
    out.write_all(b"{")?;
    for (key, value) in file_metadata::for_export(trace.sources(), scope.is_whole()) {
        write!(out, "{}:{value},", json!(key))?;
    }
    let mut about = json!({"ph": "M", "name": "flamewalk", "pid": 0, "tid": 0, "args": {"version": VERSION, "unit": unit_word(trace.unit())}});
    let recorded = trace.sources().iter().find_map(|source| source.resolution);
    if let Some(it) = Some(resolution).filter(|&it| it == Resolution::ExecutedOnly).or(recorded) {
        about["args"]["resolution"] = resolution_word(it).into();
    }
    write!(out, "\"traceEvents\":[\n{about}")?;
    let mut writer = Writer {
        out,
        filtered,
        trace,
        decoder: ArgsDecoder::new(trace, formats),
        events: 1,
        process: None,
        next_async_id: 0,
        flow_ends: trace.flows().iter().flat_map(|it| [(it.from, None), (it.to, None)]).collect(),
    };
    let targets: Vec<Target> = (0..)
        .zip(trace.tracks())
        .map(|(index, it)| Target::of(index, it, trace.labels()))
        .collect();
    for &track in &scope.tracks {
        writer.track(track, &targets[track as usize], scope)?;
    }
    writer.flows(&targets)?;
    writer.out.write_all(b"\n]}\n")
}

struct Writer<'a, W> {
    out: W,
    filtered: &'a FilteredTrace,
    trace: &'a Trace,
    decoder: ArgsDecoder<'a>,
    /// How many events have been written.
    events: u32,
    /// The pid of the last process whose name was written.
    process: Option<String>,
    next_async_id: u64,
    /// For each frame at an end of a flow: its event's index and its times, once it is written.
    flow_ends: HashMap<FrameRef, Option<(u32, Window)>>,
}

impl<'a, W: Write> Writer<'a, W> {
    fn track(&mut self, track: u32, target: &Target, scope: &ResolvedScope) -> io::Result<()> {
        self.names(track, target)?;
        let (frames, marks) =
            (self.filtered.frames(track), self.filtered.layer(track, Layer::Marks));
        let pairs = match target.role {
            Role::Thread | Role::Sampled => pairs::needed(frames, scope.walk(track, Layer::Frames)),
            _ => Default::default(),
        };
        for visit in scope.walk(track, Layer::Frames) {
            match visit {
                Visit::Enter { frame, depth } => {
                    self.record_flow_end(FrameRef { track, layer: Layer::Frames, frame });
                    self.enter(&frames[frame], depth, pairs.contains(&frame), target)?;
                }
                Visit::Exit { frame } => {
                    self.exit(&frames[frame], pairs.contains(&frame), target)?
                }
            }
        }
        for (frame, _) in scope.walk(track, Layer::Marks).entered() {
            self.record_flow_end(FrameRef { track, layer: Layer::Marks, frame });
            self.mark(&marks[frame], target)?;
        }
        let mut samples = self.trace.tracks()[track as usize].samples.within(scope.window);
        samples.try_for_each(|(time, value)| self.sample(time, value, target))
    }

    /// Writes a track's metadata events. The sort indexes keep the tracks in their original order,
    /// even if other tracks are the busiest in the exported part.
    fn names(&mut self, index: u32, target: &Target) -> io::Result<()> {
        let (trace, track) = (self.trace, &self.trace.tracks()[index as usize]);
        let is_new_process = !target.is_whole_trace
            && self.process.replace(target.pid.clone()).as_ref() != Some(&target.pid);
        let mut describe = |name: &str, scope: &str, args: Value| {
            self.write(format_args!(
                r#""ph":"M","name":"{name}",{}{scope},"args":{args}"#,
                target.ids
            ))
        };
        if is_new_process {
            describe("process_name", "", json!({"name": trace.groups()[track.group].name}))?;
            describe("process_sort_index", "", json!({"sort_index": track.group}))?;
        }
        let mut args = json!({"name": track.name});
        if track.is_summed {
            args["summed"] = true.into();
        }
        if track.role == Role::Sampled {
            args["sampled_id"] = track.id.clone().into();
        }
        if matches!(track.role, Role::Thread | Role::Sampled) {
            describe("thread_name", "", args)?;
            describe("thread_sort_index", "", json!({"sort_index": index}))?;
        } else if !target.scope.is_empty() {
            args["sort_index"] = index.into();
            args["counter"] = (track.role == Role::Counter).into();
            describe("track_name", &target.scope, args)?;
        }
        Ok(())
    }

    fn enter(
        &mut self,
        frame: &Frame,
        depth: u32,
        is_pair: bool,
        target: &Target,
    ) -> io::Result<()> {
        if target.role == Role::Async {
            self.next_async_id += u64::from(depth == 0);
            let id = self.next_async_id;
            self.event(frame, target, format_args!(r#""ph":"b","id":{id}"#))
        } else if is_pair || self.has(frame, Flags::UNFINISHED) {
            self.event(frame, target, format_args!(r#""ph":"B""#))
        } else {
            self.event(
                frame,
                target,
                format_args!(r#""ph":"X","dur":{}"#, Micros(frame.duration())),
            )
        }
    }

    fn exit(&mut self, frame: &Frame, is_pair: bool, target: &Target) -> io::Result<()> {
        let phase = match target.role {
            _ if self.has(frame, Flags::UNFINISHED) => return Ok(()),
            Role::Async => format!(r#""ph":"e","id":{}"#, self.next_async_id),
            _ if is_pair => r#""ph":"E""#.to_owned(),
            _ => return Ok(()),
        };
        let common = self.common_members(frame, frame.window().end, target);
        self.write(format_args!("{phase},{common}"))
    }

    fn mark(&mut self, frame: &Frame, target: &Target) -> io::Result<()> {
        let phase = match (target.role, self.has(frame, Flags::AUXILIARY)) {
            (Role::Async, false) => r#""ph":"n","id":0"#,
            (Role::Async, true) => r#""ph":"T","id":0"#,
            (Role::Marks, _) if target.is_whole_trace => r#""ph":"i","s":"g""#,
            (Role::Marks, _) => r#""ph":"i","s":"p""#,
            (_, false) => r#""ph":"i","s":"t""#,
            (_, true) => r#""ph":"O","id":0"#,
        };
        self.event(frame, target, format_args!("{phase}"))
    }

    fn sample(&mut self, time: Time, value: f64, target: &Target) -> io::Result<()> {
        let part = |at: usize| target.parts.get(at).map_or("", String::as_str);
        let (name, args, time, ids) =
            (json!(part(0)), json!({part(2): value}), Micros(time.ticks()), &target.ids);
        let id =
            if part(1).is_empty() { String::new() } else { format!(",\"id\":{}", json!(part(1))) };
        self.write(format_args!(r#""ph":"C","name":{name}{id},"ts":{time},{ids},"args":{args}"#))
    }

    /// Call this just before writing the frame or instant.
    fn record_flow_end(&mut self, frame_ref: FrameRef) {
        if let Some(end) = self.flow_ends.get_mut(&self.filtered.original(frame_ref)) {
            *end = Some((self.events, self.filtered[frame_ref].window()));
        }
    }

    /// Other viewers bind a flow by its thread and time. `bind_event` says exactly which frame is
    /// meant, also among several that start together, and on an async track.
    fn flows(&mut self, targets: &[Target]) -> io::Result<()> {
        for (id, flow) in self.trace.flows().iter().enumerate() {
            let (Some(from), Some(to)) = (self.flow_ends[&flow.from], self.flow_ends[&flow.to])
            else {
                continue;
            };
            for (phase, frame_ref, (event, window), after) in [
                (r#""ph":"s""#, flow.from, from, flow.leaves_after),
                (r#""ph":"f","bp":"e""#, flow.to, to, flow.arrives_after),
            ] {
                let time = Micros((window.start + after.min(window.duration())).ticks());
                let ids = &targets[frame_ref.track as usize].ids;
                self.write(format_args!(
                    r#"{phase},"id":{id},"name":"flow","cat":"flow","ts":{time},{ids},"bind_event":{event}"#
                ))?;
            }
        }
        Ok(())
    }

    fn event(&mut self, frame: &Frame, target: &Target, phase: fmt::Arguments) -> io::Result<()> {
        let common = self.common_members(frame, frame.window().start, target);
        match self.args(frame) {
            Some(args) => self.write(format_args!(r#"{phase},{common},"args":{args}"#)),
            None => self.write(format_args!("{phase},{common}")),
        }
    }

    fn common_members<'b>(
        &self,
        frame: &Frame,
        time: Time,
        target: &'b Target,
    ) -> impl fmt::Display + use<'b, W> {
        let labels = self.trace.labels();
        // Trace Event JSON can express a frame's kind only as a category.
        let category = match labels.category(frame.label()) {
            "" => kind_word(labels.attrs(frame.label()).kind),
            category => category,
        };
        let (name, category) = (json!(labels.true_name(frame.label())), json!(category));
        let (time, Target { ids, scope, .. }) = (Micros(time.ticks()), target);
        fmt::from_fn(move |f| {
            write!(f, r#""name":{name},"cat":{category},"ts":{time},{ids}{scope}"#)
        })
    }

    /// Writes one event. `members` is its JSON without the braces.
    fn write(&mut self, members: fmt::Arguments) -> io::Result<()> {
        self.events += 1;
        write!(self.out, ",\n{{{members}}}")
    }

    /// The frame's arguments, plus the facts that Trace Event JSON can only carry as arguments,
    /// such as the outcome.
    fn args(&mut self, frame: &Frame) -> Option<Value> {
        let (metadata, labels) = (self.decoder.frame(frame), self.trace.labels());
        let (outcome, mut args) = (labels.attrs(frame.label()).outcome, metadata.args);
        let is_keyed = outcome.is_some() && !metadata.key.contains_key("key");
        let (category, name) = (labels.category(frame.label()), labels.true_name(frame.label()));
        let lacks_work = self.has(frame, Flags::NOT_WORK)
            && kineto::flags(category.as_bytes(), name.as_bytes()) == Flags::empty();
        let mut joined = |texts: Vec<&Text>| {
            let texts = texts.into_iter().map(|it| self.decoder.text(frame, it));
            texts.reduce(|all, next| all + "\n" + &next).map(Value::String)
        };
        let before = joined(metadata.rewrites.iter().flat_map(|it| &it.before).collect());
        let after = joined(metadata.rewrites.iter().map(|it| &it.after).collect());
        for (key, value) in [
            ("before", before),
            ("after", after),
            ("is_work", lacks_work.then_some(json!(false))),
            ("outcome", outcome.map(|outcome| json!(outcome_word(outcome)))),
            ("bookkeeping", self.has(frame, Flags::BOOKKEEPING).then_some(json!(true))),
            ("input", metadata.input.map(Value::String)),
            ("output", metadata.output.map(Value::String)),
            ("pass", metadata.pass.map(Value::String)),
            ("reason", metadata.reason.map(Value::String)),
            ("key", is_keyed.then_some(Value::Object(metadata.key))),
        ] {
            args.extend(value.map(|value| (key.to_owned(), value)));
        }
        (!args.is_empty()).then_some(Value::Object(args))
    }

    fn has(&self, frame: &Frame, flags: Flags) -> bool {
        self.trace.labels().attrs(frame.label()).flags.contains(flags)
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
