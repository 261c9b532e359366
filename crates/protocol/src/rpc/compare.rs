//! What changed from one run to another. Every two-element array here is `[before, after]`.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::functions::Sum;
use crate::frame::{FrameHandle, Function, Origin, Outcome};
use crate::text::quantity::{Unit, grouped};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    VariantArray,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Change {
    /// From applied to declined.
    Regressed,
    Improved,
    /// Any other change of outcome.
    Rekinded,
    /// The outcome is the same, but the arguments differ.
    Reargued,
    Added,
    Removed,
    /// Among repeated runs, it is applied more often in one than in another of the same side.
    Unstable,
}

variants!(Change, word);

/// A summary of a comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiffSummary {
    /// The number of changes of each class, in the order of [`Change::ALL`].
    pub changes: [u64; Change::ALL.len()],
    /// How many of the changes mean that something is no longer applied, or is applied less often.
    pub lost: u64,
    pub unchanged: u64,
    /// `None` if the runs have no measurements, as on an axis of steps.
    pub times: Option<RunTimes>,
    pub divergence: Option<Divergence>,
    /// Caveats that the user should read before trusting the comparison.
    pub notes: Vec<String>,
}

/// The first rule at which two runs rewrite a plan or a program differently.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    pub rule: String,
    /// The plan or the function that it rewrote, if the trace has several.
    pub subject: Option<String>,
    /// The rule's frame in each run in which it changed the text.
    pub frames: [Option<FrameHandle>; 2],
    /// The texts were different before any rule ran.
    pub inputs_differ: bool,
}

impl Divergence {
    pub fn explanation(&self) -> String {
        let what = match self.frames {
            [Some(_), None] => "It changed something only in the earlier run.",
            [None, _] => "It changed something only in the later run.",
            _ => "It gave different results from the same text.",
        };
        what.to_owned()
            + if self.inputs_differ { " The runs also started from different texts." } else { "" }
    }
}

/// How long each run took or, for a profile with no clock, its summed weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunTimes {
    pub sides: [i64; 2],
    pub unit: Unit,
    pub is_wall_time: bool,
}

impl RunTimes {
    /// A heading, such as `Wall time` or `Total samples`.
    pub fn title(self) -> String {
        format!("{} {}", if self.is_wall_time { "Wall" } else { "Total" }, self.unit.noun())
    }

    /// The change as text, such as `48 → 61.4 ms (+28%)`.
    pub fn text(self) -> String {
        let percent = percent_change(self.sides).map(|it| format!(" ({it})"));
        self.unit.moved(self.sides) + &percent.unwrap_or_default()
    }
}

/// A changed decision, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeLine {
    pub change: Change,
    pub is_lost: bool,
    pub name: String,
    /// What distinguishes this decision from others with the same name.
    pub subject: Option<String>,
    /// The decision's location in the optimized program if known, or else its path in the trace.
    pub place: String,
    /// The change as text, such as `applied → declined: too costly`.
    pub what: String,
    /// If the change has been accepted, the reason that was given.
    pub accepted: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub count: u64,
    pub total: i64,
    /// `None` on overflow tracks.
    #[serde(rename = "self")]
    pub self_time: Option<i64>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    #[default]
    #[strum(serialize = "self")]
    SelfTime,
    Total,
    Count,
}

variants!(Measure, word);

impl Measure {
    /// Whether the measure is meaningful for this origin. Sampled frames have no call count.
    pub fn suits(self, origin: Origin) -> bool {
        self != Measure::Count || origin.has_calls()
    }
}

/// The statistics of a name or stack in both runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatsDelta {
    /// `None` for a run in which it is absent.
    pub sides: [Option<Stats>; 2],
    /// Set for a name whose calls were timed in both runs.
    pub per_call: Option<PerCall>,
}

/// How the calls of a name changed, judged by how much they vary within each run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PerCall {
    Slower,
    Faster,
    /// Any change is small, or no greater than the spread of the calls.
    Steady,
    TooFew,
}

impl StatsDelta {
    pub fn of(self, measure: Measure) -> [i64; 2] {
        self.sides.map(Option::unwrap_or_default).map(|figures| match measure {
            Measure::SelfTime => figures.self_time.unwrap_or(0),
            Measure::Total => figures.total,
            Measure::Count => figures.count as i64,
        })
    }

    pub fn change(self, measure: Measure) -> i64 {
        let [before, after] = self.of(measure);
        after.saturating_sub(before)
    }

    /// A sort key: the absolute change in `measure`, with the other measures as tie-breakers.
    pub fn size(self, measure: Measure) -> [u64; 4] {
        let [a, b, c] = Measure::ALL;
        [measure, a, b, c].map(|it| self.change(it).unsigned_abs())
    }

    /// The change as text, such as `12 → 14`.
    pub fn text(self, measure: Measure, unit: Unit) -> String {
        let sides = self.of(measure);
        if measure == Measure::Count {
            sides.map(|count| grouped(count as u64)).join(" → ")
        } else {
            unit.moved(sides)
        }
    }

