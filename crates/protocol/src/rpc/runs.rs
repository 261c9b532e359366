//! A comparison of repeated runs. Every two-element array here is `[before, after]`.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::compare::ChangeLine;
use crate::frame::Function;
use crate::text::quantity::{Unit, grouped};

/// With fewer runs a side, even the whole range of the differences is no 95% interval.
pub const MIN_RUNS: usize = 4;
pub const MAX_RUNS: usize = 1000;
/// The slowdown, in percent, that a verdict is about if the user names none.
pub const DEFAULT_THRESHOLD: f64 = 5.0;

/// What is timed in each run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    /// A name or a family, such as `Step#*`. With `None`, the whole run is timed.
    pub name: Option<String>,
    /// How many of the name's first occurrences on each track are skipped.
    pub warm_up: usize,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Slower,
    Ok,
    Inconclusive,
}

variants!(Verdict, word);

/// One figure in every run, and how it changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub values: [Vec<i64>; 2],
    pub medians: [i64; 2],
    /// The logarithm of after over before, and the ends of its 95% interval.
    pub log_ratio: f64,
    pub log_interval: [f64; 2],
}

fn percent(log_ratio: f64) -> f64 {
    100.0 * log_ratio.exp_m1()
}

/// `+8.2%`
pub fn signed_percent(percent: f64) -> String {
    let sign = if percent < 0.0 { "−" } else { "+" };
    match percent.abs() {
        size @ ..99.95 => format!("{sign}{size:.1}%"),
        size => format!("{sign}{}%", grouped(size.round() as u64)),
    }
}

impl Estimate {
    pub fn runs(&self) -> [usize; 2] {
        self.values.each_ref().map(Vec::len)
    }

    /// The change and its interval, in percent. `None` for what the earlier runs did not have.
    pub fn percents(&self) -> Option<(f64, [f64; 2])> {
        (self.medians[0] > 0).then(|| (percent(self.log_ratio), self.log_interval.map(percent)))
    }

    /// The change, such as `+8.2%` or `new`, and its interval, such as `+6.0% to +9.9%`.
    pub fn texts(&self) -> [String; 2] {
        match self.percents() {
            None => ["new".to_owned(), String::new()],
            Some(_) if self.medians[1] == 0 => ["gone".to_owned(), String::new()],
            Some((change, interval)) => {
                [signed_percent(change), interval.map(signed_percent).join(" to ")]
            }
        }
    }

    /// `threshold` is in percent.
    pub fn verdict(&self, threshold: f64) -> Verdict {
        // Rounding must not put a change of exactly the threshold above it.
        const ROUNDING: f64 = 1e-12;
        match self.log_interval.map(|it| it - (threshold / 100.0).ln_1p() - ROUNDING) {
            [low, _] if low > 0.0 => Verdict::Slower,
            [_, high] if high <= 0.0 => Verdict::Ok,
            _ => Verdict::Inconclusive,
        }
    }

    /// About how many runs a side would settle the verdict. `None` if it is settled.
    pub fn runs_needed(&self, threshold: f64) -> Option<u64> {
        // An interval that only just fits would settle it half the time. This makes it four in five.
        const MARGIN: f64 = 2.0;
        let ([low, high], [before, after]) = (self.log_interval, self.runs());
        let limit = (threshold / 100.0).ln_1p();
        // An estimate that falls near the threshold by chance must not ask for endless runs.
        let distance = (self.log_ratio - limit).abs().max(limit / 2.0).max(0.005);
        let reach =
            if self.log_ratio > limit { self.log_ratio - low } else { high - self.log_ratio };
        let runs = 2.0 * (before * after) as f64 / (before + after) as f64;
        let needed = MARGIN * runs * (reach.max((high - low) / 2.0) / distance).powi(2);
        (self.verdict(threshold) == Verdict::Inconclusive)
            .then(|| (needed.ceil() as u64).max(before.min(after) as u64 + 1))
    }

    /// Why the verdict is what it is, in whole sentences.
    pub fn explanation(&self, threshold: f64) -> String {
        let side = if self.verdict(threshold) == Verdict::Slower { "above" } else { "below" };
        let Some(runs) = self.runs_needed(threshold) else {
            return format!("The whole interval is {side} the threshold of {threshold}%.");
        };
        let advice =
            if runs > MAX_RUNS as u64 { " Reduce the noise, or raise the threshold." } else { "" };
        format!(
            "The interval holds the threshold of {threshold}%. About {} runs a side would settle it.{advice}",
            grouped(runs)
        )
    }
}

/// What the page shows of repeated runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunsSummary {
    pub runs: [Vec<Run>; 2],
    pub unit: Unit,
    /// What `time` measures, such as `Wall time`.
    pub title: String,
    pub time: Estimate,
    /// The self time of the names whose change is real, those that explain the most time first.
    pub moved: Vec<(Function, Estimate)>,
    /// The same for the heaviest of the other names.
    pub others: Vec<(Function, Estimate)>,
    /// How many names there are, and how many of them moved. Both lists above may be cut short.
    pub name_count: u64,
    pub moved_count: u64,
    pub decisions: Vec<ChangeLine>,
    pub decision_count: u64,
    pub notes: Vec<String>,
    pub markdown: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub name: String,
    /// Indexes into the layout's tracks.
    pub tracks: Vec<u32>,
    pub span: (i64, i64),
}
