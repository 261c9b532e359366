//! A trace as Trace Event JSON.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use crate::trace::{Frame, ThreadRecording};
use crate::value::Quoted;
use crate::{Trace, Value};

/// The version in the `flamewalk` metadata event. Every later release must still read it.
const VERSION: u32 = 1;

impl Trace {
    /// Writes plain Trace Event JSON, which flamewalk and other viewers open. It buffers `out`.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let resolution = if self.is_executed_only { "executed-only" } else { "with-attempts" };
        let about = format_args!(r#""version":{VERSION},"resolution":"{resolution}""#);
        write!(
            out,
            "{{\"traceEvents\":[\n{{\"ph\":\"M\",\"name\":\"flamewalk\",\"pid\":1,\"tid\":1,\"args\":{{{about}}}}}"
        )?;
        let mut recordings: Vec<&ThreadRecording> = self.recordings.iter().collect();
        recordings[1..].sort_by_cached_key(|recording| (&recording.name, recording.span()));
        // Each track's name and the time from which it is free. Joins with the same name share a
        // track unless they overlap.
        let mut tracks: Vec<(&str, Duration)> = Vec::new();
        for recording in recordings {
            let ((start, end), fresh) = (recording.span(), tracks.len());
            let place = tracks
                .iter()
                .position(|&(name, free)| name == recording.name && free <= start)
                .unwrap_or(fresh);
            if place == fresh {
                tracks.push((&recording.name, end));
            }
            tracks[place].1 = end;
            let mut track = Track { out: &mut out, tid: place + 1 };
            if place == fresh {
                track.event(format_args!(
                    r#""ph":"M","name":"thread_name","args":{{"name":{}}}"#,
                    Quoted(&recording.name)
                ))?;
            }
            track.recording(recording)?;
        }
        out.write_all(b"\n]}\n")?;
        out.flush()
    }
}

struct Track<W> {
    out: W,
    tid: usize,
}

impl<W: Write> Track<W> {
    /// Writes frames as begin and end events, which keep even a zero-length frame in its parent.
    fn recording(&mut self, recording: &ThreadRecording) -> io::Result<()> {
        let mut open: Vec<&Frame> = Vec::new();
        for frame in &recording.frames {
            open.drain(frame.depth..).rev().try_for_each(|frame| self.end(frame))?;
            let (name, kind, time, args) =
                (Quoted(&frame.name), frame.kind.word(), Micros(frame.start), Args(&frame.args));
            self.event(format_args!(r#""ph":"B","name":{name},"cat":"{kind}","ts":{time}{args}"#))?;
            open.push(frame);
        }
        open.into_iter().rev().try_for_each(|frame| self.end(frame))?;
        recording.samples.iter().try_for_each(|&(time, name, value)| {
            let (name, time, args) = (Quoted(name), Micros(time), Args(&[("value", value.into())]));
            self.event(format_args!(r#""ph":"C","name":{name},"ts":{time}{args}"#))
        })
    }

    fn end(&mut self, frame: &Frame) -> io::Result<()> {
        frame.end.map_or(Ok(()), |end| self.event(format_args!(r#""ph":"E","ts":{}"#, Micros(end))))
    }

    fn event(&mut self, fields: fmt::Arguments) -> io::Result<()> {
        write!(self.out, ",\n{{{fields},\"pid\":1,\"tid\":{}}}", self.tid)
    }
}

struct Micros(Duration);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}

/// Displays as `,"args":{…}`, or as nothing if there are no arguments.
struct Args<'a>(&'a [(&'static str, Value)]);

impl fmt::Display for Args<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at, (key, value)) in self.0.iter().enumerate() {
            write!(f, "{}{}:{value}", if at == 0 { ",\"args\":{" } else { "," }, Quoted(key))?;
        }
        f.write_str(if self.0.is_empty() { "" } else { "}" })
    }
}
