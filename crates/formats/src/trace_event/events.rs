//! What each phase of event means.

use flamewalk_core::{
    Binding, EventId, Flags, FlowPoint, FlowRole, Interner, Kind, LabelId, Place, Time, Trace,
    TraceBuilder, TrackId, Traits, Unit, WarningKind, Window,
};

use super::fields::Fields;
use super::tracks::{Tracks, compose, identifier};
use super::warnings::{BAD_COUNTER, BAD_DURATION, BAD_TIME, SAMPLES, UNKNOWN_PHASE};
use crate::json::{Scanner, thousandths};

pub(super) struct Events {
    pub(super) builder: TraceBuilder,
    tracks: Tracks,
    /// Async families and flows, by everything that tells one from another.
    keys: Interner,
    key: Vec<u8>,
    any_readable: bool,
}

/// An event that has a time and a number.
struct Event<'a> {
    fields: &'a Fields<'a>,
    time: Time,
    id: EventId,
}

impl Events {
    pub(super) fn new() -> Self {
        Events {
            builder: TraceBuilder::new(Unit::Nanoseconds),
            tracks: Tracks::default(),
            keys: Interner::default(),
            key: Vec::new(),
            any_readable: false,
        }
    }

    pub(super) fn any_readable(&self) -> bool {
        self.any_readable
    }

    pub(super) fn finish(self) -> Trace {
        drop((self.tracks, self.keys));
        self.builder.finish()
    }

