//! Track descriptors. Threads and counters become tracks, as in Trace Event JSON. Every other
//! Perfetto track holds async spans, and those with the same name in a process are merged.

use flamewalk_core::{Place, Role, TraceBuilder, TrackId};
use foldhash::HashMap;
use serde_json::json;

use crate::common::protobuf::{field, fields};
use crate::common::track_ids::{compose, process};
use crate::read::trace_event::Events;

/// A limit in case the parents form a cycle.
const MAX_ANCESTORS: usize = 32;

#[derive(Default)]
pub(super) struct Tracks {
    descriptors: HashMap<u64, Descriptor>,
    /// Where each track's events go, keyed by uuid. A track is added at its first event.
    targets: HashMap<u64, TrackTarget>,
}

#[derive(Default)]
struct Descriptor {
    parent: Option<u64>,
    name: String,
    pid: Option<i64>,
    tid: Option<i64>,
    counter: Option<Counter>,
}

#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) multiplier: f64,
    pub(super) is_incremental: bool,
    /// Whether the counter is a thread's CPU time or instruction count, which come with
    /// every event.
    pub(super) is_of_slices: bool,
}

#[derive(Clone, Copy)]
pub(super) struct TrackTarget {
    pub(super) track: TrackId,
    /// The key that pairs begins with ends, if the track holds async spans.
    pub(super) family: Option<u32>,
}

impl Tracks {
    pub(super) fn describe(
        &mut self,
        bytes: &[u8],
        events: &mut Events,
        place: impl Fn() -> Place + Copy,
    ) {
        let uuid = field(bytes, 1).map_or(0, |it| it.number());
        let descriptor = self.descriptors.entry(uuid).or_default();
        fields(bytes)
            .filter(|it| matches!(it.0, 2 | 10 | 13))
            .for_each(|(_, name)| descriptor.name = name.text());
        for (number, value) in fields(bytes) {
            let inner = |at: u32| field(value.bytes(), at).map(|it| it.number() as i64);
            match number {
                3 => {
                    descriptor.pid = inner(1);
                    name_process(value.bytes(), events, place);
                }
                4 => {
                    (descriptor.pid, descriptor.tid) =
                        Some(name_thread(value.bytes(), Some(&descriptor.name), events, place))
                            .unzip()
                }
                5 => descriptor.parent = Some(value.number()).filter(|&uuid| uuid != 0),
                8 => {
                    let multiplier = inner(4).filter(|&it| it != 0).unwrap_or(1) as f64;
                    descriptor.counter = Some(Counter {
                        multiplier,
                        is_incremental: inner(5) == Some(1),
                        is_of_slices: matches!(inner(1), Some(1 | 2)),
                    });
                }
                _ => {}
            }
        }
    }

    /// Whether the descriptors so far give a track its thread, or its name and all its ancestors.
    #[inline]
    pub(super) fn is_fully_described(&self, uuid: u64) -> bool {
        let has_root = || self.ancestors(uuid).any(|it| it.parent.is_none() || it.pid.is_some());
        let is_named = |own: &Descriptor| own.tid.is_some() || !own.name.is_empty();
        self.targets.contains_key(&uuid)
            || uuid == 0
            || self.descriptors.get(&uuid).is_some_and(is_named) && has_root()
    }

    pub(super) fn counter(&self, uuid: u64) -> Option<Counter> {
        self.descriptors.get(&uuid)?.counter
    }

    /// The pid and tid of the track, or of its nearest ancestors that have them.
    pub(super) fn owner(&self, uuid: u64) -> (Option<i64>, Option<i64>) {
        (self.ancestors(uuid).find_map(|it| it.pid), self.ancestors(uuid).find_map(|it| it.tid))
    }

    /// `fallback` becomes the track's name if the track has none and this is its first event.
    #[inline]
    pub(super) fn target(
        &mut self,
        uuid: u64,
        is_counter: bool,
        fallback: &[u8],
        out: &mut TraceBuilder,
    ) -> TrackTarget {
        match self.targets.get(&uuid) {
            Some(&target) => target,
            None => {
                let target = self.settle(uuid, is_counter, fallback, out);
                *self.targets.entry(uuid).or_insert(target)
            }
        }
    }

    #[cold]
    fn settle(
        &self,
        uuid: u64,
        is_counter: bool,
        fallback: &[u8],
        out: &mut TraceBuilder,
    ) -> TrackTarget {
        let pid = self.owner(uuid).0.unwrap_or(0);
        if let Some(tid) = self.descriptors.get(&uuid).and_then(|it| it.tid) {
            return TrackTarget { track: thread((pid, tid), out), family: None };
        }
        let mut names: Vec<&str> = self
            .ancestors(uuid)
            .filter(|it| it.pid.is_none() && !it.name.is_empty())
            .map(|it| &*it.name)
            .collect();
        names.reverse();
        let name = match (names.join(" › "), self.descriptors.get(&uuid)) {
            (_, None) if uuid != 0 => format!("Track {uuid}"),
            (name, _) if !name.is_empty() => name,
            (_, own) => own
                .map(|it| it.name.clone())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| String::from_utf8_lossy(fallback).into_owned()),
        };
        let (mut id, pid, uuid) = (Vec::new(), pid.to_string(), uuid.to_string());
        match is_counter {
            true => compose(
                &mut id,
                pid.as_bytes(),
                "/counter",
                &[name.as_bytes(), uuid.as_bytes(), b"value"],
            ),
            false => compose(&mut id, pid.as_bytes(), "/async", &[name.as_bytes()]),
        }
        let (group, role) =
            (process(out, pid.as_bytes()), if is_counter { Role::Counter } else { Role::Async });
        let name = if name.is_empty() { "Async".to_owned() } else { name };
        TrackTarget {
            track: out.track(&id, group, role, name, 0),
            family: Some(out.key(uuid.as_bytes())),
        }
    }

    fn ancestors(&self, uuid: u64) -> impl Iterator<Item = &Descriptor> {
        std::iter::successors(self.descriptors.get(&uuid), |it| self.descriptors.get(&it.parent?))
            .take(MAX_ANCESTORS)
    }
}

pub(super) fn thread((pid, tid): (i64, i64), out: &mut TraceBuilder) -> TrackId {
    let group = process(out, pid.to_string().as_bytes());
    out.track(
        format!("{pid}:{tid}").as_bytes(),
        group,
        Role::Thread,
        format!("Thread {tid}"),
        tid as u64,
    )
}

pub(super) fn name_process(descriptor: &[u8], events: &mut Events, place: impl Fn() -> Place) {
    let (pid, name) = (
        field(descriptor, 1).map_or(0, |it| it.number() as i64),
        field(descriptor, 6).map(|it| it.text()),
    );
    events.add_json(
        json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}})
            .to_string()
            .as_bytes(),
        place,
    );
}

/// Names a thread from its descriptor, and returns its pid and tid.
pub(super) fn name_thread(
    descriptor: &[u8],
    track_name: Option<&str>,
    events: &mut Events,
    place: impl Fn() -> Place,
) -> (i64, i64) {
    let [pid, tid] = [1, 2].map(|at| field(descriptor, at).map_or(0, |it| it.number() as i64));
    let name = field(descriptor, 5).map(|it| it.text()).or(track_name.map(str::to_owned));
    events.add_json(
        json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}})
            .to_string()
            .as_bytes(),
        place,
    );
    (pid, tid)
}
