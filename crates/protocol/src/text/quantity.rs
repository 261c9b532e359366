//! Times and counts as people read and type them, the same on the page and the command line.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What a trace's axis counts. A count is never shown as a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unit {
    #[default]
    #[serde(rename = "ns")]
    Nanoseconds,
    #[serde(rename = "steps")]
    Steps,
    #[serde(rename = "samples")]
    Samples,
    #[serde(rename = "bytes")]
    Bytes,
    #[serde(rename = "cost")]
    Cost,
    #[serde(rename = "events")]
    Events,
}

/// Each unit of time, with its size in nanoseconds as a power of ten.
const TIME_UNITS: [(&str, u32); 4] = [("s", 9), ("ms", 6), ("µs", 3), ("ns", 0)];

impl Unit {
    pub fn is_time(self) -> bool {
        self == Unit::Nanoseconds
    }

    /// False for steps and for a planner's costs, which are the same in every run.
    pub fn varies_between_runs(self) -> bool {
        !matches!(self, Unit::Steps | Unit::Cost)
    }

    /// Whether the unit measures something. Steps do not: they only give a tree its shape.
    pub fn is_measure(self) -> bool {
        self != Unit::Steps
    }

    pub fn symbol(self) -> &'static str {
        ["ns", "steps", "samples", "bytes", "cost", "events"][self as usize]
    }

    /// What the unit counts, such as `time` or `bytes`.
    pub fn noun(self) -> &'static str {
        if self.is_time() { "time" } else { self.symbol() }
    }

    /// Formats a time to three significant digits, and a count exactly: `3.27 ms`, `12 steps`.
    pub fn brief(self, ticks: i64) -> String {
        if !self.is_time() {
            return self.exact(ticks);
        }
        let last_digit =
            10i64.pow(ticks.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(2).min(9));
        self.exact(ticks.saturating_add(last_digit / 2 * ticks.signum()) / last_digit * last_digit)
    }

    /// Formats a position on the axis: `3.27 ms`, `step 12`.
    pub fn position(self, ticks: i64) -> String {
        if self.is_measure() {
            self.brief(ticks)
        } else {
            format!("step {}", grouped(ticks.unsigned_abs()))
        }
    }

    /// Formats a value with every digit: `3.271004 ms`.
    pub fn exact(self, ticks: i64) -> String {
        if !self.is_time() {
            return counted(
                ticks.unsigned_abs(),
                self.symbol().trim_end_matches('s'),
                self.symbol(),
            );
        }
        let precision =
            (0..=9).map(|power| 10i64.pow(power)).take_while(|step| ticks % step == 0).last();
        self.on_axis(ticks, ticks, precision.unwrap_or(1))
    }

    /// Formats an axis label. `reach`, the axis's largest value, picks the unit, and `precision`
    /// picks the number of decimals, so all labels of one axis look alike.
    pub fn on_axis(self, ticks: i64, reach: i64, precision: i64) -> String {
        let (sign, ticks) = (if ticks < 0 { "-" } else { "" }, ticks.unsigned_abs());
        if !self.is_time() {
            return format!("{sign}{}", grouped(ticks));
        }
        let fits = |&(_, power): &(&str, u32)| reach.unsigned_abs() >= 10u64.pow(power);
        let (symbol, power) = TIME_UNITS.into_iter().find(fits).unwrap_or(("ns", 0));
        let (whole, fraction) = (grouped(ticks / 10u64.pow(power)), ticks % 10u64.pow(power));
        match power.saturating_sub(precision.max(1).ilog10()) as usize {
            0 => format!("{sign}{whole} {symbol}"),
            decimals => {
                let fraction = format!("{fraction:0width$}", width = power as usize);
                format!("{sign}{whole}.{} {symbol}", &fraction[..decimals])
            }
        }
    }
}

/// Formats a number with thousands separators: `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Formats a count with its noun: `1 frame`, `1,024 frames`.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// A time or count as it was typed: `1.5ms`, or a bare number in the trace's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    ticks: i64,
    is_time: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AmountError {
    #[error(
        "write a bare number in the trace's unit, or a time with ns, us, ms or s, such as 1.5ms"
    )]
    Malformed,
    #[error("that is more than any trace can span")]
    TooLarge,
    #[error("this trace holds no times; give a bare number")]
    NoTimes,
}

impl Amount {
    pub fn in_unit(self, unit: Unit) -> Result<i64, AmountError> {
        if self.is_time && !unit.is_time() { Err(AmountError::NoTimes) } else { Ok(self.ticks) }
    }
}

impl FromStr for Amount {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Amount, AmountError> {
        let text = text.trim();
        let (number, symbol) = text
            .split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let power = match symbol.trim() {
            "" => 0,
            "us" | "μs" => 3,
            symbol => {
                TIME_UNITS.iter().find(|unit| unit.0 == symbol).ok_or(AmountError::Malformed)?.1
                    as usize
            }
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || whole.len() + fraction.len() == 0 {
            return Err(AmountError::Malformed);
        }
        // Parse one extra digit, for rounding.
        let tenths: i128 = format!("{whole}{fraction:0<width$.width$}", width = power + 1)
            .parse()
            .map_err(|_| AmountError::TooLarge)?;
        let ticks =
            (tenths.saturating_add(5) / 10).try_into().map_err(|_| AmountError::TooLarge)?;
        Ok(Amount { ticks, is_time: !symbol.is_empty() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_written_briefly_or_exactly() {
        for (ticks, brief, exact) in [
            (0, "0 ns", "0 ns"),
            (999, "999 ns", "999 ns"),
            (3_271_004, "3.27 ms", "3.271004 ms"),
            (999_600, "1 ms", "999.6 µs"),
            (24_800_000, "24.8 ms", "24.8 ms"),
            (7_200_400_000_000, "7,200 s", "7,200.4 s"),
        ] {
            assert_eq!(
                (&*Unit::Nanoseconds.brief(ticks), &*Unit::Nanoseconds.exact(ticks)),
                (brief, exact)
            );
        }
        assert_eq!([1, 13_250].map(|steps| Unit::Steps.brief(steps)), ["1 step", "13,250 steps"]);
        assert_eq!(Unit::Nanoseconds.on_axis(500_000, 2_000_000, 50_000), "0.50 ms");
    }

    #[test]
    fn amounts_are_read_without_floating_point() {
        let read = |text: &str, unit| text.parse::<Amount>()?.in_unit(unit);
        for (text, expected) in [
            ("1.5ms", Ok(1_500_000)),
            ("2 us", Ok(2_000)),
            ("1760000000.000000001s", Ok(1_760_000_000_000_000_001)),
            (".0005µs", Ok(1)),
            ("42", Ok(42)),
            ("ms", Err(AmountError::Malformed)),
            ("1.2.3", Err(AmountError::Malformed)),
            ("5min", Err(AmountError::Malformed)),
            ("99999999999s", Err(AmountError::TooLarge)),
        ] {
            assert_eq!(read(text, Unit::Nanoseconds), expected, "{text}");
        }
        assert_eq!(
            (read("7", Unit::Steps), read("7ns", Unit::Steps)),
            (Ok(7), Err(AmountError::NoTimes))
        );
    }
}
