//! The estimate behind the time gate, beside SciPy and in simulation. The manual quotes the rates
//! that these tests print.

use flamewalk_engine::diff::statistics::{estimate, p_value};
use flamewalk_protocol::{Estimate, Verdict};

use crate::support::*;

#[test]
fn estimates_intervals_and_p_values_are_those_of_scipy() {
    let cases = read_json(&fixtures().join("statistics/scipy.expected.json"))["cases"].take();
    for case in cases.as_array().unwrap() {
        let values = ["before", "after"]
            .map(|side| serde_json::from_value::<Vec<i64>>(case[side].clone()).unwrap());
        let logs = values.clone().map(|mut it| {
            it.sort();
            Vec::from_iter(it.into_iter().map(|value| (value as f64).ln()))
        });
        let Estimate { log_ratio, log_interval: [low, high], .. } = estimate(values);
        let expected =
            [&case["log_ratio"], &case["log_interval"][0], &case["log_interval"][1], &case["p"]];
        for (own, expected) in
            [log_ratio, low, high, p_value([&logs[0], &logs[1]])].into_iter().zip(expected)
        {
            assert!((own / expected.as_f64().unwrap() - 1.0).abs() < 1e-6, "{own} in {case}");
        }
    }
}

pub(crate) fn normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// Interleaved runs. One in twenty takes 1.2 to 2 times as long, and the machine's speed drifts by
/// up to 5% from the first run to the last.
fn trial(random: &mut fastrand::Rng, percent: f64, noise: f64, runs: usize) -> Estimate {
    let (drift, mut values) = (0.1 * random.f64() - 0.05, [Vec::new(), Vec::new()]);
    for at in 0..2 * runs {
        let outlier = if random.u8(..20) == 0 { 1.2 + 0.8 * random.f64() } else { 1.0 };
        let speed = (1.0 + drift * at as f64 / (2 * runs) as f64) * (noise * normal(random)).exp();
        values[at % 2].push((1e9 * [1.0, 1.0 + percent / 100.0][at % 2] * speed * outlier) as i64);
    }
    estimate(values)
}

/// The share of trials with this verdict against a threshold of 5%.
fn rate(verdict: Verdict, percent: f64, noise: f64, runs: usize) -> f64 {
    const TRIALS: usize = 4000;
    let mut random = fastrand::Rng::with_seed(21);
    let count = (0..TRIALS)
        .filter(|_| trial(&mut random, percent, noise, runs).verdict(5.0) == verdict)
        .count();
    let rate = count as f64 / TRIALS as f64;
    println!("{percent}% slower, noise {noise}, {runs} runs: {verdict:?} in {:.1}%", 100.0 * rate);
    rate
}

#[test]
fn a_change_right_at_the_threshold_is_seldom_a_false_alarm() {
    for (noise, runs) in [(0.02, 4), (0.02, 10), (0.3, 10)] {
        assert!(rate(Verdict::Slower, 5.0, noise, runs) <= 0.05);
    }
}

#[test]
fn ten_runs_find_a_slowdown_of_twelve_percent_and_pass_no_change() {
    assert!(rate(Verdict::Slower, 12.0, 0.02, 10) >= 0.9);
    assert!(rate(Verdict::Ok, 12.0, 0.02, 10) == 0.0);
    assert!(rate(Verdict::Slower, 0.0, 0.02, 10) == 0.0);
    assert!(rate(Verdict::Ok, 0.0, 0.02, 10) >= 0.75);
}

#[test]
fn the_number_of_runs_that_is_asked_for_usually_settles_it() {
    let mut random = fastrand::Rng::with_seed(22);
    let mut asked = Vec::from_iter(
        (0..400).filter_map(|_| trial(&mut random, 10.0, 0.08, 10).runs_needed(5.0)),
    );
    asked.sort();
    assert!(rate(Verdict::Slower, 10.0, 0.08, 10) < 0.4);
    assert!(rate(Verdict::Slower, 10.0, 0.08, asked[asked.len() / 2] as usize) > 0.7);
}

#[test]
fn a_change_of_exactly_the_threshold_is_allowed() {
    let verdict = |after| estimate([vec![10_000_000; 5], vec![after; 5]]).verdict(5.0);
    assert_eq!([10_500_000, 10_500_001].map(verdict), [Verdict::Ok, Verdict::Slower]);
}
