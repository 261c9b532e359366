//! The top-level keys in which PyTorch and clang give the wall-clock time of their timestamp 0.

use crate::common::json::thousandths;

type ReadNanoseconds = fn(number: &[u8]) -> Option<i64>;

pub(super) fn clock_reader(key: &[u8]) -> Option<ReadNanoseconds> {
    match key {
        b"baseTimeNanoseconds" => Some(whole_part),
        b"beginningOfTime" => Some(thousandths),
        _ => None,
    }
}

/// Also accepts a float, since a tool that rewrote the file may have turned the integer into one.
fn whole_part(number: &[u8]) -> Option<i64> {
    let number = str::from_utf8(number).ok()?;
    let float =
        || number.parse::<f64>().ok().filter(|it| it.abs() < i64::MAX as f64).map(|it| it as i64);
    number.strip_suffix(".0").unwrap_or(number).parse().ok().or_else(float)
}
