//! Converts timestamps between clocks. Each packet names its clock, and a clock snapshot gives the
//! readings of several clocks at one moment.
//!
//! A timestamp reaches the trace's clock through the shortest chain of clocks that share snapshots.
//! Each hop uses the last snapshot at or before the timestamp, or the first if there is none.

use std::collections::BTreeMap;
use std::ops::Range;

use flamewalk_core::Time;
use foldhash::HashMap;

use crate::common::protobuf::{field, fields};

const BOOT_TIME: u32 = 6;
/// Clock ids in this range are local to one sequence.
const OF_SEQUENCE: Range<u32> = 64..128;
/// These limits are higher than any producer needs, and keep the work linear.
const MAX_CLOCKS_IN_SNAPSHOT: usize = 16;
const MAX_HOPS: u8 = 8;

/// `clock` is an index into [`Clocks`].
#[derive(Clone, Copy)]
pub(super) enum Timestamp {
    OnTraceClock(Time),
    Nanoseconds {
        clock: u32,
        value: i64,
    },
    /// No snapshot has given the clock's unit yet.
    Ticks {
        clock: u32,
        value: i64,
    },
}

#[derive(Default)]
struct Clock {
    is_of_sequence: bool,
    nanoseconds_a_tick: Option<i64>,
    /// The previous timestamp, if the clock is incremental (each timestamp is a delta).
    last: Option<i64>,
    /// For each other clock, a map from this clock's time at each shared snapshot to the offset
    /// that converts it to the other clock.
    offsets: BTreeMap<u32, BTreeMap<i64, i64>>,
    route: Option<Route>,
    cached: Option<Conversion>,
}

/// The path to the trace's clock: its length, and the next clock on it.
#[derive(Clone, Copy)]
struct Route {
    hops: u8,
    next: u32,
}

/// An offset to the trace's clock that holds for a range of times, until the next snapshot.
struct Conversion {
    snapshots: u64,
    times: Range<i64>,
    offset: i64,
}

pub(super) struct Clocks {
    clocks: Vec<Clock>,
    /// Maps a sequence and a clock id to an index into `clocks`. Global clocks use sequence 0.
    places: HashMap<(u64, u32), u32>,
    /// A cache: packets come in runs from one sequence.
    last_read: Option<((u32, u64), u32)>,
    /// The primary clock, once a snapshot has named it. Packets that name no clock use it.
    primary: Option<u32>,
    /// A timestamp has been converted, so the trace's clock can no longer change.
    is_in_use: bool,
    snapshots: u64,
}

impl Default for Clocks {
    fn default() -> Clocks {
        let mut clocks = Clocks {
            clocks: Vec::new(),
            places: HashMap::default(),
            last_read: None,
            primary: None,
            is_in_use: false,
            snapshots: 0,
        };
        let boot_time = clocks.place(BOOT_TIME, 0);
        clocks.make_trace_clock(boot_time);
        clocks
    }
}

impl Clocks {
    pub(super) fn take_snapshot(&mut self, snapshot: &[u8], sequence: u64) {
        self.snapshots += 1;
        let primary = field(snapshot, 2).map(|id| id.number() as u32).filter(|&id| id != 0);
        if let Some(id) = primary.filter(|_| self.primary.is_none()) {
            self.primary = Some(id);
            if !self.is_in_use {
                self.clocks.iter_mut().for_each(|clock| clock.route = None);
                let place = self.place(id, sequence);
                self.make_trace_clock(place);
            }
        }
        let listed = fields(snapshot).filter(|it| it.0 == 1).take(MAX_CLOCKS_IN_SNAPSHOT);
        let readings: Vec<(u32, i64)> =
            listed.map(|(_, clock)| self.set(clock.bytes(), sequence)).collect();
        for &(from, time) in &readings {
            for &(to, other_time) in readings.iter().filter(|it| it.0 != from) {
                let clock = &mut self.clocks[from as usize];
                let offsets = clock.offsets.entry(to).or_default();
                // An incremental clock starts again from each snapshot, even from an earlier time.
                while clock.last.is_some()
                    && offsets.last_key_value().is_some_and(|(&at, _)| at > time)
                {
                    offsets.pop_last();
                }
                offsets.insert(time, other_time.saturating_sub(time));
                if let Some(Route { hops, .. }) = self.clocks[to as usize].route {
                    self.offer_route(from, Route { hops: hops + 1, next: to });
                }
            }
        }
    }

