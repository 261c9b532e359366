//! Whether spans could be the frames of one call stack.

use std::cmp::Reverse;

use crate::model::time::{Time, Window};
use crate::sort::CompactSort;

/// True unless two of the spans partly overlap. Spans that only touch do not overlap.
pub fn spans_nest(spans: impl IntoIterator<Item = Window>) -> bool {
    let mut spans: Vec<Window> = spans.into_iter().collect();
    spans.sort_compactly_by_key(|span| (span.start, Reverse(span.end)));
    let mut open_ends: Vec<Time> = Vec::new();
    spans.iter().all(|span| {
        while open_ends.pop_if(|end| *end <= span.start).is_some() {}
        let fits = open_ends.last().is_none_or(|&end| span.end <= end);
        open_ends.push(span.end);
        fits
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, window};

    #[test]
    fn agrees_with_comparing_every_pair() {
        let mut verdicts = [0, 0];
        for_seeds(2000, |rng| {
            let starts: Vec<i64> = (0..rng.usize(0..7)).map(|_| rng.i64(0..12)).collect();
            let spans: Vec<_> = starts.iter().map(|&at| window(at, at + rng.i64(0..7))).collect();
            let crosses =
                |a: &Window, b: &Window| a.start < b.start && b.start < a.end && a.end < b.end;
            let expected = !spans.iter().any(|a| spans.iter().any(|b| crosses(a, b)));
            assert_eq!(spans_nest(spans), expected);
            verdicts[usize::from(expected)] += 1;
        });
        assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
    }
}
