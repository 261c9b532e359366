//! A `legacy_event` holds the fields of Trace Event JSON that a track event lacks. If it has a
//! phase, the event is converted back to that JSON.

use flamewalk_core::{FlowRole, Place, Time};
use serde_json::{Value, json};

use super::flows::FlowUse;
use super::tracks::Tracks;
use crate::common::protobuf::field;
use crate::read::trace_event::Events;

/// A legacy event whose time and thread are not resolved yet.
pub(super) struct LegacyEvent {
    json: Value,
    args: Vec<u8>,
    /// The event's own track and its sequence's default track. Its thread is looked for in these
    /// first, and then in `thread`.
    tracks: [Option<u64>; 2],
    thread: Option<(i64, i64)>,
    overrides: [Option<i64>; 2],
}

impl LegacyEvent {
    pub(super) fn new(
        legacy: &[u8],
        [name, categories, args]: [&[u8]; 3],
        tracks: [Option<u64>; 2],
        thread: Option<(i64, i64)>,
    ) -> LegacyEvent {
        let number = |at: u32| field(legacy, at).map(|it| it.number());
        let role = bound_flow(legacy).map(|it| it.role);
        let json = json!({
            "ph": char::from(number(2).unwrap_or(0) as u8),
            "name": String::from_utf8_lossy(name),
            "cat": String::from_utf8_lossy(categories),
            "dur": number(3),
            "id": number(6).or(number(11)),
            "id2": number(10).map(|id| json!({"local": id})),
            "scope": field(legacy, 7).map(|it| it.text()),
            "bind_id": number(8),
            "bp": number(12).filter(|&it| it != 0).map(|_| "e"),
            "flow_in": matches!(role, Some(FlowRole::Step | FlowRole::Finish)),
            "flow_out": matches!(role, Some(FlowRole::Start | FlowRole::Step)),
            "s": (["t", "g", "p"].get(number(14).unwrap_or(0) as usize)),
        });
        let args = if args.is_empty() { b"{}" } else { args }.to_vec();
        LegacyEvent { json, args, tracks, thread, overrides: overrides(legacy) }
    }

    /// Adds the event. Returns its pid and tid if it was drawn on that thread's track.
    pub(super) fn draw(
        mut self,
        time: Time,
        tracks: &Tracks,
        events: &mut Events,
        place: impl Fn() -> Place,
    ) -> Option<(i64, i64)> {
        let owners = self.tracks.into_iter().flatten().map(|uuid| tracks.owner(uuid));
        let (pid, tid) = owners
            .filter_map(|(pid, tid)| pid.zip(tid))
            .chain(self.thread)
            .next()
            .unwrap_or_default();
        let (pid, tid) = (self.overrides[0].unwrap_or(pid), self.overrides[1].unwrap_or(tid));
        let (sign, nanoseconds) =
            (if time.ticks() < 0 { "-" } else { "" }, time.ticks().unsigned_abs());
        self.json["ts"] = format!("{sign}{}.{:03}", nanoseconds / 1000, nanoseconds % 1000).into();
        (self.json["pid"], self.json["tid"]) = (pid.into(), tid.into());
        let head = self.json.to_string();
        events.add_json(
            &[&head.as_bytes()[..head.len() - 1], b",\"args\":", &self.args, b"}"].concat(),
            place,
        );
        matches!(self.json["ph"].as_str(), Some("B" | "E" | "X" | "i" | "I" | "R"))
            .then_some((pid, tid))
    }

    pub(super) fn footprint(&self) -> u64 {
        2000 + self.args.len() as u64
    }
}

/// The pid and tid that override those of the sequence.
pub(super) fn overrides(legacy: &[u8]) -> [Option<i64>; 2] {
    [18, 19].map(|at| field(legacy, at).map(|it| it.number() as i64))
}

/// The flow given by the event's `bind_id` and `flow_direction`. It may arrive at many slices.
pub(super) fn bound_flow(legacy: &[u8]) -> Option<FlowUse> {
    let role = match field(legacy, 13)?.number() {
        1 => FlowRole::Finish,
        2 => FlowRole::Start,
        3 => FlowRole::Step,
        _ => return None,
    };
    Some(FlowUse { id: field(legacy, 8)?.number(), role, terminates: false })
}
