//! Decodes one track event, using its sequence's interned data.

use flamewalk_core::{FlowRole, LabelAttrs, Place, Time, WarningKind};

use super::annotations::Args;
use super::clocks::Timestamp;
use super::flows::FlowUse;
use super::legacy::LegacyEvent;
use super::placement::{Content, Decoded, Phase, Placement, Target};
use super::sequence::Sequence;
use super::{LOST, UNDRAWN, legacy};
use crate::api::limits::MAX_RECORD_MIB;
use crate::common::protobuf::{field, fields};
use crate::common::vocabulary::kind;

static TYPED_ARGUMENTS: WarningKind = WarningKind {
    id: "typed-arguments",
    is_data_loss: false,
    one: "event has arguments that are not kept",
    many: "events have arguments that are not kept",
    explanation: "Debug annotations, source locations and log messages are kept. Arguments that are messages of their own, \
        as many of Chromium's are, are not. No frame is affected.",
};

const BEGIN: u64 = 1;
const END: u64 = 2;
const INSTANT: u64 = 3;
const COUNTER: u64 = 4;

/// Holds buffers for the current event. They are reused so that an event needs no allocation.
#[derive(Default)]
pub(super) struct Decoder {
    /// How many bytes of names and arguments all events have had, with their interned strings.
    pub(super) text_bytes: u64,
    categories: Vec<u8>,
    args: Vec<u8>,
    flows: Vec<FlowUse>,
    /// Index 0 is for integer counters, and index 1 for floating-point counters.
    counter_tracks: [Vec<u64>; 2],
    counter_values: [Vec<f64>; 2],
}

#[derive(Default)]
struct Event<'a> {
    kind: u64,
    name: &'a [u8],
    track: Option<u64>,
    value: f64,
    attrs: LabelAttrs,
    /// The event's own timestamp in microseconds, and whether it is a delta from the previous one.
    microseconds: Option<(i64, bool)>,
    legacy: Option<&'a [u8]>,
    has_typed_arguments: bool,
    lacks_name: bool,
}

impl Event<'_> {
    fn target(&self, sequence: &Sequence) -> Target {
        let [pid, tid] = self.legacy.map_or([None; 2], legacy::overrides);
        let thread =
            pid.or(sequence.thread.map(|it| it.0)).zip(tid.or(sequence.thread.map(|it| it.1)));
        match (self.track.or(sequence.track), thread) {
            (None, Some((pid, tid))) => Target::Thread(pid, tid),
            (Some(0), Some(thread)) if pid.or(tid).is_some() => Target::Thread(thread.0, thread.1),
            (uuid, _) => Target::Track(uuid.unwrap_or(0)),
        }
    }
}

impl Decoder {
    /// Whether the last event was cut off at the limit of one record.
    pub(super) fn is_overfull(&self) -> bool {
        self.args.len().max(self.categories.len()) >= MAX_RECORD_MIB << 20
    }

    /// `timestamp` and `offset` are those of the event's packet.
    #[inline]
    pub(super) fn decode(
        &mut self,
        bytes: &[u8],
        timestamp: Option<Timestamp>,
        offset: u64,
        sequence: &mut Sequence,
        out: &mut Placement,
    ) {
        let (event, mut now) = (self.read(bytes, sequence), sequence.microseconds);
        self.text_bytes += (event.name.len() + self.categories.len() + self.args.len()) as u64;
        let own = event.microseconds.map(|(microseconds, is_delta)| {
            now = if is_delta { now.saturating_add(microseconds) } else { now };
            if is_delta { now } else { microseconds }
        });
        let timestamp = own
            .map_or(timestamp, |it| Time::new(it.checked_mul(1000)?).map(Timestamp::OnTraceClock))
            .filter(|_| !event.lacks_name);
        let counted =
            event.track.or(sequence.track).filter(|_| event.kind == COUNTER).zip(Some(event.value));
        if event.has_typed_arguments {
            out.events.builder.warn(&TYPED_ARGUMENTS, || Place::Offset(offset));
        }
        match timestamp {
            None => out.events.builder.warn(&LOST, || Place::Offset(offset)),
            Some(_) if event.kind == COUNTER => {}
            Some(timestamp) => match self.content(&event, sequence, out) {
                Some(content) => {
                    let decoded =
                        Decoded { content, target: event.target(sequence), timestamp, offset };
                    out.add(decoded, &self.flows, &self.categories);
                }
                None => out.events.builder.warn(&UNDRAWN, || Place::Offset(offset)),
            },
        }
        sequence.microseconds = now;
        let has_values = counted.is_some() || self.counter_values.iter().any(|it| !it.is_empty());
        if let Some(timestamp) = timestamp.filter(|_| has_values) {
            self.counters(counted, timestamp, offset, sequence, out);
        }
    }

