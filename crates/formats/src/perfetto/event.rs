//! One track event.

use flamewalk_core::{Binding, FlowPoint, FlowRole, Place, Time, Traits, WarningKind};
use serde_json::json;

use super::annotations::Args;
use super::sequence::Sequence;
use super::tracks::{self, Home, Tracks};
use super::{LOST, UNDRAWN};
use crate::protobuf::{field, fields};
use crate::trace_event::{Events, kind};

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

pub(super) struct Drawer {
    pub(super) events: Events,
    pub(super) tracks: Tracks,
    /// Of the event in hand. They are kept for their room.
    lists: Lists,
}

#[derive(Default)]
struct Lists {
    categories: Vec<u8>,
    args: Vec<u8>,
    flows: Vec<(u64, FlowRole)>,
    /// Those of integers, then those of floats.
    counter_tracks: [Vec<u64>; 2],
    counter_values: [Vec<f64>; 2],
}

#[derive(Default)]
struct Event<'a> {
    kind: u64,
    name: &'a [u8],
    track: Option<u64>,
    value: f64,
    traits: Traits,
    /// Its own time, in microseconds, and whether that counts from the last.
    microseconds: Option<(i64, bool)>,
    legacy: Option<&'a [u8]>,
    has_typed_arguments: bool,
    lacks_name: bool,
}

impl Default for Drawer {
    fn default() -> Drawer {
        Drawer { events: Events::new(None), tracks: Tracks::default(), lists: Lists::default() }
    }
}

impl Drawer {
    #[inline]
    pub(super) fn draw(
        &mut self,
        bytes: &[u8],
        time: Option<Time>,
        sequence: &mut Sequence,
        place: impl Fn() -> Place + Copy,
    ) {
        let (event, mut now) = (self.lists.read(bytes, sequence), sequence.microseconds);
        let own = event.microseconds.map(|(microseconds, is_delta)| {
            now = if is_delta { now.saturating_add(microseconds) } else { now };
            if is_delta { now } else { microseconds }
        });
        let time =
            own.map_or(time, |it| Time::new(it.checked_mul(1000)?)).filter(|_| !event.lacks_name);
        let (uuid, counted) =
            (event.track.or(sequence.track), (event.kind == COUNTER).then_some(event.value));
        if event.has_typed_arguments {
            self.events.builder.warn(&TYPED_ARGUMENTS, place);
        }
        match (time, event.kind, event.legacy) {
            (None, ..) => self.events.builder.warn(&LOST, place),
            (Some(time), BEGIN | END | INSTANT, _) => {
                self.slice(&event, time, uuid, sequence.thread)
            }
            (Some(time), 0, Some(legacy)) => self.legacy(&event, legacy, time, sequence, place),
            (_, COUNTER, _) => {}
            _ => self.events.builder.warn(&UNDRAWN, place),
        }
        sequence.microseconds = now;
        if let Some(time) = time.filter(|_| {
            counted.is_some() || self.lists.counter_values.iter().any(|it| !it.is_empty())
        }) {
            self.counters(time, uuid.zip(counted), sequence, place);
        }
    }

    #[inline]
    fn slice(&mut self, event: &Event, time: Time, uuid: Option<u64>, thread: Option<(i64, i64)>) {
        let (out, Lists { categories, args, flows, .. }) = (&mut self.events.builder, &self.lists);
        let Home { track, family } = match (uuid, thread) {
            (None, Some(thread)) => Home { track: tracks::thread(thread, out), family: None },
            _ => self.tracks.home(uuid.unwrap_or(0), false, categories, out),
        };
        let label =
            out.label(event.name, categories, Traits { kind: kind(categories), ..event.traits });
        let id = out.event(args);
        // A decision is a frame, even when it took no time.
        let is_decision = event.kind == INSTANT && event.traits.outcome.is_some();
        if event.kind == BEGIN || is_decision {
            match family {
                Some(family) => out.begin_async(track, family, time, label, id),
                None => out.begin(track, time, label, id),
            }
        }
        match (event.kind == END || is_decision, family) {
            (true, Some(family)) => out.end_async(track, family, time, label, id),
            (true, None) => out.end(track, time, label, id),
            _ if event.kind == INSTANT => out.mark(track, time, label, id),
            _ => {}
        }
        for &(flow, role) in flows {
            let binding = if event.kind == BEGIN && role == FlowRole::Step {
                Binding::Own
            } else {
                Binding::Enclosing
            };
            let flow = out.key(format!("flow {flow}").as_bytes());
            out.flow(FlowPoint {
                flow,
                time,
                track,
                event: id,
                role,
                binding,
                is_correlation: false,
            });
        }
    }

