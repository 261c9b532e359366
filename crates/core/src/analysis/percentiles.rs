//! Percentiles and histograms of durations.

/// Percentiles are by nearest rank, so each is a duration that really occurred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Percentiles {
    pub median: i64,
    pub p95: i64,
}

impl Percentiles {
    /// Reorders the durations, in O(n). `None` if there are none.
    pub fn of(durations: &mut [i64]) -> Option<Percentiles> {
        let count = durations.len() as u64;
        let rank = |percent: u64| ((count * percent).div_ceil(100) as usize).checked_sub(1);
        let (middle, high) = (rank(50)?, rank(95)?);
        let median = *durations.select_nth_unstable(middle).1;
        let p95 = *durations[middle..].select_nth_unstable(high - middle).1;
        Some(Percentiles { median, p95 })
    }
}

/// The durations from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bin {
    pub low: i64,
    pub high: i64,
    pub count: u32,
}

/// Makes up to `most` bins from the shortest duration to the longest. The bins are on a log scale,
/// because durations spread over orders of magnitude.
pub fn histogram(durations: &[i64], most: u32) -> Vec<Bin> {
    let (Some(&shortest), Some(&longest)) = (durations.iter().min(), durations.iter().max()) else {
        return Vec::new();
    };
    let first = shortest.max(1) as f64;
    let ratio = (longest as f64 + 1.0) / first;
    let edge = |bin: u32| (first * ratio.powf(f64::from(bin) / f64::from(most))) as i64;
    let mut lows = vec![shortest];
    lows.extend((1..most).map(edge).filter(|&low| shortest < low && low <= longest));
    lows.dedup();
    let highs = lows[1..].iter().map(|next| next - 1).chain([longest]);
    let mut bins: Vec<Bin> =
        lows.iter().zip(highs).map(|(&low, high)| Bin { low, high, count: 0 }).collect();
    for &duration in durations {
        bins[lows.partition_point(|&low| low <= duration) - 1].count += 1;
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn each_duration_is_counted_in_the_one_bin_that_spans_it() {
        for_seeds(300, |rng| {
            let (floor, reach) = (rng.choice([0, 1, 1 << 60]).unwrap(), 1 << rng.u32(..60));
            let durations: Vec<i64> =
                (0..rng.usize(1..40)).map(|_| floor + rng.i64(0..reach)).collect();
            let bins = histogram(&durations, 12);
            assert!(bins.len() <= 12);
            assert_eq!(bins.iter().map(|bin| bin.count as usize).sum::<usize>(), durations.len());
            for Bin { low, high, count } in bins {
                assert_eq!(
                    count as usize,
                    durations.iter().filter(|it| (low..=high).contains(it)).count()
                );
            }
        });
    }
}
