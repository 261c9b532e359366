//! What each phase of event means.

use std::borrow::Cow;

use flamewalk_core::{
    Binding, EventId, Flags, FlowPoint, FlowRole, LabelAttrs, LabelId, Outcome, Place, Time, Trace,
    TraceBuilder, TrackId, Unit, WarningKind, Window,
};

use super::fields::Fields;
use super::ids::identifier;
use super::kineto;
use super::samples::Samples;
use super::tracks::{Tracks, trace_instants};
use super::typical::TypicalEvent;
use super::warnings::{
    BAD_COUNTER, BAD_DURATION, BAD_TEXT, BAD_TIME, CLANG_TOTAL, NON_FINITE, SAMPLES, UNKNOWN_PHASE,
};
use crate::api::error::ReadError;
use crate::common::json::{Anomalies, Scanner, thousandths};
use crate::common::track_ids::compose;
use crate::common::vocabulary::kind;

/// A frame's name, category and attributes, before they are interned as a label.
pub(crate) struct Naming<'a> {
    pub(crate) name: Cow<'a, [u8]>,
    pub(crate) category: Cow<'a, [u8]>,
    pub(crate) attrs: LabelAttrs,
}

/// Corrects a [`Naming`] for one producer's quirks, given the JSON of the event's arguments.
pub(crate) type Dialect = for<'a> fn(&mut Naming<'a>, args: &'a [u8]);

pub(crate) struct Events {
    dialect: Option<Dialect>,
    pub(crate) builder: TraceBuilder,
    pub(super) samples: Samples,
    tracks: Tracks,
    /// Scratch space for the key of an async family or a flow.
    key: Vec<u8>,
    /// Indexed by label: whether it is the label of an event whose arguments changed nothing in it.
    is_plain: Vec<bool>,
    pub(super) any_timed: bool,
    pub(super) any_metadata: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyed {
    Span,
    LegacySpan,
    Flow,
}

/// An event with a valid time and an id.
struct Event<'a> {
    fields: &'a Fields<'a>,
    time: Time,
    id: EventId,
}

impl Events {
    pub(crate) fn new(dialect: Option<Dialect>) -> Self {
        Events {
            dialect,
            builder: TraceBuilder::new(Unit::Nanoseconds),
            tracks: Tracks::default(),
            samples: Samples::default(),
            key: Vec::new(),
            is_plain: Vec::new(),
            any_timed: false,
            any_metadata: false,
        }
    }

    /// Adds one event from its JSON. For other formats that embed Trace Event JSON.
    pub(crate) fn add_json(&mut self, event: &[u8], place: impl Fn() -> Place) {
        let (mut scanner, mut fields) = (Scanner::new(event, 0), Fields::default());
        match fields.scan(&mut scanner) {
            Ok(()) => _ = self.add(&fields, scanner.anomalies, place),
            Err(_) => self.builder.warn(&UNKNOWN_PHASE, place),
        }
    }

    pub(crate) fn finish(mut self) -> Result<Trace, ReadError> {
        self.samples.draw(&mut self.builder)?;
        Ok(self.builder.finish())
    }

    pub(crate) fn footprint(&self) -> u64 {
        self.builder.footprint() + self.samples.footprint()
    }

    /// Adds the typical events that follow one another from `at`, and returns the offset just after
    /// the last. If there is none, that is `at`.
    #[inline(never)]
    pub(super) fn add_typical(&mut self, text: &[u8], mut at: usize) -> usize {
        let mut scanner = Scanner::new(text, at);
        while self.dialect.is_none()
            && scanner.peek() == Ok(b'{')
            && let Some((event, end)) = TypicalEvent::scan(text, scanner.at)
        {
            let id = self.builder.event(event.args);
            let track = self.tracks.thread_of(&mut self.builder, event.pid, event.tid);
            let (label, start) = (self.typical_label(&event), event.start);
            match event.phase {
                b'B' => self.builder.begin(track, start, label, id),
                b'E' => self.builder.end(track, start, label, id),
                _ => self.builder.complete(track, Window { start, end: event.end }, label, id),
            }
            (self.any_timed, at) = (true, end);
            scanner.at = end + usize::from(text.get(end) == Some(&b','));
        }
        at
    }

