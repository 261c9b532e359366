//! Puts decoded events on their tracks.
//!
//! A track's descriptor or a clock snapshot may come after the events that need it. Those events
//! wait until the end of the file. Later events on the same track wait too, to stay in order.

use flamewalk_core::{Binding, EventId, LabelId, Place, Time, Trace};
use foldhash::HashMap;

use super::clocks::{Clocks, Timestamp};
use super::flows::{FlowUse, Flows};
use super::legacy::LegacyEvent;
use super::tracks::{TrackTarget, Tracks};
use super::{LOST, tracks};
use crate::api::error::ReadError;
use crate::read::trace_event::Events;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// A track's uuid. The default track has 0.
    Track(u64),
    Thread(i64, i64),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Begin,
    End,
    Instant,
    /// An instant with an outcome, which becomes an empty frame.
    Decision,
}

pub(super) enum Content {
    Slice(Phase, LabelId, EventId),
    CounterValue(f64),
    Legacy(Box<LegacyEvent>),
}

/// An event that no longer depends on the state of its sequence.
pub(super) struct Decoded {
    pub(super) content: Content,
    pub(super) target: Target,
    pub(super) timestamp: Timestamp,
    /// The file offset of the event's packet.
    pub(super) offset: u64,
}

pub(super) struct Placement {
    pub(super) events: Events,
    pub(super) tracks: Tracks,
    pub(super) clocks: Clocks,
    flows: Flows,
    /// A cache: events come in runs on one track.
    last_target: Option<(Target, TrackTarget)>,
    waiting: Vec<(Decoded, Box<[FlowUse]>)>,
    waiting_bytes: u64,
    /// The targets that have events waiting, each with a fallback name in case it is never named.
    blocked: HashMap<Target, Box<[u8]>>,
}

impl Default for Placement {
    fn default() -> Placement {
        Placement {
            events: Events::new(None),
            tracks: Tracks::default(),
            clocks: Clocks::default(),
            flows: Flows::default(),
            last_target: None,
            waiting: Vec::new(),
            waiting_bytes: 0,
            blocked: HashMap::default(),
        }
    }
}

impl Placement {
    /// `fallback` becomes the track's name if the track has none and this is its first event.
    #[inline]
    pub(super) fn add(&mut self, event: Decoded, flows: &[FlowUse], fallback: &[u8]) {
        let is_described = match event.target {
            target if self.last_target.is_some_and(|it| it.0 == target) => true,
            Target::Track(uuid) => self.tracks.is_fully_described(uuid),
            Target::Thread(..) => true,
        };
        let is_ready = is_described && !self.blocked.contains_key(&event.target);
        match (self.clocks.convert(event.timestamp), is_ready) {
            (Some(time), true) => self.place(event, time, flows, fallback),
            (time, _) => {
                let timestamp = time.map_or(event.timestamp, Timestamp::OnTraceClock);
                self.blocked.entry(event.target).or_insert_with(|| fallback.into());
                if let Content::Legacy(legacy) = &event.content {
                    self.waiting_bytes += legacy.footprint();
                }
                self.waiting.push((Decoded { timestamp, ..event }, flows.into()));
            }
        }
    }

    pub(super) fn finish(mut self) -> Result<Trace, ReadError> {
        self.clocks.accept_unconnected();
        let fallbacks = std::mem::take(&mut self.blocked);
        for (event, flows) in std::mem::take(&mut self.waiting) {
            let fallback = &fallbacks[&event.target];
            match self.clocks.convert(event.timestamp) {
                Some(time) => self.place(event, time, &flows, fallback),
                None => self.events.builder.warn(&LOST, || Place::Offset(event.offset)),
            }
        }
        self.flows.finish(&mut self.events.builder);
        self.events.finish()
    }

    /// Returns `None` while too many events are waiting for a preview to be useful.
    pub(super) fn preview(&self) -> Option<Trace> {
        let builder = &self.events.builder;
        (self.waiting.len() <= builder.event_count() as usize / 2).then(|| builder.clone().finish())
    }

    pub(super) fn footprint(&self) -> u64 {
        let waiting = 2 * size_of_val(&*self.waiting) as u64 + self.waiting_bytes;
        self.events.footprint() + self.flows.footprint() + waiting
    }

    #[inline]
    fn place(&mut self, event: Decoded, time: Time, flows: &[FlowUse], fallback: &[u8]) {
        match event.content {
            Content::Slice(phase, label, id) => {
                let target = self.target(event.target, false, fallback);
                self.slice(target, phase, time, label, id);
                let binding = if phase == Phase::End { Binding::Enclosing } else { Binding::Own };
                self.flows.add(flows, time, target.track, id, binding);
            }
            Content::CounterValue(value) => {
                let track = self.target(event.target, true, fallback).track;
                self.events.builder.sample(track, time, value);
            }
            Content::Legacy(legacy) => {
                let thread = legacy
                    .draw(time, &self.tracks, &mut self.events, || Place::Offset(event.offset));
                if let Some(thread) = thread.filter(|_| !flows.is_empty()) {
                    let out = &mut self.events.builder;
                    self.flows.add(
                        flows,
                        time,
                        tracks::thread(thread, out),
                        out.event(b""),
                        Binding::Enclosing,
                    );
                }
            }
        }
    }

    #[inline]
    fn target(&mut self, target: Target, is_counter: bool, fallback: &[u8]) -> TrackTarget {
        let out = &mut self.events.builder;
        let found = match (self.last_target, target) {
            (Some((last, found)), _) if last == target => found,
            (_, Target::Track(uuid)) => self.tracks.target(uuid, is_counter, fallback, out),
            (_, Target::Thread(pid, tid)) => {
                TrackTarget { track: tracks::thread((pid, tid), out), family: None }
            }
        };
        self.last_target.insert((target, found)).1
    }

    #[inline]
    fn slice(
        &mut self,
        TrackTarget { track, family }: TrackTarget,
        phase: Phase,
        time: Time,
        label: LabelId,
        id: EventId,
    ) {
        let out = &mut self.events.builder;
        match (phase, family) {
            (Phase::Begin | Phase::Decision, Some(family)) => {
                out.begin_async(track, family, time, label, id)
            }
            (Phase::Begin | Phase::Decision, None) => out.begin(track, time, label, id),
            (Phase::Instant, _) => out.mark(track, time, label, id),
            (Phase::End, _) => {}
        }
        match (phase, family) {
            (Phase::End | Phase::Decision, Some(family)) => {
                out.end_async(track, family, time, label, id)
            }
            (Phase::End | Phase::Decision, None) => out.end(track, time, label, id),
            (Phase::Begin | Phase::Instant, _) => {}
        }
    }
}
