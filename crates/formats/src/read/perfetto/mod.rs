//! Perfetto's protobuf traces, read a packet at a time. Field numbers are from its `.proto` files.
//!
//! `sequence` keeps the state that one writer's packets share, and `event` decodes an
//! event using that state. `placement` then adds the event, with its time from `clocks`
//! and track from `tracks`.

mod annotations;
mod clocks;
mod event;
mod flows;
mod legacy;
mod placement;
mod sequence;
mod tracks;

use std::io::Read;

use flamewalk_core::{Place, Trace, TraceBuilder, WarningKind};
use flate2::read::ZlibDecoder;
use foldhash::HashMap;

use self::event::Decoder;
use self::placement::Placement;
use self::sequence::Sequence;
use crate::api::error::ReadError;
use crate::api::format::{Format, Reader};
use crate::api::head::Evidence;
use crate::api::limits::MAX_RECORD_MIB;
use crate::api::on_demand::on_demand;
use crate::common::buffering::malformed;
use crate::common::json_args;
use crate::common::protobuf::{Value, fields, is_binary};
use crate::io::decoding::expands_too_much;
use crate::io::zstd;

pub(crate) static FORMAT: Format = json_args::format(
    "perfetto",
    "Perfetto protobuf",
    |head| has_packets(head.bytes).then_some(Evidence::Layout),
    on_demand!("perfetto", Box::new(Packets::default())),
);

static UNDRAWN: WarningKind = WarningKind {
    id: "undrawn",
    is_data_loss: false,
    one: "packet is not drawn",
    many: "packets are not drawn",
    explanation: "flamewalk draws track events only. The kernel's trace, sampled stacks, heap profiles and the like need Perfetto's own viewer.",
};

static LOST: WarningKind = WarningKind {
    id: "lost-state",
    is_data_loss: true,
    one: "event needs packets that were lost",
    many: "events need packets that were lost",
    explanation: "Its name, track or time was given in a packet that is not in the file, so it is left out. Record with a larger buffer.",
};

static DAMAGED: WarningKind = WarningKind {
    id: "damaged",
    is_data_loss: true,
    one: "packet is damaged or cut short",
    many: "packets are damaged or cut short",
    explanation: "It is left out and, if its length is wrong, so is all that follows it. Check that the trace's writer finished.",
};

/// The protobuf key of `Trace.packet`, the only top-level field.
const PACKET: u8 = 1 << 3 | 2;

fn has_packets(head: &[u8]) -> bool {
    let packets = || fields(head).take(20);
    let are_packets = packets().all(|field| matches!(field, (1, Value::Bytes(_))));
    // A pprof file starts with the same key, but the message under it has only two fields.
    let has_more = packets().any(|(_, packet)| fields(packet.bytes()).any(|it| it.0 > 2));
    // The first packet may be a large compressed one that does not fit in the head.
    let is_compressed =
        head.windows(2).take(16).any(|key| matches!(key, [0x92, 0x03] | [0xaa, 0x08]));
    is_binary(head) && head.first() == Some(&PACKET) && are_packets && (has_more || is_compressed)
}

#[derive(Default)]
struct Packets {
    decoder: Decoder,
    placement: Placement,
    /// Keyed by machine id (high 32 bits) and sequence id.
    sequences: HashMap<u64, Sequence>,
    /// The file offset of the current packet.
    offset: u64,
    unpacked: u64,
    /// Set after damage that makes it impossible to find the next packet.
    is_lost: bool,
    has_packets: bool,
}

/// A packet's common fields. They are collected first, since they may come in any order.
#[derive(Default)]
struct Packet<'a> {
    timestamp: Option<u64>,
    clock: Option<u32>,
    sequence: u64,
    flags: u64,
    follows_a_loss: bool,
    event: Option<&'a [u8]>,
    /// Whether the packet has other fields too, which need a second pass.
    has_more: bool,
}

const STATE_CLEARED: u64 = 1;
const NEEDS_STATE: u64 = 2;

impl Reader for Packets {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        let (start, mut packets) = (self.offset, fields(text));
        while packets.rest.first() == Some(&PACKET) && !self.is_lost {
            let Some((_, packet)) = packets.next() else { break };
            self.take(packet.bytes(), true)?;
            self.offset = start + (text.len() - packets.rest.len()) as u64;
        }
        let is_no_packet = packets.rest.split_first().is_some_and(|(&key, rest)| {
            key != PACKET
                || prost::decode_length_delimiter(rest)
                    .is_ok_and(|length| length >= MAX_RECORD_MIB << 20)
        });
        if is_no_packet && !std::mem::replace(&mut self.is_lost, true) {
            self.warn(&DAMAGED);
        }
        Ok(text.len() - if self.is_lost { 0 } else { packets.rest.len() })
    }

    fn finish(mut self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError> {
        if !self.has_packets {
            return Err(malformed("byte 0", "there is no whole packet of a Perfetto trace"));
        } else if !rest.is_empty() {
            self.warn(&DAMAGED);
        }
        self.placement.finish()
    }

    fn preview(&self) -> Option<Trace> {
        self.placement.preview()
    }

    fn footprint(&self) -> u64 {
        self.placement.footprint()
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.placement.events.builder
    }

    fn line(&self) -> u64 {
        1
    }
}

