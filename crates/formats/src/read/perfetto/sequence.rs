//! The incremental state of one writer.

use foldhash::HashMap;

use crate::common::protobuf::{field, fields};

type Interned = HashMap<u64, Box<[u8]>>;

#[derive(Default)]
pub(super) struct Sequence {
    /// Whether packets were lost since the state was last cleared.
    pub(super) is_broken: bool,
    pub(super) categories: Interned,
    pub(super) names: Interned,
    pub(super) annotation_names: Interned,
    pub(super) strings: Interned,
    pub(super) log_messages: Interned,
    /// Source locations, each kept as a whole encoded message.
    pub(super) locations: Interned,
    /// The default clock and track for the sequence's packets.
    pub(super) clock: Option<u32>,
    pub(super) track: Option<u64>,
    /// The default tracks for an event's extra integer and floating-point counter values.
    pub(super) counter_tracks: [Vec<u64>; 2],
    /// The last value of each incremental counter.
    pub(super) counters: HashMap<u64, f64>,
    /// The pid and tid, and the running timestamp, in traces that predate track descriptors.
    pub(super) thread: Option<(i64, i64)>,
    pub(super) microseconds: i64,
}

impl Sequence {
    pub(super) fn cleared(&self) -> Sequence {
        Sequence { thread: self.thread, ..Sequence::default() }
    }

    pub(super) fn intern(&mut self, data: &[u8]) {
        for (number, entry) in fields(data) {
            let text = || field(entry.bytes(), 2).map_or(&[][..], |it| it.bytes());
            let (table, value) = match number {
                1 => (&mut self.categories, text()),
                2 => (&mut self.names, text()),
                3 => (&mut self.annotation_names, text()),
                4 => (&mut self.locations, entry.bytes()),
                20 => (&mut self.log_messages, text()),
                29 => (&mut self.strings, text()),
                _ => continue,
            };
            table.insert(field(entry.bytes(), 1).map_or(0, |id| id.number()), value.into());
        }
    }

    pub(super) fn set_defaults(&mut self, defaults: &[u8]) {
        self.clock = field(defaults, 58).map(|id| id.number() as u32).filter(|&id| id != 0);
        (self.track, self.counter_tracks) = Default::default();
        for (number, value) in fields(field(defaults, 11).map_or(&[], |it| it.bytes())) {
            match number {
                11 => self.track = Some(value.number()),
                31 | 45 => value.each_number(false, |track| {
                    self.counter_tracks[usize::from(number == 45)].push(track)
                }),
                _ => {}
            }
        }
    }

    pub(super) fn set_thread(&mut self, descriptor: &[u8], ids: (i64, i64)) {
        (self.thread, self.microseconds) =
            (Some(ids), field(descriptor, 6).map_or(0, |time| time.number() as i64));
    }
}
