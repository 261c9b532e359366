//! A thread's markers: named instants and intervals, each with data of a type that a
//! schema describes.

use std::collections::{HashMap, HashSet};

use flamewalk_core::{LabelAttrs, Place, Role, TraceBuilder};
use serde_json::Value;

use super::{Thread, UNDRAWN};
use crate::common::stacks::time_of;
use crate::common::track_ids::{compose, process};

pub(super) struct Marker {
    pub(super) name: String,
    /// 0 for an instant, 1 for an interval, 2 for the start of an interval and 3 for its end.
    pub(super) phase: Option<u64>,
    pub(super) start: Option<f64>,
    pub(super) end: Option<f64>,
    pub(super) data: Value,
}

/// For each type of marker, the fields that hold an index into the table of strings.
pub(super) struct StringFields<'a>(HashMap<&'a str, HashSet<&'a str>>);

impl<'a> StringFields<'a> {
    /// Takes the items of `meta.markerSchema`.
    pub(super) fn new(schemas: impl IntoIterator<Item = &'a Value>) -> Self {
        // Firefox writes no schema for screenshots.
        let mut by_type = HashMap::from([("CompositorScreenshot", HashSet::from(["url"]))]);
        for schema in schemas {
            let fields = schema["fields"].as_array().or(schema["data"].as_array());
            let indexes = fields.into_iter().flatten().filter(|field| {
                let format = field["format"].as_str();
                matches!(format, Some("unique-string" | "flow-id" | "terminating-flow-id"))
            });
            let keys = indexes.filter_map(|field| field["key"].as_str());
            by_type.entry(schema["name"].as_str().unwrap_or_default()).or_default().extend(keys);
        }
        StringFields(by_type)
    }

    /// A marker's data, with the strings in place of their indexes.
    pub(super) fn resolve(&self, data: &Value, strings: &[String]) -> Value {
        let keys = data["type"].as_str().and_then(|name| self.0.get(name));
        let mut data = data.clone();
        for (key, value) in data.as_object_mut().into_iter().flatten() {
            let index = value.as_u64().filter(|_| keys.is_some_and(|keys| keys.contains(&**key)));
            if let Some(text) = index.and_then(|at| strings.get(at as usize)) {
                *value = text.as_str().into();
            }
        }
        data
    }
}

/// Adds a thread's markers. They are drawn only if the axis is time.
pub(super) fn add(thread: &Thread, is_time: bool, out: &mut TraceBuilder) {
    let (Thread { pid, tid, name, markers, .. }, mut id) = (thread, Vec::new());
    compose(&mut id, pid.as_bytes(), "/async", &[tid.as_bytes()]);
    let group = process(out, pid.as_bytes());
    let rank = tid.parse().unwrap_or(u64::MAX);
    let track = out.track(&id, group, Role::Async, format!("{name} · markers"), rank);
    for (number, marker) in markers.iter().enumerate() {
        let label = out.label(marker.name.as_bytes(), b"", LabelAttrs::default());
        let raw_args = marker.data.as_object().map(|_| marker.data.to_string()).unwrap_or_default();
        let event = out.event(raw_args.as_bytes());
        let mut family = |own: &str| out.key(format!("{pid}\0{tid}\0{own}").as_bytes());
        let [whole, by_name] = [family(&format!("#{number}")), family(&marker.name)];
        let [start, end] = [marker.start, marker.end].map(|it| time_of(it? * 1e6));
        match (marker.phase.filter(|_| is_time), start, end) {
            (Some(0), Some(start), _) => out.mark(track, start, label, event),
            (Some(1), Some(start), Some(end)) if start <= end => {
                out.begin_async(track, whole, start, label, event);
                out.end_async(track, whole, end, label, event);
            }
            (Some(2), Some(start), _) => out.begin_async(track, by_name, start, label, event),
            (Some(3), _, Some(end)) => out.end_async(track, by_name, end, label, event),
            _ => out.warn(&UNDRAWN, || Place::Part(format!("marker {} of {name}", number + 1))),
        }
    }
}
