//! Which group and track an event belongs to, and what they are called.
//!
//! A track's id is made of the file's own identifiers, with `:`, `/` and `\` in them escaped:
//! `PID:TID`, `PID/async:CAT`, `PID/counter:NAME:ID:KEY`, `PID/instants` and `instants`.

use flamewalk_core::{Role, TraceBuilder, TrackId, same_bytes};
use serde_json::Value;

use super::fields::Fields;
use super::ids::identifier;
use crate::common::json;
use crate::common::track_ids::{compose, display_name, is_number, lossy, process, rank};
use crate::common::vocabulary::resolution;

#[derive(Default)]
pub(super) struct Tracks {
    /// A cache. Threads write in bursts, so most events are on the same thread as the
    /// previous event.
    last_thread: Option<TrackId>,
    last_pid: Vec<u8>,
    last_tid: Vec<u8>,
    id: Vec<u8>,
}

impl Tracks {
    pub(super) fn thread(&mut self, builder: &mut TraceBuilder, event: &Fields) -> TrackId {
        self.thread_of(builder, &identifier(event.pid), &identifier(event.tid))
    }

    #[inline(always)]
    pub(super) fn thread_of(
        &mut self,
        builder: &mut TraceBuilder,
        pid: &[u8],
        tid: &[u8],
    ) -> TrackId {
        match self.last_thread {
            Some(track) if same_bytes(tid, &self.last_tid) && same_bytes(pid, &self.last_pid) => {
                track
            }
            _ => self.switch_thread(builder, pid, tid),
        }
    }

    #[inline(never)]
    fn switch_thread(&mut self, builder: &mut TraceBuilder, pid: &[u8], tid: &[u8]) -> TrackId {
        let name = || (display_name("Thread", &lossy(tid)), rank(tid));
        let track = self.track(builder, pid, "", &[tid], Role::Thread, name);
        self.last_thread = Some(track);
        pid.clone_into(&mut self.last_pid);
        tid.clone_into(&mut self.last_tid);
        track
    }

    pub(super) fn async_category(&mut self, builder: &mut TraceBuilder, event: &Fields) -> TrackId {
        let category = event.category.text();
        let name = || (if category.is_empty() { "Async".to_owned() } else { lossy(&category) }, 0);
        let pid = identifier(event.pid);
        match event.stated_track() {
            Some(id) => stated_track(builder, &pid, &id, Role::Async),
            None => self.track(builder, &pid, "/async", &[&category], Role::Async, name),
        }
    }

    pub(super) fn counter(
        &mut self,
        builder: &mut TraceBuilder,
        event: &Fields,
        key: &[u8],
    ) -> TrackId {
        let (counter, id) = (event.name.text(), event.id.text());
        let name = || {
            let key = if key == b"value" || key == &*counter { b"" } else { key };
            let parts = [&counter, &id, key].into_iter().filter(|part| !part.is_empty()).map(lossy);
            (parts.collect::<Vec<_>>().join(" · "), 0)
        };
        self.track(
            builder,
            &identifier(event.pid),
            "/counter",
            &[&counter, &id, key],
            Role::Counter,
            name,
        )
    }

    pub(super) fn process_instants(
        &mut self,
        builder: &mut TraceBuilder,
        event: &Fields,
    ) -> TrackId {
        let name = || ("Process instants".to_owned(), 0);
        self.track(builder, &identifier(event.pid), "/instants", &[], Role::Marks, name)
    }

    /// Applies a metadata (`M`) event. A later event overrides an earlier one.
    pub(super) fn describe(&mut self, builder: &mut TraceBuilder, event: &Fields) {
        let args = json::parse(event.args);
        let text = |key: &str| match &args[key] {
            Value::Null => None,
            Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            other => Some(other.to_string()),
        };
        let sort_index =
            text("sort_index").and_then(|text| text.parse::<f64>().ok()).map(|at| at as i64);
        let pid = identifier(event.pid);
        match (event.name.raw, text("name"), sort_index) {
            (b"thread_name", Some(name), _) => {
                let track = self.thread(builder, event);
                builder.rename_track(track, name);
                text("sampled_id").into_iter().for_each(|id| builder.mark_as_sampled(track, id));
                if args["summed"] == true {
                    builder.mark_as_summed(track);
                }
            }
            (b"track_name", Some(name), index) if let Some(id) = event.stated_track() => {
                let role = if args["counter"] == true { Role::Counter } else { Role::Async };
                let track = stated_track(builder, &pid, &id, role);
                builder.rename_track(track, name);
                index.into_iter().for_each(|index| builder.sort_track(track, index));
            }
            (b"thread_sort_index", _, Some(index)) => {
                let track = self.thread(builder, event);
                builder.sort_track(track, index);
            }
            (b"process_sort_index", _, Some(index)) => {
                let group = process(builder, &pid);
                builder.sort_group(group, index);
            }
            (b"process_name", Some(name), _) => {
                let (group, pid) = (process(builder, &pid), lossy(&pid));
                let needs_pid = is_number(&pid) && !name.split(' ').any(|word| word == pid);
                builder.rename_group(group, if needs_pid { format!("{name} {pid}") } else { name });
            }
            (b"process_labels", ..) => {
                let group = process(builder, &pid);
                text("labels").into_iter().for_each(|labels| builder.subtitle_group(group, labels));
            }
            (b"flamewalk", ..) => {
                if text("version").is_some_and(|it| it != "1") {
                    builder.warn(&super::warnings::NEWER_VERSION, || {
                        flamewalk_core::Place::Part("its `flamewalk` event".to_owned())
                    });
                }
                text("unit")
                    .and_then(|word| crate::common::vocabulary::unit(word.as_bytes()))
                    .into_iter()
                    .for_each(|it| builder.set_unit(it));
                let stated = text("resolution").and_then(|word| resolution(word.as_bytes()));
                stated.into_iter().for_each(|it| builder.set_resolution(it));
            }
            _ => {}
        }
    }

    /// `name` gives a new track its name and rank.
    fn track(
        &mut self,
        builder: &mut TraceBuilder,
        pid: &[u8],
        tag: &str,
        parts: &[&[u8]],
        role: Role,
        name: impl FnOnce() -> (String, u64),
    ) -> TrackId {
        compose(&mut self.id, pid, tag, parts);
        builder.find_track(&self.id).unwrap_or_else(|| {
            let (group, (name, rank)) = (process(builder, pid), name());
            builder.track(&self.id, group, role, name, rank)
        })
    }
}

/// A track that an export names by its id.
fn stated_track(builder: &mut TraceBuilder, pid: &[u8], id: &[u8], role: Role) -> TrackId {
    builder.find_track(id).unwrap_or_else(|| {
        let group = process(builder, pid);
        builder.track(id, group, role, lossy(id), 0)
    })
}

pub(super) fn trace_instants(builder: &mut TraceBuilder) -> TrackId {
    let group = builder.group(b"trace", String::new(), u64::MAX);
    builder.sort_group(group, i64::MAX);
    builder.track(b"instants", group, Role::Marks, "Global instants".to_owned(), 0)
}
