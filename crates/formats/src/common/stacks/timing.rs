//! How long each sample of a thread lasts.

use flamewalk_core::Time;

use super::{Sample, Stack};

/// The interval of a profile that neither states nor shows one: most samplers run at 1 kHz.
pub(crate) const DEFAULT_INTERVAL: i64 = 1_000_000;

#[derive(Clone, Copy)]
pub(crate) enum SampleTiming {
    /// A sample lasts until the next one, since the thread is sampled even when idle. The last
    /// sample lasts until `end`, or else for the average interval.
    Continuous { end: Option<Time> },
    /// Samples are taken at this interval, and a weight is a number of intervals. A sample lasts
    /// until the next one, unless the gap is many intervals: then the thread was not being sampled.
    Every(i64),
    /// A sample lasts for its weight, in nanoseconds. If it starts at most `jitter` after the
    /// previous sample ends, it is moved back to that end, so that their frames join.
    Measured { jitter: i64 },
    /// A sample is as wide as its weight. Times only give the order.
    Counted,
}

/// Each stack lasts from its time until the next entry's. Times never decrease, and the
/// last stack is empty.
pub(super) type Changes = Vec<(Time, Stack)>;

pub(super) fn continuous(samples: &[Sample], end: Option<Time>) -> Changes {
    let (Some(first), Some(last)) = (samples.first(), samples.last()) else { return Vec::new() };
    let average = (last.time - first.time).checked_div(samples.len() as i64 - 1);
    let end = end
        .filter(|&end| end >= last.time)
        .unwrap_or(last.time + average.unwrap_or(DEFAULT_INTERVAL));
    samples.iter().map(|sample| (sample.time, sample.stack)).chain([(end, Stack::EMPTY)]).collect()
}

pub(super) fn every(samples: &[Sample], interval: i64) -> Changes {
    /// A delay of more than this many usual gaps means that the thread was not being sampled.
    const LATE: i64 = 4;
    let gaps = samples.windows(2).map(|pair| pair[1].time - pair[0].time);
    // A busy sampler falls behind its rate, so allow up to twice the interval. Longer gaps mean
    // that the thread seldom runs.
    let usual_gap = median(gaps).unwrap_or(0).clamp(interval, interval.saturating_mul(2));
    let intervals = |count: f64| (count * interval as f64).round() as i64;
    let mut changes = Vec::with_capacity(samples.len() + 1);
    let mut start = samples.first().map_or(Time::default(), |first| first.time);
    for (at, sample) in samples.iter().enumerate() {
        changes.push((start, sample.stack));
        let end = start + intervals(sample.weight);
        let Some(next) = samples.get(at + 1) else {
            changes.push((end, Stack::EMPTY));
            break;
        };
        // samply merges a run of identical samples into one, which has the time of the last.
        let next_start = (next.time + intervals(1.0 - next.weight).min(0)).max(end.min(next.time));
        if next_start - end > usual_gap.saturating_mul(LATE) {
            changes.push((end, Stack::EMPTY));
        }
        let is_timed_by_clock = sample.weight == 1.0 && start <= sample.time;
        start = if is_timed_by_clock { next_start } else { next_start.max(end) };
    }
    changes
}

pub(super) fn measured(samples: &[Sample], jitter: i64) -> Changes {
    let mut changes = Vec::with_capacity(samples.len() + 1);
    for sample in samples {
        let start = match changes.last() {
            Some(&(end, _)) if sample.time - end <= jitter => {
                changes.pop();
                end
            }
            _ => sample.time,
        };
        changes.push((start, sample.stack));
        changes.push((start + sample.weight.round() as i64, Stack::EMPTY));
    }
    changes
}

/// For an even number of values, returns the lower of the middle two.
pub(crate) fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<i64> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}