    #[inline]
    fn content(
        &mut self,
        event: &Event,
        sequence: &Sequence,
        out: &mut Placement,
    ) -> Option<Content> {
        let phase = match event.kind {
            BEGIN => Phase::Begin,
            END => Phase::End,
            INSTANT if event.attrs.outcome.is_some() => Phase::Decision,
            INSTANT => Phase::Instant,
            0 => {
                let texts = [event.name, &self.categories, &self.args];
                let legacy = LegacyEvent::new(
                    event.legacy?,
                    texts,
                    [event.track, sequence.track],
                    sequence.thread,
                );
                return Some(Content::Legacy(Box::new(legacy)));
            }
            _ => return None,
        };
        self.flows.extend(event.legacy.and_then(legacy::bound_flow));
        let (builder, attrs) =
            (&mut out.events.builder, LabelAttrs { kind: kind(&self.categories), ..event.attrs });
        let label = builder.label(event.name, &self.categories, attrs);
        Some(Content::Slice(phase, label, builder.event(&self.args)))
    }

    fn counters(
        &self,
        own: Option<(u64, f64)>,
        timestamp: Timestamp,
        offset: u64,
        sequence: &mut Sequence,
        out: &mut Placement,
    ) {
        let Decoder { counter_tracks, counter_values, .. } = self;
        let extra = [0, 1].into_iter().flat_map(|at| {
            let tracks = if counter_tracks[at].is_empty() {
                &sequence.counter_tracks[at]
            } else {
                &counter_tracks[at]
            };
            tracks.iter().copied().zip(counter_values[at].iter().copied())
        });
        for (uuid, mut value) in own.into_iter().chain(extra) {
            // Perfetto, too, drops a value that comes before its counter's descriptor.
            let Some(counter) = out.tracks.counter(uuid) else {
                out.events.builder.warn(&LOST, || Place::Offset(offset));
                continue;
            };
            if counter.is_incremental && !counter.is_of_slices {
                value =
                    *sequence.counters.entry(uuid).and_modify(|sum| *sum += value).or_insert(value);
            }
            match value * counter.multiplier {
                _ if counter.is_of_slices => {}
                value if value.is_finite() => {
                    let (content, target) = (Content::CounterValue(value), Target::Track(uuid));
                    out.add(Decoded { content, target, timestamp, offset }, &[], b"Counter");
                }
                _ => out.events.builder.warn(&UNDRAWN, || Place::Offset(offset)),
            }
        }
    }

    #[inline]
    fn read<'a>(&mut self, bytes: &'a [u8], sequence: &'a Sequence) -> Event<'a> {
        let Decoder { categories, args, flows, counter_tracks, counter_values, .. } = self;
        let _ = (categories.clear(), args.clear(), flows.clear());
        counter_tracks.iter_mut().for_each(Vec::clear);
        counter_values.iter_mut().for_each(Vec::clear);
        let (mut event, mut args) = (Event::default(), Args { json: args, sequence });
        let mut category = |name: &[u8]| {
            if categories.len() < MAX_RECORD_MIB << 20 {
                categories.extend((!categories.is_empty()).then_some(b','));
                categories.extend_from_slice(name);
            }
        };
        let location = |id: u64| sequence.locations.get(&id).map_or(&[][..], |it| it);
        for (number, value) in fields(bytes) {
            match number {
                9 => event.kind = value.number(),
                11 => event.track = Some(value.number()),
                10 => match sequence.names.get(&value.number()) {
                    Some(name) => event.name = name,
                    None => event.lacks_name = value.number() != 0,
                },
                23 => event.name = value.bytes(),
                3 => value.each_number(false, |id| {
                    sequence.categories.get(&id).into_iter().for_each(|name| category(name))
                }),
                22 => category(value.bytes()),
                4 => args.annotation(value.bytes(), &mut event.attrs),
                33 => args.location(b"source", value.bytes()),
                34 => args.location(b"source", location(value.number())),
                5 => args.location(
                    b"posted_from",
                    location(field(value.bytes(), 1).map_or(0, |id| id.number())),
                ),
                21 => args.text(
                    b"message",
                    field(value.bytes(), 2)
                        .and_then(|id| sequence.log_messages.get(&id.number()))
                        .map_or(b"", |it| it),
                ),
                30 => event.value = value.number() as i64 as f64,
                44 => event.value = f64::from_bits(value.number()),
                31 | 45 => value.each_number(false, |track| {
                    counter_tracks[usize::from(number == 45)].push(track)
                }),
                12 => value.each_number(false, |it| counter_values[0].push(it as i64 as f64)),
                46 => value.each_number(true, |it| counter_values[1].push(f64::from_bits(it))),
                36 | 47 => value.each_number(number == 47, |id| {
                    flows.push(FlowUse { id, role: FlowRole::Step, terminates: false })
                }),
                42 | 48 => value.each_number(number == 48, |id| {
                    flows.push(FlowUse { id, role: FlowRole::Finish, terminates: true })
                }),
                1 | 16 => event.microseconds = Some((value.number() as i64, number == 1)),
                6 => event.legacy = Some(value.bytes()),
                // A thread's CPU time and instruction count are ignored.
                2 | 8 | 17 | 20 => {}
                _ => event.has_typed_arguments = true,
            }
        }
        args.close();
        let legacy_name = event.legacy.and_then(|it| sequence.names.get(&field(it, 1)?.number()));
        event.name = legacy_name.map_or(event.name, |name| name);
        event
    }
}
