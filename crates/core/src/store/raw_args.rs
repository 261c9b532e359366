//! Each event's raw arguments: everything but its name and time, in the reader's own encoding.
//!
//! Few arguments are ever looked at, so they are stored unparsed in compressed blocks. Inside a
//! block, each event has a LEB128 length followed by that many bytes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Small enough to decompress on every hover, large enough to compress well.
const BLOCK_BYTES: usize = if cfg!(test) { 200 } else { 32 * 1024 };
/// A walk reads from a few places in the file at once: parents are often written far from children.
const CACHED_BLOCKS: usize = if cfg!(test) { 2 } else { 32 };

/// The most events that one trace can have.
pub const MAX_EVENTS: u32 = 2_000_000_000;

/// An event's number, in file order. It breaks ties in sorting and locates the raw arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EventId(pub(crate) u32);

impl EventId {
    /// The event's id after `earlier` events have been inserted before it. A negated count removes.
    pub(crate) fn after(self, earlier: u32) -> EventId {
        EventId(self.0.wrapping_add(earlier))
    }

    /// The event that is `count` events earlier in the same file.
    pub fn before(self, count: u32) -> EventId {
        EventId(self.0 - count)
    }

    /// The index among the trace's events, for tables with a row for each event.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The event's number counted from 1, for messages.
    pub(crate) fn ordinal(self) -> u32 {
        self.0 + 1
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Block {
    first_event: u32,
    #[serde(with = "serde_bytes")]
    compressed: Box<[u8]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RawArgs {
    blocks: Vec<Block>,
    /// How many events the blocks hold.
    events: u32,
    compressed_bytes: u64,
}

impl RawArgs {
    pub(crate) fn events(&self) -> u32 {
        self.events
    }

    /// A copy of these events, counted from 0. They must be those of whole sources.
    pub(crate) fn slice(&self, events: Range<u32>) -> RawArgs {
        let own = self.blocks.iter().filter(|block| events.contains(&block.first_event));
        let blocks = Vec::from_iter(
            own.map(|it| Block { first_event: it.first_event - events.start, ..it.clone() }),
        );
        let compressed_bytes = blocks.iter().map(|it| it.compressed.len() as u64).sum();
        RawArgs { blocks, events: events.end - events.start, compressed_bytes }
    }

    /// Appends the blocks of `later` without decompressing. Returns the previous number of events.
    pub(crate) fn append(&mut self, later: RawArgs) -> u32 {
        let earlier = self.events;
        let renumber = |block: Block| Block { first_event: earlier + block.first_event, ..block };
        self.blocks.extend(later.blocks.into_iter().map(renumber));
        self.events += later.events;
        self.compressed_bytes += later.compressed_bytes;
        earlier
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RawArgsWriter {
    raw_args: RawArgs,
    pending: Vec<u8>,
    /// The number of events, including those still in `pending`.
    events: u32,
}

impl RawArgsWriter {
    pub(crate) fn events(&self) -> u32 {
        self.events
    }

    #[inline]
    pub(crate) fn push(&mut self, raw_args: &[u8]) -> EventId {
        let mut len = raw_args.len();
        while len >= 0x80 {
            self.pending.push(len as u8 | 0x80);
            len >>= 7;
        }
        self.pending.push(len as u8);
        self.pending.extend_from_slice(raw_args);
        self.events += 1;
        if self.pending.len() >= BLOCK_BYTES {
            self.seal();
        }
        EventId(self.events - 1)
    }

    pub(crate) fn footprint(&self) -> u64 {
        self.raw_args.compressed_bytes
    }

    /// See [`RawArgs::append`].
    pub(crate) fn append(&mut self, later: RawArgs) -> u32 {
        self.seal();
        self.events += later.events;
        self.raw_args.append(later)
    }

    pub(crate) fn finish(mut self) -> RawArgs {
        self.seal();
        self.raw_args
    }

    fn seal(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        // Copied, not shrunk in place, which would leave a hole behind every block.
        let compressed: Box<[u8]> =
            lz4_flex::compress_prepend_size(&self.pending).as_slice().into();
        self.raw_args.compressed_bytes += compressed.len() as u64;
        self.raw_args.blocks.push(Block { first_event: self.raw_args.events, compressed });
        self.raw_args.events = self.events;
        self.pending.clear();
    }
}

/// Reads raw arguments, caching the most recently used blocks in decompressed form.
pub struct RawArgsReader<'a> {
    raw_args: &'a RawArgs,
    /// The decompressed blocks, with the most recently used last.
    open: Vec<OpenBlock>,
}

struct OpenBlock {
    first_event: u32,
    bytes: Vec<u8>,
    raw_args: Vec<Range<usize>>,
}

impl<'a> RawArgsReader<'a> {
    pub(crate) fn new(raw_args: &'a RawArgs) -> Self {
        RawArgsReader { raw_args, open: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, event: EventId) -> &[u8] {
        let (bytes, len) = self.get_with_rest(event);
        &bytes[..len]
    }

    /// The event's raw arguments followed by other bytes, and their length. A scan that takes several
    /// bytes at a time is faster if it can read past the end.
    #[inline(always)]
    pub fn get_with_rest(&mut self, event: EventId) -> (&[u8], usize) {
        let holds = |block: &OpenBlock| {
            (event.0.wrapping_sub(block.first_event) as usize) < block.raw_args.len()
        };
        if !self.open.last().is_some_and(holds) {
            let at = self.open.iter().rposition(holds);
            self.bring_to_front(at, event);
        }
        let block = &self.open[self.open.len() - 1];
        let own = &block.raw_args[(event.0 - block.first_event) as usize];
        (&block.bytes[own.start..], own.len())
    }

    /// `at` is the place of the event's block, if it is open.
    #[inline(never)]
    fn bring_to_front(&mut self, at: Option<usize>, event: EventId) {
        let blocks = &self.raw_args.blocks;
        let block = match at {
            Some(at) => self.open.remove(at),
            None => {
                OpenBlock::new(&blocks[blocks.partition_point(|it| it.first_event <= event.0) - 1])
            }
        };
        if self.open.len() == CACHED_BLOCKS {
            self.open.remove(0);
        }
        self.open.push(block);
    }
}

impl OpenBlock {
    fn new(block: &Block) -> Self {
        let bytes = lz4_flex::decompress_size_prepended(&block.compressed)
            .expect("a block holds what `seal` compressed");
        let (mut raw_args, mut at) = (Vec::with_capacity(BLOCK_BYTES / 16), 0);
        while at < bytes.len() {
            let mut len = 0;
            for (group, &byte) in bytes[at..].iter().enumerate() {
                len |= usize::from(byte & 0x7f) << (7 * group);
                at += 1;
                if byte < 0x80 {
                    break;
                }
            }
            raw_args.push(at..at + len);
            at += len;
        }
        OpenBlock { first_event: block.first_event, bytes, raw_args }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn raw_args_come_back_in_any_order() {
        for_seeds(50, |rng| {
            let mut writer = RawArgsWriter::default();
            let mut written = Vec::new();
            for _ in 0..60 {
                let len = rng.choice([0, 0, 5, 127, 128, 20_000]).unwrap();
                let raw_args = vec![rng.u8(..); len];
                written.push((writer.push(&raw_args), raw_args));
            }
            let raw_args = writer.finish();
            let mut reader = RawArgsReader::new(&raw_args);
            rng.shuffle(&mut written);
            for (event, raw_args) in written {
                assert_eq!(reader.get(event), raw_args);
            }
        });
    }
}
