//! One level of the table: the figures of each group, and their order.

use std::sync::Arc;

use flamewalk_core::coop::{pause, sort_by};
use flamewalk_core::{self as core, FrameKey, Percentiles, ResolvedScope, Totals};
use flamewalk_protocol::{Column, Sort, Sum};

use crate::Database;
use crate::database::arg_text;
use crate::queries::gpu;
use crate::scope::fields::FieldValues;

const ROWS_AT_ONCE: usize = 1 << 14;

/// A row is an index into [`Totals::all`].
pub(super) struct Level {
    /// The field that this level adds to those of the levels above it.
    pub(super) values: FieldValues,
    pub(super) totals: Arc<Totals>,
    pub(super) percentiles: Vec<Percentiles>,
    /// The figures of [`Column::GPU`] for each row. It is empty if no launch is known.
    pub(super) gpu: Vec<[i64; 2]>,
    /// Indexed by argument, and then by row.
    sums: Vec<Vec<core::Sum>>,
    /// Each row's row in the level above. It is empty at the top.
    pub(super) parents: Vec<u32>,
}

impl Level {
    /// `summed` has the values of each argument to add up.
    pub(super) async fn new(
        values: FieldValues,
        totals: Arc<Totals>,
        above: Option<&Level>,
        summed: &[FieldValues],
        (database, resolved): (&Database, &ResolvedScope),
    ) -> Level {
        let (mut sums, mut parents) = (Vec::new(), Vec::new());
        for values in summed {
            let FrameKey::Argument(column) = &values.key else { continue };
            let mut numbers = Vec::new();
            for json in column.texts() {
                numbers.push(arg_text::number(json));
                pause_at_times(numbers.len()).await;
            }
            sums.push(totals.sums(resolved, column, &numbers).await);
        }
        for (above, total) in
            above.iter().flat_map(|&it| totals.all().iter().map(move |total| (it, total)))
        {
            let parent = above.totals.find(
                total.slowest.track,
                &resolved.filtered[total.slowest],
                total.origin,
            );
            parents.push(parent.expect("every level counts the same frames") as u32);
            pause_at_times(parents.len()).await;
        }
        let gpu = match database.gpu().info().has_launches {
            true => gpu::time::by_total(database.gpu(), resolved, &totals).await,
            false => Vec::new(),
        };
        Level {
            percentiles: totals.percentiles(resolved).await,
            values,
            totals,
            gpu,
            sums,
            parents,
        }
    }

    pub(super) fn sums(&self, row: usize) -> impl Iterator<Item = Sum> {
        self.sums.iter().map(move |sums| {
            let core::Sum { whole, real } = sums[row];
            whole.map_or(Sum::Nothing, Sum::Whole).plus(real.map_or(Sum::Nothing, Sum::Real))
        })
    }

    pub(super) fn figure(&self, row: usize, column: Column) -> Option<i64> {
        let (total, Percentiles { median, p95 }) = (&self.totals.all()[row], self.percentiles[row]);
        match column {
            Column::Name => None,
            Column::Count => Some(total.count.into()),
            Column::Total => Some(total.total),
            Column::SelfTime => total.self_time,
            Column::Median => Some(median),
            Column::P95 => Some(p95),
            Column::Max => Some(total.max),
            Column::Gpu | Column::GpuTotal => {
                Some(self.gpu.get(row)?[usize::from(column == Column::GpuTotal)])
            }
        }
    }

    /// The rows that `is_listed`, in order. `ranks_above` has the rank of each row of the level above.
    pub(super) async fn sorted(
        &self,
        sort: Sort,
        ranks_above: &[u32],
        is_listed: &dyn Fn(&core::Total) -> bool,
    ) -> Vec<u32> {
        let (totals, mut keyed) = (self.totals.all(), Vec::new());
        let raw = |row: usize| self.values.raw(totals[row].value);
        let is_by_name = sort.column == Column::Name && sort.sum.is_none();
        // Looking up the texts of millions of values for every tie would take most of the time.
        let (is_argument, parent_rank) = (self.values.is_json(), |row| {
            self.parents.get(row).map_or(0, |&it: &u32| ranks_above[it as usize])
        });
        for row in (0..totals.len()).filter(|&row| is_listed(&totals[row])) {
            let key = match sort.sum.and_then(|at| self.sums(row).nth(at)) {
                Some(sum) => (u32::from(sum == Sum::Nothing), !ordered(sum.to_f64())),
                None if is_by_name => {
                    let number = raw(row).filter(|_| is_argument).and_then(arg_text::number);
                    (parent_rank(row), number.map_or(i64::MAX, |it| ordered(it.to_f64())))
                }
                None => self.figure(row, sort.column).map_or((1, 0), |it| (0, !it)),
            };
            keyed.push((key.0, key.1, row as u32));
            pause_at_times(keyed.len()).await;
        }
        let tie = |row: u32| {
            (is_by_name || !is_argument)
                .then(|| (raw(row as usize), totals[row as usize].origin as u8))
        };
        sort_by(&mut keyed, |a, b| {
            (a.0, a.1).cmp(&(b.0, b.1)).then_with(|| (tie(a.2), a.2).cmp(&(tie(b.2), b.2)))
        })
        .await;
        keyed.into_iter().map(|it| it.2).collect()
    }
}

/// An integer that sorts as the number does.
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

pub(super) async fn pause_at_times(count: usize) {
    if count.is_multiple_of(ROWS_AT_ONCE) {
        pause().await;
    }
}
