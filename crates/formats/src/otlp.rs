//! OpenTelemetry spans as OTLP JSON: one request, or one a line.

use std::cmp::Reverse;
use std::collections::HashMap;

use flamewalk_core::{
    Binding, EventId, FlowPoint, FlowRole, LabelId, Place, Role, Time, TraceBuilder, TrackId,
    Traits, WarningKind,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::json::has_key;
use crate::whole::{self, Whole, malformed};
use crate::{Format, ReadError, trace_event};

pub(crate) static FORMAT: Format = Format {
    id: "otlp",
    name: "OTLP JSON",
    recognises: |head| has_key(head, "resourceSpans") || has_key(head, "scopeSpans"),
    new_reader: || Whole::reader(read),
    scan_slice: None,
    ..trace_event::FORMAT
};

static BAD_TIME: WarningKind = WarningKind {
    id: "bad-time",
    is_data_loss: true,
    one: "span or event has no usable time",
    many: "spans or events have no usable time",
    explanation: "One is left out if it lacks a start or an end in nanoseconds, or ends before it starts.",
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    #[serde(alias = "batches")]
    resource_spans: Vec<Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    resource: Item,
    #[serde(alias = "instrumentationLibrarySpans")]
    scope_spans: Vec<Scope>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scope {
    scope: Item,
    spans: Vec<Item>,
}

/// A span, or something that has a few of a span's fields. Times are numbers or strings.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    name: String,
    attributes: Vec<Value>,
    trace_id: String,
    span_id: String,
    parent_span_id: Option<String>,
    #[serde(alias = "timeUnixNano")]
    start_time_unix_nano: Value,
    end_time_unix_nano: Value,
    events: Vec<Item>,
    links: Vec<Value>,
    status: Map<String, Value>,
}

struct Span<'a> {
    item: &'a Item,
    start: Time,
    end: Time,
    track: TrackId,
    label: LabelId,
    event: EventId,
    /// By the ids of parents, whatever the times.
    depth: usize,
}

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (requests, mut spans) = (whole::values::<Request>(bytes)?, Vec::new());
    for Resource { resource, scope_spans } in
        requests.iter().flat_map(|request| &request.resource_spans)
    {
        let service = attributes(&resource.attributes)
            .get("service.name")
            .and_then(Value::as_str)
            .unwrap_or("unknown service")
            .to_owned();
        let (group, mut id) = (out.group(b"", String::new(), 0), Vec::new());
        trace_event::compose(&mut id, b"0", "/async", &[service.as_bytes()]);
        let track = out.track(&id, group, Role::Async, service, 0);
        for (scope, item) in scope_spans
            .iter()
            .flat_map(|it| it.spans.iter().map(move |span| (&it.scope.name, span)))
        {
            match time(&item.start_time_unix_nano)
                .zip(time(&item.end_time_unix_nano))
                .filter(|(start, end)| start <= end)
            {
                Some((start, end)) => {
                    let (label, event) = describe(item, scope, out);
                    spans.push(Span { item, start, end, track, label, event, depth: 0 });
                }
                None => out.warn(&BAD_TIME, || Place::Part(format!("the span {}", item.name))),
            }
            for mark in &item.events {
                let (label, event) = describe(mark, scope, out);
                match time(&mark.start_time_unix_nano) {
                    Some(time) => out.mark(track, time, label, event),
                    None => out.warn(&BAD_TIME, || {
                        Place::Part(format!("an event of the span {}", item.name))
                    }),
                }
            }
        }
    }
    if spans.is_empty() {
        return Err(malformed("the file", "it holds no span with a start and an end"));
    }
    find_depths(&mut spans);
    spans.sort_by_key(|span| (span.start, Reverse(span.end), span.depth));
    draw(&spans, out);
    Ok(())
}

/// The place of each one's parent.
fn parents(spans: &[Span]) -> Vec<Option<usize>> {
    let places: HashMap<(&str, &str), usize> =
        (0..).zip(spans).map(|(at, it)| ((&*it.item.trace_id, &*it.item.span_id), at)).collect();
    let parent = |Span { item, .. }: &Span| {
        let id = item.parent_span_id.as_deref().filter(|id| !id.is_empty())?;
        places.get(&(&*item.trace_id, id)).copied()
    };
    spans.iter().map(parent).collect()
}

