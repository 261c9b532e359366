//! Finds the last build in a log. Ninja appends each build with no mark between them, and counts
//! each one's times from zero. Now and then it compacts the log, which leaves the lines in no order.

use std::collections::HashSet;

use flamewalk_core::CompactSort;

pub(super) const NANOS_PER_MILLI: i64 = 1_000_000;
/// A step that waited for another starts at most this many milliseconds after it.
const HANDOVER: u32 = 100;

pub(super) struct Entry {
    /// Milliseconds since Ninja started.
    pub(super) start: u32,
    pub(super) end: u32,
    /// Version 5 has the time of the output, and later versions the time when the step started.
    /// A step that leaves its output alone, or copies a time to it, may have a far older one.
    pub(super) file_time: i64,
    pub(super) output: String,
    pub(super) hash: u64,
}

impl Entry {
    /// The earliest and latest wall-clock time at which the build can have started, if the file
    /// time is from within the step. A file time that is too old makes both too early.
    fn build_start(&self) -> Option<[i64; 2]> {
        const SECOND: i64 = 1000 * NANOS_PER_MILLI;
        let nanos = match self.file_time.checked_ilog10()? {
            // On Windows, Ninja counts tenths of a microsecond from about the year 2000.
            15 | 16 => self.file_time.checked_mul(100)?,
            17.. => self.file_time,
            _ => return None,
        };
        // Some file systems keep only even seconds.
        let slack = if nanos % SECOND == 0 { 2 * SECOND } else { SECOND / 20 };
        let [earliest, latest] =
            [self.end, self.start].map(|it| nanos - i64::from(it) * NANOS_PER_MILLI);
        Some([earliest, latest.saturating_add(slack)])
    }

    fn is_from_before(&self, build_start: Option<i64>) -> bool {
        self.build_start().zip(build_start).is_some_and(|([_, latest], start)| latest < start)
    }
}

/// Returns the lines of the last build, and the time when it started in nanoseconds since 1970.
pub(super) fn last_build(mut entries: Vec<Entry>, version: u32) -> (Vec<Entry>, Option<i64>) {
    let earliest = |entry: &Entry| entry.build_start().map(|it| it[0]);
    let mut outputs = HashSet::new();
    let distinct = entries.iter().rev().take_while(|it| outputs.insert(&*it.output)).count();
    // Within a build, lines come in the order in which their steps ended.
    let goes_back = |pair: &[Entry]| pair[1].end < pair[0].end;
    let newest = entries.iter().filter_map(earliest).max();
    let in_order = 1 + entries.windows(2).rev().take_while(|pair| !goes_back(pair)).count();
    // Compacting keeps one line for each output, and can put the newest lines anywhere.
    let is_newest = |it: &Entry| it.build_start().is_some() && !it.is_from_before(newest);
    let is_compacted =
        distinct == entries.len() && entries.iter().rev().skip(in_order).any(is_newest);
    if is_compacted {
        entries.retain(|it| !it.is_from_before(newest));
    } else {
        entries.drain(..entries.len() - in_order.min(distinct));
        let start = entries.last().and_then(earliest);
        let older = entries.iter().take_while(|it| it.is_from_before(start)).count();
        // If another step waited for one of these, they only left their outputs alone.
        let (old, new) = entries.split_at(older);
        let follows_old = |it: &Entry| {
            let ended = old.partition_point(|old| old.end <= it.start);
            ended > 0 && it.start - old[ended - 1].end <= HANDOVER
        };
        if !new.iter().any(follows_old) {
            entries.drain(..older);
        }
    }
    let since_1970 = entries.iter().filter(|it| it.file_time.checked_ilog10() >= Some(17));
    let start_of = |it: &Entry| {
        it.file_time - i64::from(if version == 5 { it.end } else { it.start }) * NANOS_PER_MILLI
    };
    let mut starts: Vec<i64> = since_1970.map(start_of).collect();
    starts.sort_compactly(Ord::cmp);
    // An output is written a little before its step ends, so a late estimate is best in version 5.
    let clock =
        starts.get(if version == 5 { starts.len() * 9 / 10 } else { starts.len() / 2 }).copied();
    (entries, clock)
}
