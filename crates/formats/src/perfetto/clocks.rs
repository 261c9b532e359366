//! Each packet names its clock, and snapshots say how the clocks stand to one another. The latest
//! snapshot holds.

use flamewalk_core::Time;
use foldhash::HashMap;

use crate::protobuf::{field, fields};

const BOOT_TIME: u32 = 6;
/// These ids mean something within one sequence only.
const OWN: std::ops::Range<u32> = 64..128;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// In nanoseconds, to the trace's clock.
    offset: i64,
    nanoseconds_a_tick: i64,
    /// If its timestamps count from the one before: that one.
    last: Option<i64>,
}

/// There are seldom more than two.
pub(super) type OwnClocks = Vec<(u32, Clock)>;

#[derive(Default)]
pub(super) struct Clocks {
    /// It is settled by the first snapshot or timestamp.
    primary: Option<u32>,
    shared: HashMap<u32, Clock>,
}

impl Clocks {
    pub(super) fn take_snapshot(&mut self, snapshot: &[u8], own: &mut OwnClocks) {
        let primary = *self
            .primary
            .get_or_insert(field(snapshot, 2).map_or(BOOT_TIME, |id| id.number() as u32));
        let reading = |clock: &[u8]| {
            let number = |at: u32| field(clock, at).map(|it| it.number() as i64);
            let (ticks, scale) = (number(2).unwrap_or(0), number(4).unwrap_or(1));
            let clock = Clock {
                offset: 0,
                nanoseconds_a_tick: scale,
                last: number(3).filter(|&it| it != 0).map(|_| ticks),
            };
            (number(1).unwrap_or(0) as u32, ticks.saturating_mul(scale), clock)
        };
        let readings: Vec<_> = fields(snapshot)
            .filter(|it| it.0 == 1)
            .map(|(_, clock)| reading(clock.bytes()))
            .collect();
        let anchor = readings.iter().min_by_key(|(id, ..)| {
            (*id != primary, !self.shared.contains_key(id), OWN.contains(id))
        });
        let Some(&(anchor, nanoseconds, _)) = anchor else { return };
        let now =
            nanoseconds.saturating_add(self.shared.get(&anchor).map_or(0, |clock| clock.offset));
        for (id, nanoseconds, clock) in readings {
            let clock = Clock { offset: now.saturating_sub(nanoseconds), ..clock };
            if OWN.contains(&id) {
                own.retain(|(other, _)| *other != id);
                own.push((id, clock));
            } else {
                self.shared.insert(id, clock);
            }
        }
    }

    /// `None` for a sequence's clock that no snapshot has named. Any other is taken as it is.
    #[inline]
    pub(super) fn convert(
        &mut self,
        timestamp: u64,
        id: Option<u32>,
        own: &mut OwnClocks,
    ) -> Option<Time> {
        let (id, mut ticks) = (id.unwrap_or(BOOT_TIME), i64::try_from(timestamp).ok()?);
        self.primary.get_or_insert(id);
        let clock = match OWN.contains(&id) {
            true => &mut own.iter_mut().find(|(other, _)| *other == id)?.1,
            false => match self.shared.get_mut(&id) {
                Some(clock) => clock,
                None => return Time::new(ticks),
            },
        };
        if let Some(last) = &mut clock.last {
            ticks = ticks.checked_add(*last)?;
            *last = ticks;
        }
        Time::new(ticks.checked_mul(clock.nanoseconds_a_tick)?.checked_add(clock.offset)?)
    }
}
