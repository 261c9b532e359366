//! Distributed traces: spans that name their parents. Each service is a track of async spans.
//!
//! `otlp` and `jaeger` each turn a file into [`Span`]s, and `nesting` makes trees of them.

pub(crate) mod jaeger;
mod nesting;
pub(crate) mod otlp;

use flamewalk_core::{
    EventId, LabelAttrs, LabelId, Place, Role, Time, TraceBuilder, TrackId, WarningKind,
};
use serde::{Deserialize, Deserializer};

use self::nesting::Frame;
use crate::api::error::ReadError;
use crate::common::buffering;
use crate::common::buffering::malformed;
use crate::common::json::{Json, write_string};
use crate::common::track_ids::compose;
use crate::common::vocabulary::interpret_arg;

static BAD_TIME: WarningKind = WarningKind {
    id: "bad-time",
    is_data_loss: true,
    one: "span or event has no usable time",
    many: "spans or events have no usable time",
    explanation: "One is left out if it lacks a start or an end, or if it ends before it starts.",
};

struct Span<'a> {
    name: &'a str,
    /// The library that made the span. It becomes the frame's category.
    scope: &'a str,
    /// Each id is empty if the span does not have it.
    trace_id: String,
    span_id: String,
    parent_span_id: String,
    /// In nanoseconds since 1970.
    start: Option<i64>,
    end: Option<i64>,
    /// The largest rounding error between two of the file's times, in nanoseconds.
    precision: i64,
    args: Args,
    events: Vec<Event<'a>>,
}

struct Event<'a> {
    name: &'a str,
    time: Option<i64>,
    args: Args,
}

/// A frame's arguments as a JSON object without its closing brace, and what they say about it.
#[derive(Default)]
struct Args {
    json: Vec<u8>,
    attrs: LabelAttrs,
}

impl Args {
    fn add(&mut self, key: &str, write_value: impl FnOnce(&mut Vec<u8>)) {
        const USUAL_BYTES: usize = 256;
        let Args { json, attrs } = self;
        json.reserve(USUAL_BYTES);
        json.push(if json.is_empty() { b'{' } else { b',' });
        write_string(key.as_bytes(), json);
        json.push(b':');
        let start = json.len();
        write_value(json);
        let ([b'"', value @ .., b'"'] | value) = &json[start..];
        interpret_arg(key.as_bytes(), value, &mut attrs.outcome, &mut attrs.flags);
    }
}

/// Gathers the spans of a file. They can be nested only when all are known.
struct Spans<'a> {
    frames: Vec<Frame>,
    out: &'a mut TraceBuilder,
}

impl Spans<'_> {
    fn new(out: &mut TraceBuilder) -> Spans<'_> {
        Spans { frames: Vec::new(), out }
    }

    fn track(&mut self, service: Option<&str>) -> TrackId {
        let service = service.unwrap_or("unknown service");
        let (group, mut id) = (self.out.group(b"", String::new(), 0), Vec::new());
        compose(&mut id, b"0", "/async", &[service.as_bytes()]);
        self.out.track(&id, group, Role::Async, service.to_owned(), 0)
    }

    fn add(&mut self, track: TrackId, mut span: Span) {
        let ids = [
            ("trace_id", &span.trace_id),
            ("span_id", &span.span_id),
            ("parent_span_id", &span.parent_span_id),
        ];
        for (name, id) in ids.into_iter().filter(|(_, id)| !id.is_empty()) {
            span.args.add(name, |out| write_string(id.as_bytes(), out));
        }
        match time(span.start).zip(time(span.end)).filter(|(start, end)| start <= end) {
            Some((start, end)) => {
                let (label, event) = self.describe(span.name, span.scope, span.args);
                let Span { trace_id, span_id, parent_span_id, precision, .. } = span;
                self.frames.push(Frame {
                    trace_id,
                    span_id,
                    parent_span_id,
                    start,
                    end,
                    precision,
                    track,
                    label,
                    event,
                });
            }
            None => self.out.warn(&BAD_TIME, || Place::Part(format!("the span {}", span.name))),
        }
        for mark in span.events {
            let (label, event) = self.describe(mark.name, span.scope, mark.args);
            match time(mark.time) {
                Some(time) => self.out.mark(track, time, label, event),
                None => self
                    .out
                    .warn(&BAD_TIME, || Place::Part(format!("an event of the span {}", span.name))),
            }
        }
    }

    fn finish(self) -> Result<(), ReadError> {
        if self.frames.is_empty() {
            return Err(malformed("the file", "it holds no span with a start and an end"));
        }
        nesting::draw(self.frames, self.out);
        Ok(())
    }

    fn describe(&mut self, name: &str, scope: &str, mut args: Args) -> (LabelId, EventId) {
        args.json.extend((!args.json.is_empty()).then_some(b'}'));
        (self.out.label(name.as_bytes(), scope.as_bytes(), args.attrs), self.out.event(&args.json))
    }
}

/// Zero stands for a time that was never set.
fn time(nanoseconds: Option<i64>) -> Option<Time> {
    Time::new(nanoseconds.filter(|&it| it > 0)?)
}

/// The objects in a list, which may also hold `null`.
fn objects<'a>(list: &'a Json) -> impl Iterator<Item = &'a Json<'a>> + Clone {
    list.items().iter().filter(|it| it.is_object())
}

/// The objects in a file that holds one, several in a row, or a list of them.
fn documents<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<Vec<T>, ReadError> {
    if bytes.trim_ascii_start().starts_with(b"[") {
        Ok(buffering::values::<List<T>>(bytes)?.into_iter().flat_map(|list| list.0).collect())
    } else {
        buffering::values(bytes)
    }
}

/// A list that tolerates `null`, both as an item and as the whole list (Go's empty list).
struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        List(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Option::<Vec<Option<T>>>::deserialize(deserializer)?;
        Ok(List(items.into_iter().flatten().flatten().collect()))
    }
}

impl<T> std::ops::Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