    /// A short explanation of why the total changed, such as `called more often`.
    pub fn cause(self, origin: Origin) -> Option<String> {
        let [before, after] = match self.sides {
            [Some(_), Some(_)] if !origin.has_calls() => return None,
            [Some(before), Some(after)] => [before, after],
            [before, _] => return Some(if before.is_some() { "gone" } else { "new" }.to_owned()),
        };
        let calls = (before.count != after.count).then_some(if after.count > before.count {
            "called more often"
        } else {
            "called less often"
        });
        let means = DiffColor::between([before, after].map(|it| it.total / it.count.max(1) as i64));
        let per_call = match self.per_call.filter(|_| means != DiffColor::Same) {
            Some(PerCall::Slower) => Some("slower per call"),
            Some(PerCall::Faster) => Some("faster per call"),
            Some(PerCall::Steady) => Some("within the spread of its calls"),
            Some(PerCall::TooFew) => Some("too few calls to tell"),
            None => None,
        };
        let words: Vec<&str> = calls.into_iter().chain(per_call).collect();
        (!words.is_empty()).then(|| words.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NameChange {
    /// A counter that differs between the runs is replaced by a star, as in `Step#*`.
    pub function: Function,
    pub delta: StatsDelta,
    /// Each argument that was added up, with its sum in each run.
    pub sums: Vec<(String, [Sum; 2])>,
}

impl NameChange {
    /// The sums, to follow the name: `  rows 10 → 25`.
    pub fn sums_text(&self) -> String {
        self.sums
            .iter()
            .map(|(key, [before, after])| format!("  {key} {} → {}", before.brief(), after.brief()))
            .collect()
    }

    /// Like [`StatsDelta::text`], but gives a dash if the measure does not apply to the function.
    pub fn text(&self, measure: Measure, unit: Unit) -> String {
        if measure.suits(self.function.origin) {
            self.delta.text(measure, unit)
        } else {
            "-".to_owned()
        }
    }

    pub fn cause(&self) -> Option<String> {
        self.delta.cause(self.function.origin)
    }
}

/// The colour of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum DiffColor {
    Same,
    Worse,
    MuchWorse,
    Better,
    MuchBetter,
    /// The item is in only one run, or its change is neither better nor worse.
    Other,
}

variants!(DiffColor);

impl DiffColor {
    /// Durations differ if one is at least 1.1 times the other, and differ much from 1.5 times.
    pub fn between([before, after]: [i64; 2]) -> DiffColor {
        let ratio = before.max(after) as f64 / before.min(after) as f64;
        match (ratio, after > before) {
            (1.5.., true) => DiffColor::MuchWorse,
            (1.1.., true) => DiffColor::Worse,
            (1.5.., false) => DiffColor::MuchBetter,
            (1.1.., false) => DiffColor::Better,
            _ => DiffColor::Same,
        }
    }
}

/// A frame compared with its partner, the corresponding frame in the other run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameDiff {
    pub frames: [Option<DiffSide>; 2],
    /// The frame's entry in the list of changes, if it has one.
    pub change: Option<ChangeLine>,
    /// The arguments that differ, with their value in each run, or `None` where absent.
    pub arguments: Vec<(String, [Option<String>; 2])>,
    /// The names and durations of a few enclosing frames, outermost first.
    pub around: Vec<(String, [i64; 2])>,
    /// The largest change nearby: the name of an enclosing frame, the name whose self time changed
    /// most inside that frame, and that self time in each run.
    pub largest: Option<(String, String, [i64; 2])>,
    /// The statistics of all frames with this frame's name.
    pub name_totals: Option<StatsDelta>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffSide {
    pub handle: FrameHandle,
    pub start: i64,
    pub duration: i64,
    pub self_time: i64,
    pub outcome: Option<Outcome>,
}

impl Unit {
    /// Formats a before and an after value, such as `48 → 61.4 ms`.
    pub fn moved(self, sides: [i64; 2]) -> String {
        let [before, after] = sides.map(|ticks| self.brief(ticks));
        match before.split_once(' ') {
            Some((number, symbol))
                if sides[0] == 0 || !self.is_time() || after.ends_with(&format!(" {symbol}")) =>
            {
                format!("{number} → {after}")
            }
            _ => format!("{before} → {after}"),
        }
    }

    /// Formats a difference with its sign, such as `+6.9 ms`.
    pub fn signed(self, ticks: i64) -> String {
        format!("{}{}", if ticks < 0 { "−" } else { "+" }, self.brief(ticks.saturating_abs()))
    }
}

/// Formats a relative change, such as `+28%`. Returns `None` if `before` is 0 or nothing changed.
pub fn percent_change([before, after]: [i64; 2]) -> Option<String> {
    let tenths = (u128::from(after.abs_diff(before)) * 2000)
        .checked_div(before.unsigned_abs().into())?
        .div_ceil(2);
    let sign = if after < before { "−" } else { "+" };
    (before != after).then(|| match u64::try_from(tenths).unwrap_or(u64::MAX) {
        tenths @ ..100 => format!("{sign}{}.{}%", tenths / 10, tenths % 10),
        tenths => format!("{sign}{}%", grouped(tenths.saturating_add(5) / 10)),
    })
}