impl Packets {
    #[inline]
    fn take(&mut self, bytes: &[u8], is_outermost: bool) -> Result<(), ReadError> {
        let (mut packet, mut all) = (Packet::default(), fields(bytes));
        for (number, value) in all.by_ref() {
            match number {
                8 => packet.timestamp = Some(value.number()),
                10 => packet.sequence |= value.number(),
                11 => packet.event = Some(value.bytes()),
                13 => packet.flags |= value.number(),
                41 => packet.flags |= value.number().min(STATE_CLEARED),
                42 => packet.follows_a_loss = value.number() != 0,
                58 => packet.clock = Some(value.number() as u32).filter(|&id| id != 0),
                98 => packet.sequence |= value.number() << 32,
                3 | 79 | 87 => {}
                _ => packet.has_more = true,
            }
        }
        if !all.rest.is_empty() {
            self.warn(&DAMAGED);
            return Ok(());
        }
        self.has_packets = true;
        let mut sequence = self.sequences.entry(packet.sequence).or_default();
        if packet.flags & STATE_CLEARED != 0 {
            *sequence = sequence.cleared();
        } else if packet.follows_a_loss {
            sequence.is_broken = true;
        }
        if packet.has_more {
            self.take_rare_fields(bytes, packet.sequence, is_outermost)?;
            sequence = self.sequences.entry(packet.sequence).or_default();
        }
        let out = &mut self.placement;
        let clock = packet.clock.or(sequence.clock);
        let timestamp = packet.timestamp.and_then(|it| out.clocks.read(it, clock, packet.sequence));
        match packet.event {
            Some(_) if sequence.is_broken && packet.flags & NEEDS_STATE != 0 => self.warn(&LOST),
            Some(event) => self.decoder.decode(event, timestamp, self.offset, sequence, out),
            None => {}
        }
        // An interned string is stored once in the file, and copied for each event that uses it.
        if self.decoder.is_overfull()
            || expands_too_much(self.offset.max(self.unpacked), self.decoder.text_bytes)
        {
            return Err(ReadError::ExpandsTooMuch);
        }
        Ok(())
    }

    fn take_rare_fields(
        &mut self,
        packet: &[u8],
        sequence_id: u64,
        is_outermost: bool,
    ) -> Result<(), ReadError> {
        for (number, value) in fields(packet) {
            let (sequence, bytes, offset) =
                (self.sequences.entry(sequence_id).or_default(), value.bytes(), self.offset);
            match number {
                6 => self.placement.clocks.take_snapshot(bytes, sequence_id),
                12 => sequence.intern(bytes),
                59 => sequence.set_defaults(bytes),
                60 => self
                    .placement
                    .tracks
                    .describe(bytes, &mut self.placement.events, || Place::Offset(offset)),
                43 => tracks::name_process(bytes, &mut self.placement.events, || {
                    Place::Offset(offset)
                }),
                44 => sequence.set_thread(
                    bytes,
                    tracks::name_thread(bytes, None, &mut self.placement.events, || {
                        Place::Offset(offset)
                    }),
                ),
                50 if is_outermost => self.unpack(ZlibDecoder::new(bytes))?,
                133 if is_outermost => self.unpack(zstd::Decoder::new(bytes))?,
                // These fields were read already, or describe the recording rather than
                // the program.
                3
                | 8
                | 10
                | 11
                | 13
                | 41
                | 42
                | 58
                | 79
                | 87
                | 98
                | 33..=36
                | 45
                | 51
                | 69
                | 72
                | 89
                | 124 => {}
                _ => self.warn(&UNDRAWN),
            }
        }
        Ok(())
    }

    fn unpack(&mut self, decoder: impl Read) -> Result<(), ReadError> {
        let (mut bytes, most) = (Vec::new(), MAX_RECORD_MIB << 20);
        let is_whole = decoder.take(most as u64).read_to_end(&mut bytes).is_ok();
        self.unpacked += bytes.len() as u64;
        if bytes.len() == most || expands_too_much(self.offset, self.unpacked) {
            return Err(ReadError::ExpandsTooMuch);
        }
        let mut packets = fields(&bytes);
        packets.by_ref().try_for_each(|(_, packet)| self.take(packet.bytes(), false))?;
        if !is_whole || !packets.rest.is_empty() {
            self.warn(&DAMAGED);
        }
        Ok(())
    }

    fn warn(&mut self, kind: &'static WarningKind) {
        self.placement.events.builder.warn(kind, || Place::Offset(self.offset));
    }
}
