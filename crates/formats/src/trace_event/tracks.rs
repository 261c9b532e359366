//! Which group and track an event belongs to, and what they are called.
//!
//! A track's id is made of the file's own identifiers, with `:`, `/` and `\` in them escaped:
//! `PID:TID`, `PID/async:CAT`, `PID/counter:NAME:ID:KEY`, `PID/instants` and `instants`.

use std::borrow::Cow;

use flamewalk_core::{GroupId, Interner, Role, TraceBuilder, TrackId};
use serde_json::Value;

use super::fields::Fields;
use crate::json::{self, Token, TokenKind};

#[derive(Default)]
pub(super) struct Tracks {
    pids: Interner,
    processes: Vec<Process>,
    ids: Interner,
    tracks: Vec<TrackId>,
    whole_trace: Option<TrackId>,
    /// Threads write in bursts, so most events are on the thread of the one before.
    last_thread: Option<TrackId>,
    last_pid: Vec<u8>,
    last_tid: Vec<u8>,
    id: Vec<u8>,
}

struct Process {
    group: GroupId,
    pid: String,
    name: Option<String>,
    labels: Option<String>,
}

impl Tracks {
    #[inline]
    pub(super) fn thread(&mut self, builder: &mut TraceBuilder, event: &Fields) -> TrackId {
        let (pid, tid) = (identifier(event.pid), identifier(event.tid));
        if let Some(track) =
            self.last_thread.filter(|_| *tid == *self.last_tid && *pid == *self.last_pid)
        {
            return track;
        }
        let name = || (display_name("Thread", &lossy(&tid)), rank(&tid));
        let track = self.track(builder, &pid, "", &[&tid], Role::Thread, name);
        self.last_thread = Some(track);
        (*pid).clone_into(&mut self.last_pid);
        (*tid).clone_into(&mut self.last_tid);
        track
    }

    pub(super) fn async_category(&mut self, builder: &mut TraceBuilder, event: &Fields) -> TrackId {
        let category = event.category.text();
        let name = || (if category.is_empty() { "Async".to_owned() } else { lossy(&category) }, 0);
        self.track(builder, &identifier(event.pid), "/async", &[&category], Role::Async, name)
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

    pub(super) fn trace_instants(&mut self, builder: &mut TraceBuilder) -> TrackId {
        *self.whole_trace.get_or_insert_with(|| {
            let group = builder.add_group(String::new(), u64::MAX);
            builder.sort_group(group, i64::MAX);
            builder.add_track(
                group,
                Role::Marks,
                "instants".to_owned(),
                "Global instants".to_owned(),
                0,
            )
        })
    }

    /// Takes in an `M` event. The last word on anything wins.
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
            }
            (b"thread_sort_index", _, Some(index)) => {
                let track = self.thread(builder, event);
                builder.sort_track(track, index);
            }
            (b"process_sort_index", _, Some(index)) => {
                let group = self.process(builder, &pid).group;
                builder.sort_group(group, index);
            }
            (what @ (b"process_name" | b"process_labels"), name, _) => {
                let process = self.process(builder, &pid);
                match what {
                    b"process_name" => process.name = name,
                    _ => process.labels = text("labels"),
                }
                builder.rename_group(process.group, process.title());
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
        let number = self.ids.intern(&self.id);
        if number as usize == self.tracks.len() {
            let (group, (name, rank)) = (self.process(builder, pid).group, name());
            self.tracks.push(builder.add_track(
                group,
                role,
                self.ids.get(number).to_owned(),
                name,
                rank,
            ));
        }
        self.tracks[number as usize]
    }

    fn process(&mut self, builder: &mut TraceBuilder, pid: &[u8]) -> &mut Process {
        let number = self.pids.intern(pid) as usize;
        if number == self.processes.len() {
            let group = builder.add_group(display_name("Process", &lossy(pid)), rank(pid));
            self.processes.push(Process { group, pid: lossy(pid), name: None, labels: None });
        }
        &mut self.processes[number]
    }
}

impl Process {
    fn title(&self) -> String {
        let name = match &self.name {
            Some(name) if is_number(&self.pid) => format!("{name} {}", self.pid),
            Some(name) => name.clone(),
            None => display_name("Process", &self.pid),
        };
        self.labels.as_ref().map_or(name.clone(), |labels| format!("{name} · {labels}"))
    }
}

/// Writes `first`, `tag` and then each of `parts` after a colon, so that no two lists look alike.
pub(super) fn compose(key: &mut Vec<u8>, first: &[u8], tag: &str, parts: &[&[u8]]) {
    let escape = |key: &mut Vec<u8>, part: &[u8]| {
        for &byte in part {
            key.extend(matches!(byte, b':' | b'/' | b'\\').then_some(b'\\'));
            key.push(byte);
        }
    };
    key.clear();
    escape(key, first);
    key.extend_from_slice(tag.as_bytes());
    for part in parts {
        key.push(b':');
        escape(key, part);
    }
}

/// A pid or tid. `1`, `1.0` and `"1"` are the same, and a missing one is 0.
#[inline]
pub(super) fn identifier(token: Token<'_>) -> Cow<'_, [u8]> {
    match token.kind {
        TokenKind::Absent => Cow::Borrowed(b"0"),
        TokenKind::Bare => Cow::Borrowed(token.raw.strip_suffix(b".0").unwrap_or(token.raw)),
        _ => token.text(),
    }
}

fn display_name(noun: &str, identifier: &str) -> String {
    match identifier {
        "" => noun.to_owned(),
        number if is_number(number) => format!("{noun} {number}"),
        text => text.to_owned(),
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<i128>().is_ok()
}

/// Numbers in their order, then strings in the order of the file.
fn rank(identifier: &[u8]) -> u64 {
    lossy(identifier).parse().unwrap_or(u64::MAX)
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
