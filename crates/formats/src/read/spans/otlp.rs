//! OpenTelemetry spans as JSON.
//!
//! OTLP asks for camelCase keys, ids in hex and enums as numbers. Tempo and others write protobuf's
//! own JSON instead, where keys may be snake_case, ids are base64, and `null` is a default value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flamewalk_core::TraceBuilder;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Event, List, Span, Spans, digits, documents};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::common::buffering::BufferingReader;
use crate::common::json::thousandths;
use crate::common::json_args;

pub(crate) static FORMAT: Format = json_args::format(
    "otlp",
    "OTLP JSON",
    |head| head.keys(&["result", "trace"], &PATHS),
    || BufferingReader::reader(read),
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    /// Tempo's first API and Grafana call them batches.
    #[serde(alias = "resource_spans", alias = "batches")]
    resource_spans: List<ResourceSpans>,
    /// The request itself, in a reply from Jaeger's v3 API or Tempo's v2 API.
    #[serde(alias = "trace")]
    result: Option<Box<Request>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceSpans {
    resource: Option<Item>,
    #[serde(alias = "scope_spans")]
    scope_spans: List<ScopeSpans>,
    /// The older name. A writer may fill both with the same spans.
    #[serde(alias = "instrumentation_library_spans")]
    instrumentation_library_spans: List<ScopeSpans>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopeSpans {
    #[serde(alias = "instrumentationLibrary", alias = "instrumentation_library")]
    scope: Option<Item>,
    spans: List<Item>,
}

/// A span, or something that has a few of a span's fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    name: Option<String>,
    attributes: List<Value>,
    #[serde(alias = "trace_id")]
    trace_id: Option<String>,
    #[serde(alias = "span_id")]
    span_id: Option<String>,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Option<String>,
    #[serde(alias = "start_time_unix_nano", alias = "timeUnixNano", alias = "time_unix_nano")]
    start_time_unix_nano: Value,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Value,
    events: List<Item>,
    links: List<Map<String, Value>>,
    status: Option<Map<String, Value>>,
}

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (requests, mut spans) = (documents::<Request>(bytes)?, Spans::new(out));
    let unwrapped =
        requests.iter().flat_map(|it| std::iter::successors(Some(it), |it| it.result.as_deref()));
    for batch in unwrapped.flat_map(|request| &*request.resource_spans) {
        let resource =
            batch.resource.as_ref().map(|it| attributes(&it.attributes)).unwrap_or_default();
        let track = spans.track(resource.get("service.name").and_then(Value::as_str));
        let scopes = match batch.scope_spans.is_empty() {
            true => &batch.instrumentation_library_spans,
            false => &batch.scope_spans,
        };
        for ScopeSpans { scope, spans: items } in scopes.iter() {
            let scope = scope.as_ref().map_or("", Item::name);
            items.iter().for_each(|item| spans.add(track, item.span(scope)));
        }
    }
    spans.finish()
}

impl Item {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn span<'a>(&'a self, scope: &'a str) -> Span<'a> {
        let mut args = attributes(&self.attributes);
        let is_set =
            |it: &Value| !(it.is_null() || it == 0 || it == "" || it == "STATUS_CODE_UNSET");
        let status = self.status.clone().filter(|status| status.values().any(is_set));
        args.extend(status.map(|status| ("status".to_owned(), status.into())));
        args.extend(
            (!self.links.is_empty())
                .then(|| ("links".to_owned(), self.links.iter().map(link).collect())),
        );
        let start = integer(&self.start_time_unix_nano);
        let is_double =
            self.start_time_unix_nano.is_number() && start.is_some_and(|it| it >> 53 != 0);
        let [trace_id, span_id, parent_span_id] =
            [&self.trace_id, &self.span_id, &self.parent_span_id]
                .map(|id| hex_id(id.as_deref().unwrap_or_default()));
        Span {
            name: self.name(),
            scope,
            trace_id,
            span_id,
            parent_span_id,
            start,
            end: integer(&self.end_time_unix_nano),
            precision: if is_double { DOUBLE_PRECISION } else { 0 },
            args,
            events: self.events.iter().map(Item::event).collect(),
        }
    }

    fn event(&self) -> Event<'_> {
        Event {
            name: self.name(),
            time: integer(&self.start_time_unix_nano),
            args: attributes(&self.attributes),
        }
    }
}

/// Converts a link's ids to hex, like span ids, so that one search finds both the link
/// and the span.
fn link(fields: &Map<String, Value>) -> Value {
    let respell = |(key, value): (&String, &Value)| match (&**key, value.as_str()) {
        ("traceId" | "trace_id" | "spanId" | "span_id", Some(id)) => {
            (key.clone(), hex_id(id).into())
        }
        _ => (key.clone(), value.clone()),
    };
    Value::Object(fields.iter().map(respell).collect())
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
fn integer(value: &Value) -> Option<i64> {
    if let Some((low, high)) = value["low"].as_i64().zip(value["high"].as_i64()) {
        return Some(high << 32 | i64::from(low as u32));
    }
    let text = digits(value)?;
    text.parse().ok().or_else(|| {
        // `thousandths` keeps every digit, which a double would not.
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        thousandths(
            format!("{mantissa}e{}", i32::from(exponent.parse::<i16>().ok()?) - 3).as_bytes(),
        )
    })
}

fn attributes(pairs: &[Value]) -> Map<String, Value> {
    let named = pairs.iter().filter(|pair| pair.is_object());
    named
        .map(|pair| (pair["key"].as_str().unwrap_or_default().to_owned(), plain(&pair["value"])))
        .collect()
}

/// Unwraps an OTLP `AnyValue`: `{"intValue": "3"}` becomes `3`.
fn plain(any: &Value) -> Value {
    let Some(members) = any.as_object() else { return any.clone() };
    let Some((kind, value)) = members.iter().find(|(_, value)| !value.is_null()) else {
        return Value::Null;
    };
    let values = value["values"].as_array().map_or(&[][..], |it| it);
    let number = match &**kind {
        "arrayValue" | "array_value" => return values.iter().map(plain).collect(),
        "kvlistValue" | "kvlist_value" => return attributes(values).into(),
        "intValue" | "int_value" => integer(value).map(Into::into),
        "doubleValue" | "double_value" => digits(value).and_then(|text| text.parse().ok()),
        _ => None,
    };
    number.map_or_else(|| value.clone(), Value::Number)
}
