//! Level of detail: reduces a row of any length to a number of bars bounded by the screen's width.

use crate::model::detail::LevelOfDetail;
use std::ops::Range;

use crate::model::forest::{Forest, FrameId, Row};
use crate::model::time::Window;

/// One frame, or several that are too thin to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    pub window: Window,
    /// The total duration of the bar's frames.
    pub covered: i64,
    /// The longest frame in the bar.
    pub frame: FrameId,
    /// The indexes of its first and last frames in the row.
    pub first: u32,
    pub last: u32,
}

impl Forest {
    /// The bars of one row, from left to right: at most two for each grain.
    pub fn bars(&self, row: u32, detail: LevelOfDetail) -> impl Iterator<Item = Bar> {
        let (row_number, row) = (row, self.row(row));
        let mut rest = row.touching(row.all(), detail.window);
        let mut was_crowded = false;
        std::iter::from_fn(move || {
            if detail.min_duration > 0 || rest.is_empty() {
                rest.start = row.first_at_least(rest.clone(), detail.min_duration)?;
            }
            // Where the last group was large the next will be, and scanning it would be wasted.
            let scanned = if was_crowded { None } else { scan_group(row, rest.clone(), detail) };
            let group = scanned.or_else(|| search_group(row, rest.clone(), detail))?;
            was_crowded = group.end - rest.start > SCANNED_FRAMES;
            let (first, last) = (rest.start as u32, group.end as u32 - 1);
            rest.start = group.end;
            Some(Bar {
                window: group.window,
                covered: group.covered,
                frame: FrameId::at(row_number, group.longest),
                first,
                last,
            })
        })
    }
}

/// For a bar of up to this many frames, a linear scan is faster than a search.
const SCANNED_FRAMES: usize = if cfg!(test) { 3 } else { 48 };

/// A run of adjacent frames that are drawn as one bar.
struct BarRun {
    window: Window,
    covered: i64,
    end: usize,
    longest: usize,
}

/// Finds the first group in `range` by a linear scan. Returns `None` if the scan ends before the
/// group is known to end.
#[inline]
fn scan_group(row: &Row, range: Range<usize>, detail: LevelOfDetail) -> Option<BarRun> {
    let (first, others) =
        row.frames.run(range.start..range.end.min(range.start + SCANNED_FRAMES)).split_first()?;
    let (grain_end, mut longest) = (detail.last_of_bucket(first.start), first.duration());
    let mut group = BarRun {
        window: first.window(),
        covered: longest,
        end: range.start + 1,
        longest: range.start,
    };
    for frame in others {
        if frame.start > grain_end || frame.duration() >= detail.bucket_width {
            return Some(group);
        }
        if frame.duration() > longest {
            (longest, group.longest) = (frame.duration(), group.end);
        }
        group.covered += frame.duration();
        (group.window.end, group.end) = (frame.end, group.end + 1);
    }
    None
}

/// Finds the first group in `range` by searching, in O(log n).
fn search_group(row: &Row, range: Range<usize>, detail: LevelOfDetail) -> Option<BarRun> {
    let (first, start) = (range.start, row.frames[range.start].start);
    let grain_end = detail.last_of_bucket(start);
    let mut end = row.first_after(first + 1..range.end, grain_end);
    // A wide frame gets its own bar. It extends past the grain, so only the last frame can be wide.
    if end - first > 1 && row.frames[end - 1].duration() >= detail.bucket_width {
        end -= 1;
    }
    Some(BarRun {
        window: Window { start, end: row.frames[end - 1].end },
        covered: row.covered(first..end),
        end,
        longest: row.longest(first..end)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_detail, random_trace, thread, window};

    fn naive_bars(forest: &Forest, row: u32, detail: LevelOfDetail) -> Vec<Bar> {
        let ids = forest.row(row).all().map(|index| FrameId::at(row, index));
        let ids: Vec<_> = ids.filter(|&id| forest[id].window().touches(detail.window)).collect();
        let thin = |id: FrameId| forest[id].duration() < detail.bucket_width;
        let bucket_width = |id: FrameId| forest[id].start.ticks().div_euclid(detail.bucket_width);
        let mut bars = Vec::new();
        for group in ids.chunk_by(|&a, &b| thin(a) && thin(b) && bucket_width(a) == bucket_width(b))
        {
            let long_enough = |&id: &FrameId| forest[id].duration() >= detail.min_duration;
            let Some(first) = group.iter().position(long_enough) else { continue };
            let group = &group[first..];
            bars.push(Bar {
                covered: group.iter().map(|&id| forest[id].duration()).sum(),
                first: group[0].index,
                last: group.last().unwrap().index,
                window: Window {
                    start: forest[group[0]].start,
                    end: forest[*group.last().unwrap()].end,
                },
                frame: *group.iter().rev().max_by_key(|&&id| forest[id].duration()).unwrap(),
            });
        }
        bars
    }

    #[test]
    fn bars_agree_with_grouping_every_frame() {
        for_seeds(500, |rng| {
            let trace = random_trace(rng);
            let detail = random_detail(rng);
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                for row in 0..forest.row_count() {
                    let bars: Vec<_> = forest.bars(row, detail).collect();
                    assert_eq!(bars, naive_bars(forest, row, detail));
                }
            }
        });
    }

    #[test]
    fn the_screen_bounds_the_number_of_bars() {
        let spans: Vec<_> = (0..20_000).map(|at| ("tick", at * 3, at * 3 + 2)).collect();
        let trace = thread(&spans);
        let bars = trace.tracks()[0].frames.bars(0, LevelOfDetail::new(window(0, 60_000), 100, 0));
        assert!((100..=200).contains(&bars.count()));
    }
}
