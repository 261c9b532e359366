//! OpenTelemetry spans as JSON.
//!
//! OTLP asks for camelCase keys, ids in hex and enums as numbers. Tempo and others write protobuf's
//! own JSON instead, where keys may be snake_case, ids are base64, and `null` is a default value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flamewalk_core::TraceBuilder;
use serde::Deserialize;
use serde_json::Number;
use serde_json::value::RawValue;

use super::{Args, Event, List, Span, Spans, documents, objects};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::on_demand::on_demand;
use crate::common::buffering::BufferingReader;
use crate::common::json::{Json, thousandths, write_list, write_object, write_string};
use crate::common::json_args;

pub(crate) static FORMAT: Format = json_args::format(
    "otlp",
    "OTLP JSON",
    |head| head.keys(&["result", "trace"], &PATHS),
    on_demand!("otlp", BufferingReader::reader(read)),
);

const PATHS: [&str; 6] = [
    "resourceSpans",
    "resource_spans",
    "batches.scopeSpans",
    "batches.scope_spans",
    "batches.instrumentationLibrarySpans",
    "batches.instrumentation_library_spans",
];

/// Grafana computes its times as doubles, whose steps are 256 ns at today's dates.
const DOUBLE_PRECISION: i64 = 1024;

/// The spans stay as text until their turn, so that only one is parsed at a time.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request<'a> {
    /// Tempo's first API and Grafana call them batches.
    #[serde(borrow, alias = "resource_spans", alias = "batches")]
    resource_spans: List<ResourceSpans<'a>>,
    /// The request itself, in a reply from Jaeger's v3 API or Tempo's v2 API.
    #[serde(alias = "trace")]
    result: Option<Box<Request<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceSpans<'a> {
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
    #[serde(alias = "scope_spans")]
    scope_spans: List<ScopeSpans<'a>>,
    /// The older name. A writer may fill both with the same spans.
    #[serde(alias = "instrumentation_library_spans")]
    instrumentation_library_spans: List<ScopeSpans<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopeSpans<'a> {
    #[serde(borrow, alias = "instrumentationLibrary", alias = "instrumentation_library")]
    scope: Option<&'a RawValue>,
    spans: List<&'a RawValue>,
}

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (requests, mut spans) = (documents::<Request>(bytes)?, Spans::new(out));
    let unwrapped =
        requests.iter().flat_map(|it| std::iter::successors(Some(it), |it| it.result.as_deref()));
    for batch in unwrapped.flat_map(|request| &*request.resource_spans) {
        let resource = parsed(batch.resource);
        let service = pairs(&resource["attributes"]).filter(|it| it.0 == "service.name").last();
        let service = service.map(|(_, any)| content(any).map_or(any, |it| it.1));
        let track = spans.track(service.and_then(Json::as_str));
        let scopes = match batch.scope_spans.is_empty() {
            true => &batch.instrumentation_library_spans,
            false => &batch.scope_spans,
        };
        for ScopeSpans { scope, spans: items } in scopes.iter() {
            let scope = parsed(*scope);
            items
                .iter()
                .for_each(|item| spans.add(track, span(&Json::parse(item.get()), name(&scope))));
        }
    }
    spans.finish()
}

fn parsed(raw: Option<&RawValue>) -> Json<'_> {
    raw.map_or(Json::Null, |it| Json::parse(it.get()))
}

fn name<'a>(item: &'a Json) -> &'a str {
    item["name"].as_str().unwrap_or_default()
}