    fn counters(
        &mut self,
        time: Time,
        own: Option<(u64, f64)>,
        sequence: &mut Sequence,
        place: impl Fn() -> Place + Copy,
    ) {
        let Lists { counter_tracks, counter_values, .. } = &self.lists;
        let extra = [0, 1].into_iter().flat_map(|at| {
            let tracks = if counter_tracks[at].is_empty() {
                &sequence.counter_tracks[at]
            } else {
                &counter_tracks[at]
            };
            tracks.iter().copied().zip(counter_values[at].iter().copied())
        });
        for (uuid, mut value) in own.into_iter().chain(extra) {
            let out = &mut self.events.builder;
            let Some(counter) = self.tracks.counter(uuid) else {
                out.warn(&LOST, place);
                continue;
            };
            if counter.is_incremental && !counter.is_of_slices {
                value =
                    *sequence.counters.entry(uuid).and_modify(|sum| *sum += value).or_insert(value);
            }
            match value * counter.multiplier {
                _ if counter.is_of_slices => {}
                value if value.is_finite() => {
                    let track = self.tracks.home(uuid, true, b"Counter", out).track;
                    out.sample(track, time, value);
                }
                _ => out.warn(&UNDRAWN, place),
            }
        }
    }

    /// It is an event of Trace Event JSON in other clothes.
    #[cold]
    fn legacy(
        &mut self,
        event: &Event,
        legacy: &[u8],
        time: Time,
        sequence: &Sequence,
        place: impl Fn() -> Place,
    ) {
        let number = |at: u32| field(legacy, at).map(|it| it.number());
        let owners =
            [event.track, sequence.track].into_iter().flatten().map(|uuid| self.tracks.owner(uuid));
        let (pid, tid) = owners
            .filter_map(|(pid, tid)| pid.zip(tid))
            .chain(sequence.thread)
            .next()
            .unwrap_or_default();
        let name = number(1).and_then(|id| sequence.names.get(&id)).map_or(event.name, |name| name);
        let text = |bytes| String::from_utf8_lossy(bytes);
        let (sign, nanoseconds) =
            (if time.ticks() < 0 { "-" } else { "" }, time.ticks().unsigned_abs());
        let json = json!({
            "ph": char::from(number(2).unwrap_or(0) as u8), "name": text(name), "cat": text(&self.lists.categories),
            "ts": format!("{sign}{}.{:03}", nanoseconds / 1000, nanoseconds % 1000), "dur": number(3),
            "pid": number(18).map_or(pid, |it| it as i64), "tid": number(19).map_or(tid, |it| it as i64),
            "id": number(6).or(number(11)), "id2": number(10).map(|id| json!({"local": id})),
            "scope": field(legacy, 7).map(|it| it.text()), "bind_id": number(8), "bp": number(12).filter(|&it| it != 0).map(|_| "e"),
            "flow_in": matches!(number(13), Some(1 | 3)), "flow_out": matches!(number(13), Some(2 | 3)),
            "s": (["t", "g", "p"].get(number(14).unwrap_or(0) as usize)),
        });
        let (head, args) =
            (json.to_string(), if self.lists.args.is_empty() { b"{}" } else { &*self.lists.args });
        self.events.add_json(
            &[&head.as_bytes()[..head.len() - 1], b",\"args\":", args, b"}"].concat(),
            place,
        );
    }
}

impl Lists {
    #[inline]
    fn read<'a>(&mut self, bytes: &'a [u8], sequence: &'a Sequence) -> Event<'a> {
        let Lists { categories, args, flows, counter_tracks, counter_values } = self;
        let _ = (categories.clear(), args.clear(), flows.clear());
        counter_tracks.iter_mut().for_each(Vec::clear);
        counter_values.iter_mut().for_each(Vec::clear);
        let (mut event, mut args) = (Event::default(), Args { json: args, sequence });
        let mut category = |name: &[u8]| {
            categories.extend((!categories.is_empty()).then_some(b','));
            categories.extend_from_slice(name);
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
                4 => args.annotation(value.bytes(), &mut event.traits),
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
                36 | 47 => {
                    value.each_number(number == 47, |flow| flows.push((flow, FlowRole::Step)))
                }
                42 | 48 => {
                    value.each_number(number == 48, |flow| flows.push((flow, FlowRole::Finish)))
                }
                1 | 16 => event.microseconds = Some((value.number() as i64, number == 1)),
                6 => event.legacy = Some(value.bytes()),
                // A thread's processor time and instructions.
                2 | 8 | 17 | 20 => {}
                _ => event.has_typed_arguments = true,
            }
        }
        args.close();
        event
    }
}
