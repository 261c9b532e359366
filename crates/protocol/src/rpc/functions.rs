//! The Functions table: the figures of each name, or of each group of frames.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::scene::BarStyle;
use crate::field::Field;
use crate::frame::{Function, Origin};
use crate::text::quantity::{Unit, grouped};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableQuery {
    /// Each field makes one level of the tree. No field means [`Field::Label`].
    pub group_by: Vec<Field>,
    /// The keys of the arguments to add up.
    pub sums: Vec<String>,
    pub sort: Sort,
}

impl TableQuery {
    /// The most fields to group by, and the most arguments to add up.
    pub const MAX_FIELDS: usize = 8;

    pub fn fields(&self) -> &[Field] {
        if self.group_by.is_empty() { &[Field::Label] } else { &self.group_by }
    }

    /// Whether the rows are anything but one for each name.
    pub fn is_grouped(&self) -> bool {
        self.fields() != [Field::Label]
    }

    /// The headings of the fields in CSV and JSON.
    pub fn field_words(&self) -> Vec<String> {
        match self.is_grouped() {
            true => self.group_by.iter().map(Field::to_string).collect(),
            false => vec![Field::Name.to_string()],
        }
    }
}

/// Which rows of a table with several levels show their children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowFolds {
    pub are_open: bool,
    /// The rows for which the opposite holds.
    pub exceptions: Vec<Function>,
}

impl RowFolds {
    pub fn set_open(&mut self, row: &Function, is_open: bool) {
        self.exceptions.retain(|it| !it.is_same_as(row));
        self.exceptions.extend((is_open != self.are_open).then(|| row.clone()));
    }
}

/// The sum of an argument's values. It is exact if they are all whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sum {
    /// No frame has a number under the key.
    Nothing,
    Whole(i128),
    Real(f64),
}

impl Sum {
    pub fn to_f64(self) -> f64 {
        match self {
            Sum::Nothing => 0.0,
            Sum::Whole(sum) => sum as f64,
            Sum::Real(sum) => sum,
        }
    }

    pub fn plus(self, other: Sum) -> Sum {
        match (self, other) {
            (Sum::Nothing, sum) | (sum, Sum::Nothing) => sum,
            (Sum::Whole(one), Sum::Whole(other)) => Sum::Whole(one + other),
            _ => Sum::Real(self.to_f64() + other.to_f64()),
        }
    }

    /// The sum for a table's cell: `1,024`, `0.25`, `3.142e15`.
    pub fn brief(self) -> String {
        let (value, size) = (self.to_f64(), self.to_f64().abs());
        match self {
            Sum::Nothing => "-".to_owned(),
            _ if size >= 1e12 || size < 1e-3 && size > 0.0 => format!("{value:.3e}"),
            _ if size >= 1e3 || size.fract() == 0.0 => {
                format!("{}{}", if value < 0.0 { "-" } else { "" }, grouped(size.round() as u64))
            }
            _ => format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        }
    }
}

/// The sum with every digit.
impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sum::Whole(sum) => sum.fmt(f),
            _ => self.to_f64().fmt(f),
        }
    }
}

/// The statistics of one function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub function: Function,
    pub style: BarStyle,
    pub count: u64,
    /// Recursion is counted once.
    pub total: i64,
    /// `None` if all its frames are on overflow tracks, or only mark time ranges.
    pub self_time: Option<i64>,
    pub max: i64,
    /// At least one of the frames never ended.
    pub unfinished: bool,
}

impl Total {
    /// The tags to show after the function's name, such as `async` or `unfinished`.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> + use<> {
        let origin = (self.function.origin != Origin::Sync).then(|| self.function.origin.word());
        origin.into_iter().chain(self.unfinished.then_some("unfinished"))
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Column {
    Name,
    Count,
    Total,
    #[strum(serialize = "self")]
    SelfTime,
    Median,
    #[strum(serialize = "p95")]
    P95,
    Max,
    /// The GPU time of the work that a frame launched as its innermost operator, and at any depth.
    Gpu,
    #[strum(serialize = "gpu_total")]
    GpuTotal,
}

variants!(Column, word);

impl Column {
    pub const FIGURES: [Column; 6] =
        [Column::Count, Column::Total, Column::SelfTime, Column::Median, Column::P95, Column::Max];

    pub const GPU: [Column; 2] = [Column::Gpu, Column::GpuTotal];

    /// The numeric columns to show. Per-call columns are left out unless `has_calls` is true.
    pub fn figures(has_calls: bool, has_gpu: bool) -> impl Iterator<Item = Column> + Clone {
        let common =
            Column::FIGURES.into_iter().filter(move |it| has_calls || !it.is_about_calls());
        common.chain(Column::GPU.into_iter().filter(move |_| has_gpu))
    }

    fn is_about_calls(self) -> bool {
        matches!(self, Column::Count | Column::Median | Column::P95 | Column::Max)
    }
}

/// Names go from A to Z and numbers from high to low, unless reversed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: Column,
    /// An index into [`TableQuery::sums`], which takes the place of `column`.
    pub sum: Option<usize>,
    pub reversed: bool,
}

impl Default for Sort {
    fn default() -> Sort {
        Sort { column: Column::SelfTime, sum: None, reversed: false }
    }
}

/// The size of the Functions table. The worker keeps the rows, and the page requests those on
/// screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub rows: u32,
    /// The largest value in each column, in the order of [`Column::ALL`].
    pub maxima: [i64; 9],
    /// The largest size of each sum.
    pub sum_maxima: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    pub total: Total,
    pub median: i64,
    pub p95: i64,
    /// The figures of [`Column::GPU`], if the trace says what launched its GPU work.
    pub gpu: Option<[i64; 2]>,
    pub sums: Vec<Sum>,
    pub depth: u32,
    /// `None` for a row of the last level.
    pub is_open: Option<bool>,
}

impl TableRow {
    /// The column's value, formatted for display.
    pub fn text(&self, column: Column, unit: Unit) -> String {
        match self.shown_figure(column) {
            Some(count) if column == Column::Count => grouped(count as u64),
            Some(ticks) => unit.brief(ticks),
            None => "-".to_owned(),
        }
    }

    /// Like [`Self::figure`], but `None` for a per-call column if the frames are sampled.
    pub fn shown_figure(&self, column: Column) -> Option<i64> {
        self.figure(column)
            .filter(|&ticks| ticks > 0 || !Column::GPU.contains(&column))
            .filter(|_| self.total.function.origin.has_calls() || !column.is_about_calls())
    }

    /// The column's value. `None` for the name column, and for a missing self time.
    pub fn figure(&self, column: Column) -> Option<i64> {
        match column {
            Column::Name => None,
            Column::Count => Some(self.total.count as i64),
            Column::Total => Some(self.total.total),
            Column::SelfTime => self.total.self_time,
            Column::Median => Some(self.median),
            Column::P95 => Some(self.p95),
            Column::Max => Some(self.total.max),
            Column::Gpu | Column::GpuTotal => {
                Some(self.gpu?[usize::from(column == Column::GpuTotal)])
            }
        }
    }
}
