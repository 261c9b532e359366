//! Jaeger's own JSON: the reply of `/api/traces`, which its UI also downloads, or one trace from
//! such a reply. Times are whole microseconds.

use std::collections::HashMap;

use flamewalk_core::{Place, TraceBuilder};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Event, List, Span, Spans, digits, documents};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::common::buffering::BufferingReader;
use crate::common::json::thousandths;
use crate::common::json_args;

pub(crate) static FORMAT: Format = json_args::format(
    "jaeger",
    "Jaeger JSON",
    |head| head.keys(&["data"], &["spans.spanID"]),
    || BufferingReader::reader(read),
);

/// Starts and durations are each truncated to microseconds, so an end may be 1 µs too early.
const PRECISION: i64 = 1000;

/// Either a whole reply or one of the traces in a reply's `data`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    data: List<Document>,
    errors: List<Value>,
    spans: List<JaegerSpan>,
    processes: Option<HashMap<String, Option<Process>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Process {
    service_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JaegerSpan {
    #[serde(rename = "traceID")]
    trace_id: Option<String>,
    #[serde(rename = "spanID")]
    span_id: Option<String>,
    /// Old versions have this field in place of a reference to the parent.
    #[serde(rename = "parentSpanID")]
    parent_span_id: Option<String>,
    operation_name: Option<String>,
    references: List<Reference>,
    start_time: Value,
    duration: Value,
    tags: List<Tag>,
    logs: List<Log>,
    #[serde(rename = "processID")]
    process_id: Option<String>,
    process: Option<Process>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    #[serde(rename = "refType")]
    kind: Option<String>,
    #[serde(rename = "traceID")]
    trace_id: Option<String>,
    #[serde(rename = "spanID")]
    span_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Log {
    timestamp: Value,
    fields: List<Tag>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tag {
    key: Option<String>,
    r#type: Option<String>,
    value: Value,
}

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (documents, mut spans) = (documents::<Document>(bytes)?, Spans::new(out));
    if let Some(error) =
        documents.iter().filter(|it| it.data.is_empty()).find_map(|it| it.errors.first())
    {
        return Err(ReadError::Malformed {
            place: Place::Part("the file".to_owned()),
            problem: format!("Jaeger answered with the error {:.200}", error["msg"].to_string()),
            advice: "Check the trace's id, and download it again",
        });
    }
    for trace in documents.iter().flat_map(|it| [it].into_iter().chain(&*it.data)) {
        for span in trace.spans.iter() {
            let listed = || trace.processes.as_ref()?.get(span.process_id.as_ref()?)?.as_ref();
            let process = span.process.as_ref().or_else(listed);
            let track = spans.track(process.and_then(|it| it.service_name.as_deref()));
            spans.add(track, span.span());
        }
    }
    spans.finish()
}

impl JaegerSpan {
    fn span(&self) -> Span<'_> {
        // As in Jaeger, the parent is the first `CHILD_OF` reference within this trace, or else the
        // first reference of any kind within it.
        let in_trace =
            self.references.iter().enumerate().filter(|(_, it)| it.trace_id == self.trace_id);
        let parent = in_trace.min_by_key(|(_, it)| it.kind.as_deref() != Some("CHILD_OF"));
        let others = self
            .references
            .iter()
            .enumerate()
            .filter(|&(at, _)| parent.is_none_or(|it| it.0 != at));
        let links: Vec<Value> = others
            .map(
                |(_, it)| json!({"traceId": it.trace_id, "spanId": it.span_id, "refType": it.kind}),
            )
            .collect();
        let mut args = arguments(&self.tags);
        args.extend((!links.is_empty()).then(|| ("links".to_owned(), links.into())));
        let parent_span_id = parent.map_or(&self.parent_span_id, |(_, it)| &it.span_id);
        let start = nanoseconds(&self.start_time);
        Span {
            name: self.operation_name.as_deref().unwrap_or_default(),
            scope: first_text(&self.tags, ["otel.scope.name", "otel.library.name"])
                .unwrap_or_default(),
            trace_id: self.trace_id.clone().unwrap_or_default(),
            span_id: self.span_id.clone().unwrap_or_default(),
            parent_span_id: parent_span_id.clone().unwrap_or_default(),
            start,
            end: start.and_then(|start| start.checked_add(nanoseconds(&self.duration)?)),
            precision: PRECISION,
            args,
            events: self.logs.iter().map(Log::event).collect(),
        }
    }
}

impl Log {
    fn event(&self) -> Event<'_> {
        Event {
            name: first_text(&self.fields, ["event", "message"]).unwrap_or("log"),
            time: nanoseconds(&self.timestamp),
            args: arguments(&self.fields),
        }
    }
}

fn nanoseconds(microseconds: &Value) -> Option<i64> {
    thousandths(digits(microseconds)?.as_bytes())
}

fn first_text<'a>(tags: &'a [Tag], keys: [&str; 2]) -> Option<&'a str> {
    keys.into_iter()
        .find_map(|key| tags.iter().find(|tag| tag.key.as_deref() == Some(key))?.value.as_str())
}

fn arguments(tags: &[Tag]) -> Map<String, Value> {
    // A value is in a string if it comes from storage, or is too large for JavaScript.
    let value = |tag: &Tag| match (tag.r#type.as_deref(), tag.value.as_str()) {
        (Some("int64" | "float64" | "bool"), Some(text)) => {
            text.parse().unwrap_or_else(|_| text.into())
        }
        _ => tag.value.clone(),
    };
    tags.iter().map(|tag| (tag.key.clone().unwrap_or_default(), value(tag))).collect()
}
