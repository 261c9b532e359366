//! Robust estimates and tests of a change between two samples of times.
//!
//! All work on logarithms, since noise in a time is a factor and a change is wanted as a ratio.

use flamewalk_core::CompactSort;
use flamewalk_protocol::Estimate;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The chance of a false finding that intervals and tests allow.
const ALPHA: f64 = 0.05;

/// The sorted logarithms. A time of nothing counts as one tick.
pub(super) fn logs(values: &[i64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_compactly(Ord::cmp);
    values.into_iter().map(|it| (it.max(1) as f64).ln()).collect()
}

pub(super) fn median(values: &[i64]) -> i64 {
    let mut values = values.to_vec();
    values.sort_compactly(Ord::cmp);
    values.get(values.len() / 2).map_or(0, |upper| values[(values.len() - 1) / 2].midpoint(*upper))
}

/// The Hodges–Lehmann estimate, which is the median of the differences between every later and
/// every earlier run, with the interval that inverts the Mann–Whitney test. No side may be empty.
pub fn estimate(values: [Vec<i64>; 2]) -> Estimate {
    let [before, after] = values.each_ref().map(|it| logs(it));
    let mut differences =
        Vec::from_iter(after.iter().flat_map(|a| before.iter().map(move |b| a - b)));
    differences.sort_compactly(f64::total_cmp);
    let (pairs, runs) = (differences.len(), (before.len() + after.len()) as f64);
    let deviation = (pairs as f64 * (runs + 1.0) / 12.0).sqrt();
    let z = Normal::standard().inverse_cdf(1.0 - ALPHA / 2.0);
    let rank = ((pairs as f64 / 2.0 - z * deviation + 0.5) as usize).max(1);
    Estimate {
        medians: values.each_ref().map(|it| median(it)),
        values,
        log_ratio: differences[(pairs - 1) / 2].midpoint(differences[pairs / 2]),
        log_interval: [differences[rank - 1], differences[pairs - rank]],
    }
}

/// The mean of sorted values without `cut` at each end, its squared standard error, and its degrees
/// of freedom.
fn trimmed_mean(sorted: &[f64], cut: usize) -> [f64; 3] {
    let kept = &sorted[cut..sorted.len() - cut];
    let winsorized = sorted.iter().map(|it| it.clamp(kept[0], kept[kept.len() - 1]) - kept[0]);
    let (centre, count) =
        (winsorized.clone().sum::<f64>() / sorted.len() as f64, kept.len() as f64);
    let squares: f64 = winsorized.map(|it| (it - centre).powi(2)).sum();
    let mean = kept[0] + kept.iter().map(|it| it - kept[0]).sum::<f64>() / count;
    [mean, squares / (count * (count - 1.0)), count - 1.0]
}

/// The two-sided p-value of Yuen's test on sorted values, at least two a side. A rank test would not
/// do, since its least p-value on ten runs could never survive a correction for thousands of names.
pub fn p_value(sides: [&[f64]; 2]) -> f64 {
    let test = |part: usize| {
        let [[before, before_error, before_freedom], [after, after_error, after_freedom]] =
            sides.map(|it| trimmed_mean(it, it.len() / part));
        let error = before_error + after_error;
        let freedom = error.powi(2)
            / (before_error.powi(2) / before_freedom + after_error.powi(2) / after_freedom);
        Some(
            2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf((after - before).abs() / error.sqrt()),
        )
    };
    // Trimming a fifth can leave whole counts, such as samples, with no spread at all.
    test(5).or_else(|| test(usize::MAX)).unwrap_or(f64::from(sides[0][0] == sides[1][0]))
}

/// Which p-values are significant by Holm's method, which corrects for how many there are.
pub(super) fn significant(p_values: &[f64]) -> Vec<bool> {
    let (mut order, mut found) = (Vec::from_iter(0..p_values.len()), vec![false; p_values.len()]);
    order.sort_compactly(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let passes =
        |&(rank, &at): &(usize, &usize)| p_values[at] * (p_values.len() - rank) as f64 <= ALPHA;
    order.iter().enumerate().take_while(passes).for_each(|(_, &at)| found[at] = true);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_stops_at_the_first_that_fails() {
        assert_eq!(significant(&[0.04, 0.001, 0.03, 0.015]), [false, true, false, true]);
    }

    #[test]
    fn values_with_no_spread_differ_only_if_they_are_different() {
        let p = |before: &[i64], after: &[i64]| p_value([&logs(before), &logs(after)]);
        assert_eq!([p(&[7; 5], &[7; 6]), p(&[7; 5], &[8; 6])], [1.0, 0.0]);
        assert!(p(&[7, 7, 7, 7, 8], &[7, 8, 8, 8, 8]) > 0.05);
    }
}