    /// Call this for every packet, since each packet advances an incremental clock.
    #[inline]
    pub(super) fn read(&mut self, ticks: u64, id: Option<u32>, sequence: u64) -> Option<Timestamp> {
        let mut value = i64::try_from(ticks).ok()?;
        let Some(id) = id.or(self.primary) else {
            return Time::new(value).map(Timestamp::OnTraceClock);
        };
        let place = match self.last_read {
            Some((key, place)) if key == (id, sequence) => place,
            _ => self.place(id, sequence),
        };
        self.last_read = Some(((id, sequence), place));
        let clock = &mut self.clocks[place as usize];
        if let Some(last) = &mut clock.last {
            value = value.checked_add(*last)?;
            *last = value;
        }
        Some(match clock.nanoseconds_a_tick {
            Some(unit) => Timestamp::Nanoseconds { clock: place, value: value.checked_mul(unit)? },
            None => Timestamp::Ticks { clock: place, value },
        })
    }

    /// Returns `None` if no snapshots so far link the timestamp's clock to the trace's clock.
    #[inline]
    pub(super) fn convert(&mut self, timestamp: Timestamp) -> Option<Time> {
        let (place, time) = match timestamp {
            Timestamp::OnTraceClock(time) => return Some(time),
            Timestamp::Nanoseconds { clock, value } => (clock as usize, value),
            Timestamp::Ticks { clock, value } => {
                // If the clock turned out to be incremental, the base for this delta is lost.
                let Clock { nanoseconds_a_tick, last: None, .. } = self.clocks[clock as usize]
                else {
                    return None;
                };
                (clock as usize, value.checked_mul(nanoseconds_a_tick?)?)
            }
        };
        let holds = |it: &&Conversion| it.snapshots == self.snapshots && it.times.contains(&time);
        let offset = match self.clocks[place].cached.as_ref().filter(holds) {
            Some(conversion) => conversion.offset,
            None => {
                let conversion = self.follow_route(place, time)?;
                self.is_in_use = true;
                self.clocks[place].cached.insert(conversion).offset
            }
        };
        Time::new(time.checked_add(offset)?)
    }

    /// Called at the end of the file. Clocks with no link to the trace's clock are used
    /// unconverted.
    pub(super) fn accept_unconnected(&mut self) {
        for of_sequence in [false, true] {
            for place in 0..self.clocks.len() {
                let clock = &self.clocks[place];
                let is_usable = !of_sequence || clock.nanoseconds_a_tick.is_some();
                if clock.is_of_sequence == of_sequence && clock.route.is_none() && is_usable {
                    self.make_trace_clock(place as u32);
                }
            }
        }
    }

    #[cold]
    fn follow_route(&self, mut place: usize, time: i64) -> Option<Conversion> {
        let (mut times, mut offset) = (i64::MIN..i64::MAX, 0_i64);
        while let Route { hops: 1.., next } = self.clocks[place].route? {
            let (offsets, now) =
                (self.clocks[place].offsets.get(&next)?, time.checked_add(offset)?);
            let earlier = offsets.range(..=now).next_back();
            if let Some((&since, _)) = earlier {
                times.start = times.start.max(since.saturating_sub(offset));
            }
            if let Some((&until, _)) = offsets.range(now.checked_add(1)?..).next() {
                times.end = times.end.min(until.saturating_sub(offset));
            }
            offset = offset.checked_add(*earlier.or(offsets.first_key_value())?.1)?;
            place = next as usize;
        }
        Some(Conversion { snapshots: self.snapshots, times, offset })
    }

    /// Records one clock's reading from a snapshot. Returns its index and its time in nanoseconds.
    fn set(&mut self, reading: &[u8], sequence: u64) -> (u32, i64) {
        let number = |at: u32| field(reading, at).map_or(0, |it| it.number() as i64);
        let (place, ticks, unit) =
            (self.place(number(1) as u32, sequence), number(2), number(4).max(1));
        let clock = &mut self.clocks[place as usize];
        (clock.nanoseconds_a_tick, clock.last) = (Some(unit), (number(3) != 0).then_some(ticks));
        (place, ticks.saturating_mul(unit))
    }

    #[inline]
    fn place(&mut self, id: u32, sequence: u64) -> u32 {
        let is_of_sequence = OF_SEQUENCE.contains(&id);
        *self.places.entry((if is_of_sequence { sequence } else { 0 }, id)).or_insert_with(|| {
            self.clocks.push(Clock { is_of_sequence, ..Clock::default() });
            self.clocks.len() as u32 - 1
        })
    }

    fn make_trace_clock(&mut self, place: u32) {
        self.clocks[place as usize].nanoseconds_a_tick.get_or_insert(1);
        self.offer_route(place, Route { hops: 0, next: place });
    }

    /// Gives the clock this route if it is shorter than its current one, then updates
    /// its neighbours.
    fn offer_route(&mut self, place: u32, route: Route) {
        let mut offers = vec![(place, route)];
        while let Some((place, route)) = offers.pop() {
            let clock = &mut self.clocks[place as usize];
            if route.hops <= MAX_HOPS && clock.route.is_none_or(|own| route.hops < own.hops) {
                clock.route = Some(route);
                let longer = Route { hops: route.hops + 1, next: place };
                offers.extend(clock.offsets.keys().map(|&neighbour| (neighbour, longer)));
            }
        }
    }
}