fn span<'a>(item: &'a Json, scope: &'a str) -> Span<'a> {
    let (mut args, status) = (attributes(item), &item["status"]);
    let is_set =
        |it: &Json| !(it.is_null() || matches!(it.digits(), Some("0" | "" | "STATUS_CODE_UNSET")));
    if status.members().iter().any(|(_, value)| is_set(value)) {
        args.add("status", |out| status.write(out));
    }
    if objects(&item["links"]).next().is_some() {
        args.add("links", |out| write_list(objects(&item["links"]), out, write_link));
    }
    let time = item.first(&["startTimeUnixNano", "start_time_unix_nano"]);
    let start = integer(time);
    let is_double = time.is_number() && start.is_some_and(|it| it >> 53 != 0);
    let id = |keys: [&str; 2]| hex_id(item.first(&keys).as_str().unwrap_or_default());
    let event = |it: &'a Json| Event {
        name: name(it),
        time: integer(it.first(&["timeUnixNano", "time_unix_nano"])),
        args: attributes(it),
    };
    Span {
        name: name(item),
        scope,
        trace_id: id(["traceId", "trace_id"]),
        span_id: id(["spanId", "span_id"]),
        parent_span_id: id(["parentSpanId", "parent_span_id"]),
        start,
        end: integer(item.first(&["endTimeUnixNano", "end_time_unix_nano"])),
        precision: if is_double { DOUBLE_PRECISION } else { 0 },
        args,
        events: objects(&item["events"]).map(event).collect(),
    }
}

/// Converts a link's ids to hex, like span ids, so that one search finds both the link
/// and the span.
fn write_link(link: &Json, out: &mut Vec<u8>) {
    let members = link.members().iter().map(|(key, value)| (&**key, (&**key, value)));
    write_object(members, out, |(key, value), out| match (key, value.as_str()) {
        ("traceId" | "trace_id" | "spanId" | "span_id", Some(id)) => {
            write_string(hex_id(id).as_bytes(), out)
        }
        _ => value.write(out),
    });
}

/// The id in lowercase hex. It may be given in hex or, if it is 8 or 16 bytes long, in base64.
fn hex_id(id: &str) -> String {
    if id.bytes().all(|it| it.is_ascii_hexdigit()) {
        return id.to_ascii_lowercase();
    }
    let standard = id.trim_end_matches('=').replace('-', "+").replace('_', "/");
    match STANDARD_NO_PAD.decode(standard) {
        Ok(bytes) if matches!(bytes.len(), 8 | 16) => {
            bytes.iter().map(|byte| format!("{byte:02x}")).collect()
        }
        _ => id.to_owned(),
    }
}

/// A number or a string, perhaps with an exponent, or the two halves that JavaScript's `Long` has.
fn integer(value: &Json) -> Option<i64> {
    let half = |key| value[key].digits()?.parse::<i64>().ok();
    if let Some((low, high)) = half("low").zip(half("high")) {
        return Some(high << 32 | i64::from(low as u32));
    }
    let text = value.digits()?;
    text.parse().ok().or_else(|| {
        // `thousandths` keeps every digit, which a double would not.
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        thousandths(
            format!("{mantissa}e{}", i32::from(exponent.parse::<i16>().ok()?) - 3).as_bytes(),
        )
    })
}

fn attributes(owner: &Json) -> Args {
    let mut args = Args::default();
    pairs(&owner["attributes"]).for_each(|(key, any)| args.add(key, |out| write_plain(any, out)));
    args
}

fn pairs<'a>(list: &'a Json) -> impl Iterator<Item = (&'a str, &'a Json<'a>)> {
    objects(list).map(|pair| (pair["key"].as_str().unwrap_or_default(), &pair["value"]))
}

/// The kind and content of an OTLP `AnyValue`.
fn content<'a>(any: &'a Json) -> Option<(&'a str, &'a Json<'a>)> {
    any.members().iter().find(|it| !it.1.is_null()).map(|(kind, value)| (&**kind, value))
}

/// Unwraps an `AnyValue`: `{"intValue": "3"}` becomes `3`.
fn write_plain(any: &Json, out: &mut Vec<u8>) {
    match content(any) {
        None if any.is_object() => Json::Null.write(out),
        None => any.write(out),
        Some(("arrayValue" | "array_value", it)) => {
            write_list(it["values"].items(), out, write_plain)
        }
        Some(("kvlistValue" | "kvlist_value", it)) => {
            write_object(pairs(&it["values"]), out, write_plain)
        }
        Some(("intValue" | "int_value", it)) if let Some(number) = integer(it) => {
            out.extend(itoa::Buffer::new().format(number).as_bytes())
        }
        Some(("doubleValue" | "double_value", Json::Text(text)))
            if text.parse::<Number>().is_ok() =>
        {
            out.extend(text.as_bytes())
        }
        Some((_, value)) => value.write(out),
    }
}