/// Spans whose parents go round in a circle keep a depth of 0.
fn find_depths(spans: &mut [Span]) {
    let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    (0..).zip(parents(spans)).for_each(|(at, parent)| children.entry(parent).or_default().push(at));
    let mut pending = vec![(None, 0)];
    while let Some((parent, depth)) = pending.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            spans[child].depth = depth;
            pending.push((Some(child), depth + 1));
        }
    }
}

/// A span nests in its parent if it fits there beside its earlier siblings. Otherwise it starts a
/// tree of its own, with a flow from its parent.
fn draw(spans: &[Span], out: &mut TraceBuilder) {
    let parents = parents(spans);
    let (mut children, mut roots) = (vec![Vec::<usize>::new(); spans.len()], Vec::new());
    for (at, span) in spans.iter().enumerate() {
        let fits = |&parent: &usize| {
            let free_from =
                children[parent].last().map_or(spans[parent].start, |&sibling| spans[sibling].end);
            parent < at
                && spans[parent].track == span.track
                && free_from <= span.start
                && span.end <= spans[parent].end
        };
        match parents[at].filter(fits) {
            Some(parent) => children[parent].push(at),
            None => roots.push(at),
        }
    }
    for root in roots {
        let family = out.key(root.to_string().as_bytes());
        let mut pending = vec![(root, true)];
        while let Some((at, is_begin)) = pending.pop() {
            let Span { start, end, track, label, event, .. } = spans[at];
            if is_begin {
                out.begin_async(track, family, start, label, event);
                pending.push((at, false));
                pending.extend(children[at].iter().rev().map(|&child| (child, true)));
            } else {
                out.end_async(track, family, end, label, event);
            }
        }
        if let Some(parent) =
            parents[root].filter(|&it| it != root && spans[it].start <= spans[root].start)
        {
            for (Span { start, track, event, .. }, role) in
                [(&spans[parent], FlowRole::Start), (&spans[root], FlowRole::Finish)]
            {
                out.flow(FlowPoint {
                    is_correlation: false,
                    flow: family,
                    time: *start,
                    track: *track,
                    event: *event,
                    role,
                    binding: Binding::Own,
                });
            }
        }
    }
}

fn time(value: &Value) -> Option<Time> {
    Time::new(value.as_i64().or_else(|| value.as_str()?.parse().ok())?)
        .filter(|time| time.ticks() > 0)
}

fn describe(item: &Item, scope: &str, out: &mut TraceBuilder) -> (LabelId, EventId) {
    let mut args = attributes(&item.attributes);
    let ids = [
        ("trace_id", &*item.trace_id),
        ("span_id", &item.span_id),
        ("parent_span_id", item.parent_span_id.as_deref().unwrap_or_default()),
    ];
    args.extend(
        ids.into_iter()
            .filter(|(_, id)| !id.is_empty())
            .map(|(name, id)| (name.to_owned(), id.into())),
    );
    args.extend(
        item.status.values().any(|it| *it != 0).then(|| ("status".to_owned(), json!(item.status))),
    );
    args.extend((!item.links.is_empty()).then(|| ("links".to_owned(), json!(item.links))));
    let mut traits = Traits::default();
    for (key, value) in &args {
        let word = value.as_str().or(value.as_bool().map(|it| if it { "true" } else { "false" }));
        trace_event::heed(
            key.as_bytes(),
            word.unwrap_or_default().as_bytes(),
            &mut traits.outcome,
            &mut traits.flags,
        );
    }
    let label = out.label(item.name.as_bytes(), scope.as_bytes(), traits);
    (label, out.event(Value::Object(args).to_string().as_bytes()))
}

fn attributes(pairs: &[Value]) -> Map<String, Value> {
    pairs
        .iter()
        .map(|pair| (pair["key"].as_str().unwrap_or_default().to_owned(), plain(&pair["value"])))
        .collect()
}

/// Without the object that names its type.
fn plain(any: &Value) -> Value {
    let Some((kind, value)) = any.as_object().and_then(|it| it.iter().next()) else {
        return Value::Null;
    };
    let members = value["values"].as_array().map_or(&[][..], |it| it);
    match &**kind {
        "arrayValue" => members.iter().map(plain).collect(),
        "kvlistValue" => attributes(members).into(),
        "intValue" => value
            .as_str()
            .and_then(|text| text.parse::<i64>().ok())
            .map_or(value.clone(), Value::from),
        _ => value.clone(),
    }
}