    /// An error says why the event was left out.
    #[inline]
    pub(super) fn add(
        &mut self,
        fields: &Fields,
        place: impl Fn() -> Place,
    ) -> Result<(), &'static WarningKind> {
        let phase = if let [phase] = *fields.phase.raw { phase } else { 0 };
        // Every event gets a number, so that a warning's "event 17" is the 17th in the file.
        let id =
            self.builder.event(if matches!(phase, b'M' | b'C' | b'P') { b"" } else { fields.args });
        match (phase, thousandths(fields.time.raw).and_then(Time::new)) {
            (b'M', _) => self.tracks.describe(&mut self.builder, fields),
            _ if !fields.has_members => return Ok(()),
            (0, None) => return Err(&UNKNOWN_PHASE),
            (_, None) => return Err(&BAD_TIME),
            (_, Some(time)) => self.add_timed(phase, &Event { fields, time, id }, place)?,
        }
        self.any_readable = true;
        Ok(())
    }

    #[inline]
    fn add_timed(
        &mut self,
        phase: u8,
        event: &Event,
        place: impl Fn() -> Place,
    ) -> Result<(), &'static WarningKind> {
        match phase {
            b'X' | b'B' | b'E' => self.frame(phase, event, place),
            b'b' | b'e' | b'S' | b'F' => self.async_edge(phase, event),
            b'i' | b'I' | b'R' | b'n' => self.mark(phase, event, Flags::NONE),
            // Steps of legacy async spans, and the births, snapshots and deaths of objects.
            b'T' | b'p' | b'N' | b'O' | b'D' => self.mark(phase, event, Flags::AUXILIARY),
            b'C' => self.counter(event, place),
            b's' | b't' | b'f' => self.flow(phase, event),
            _ => {
                self.builder.cover(event.time);
                if phase != b'P' {
                    return Err(&UNKNOWN_PHASE);
                }
                self.builder.warn(&SAMPLES, place);
            }
        }
        Ok(())
    }

    #[inline]
    fn frame(&mut self, phase: u8, event: &Event, place: impl Fn() -> Place) {
        let &Event { fields, time, id } = event;
        let (track, label) =
            (self.tracks.thread(&mut self.builder, fields), self.label(fields, Flags::NONE));
        match phase {
            b'B' => self.builder.begin(track, time, label, id),
            b'E' => self.builder.end(track, time, label, id),
            _ => {
                let duration = thousandths(fields.duration.raw).filter(|&duration| duration >= 0);
                let end = duration.and_then(|duration| time.checked_add(duration));
                if end.is_none() {
                    self.builder.warn(&BAD_DURATION, place);
                }
                self.builder.complete(
                    track,
                    Window { start: time, end: end.unwrap_or(time) },
                    label,
                    id,
                );
            }
        }
        self.own_flow(track, event);
    }

    fn async_edge(&mut self, phase: u8, &Event { fields, time, id }: &Event) {
        let family = self.key(if phase.is_ascii_uppercase() { "legacy" } else { "async" }, fields);
        let track = self.tracks.async_category(&mut self.builder, fields);
        let label = self.label(fields, Flags::NONE);
        match phase {
            b'b' | b'S' => self.builder.begin_async(track, family, time, label, id),
            _ => self.builder.end_async(track, family, time, label, id),
        }
    }

    fn mark(&mut self, phase: u8, event: &Event, flags: Flags) {
        let &Event { fields, time, id } = event;
        let label = self.label(fields, flags);
        let (builder, tracks) = (&mut self.builder, &mut self.tracks);
        let is_async = matches!(phase, b'n' | b'T' | b'p');
        // A decision is a frame, with a path and a parent, even when it took no time.
        let is_decision = fields.outcome.is_some() && matches!(phase, b'i' | b'I');
        let track = match fields.instant_scope.raw {
            _ if is_async => tracks.async_category(builder, fields),
            b"g" if !is_decision => tracks.trace_instants(builder),
            b"p" if !is_decision => tracks.process_instants(builder, fields),
            _ => tracks.thread(builder, fields),
        };
        if is_decision {
            builder.complete(track, Window { start: time, end: time }, label, id);
        } else {
            builder.mark(track, time, label, id);
        }
        if !is_async {
            self.own_flow(track, event);
        }
    }

    fn counter(&mut self, &Event { fields, time, .. }: &Event, place: impl Fn() -> Place) {
        self.builder.cover(time);
        if !fields.args.starts_with(b"{") {
            return self.builder.warn(&BAD_COUNTER, place);
        }
        let scanned = Scanner::new(fields.args, 0).members(|scanner, key| {
            let text = str::from_utf8(scanner.value()?.raw).unwrap_or_default();
            match text.trim().parse::<f64>() {
                Ok(value) if value.is_finite() => {
                    let track = self.tracks.counter(&mut self.builder, fields, &key.text());
                    self.builder.sample(track, time, value);
                }
                // A bare `NaN` has a warning of its own.
                _ if std::mem::take(&mut scanner.flaws.non_finite) => {}
                _ => self.builder.warn(&BAD_COUNTER, &place),
            }
            Ok(())
        });
        debug_assert!(scanned.is_ok(), "these arguments were scanned before");
    }

    fn flow(&mut self, phase: u8, &Event { fields, time, id }: &Event) {
        let (role, binding) = match phase {
            b's' => (FlowRole::Start, Binding::Enclosing),
            b't' => (FlowRole::Step, Binding::Enclosing),
            _ if fields.binds_to_enclosing => (FlowRole::Finish, Binding::Enclosing),
            _ => (FlowRole::Finish, Binding::Next),
        };
        let (flow, track) =
            (self.key("flow", fields), self.tracks.thread(&mut self.builder, fields));
        self.builder.flow(FlowPoint { flow, time, track, event: id, role, binding });
    }

    /// The second form of flow: `bind_id` on the frame itself.
    #[inline]
    fn own_flow(&mut self, track: TrackId, &Event { fields, time, id }: &Event) {
        let role = match (fields.flow_in, fields.flow_out) {
            (false, false) => return,
            (false, true) => FlowRole::Start,
            (true, true) => FlowRole::Step,
            (true, false) => FlowRole::Finish,
        };
        compose(&mut self.key, b"", "bound", &[&fields.bind_id.text()]);
        let flow = self.keys.intern(&self.key);
        self.builder.flow(FlowPoint { flow, time, track, event: id, role, binding: Binding::Own });
    }

    /// The number of an async family or flow. Only in nestable async spans is the name no part of it.
    fn key(&mut self, tag: &str, fields: &Fields) -> u32 {
        let process = if fields.id_is_local { identifier(fields.pid) } else { Default::default() };
        let name = if tag == "async" { Default::default() } else { fields.name.text() };
        let parts: [&[u8]; 4] =
            [&fields.category.text(), &fields.id_scope.text(), &name, &fields.id.text()];
        compose(&mut self.key, &process, tag, &parts);
        self.keys.intern(&self.key)
    }

    #[inline]
    fn label(&mut self, fields: &Fields, flags: Flags) -> LabelId {
        let category = fields.category.text();
        let traits =
            Traits { kind: kind(&category), outcome: fields.outcome, flags: fields.flags | flags };
        self.builder.label(&fields.name.text(), &category, traits)
    }
}

/// `cat` is a list with commas. The first that names a kind counts.
#[inline]
fn kind(categories: &[u8]) -> Kind {
    let named = categories.split(|&byte| byte == b',').find_map(|category| match category {
        b"optimize" => Some(Kind::Optimize),
        b"rule" => Some(Kind::Rule),
        b"execute" => Some(Kind::Execute),
        b"kernel" => Some(Kind::Kernel),
        b"builder" => Some(Kind::Builder),
        _ => None,
    });
    named.unwrap_or(Kind::Other)
}
