//! Jaeger's own JSON: the reply of `/api/traces`, which its UI also downloads, or one trace from
//! such a reply. Times are whole microseconds.

use std::collections::HashMap;

use flamewalk_core::{Place, TraceBuilder};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Args, Event, List, Span, Spans, documents, objects};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::on_demand::on_demand;
use crate::common::buffering::BufferingReader;
use crate::common::json::{Json, thousandths, write_list, write_object};
use crate::common::json_args;

pub(crate) static FORMAT: Format = json_args::format(
    "jaeger",
    "Jaeger JSON",
    |head| head.keys(&["data"], &["spans.spanID"]),
    on_demand!("jaeger", BufferingReader::reader(read)),
);

/// Starts and durations are each truncated to microseconds, so an end may be 1 µs too early.
const PRECISION: i64 = 1000;

/// Either a whole reply or one of the traces in a reply's `data`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document<'a> {
    data: List<Document<'a>>,
    errors: List<Value>,
    /// They stay as text until their turn, so that only one is parsed at a time.
    #[serde(borrow)]
    spans: List<&'a RawValue>,
    processes: Option<HashMap<String, Option<Process>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Process {
    service_name: Option<String>,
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
        for item in trace.spans.iter().map(|raw| Json::parse(raw.get())) {
            let listed = || {
                let process = trace.processes.as_ref()?.get(item["processID"].as_str()?)?;
                process.as_ref()?.service_name.as_deref()
            };
            let track = spans.track(item["process"]["serviceName"].as_str().or_else(listed));
            spans.add(track, span(&item));
        }
    }
    spans.finish()
}

fn span<'a>(item: &'a Json) -> Span<'a> {
    let text = |value: &'a Json| value.as_str().unwrap_or_default();
    // As in Jaeger, the parent is the first `CHILD_OF` reference within this trace, or else the
    // first reference of any kind within it.
    let references = objects(&item["references"]);
    let in_trace =
        references.clone().filter(|it| it["traceID"].as_str() == item["traceID"].as_str());
    let parent = in_trace.min_by_key(|it| it["refType"] != "CHILD_OF");
    let links = references.filter(|&it| parent.is_none_or(|parent| !std::ptr::eq(parent, it)));
    let write_link = |link: &Json, out: &mut Vec<u8>| {
        let keys = [("traceId", "traceID"), ("spanId", "spanID"), ("refType", "refType")];
        write_object(keys.map(|(shown, own)| (shown, &link[own])), out, Json::write)
    };
    let mut args = arguments(&item["tags"]);
    if links.clone().next().is_some() {
        args.add("links", |out| write_list(links, out, write_link));
    }
    let start = nanoseconds(&item["startTime"]);
    Span {
        name: text(&item["operationName"]),
        scope: first_text(&item["tags"], ["otel.scope.name", "otel.library.name"])
            .unwrap_or_default(),
        trace_id: text(&item["traceID"]).to_owned(),
        span_id: text(&item["spanID"]).to_owned(),
        // Old versions have `parentSpanID` in place of a reference.
        parent_span_id: text(parent.map_or(&item["parentSpanID"], |it| &it["spanID"])).to_owned(),
        start,
        end: start.and_then(|start| start.checked_add(nanoseconds(&item["duration"])?)),
        precision: PRECISION,
        args,
        events: objects(&item["logs"]).map(event).collect(),
    }
}

fn event<'a>(log: &'a Json) -> Event<'a> {
    Event {
        name: first_text(&log["fields"], ["event", "message"]).unwrap_or("log"),
        time: nanoseconds(&log["timestamp"]),
        args: arguments(&log["fields"]),
    }
}

fn nanoseconds(microseconds: &Json) -> Option<i64> {
    thousandths(microseconds.digits()?.as_bytes())
}

fn first_text<'a>(tags: &'a Json, keys: [&str; 2]) -> Option<&'a str> {
    keys.into_iter().find_map(|key| objects(tags).find(|tag| tag["key"] == key)?["value"].as_str())
}

fn arguments(tags: &Json) -> Args {
    let mut args = Args::default();
    for tag in objects(tags) {
        // A value is in a string if it comes from storage, or is too large for JavaScript.
        let is_bare = matches!(tag["type"].as_str(), Some("int64" | "float64" | "bool"));
        let bare =
            tag["value"].as_str().filter(|_| is_bare).and_then(|it| it.parse::<Value>().ok());
        args.add(tag["key"].as_str().unwrap_or_default(), |out| match bare {
            Some(value) => out.extend(value.to_string().as_bytes()),
            None => tag["value"].write(out),
        });
    }
    args
}