    /// Skips working out the label's attributes if an earlier event has done that.
    #[inline(always)]
    fn typical_label(&mut self, event: &TypicalEvent) -> LabelId {
        let &TypicalEvent { name, category, outcome, flags, .. } = event;
        let is_plain = outcome.is_none() && flags.is_empty();
        if is_plain
            && let Some(label) = self.builder.first_label(name, category)
            && self.is_plain.get(label.index()) == Some(&true)
        {
            return label;
        }
        let label = self.builder.label(name, category, attrs(name, category, outcome, flags));
        self.is_plain.resize(self.is_plain.len().max(label.index() + 1), false);
        self.is_plain[label.index()] |= is_plain;
        label
    }

    /// Adds one event. `anomalies` are what the scanner tolerated in it. An error says why the
    /// event was left out.
    #[inline]
    pub(super) fn add(
        &mut self,
        fields: &Fields,
        anomalies: Anomalies,
        place: impl Fn() -> Place,
    ) -> Result<(), &'static WarningKind> {
        if anomalies.non_finite {
            self.builder.warn(&NON_FINITE, &place);
        }
        if anomalies.bad_text {
            self.builder.warn(&BAD_TEXT, &place);
        }
        self.interpret(fields, &place).inspect_err(|kind| self.builder.warn(kind, place))
    }

    #[inline]
    fn interpret(
        &mut self,
        fields: &Fields,
        place: impl Fn() -> Place,
    ) -> Result<(), &'static WarningKind> {
        let phase = if let [phase] = *fields.phase.raw { phase } else { 0 };
        let time = thousandths(fields.time.raw).and_then(Time::new);
        let is_total = phase == b'X' && time == Some(Time::default()) && is_clang_total(fields);
        // Every event gets a number, so that a warning's "event 17" is the 17th in the file.
        let id = self.builder.event(if is_total || matches!(phase, b'M' | b'C' | b'P') {
            b""
        } else {
            fields.args
        });
        match (phase, time) {
            (b'M', _) => {
                self.tracks.describe(&mut self.builder, fields);
                self.any_metadata = true;
                return Ok(());
            }
            _ if !fields.has_members => return Ok(()),
            _ if is_total => self.builder.warn(&CLANG_TOTAL, place),
            (0, None) => return Err(&UNKNOWN_PHASE),
            (_, None) => return Err(&BAD_TIME),
            (_, Some(time)) => self.add_timed(phase, &Event { fields, time, id }, place)?,
        }
        self.any_timed = true;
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
            b'n' if event.fields.outcome.is_some() => {
                [b'b', b'e'].into_iter().for_each(|edge| self.async_edge(edge, event))
            }
            b'i' | b'I' | b'R' | b'n' => {
                if event.fields.name.raw == b"CpuProfile" {
                    self.samples.take(event.fields, event.time);
                }
                self.mark(phase, event, Flags::empty())
            }
            // Steps of legacy async spans, and the births, snapshots and deaths of objects.
            b'T' | b'p' | b'N' | b'O' | b'D' => self.mark(phase, event, Flags::AUXILIARY),
            b'C' => self.counter(event, place),
            b's' | b't' | b'f' => self.flow(phase, event),
            _ => {
                self.builder.cover(event.time);
                if phase != b'P' {
                    return Err(&UNKNOWN_PHASE);
                } else if !self.samples.take(event.fields, event.time) {
                    self.builder.warn(&SAMPLES, place);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn frame(&mut self, phase: u8, event: &Event, place: impl Fn() -> Place) {
        let &Event { fields, time, id } = event;
        let (track, label) =
            (self.tracks.thread(&mut self.builder, fields), self.label(fields, Flags::empty()));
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

    fn async_edge(&mut self, phase: u8, event: &Event) {
        let &Event { fields, time, id } = event;
        let family = self
            .key(if phase.is_ascii_uppercase() { Keyed::LegacySpan } else { Keyed::Span }, fields);
        let track = self.tracks.async_category(&mut self.builder, fields);
        let label = self.label(fields, Flags::empty());
        match phase {
            b'b' | b'S' => {
                self.builder.begin_async(track, family, time, label, id);
                self.own_flow(track, event);
            }
            _ => self.builder.end_async(track, family, time, label, id),
        }
    }

    fn mark(&mut self, phase: u8, event: &Event, flags: Flags) {
        let &Event { fields, time, id } = event;
        let label = self.label(fields, flags);
        let (builder, tracks) = (&mut self.builder, &mut self.tracks);
        let is_async = matches!(phase, b'n' | b'T' | b'p');
        // A decision is a frame, with a path and a parent, even when it took no time.
        let is_decision = fields.outcome.is_some() && matches!(phase, b'i' | b'I' | b'R');
        let track = match fields.instant_scope.raw {
            _ if is_async => tracks.async_category(builder, fields),
            b"g" if !is_decision => trace_instants(builder),
            b"p" if !is_decision => tracks.process_instants(builder, fields),
            _ => tracks.thread(builder, fields),
        };
        if is_decision {
            builder.complete(track, Window { start: time, end: time }, label, id);
        } else {
            builder.mark(track, time, label, id);
        }
        self.own_flow(track, event);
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
                _ if std::mem::take(&mut scanner.anomalies.non_finite) => {}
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
            (self.key(Keyed::Flow, fields), self.tracks.thread(&mut self.builder, fields));
        let binding = fields.bind_event.map_or(binding, Binding::Event);
        let is_correlation =
            fields.bind_event.is_some() || kineto::has_correlation_ids(fields.category.raw);
        self.builder.flow(FlowPoint {
            flow,
            time,
            track,
            event: id,
            role,
            binding,
            is_correlation,
        });
    }

    /// Handles the second form of flow, in which `bind_id` is on the frame's own event.
    #[inline]
    fn own_flow(&mut self, track: TrackId, &Event { fields, time, id }: &Event) {
        let role = match (fields.flow_in, fields.flow_out) {
            (false, false) => return,
            (false, true) => FlowRole::Start,
            (true, true) => FlowRole::Step,
            (true, false) => FlowRole::Finish,
        };
        compose(&mut self.key, b"", "/bound", &[&fields.bind_id.text()]);
        let flow = self.builder.key(&self.key);
        let (binding, is_correlation) = (Binding::Own, false);
        self.builder.flow(FlowPoint {
            flow,
            time,
            track,
            event: id,
            role,
            binding,
            is_correlation,
        });
    }

    /// The interned key shared by the events of one async span tree or one flow. The event's name
    /// is part of the key, except for nestable async spans.
    fn key(&mut self, what: Keyed, fields: &Fields) -> u32 {
        let process = if fields.id_is_local { identifier(fields.pid) } else { Default::default() };
        let name = if what == Keyed::Span { Default::default() } else { fields.name.text() };
        // The spans of one tree may differ in category if their track is stated.
        let category = if fields.stated_track().is_some() {
            Default::default()
        } else {
            fields.category.text()
        };
        let parts: [&[u8]; 4] = [&category, &fields.id_scope.text(), &name, &fields.id.text()];
        compose(&mut self.key, &process, ["/span", "/legacy", "/flow"][what as usize], &parts);
        self.builder.key(&self.key)
    }

    #[inline]
    fn label(&mut self, fields: &Fields, flags: Flags) -> LabelId {
        let category = fields.category.text();
        let attrs = attrs(fields.name.raw, &category, fields.outcome, fields.flags | flags);
        let Some(dialect) = self.dialect else {
            return self.builder.label(&fields.name.text(), &category, attrs);
        };
        let mut naming = Naming { name: fields.name.text(), category, attrs };
        dialect(&mut naming, fields.args);
        self.builder.label(&naming.name, &naming.category, naming.attrs)
    }
}

/// `outcome` and `flags` are what the event's arguments say.
fn attrs(name: &[u8], category: &[u8], outcome: Option<Outcome>, flags: Flags) -> LabelAttrs {
    LabelAttrs { kind: kind(category), outcome, flags: flags | kineto::flags(category, name) }
}

#[inline]
fn is_clang_total(fields: &Fields) -> bool {
    fields.name.raw.starts_with(b"Total ")
        && memchr::memmem::find(fields.args, b"\"avg ms\"").is_some()
}
