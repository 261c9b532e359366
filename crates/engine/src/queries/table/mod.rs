//! The Functions table, which is the same on the page, in CSV and in `flamewalk top`.
//!
//! It has a level for each field that frames are grouped by. A row's text is made only when the row
//! is asked for, since an argument can have millions of values.

mod csv;
pub(crate) mod json;
mod level;
mod unfolded;

use std::sync::Arc;

use flamewalk_core::{self as core, ResolvedScope, Totals};
use flamewalk_protocol::{Field, Function, Scope, Sum, TableQuery, TableRow};

pub use self::csv::write_csv;
pub use self::json::row_json;
use self::level::Level;
pub(crate) use self::unfolded::UnfoldedTable;
use super::totals::{total, totals};
use crate::ScopedTrace;
use crate::scope::Latest;
use crate::scope::fields::{FieldValues, Folding};

pub struct GroupedTable {
    query: TableQuery,
    resolved: ResolvedScope,
    levels: Arc<Vec<Level>>,
    /// For each level, its listed rows in the order of the query.
    orders: Vec<Vec<u32>>,
}

/// Lets a table be sorted anew, or unfolded, without being computed again.
#[derive(Default)]
pub(crate) struct TableCache {
    levels: Latest<(Scope, Vec<Field>, Vec<String>), Vec<Level>>,
    sorted: Latest<(Scope, TableQuery), GroupedTable>,
}

/// A row for each group that has a frame in the scope. Frames are clipped to its range.
pub async fn table(scoped: &ScopedTrace, query: &TableQuery) -> Result<Arc<GroupedTable>, String> {
    TableCache::default().table(scoped, query).await
}

impl TableCache {
    pub(crate) async fn table(
        &self,
        scoped: &ScopedTrace,
        query: &TableQuery,
    ) -> Result<Arc<GroupedTable>, String> {
        if query.group_by.len().max(query.sums.len()) > TableQuery::MAX_FIELDS {
            return Err(format!(
                "a table can group by {0} fields and add up {0} arguments at most. Remove some",
                TableQuery::MAX_FIELDS
            ));
        }
        let (resolved, scope) = match query.is_grouped() {
            true => (scoped.matched(), scoped.scope.clone()),
            false => (scoped.counted(), scoped.counted_scope()),
        };
        let sorted = async {
            let key = (scope, query.fields().to_vec(), query.sums.clone());
            let levels = self.levels.get(key, levels(scoped, &resolved, query)).await;
            let search = scoped.search.as_ref().filter(|_| resolved.only.is_none());
            let is_listed = |total: &core::Total| search.is_none_or(|it| it.has_name(total.name));
            let (mut orders, mut ranks) = (Vec::new(), Vec::new());
            for level in levels.iter() {
                let mut order = level.sorted(query.sort, &ranks, &is_listed).await;
                if orders.len() + 1 < levels.len() {
                    ranks = vec![0; level.totals.all().len()];
                    (0..).zip(&order).for_each(|(rank, &row)| ranks[row as usize] = rank);
                }
                if query.sort.reversed {
                    order.reverse();
                }
                orders.push(order);
            }
            GroupedTable { query: query.clone(), resolved, levels, orders }
        };
        Ok(self.sorted.get((scoped.scope.clone(), query.clone()), sorted).await)
    }
}

async fn levels(scoped: &ScopedTrace, resolved: &ResolvedScope, query: &TableQuery) -> Vec<Level> {
    let folding = Folding {
        normalizes_names: resolved.by_normalized_name,
        folds_templates: scoped.scope.filters.labelling.folds_templates,
    };
    let (mut summed, mut keys, mut levels) = (Vec::new(), Vec::new(), Vec::new());
    for key in &query.sums {
        summed.push(
            FieldValues::of(scoped.database(), &Field::Arg(key.clone()), Folding::default()).await,
        );
    }
    for field in query.fields() {
        let values = FieldValues::of(scoped.database(), field, folding).await;
        keys.push(values.key.clone());
        let totals = match query.is_grouped() {
            true => Arc::new(Totals::grouped(resolved, &keys).await),
            false => totals(scoped).await,
        };
        let level =
            Level::new(values, totals, levels.last(), &summed, (scoped.database(), resolved)).await;
        levels.push(level);
    }
    levels
}

impl GroupedTable {
    /// The rows of the last level, in order whatever their parents. Each is named by all its values.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = TableRow> {
        let depth = self.levels.len() - 1;
        self.orders[depth].iter().map(move |&row| {
            let names = Vec::from_iter(
                self.path(depth, row).into_iter().map(|(values, it)| values.shown(it)),
            );
            let mut row = self.row(depth, row);
            row.total.function.name = names.join(" › ");
            row
        })
    }

    /// A message for each argument of the query that no frame of the table has. It is likely a typo.
    pub fn unused_keys(&self) -> impl Iterator<Item = String> {
        let (top, has_rows) = (&self.levels[0], !self.orders[0].is_empty());
        let is_unused = |level: &&Level| {
            level.totals.all().iter().all(|it| level.values.raw(it.value).is_none())
        };
        let grouped = self.levels.iter().filter(is_unused).filter_map(|it| it.values.field.key());
        let has_no_sum = move |at: usize| {
            (0..top.totals.all().len()).all(|row| top.sums(row).nth(at) == Some(Sum::Nothing))
        };
        let summed = self.query.sums.iter().enumerate().filter(move |it| has_no_sum(it.0));
        let lacks = grouped
            .map(|key| (key, "an argument"))
            .chain(summed.map(|it| (&**it.1, "a number under")));
        lacks.filter(move |_| has_rows).map(|(key, what)| format!("no frame here has {what} {key:?}. `flamewalk frames --json` prints each frame's arguments"))
    }

    /// The field of each level down to `depth`, with the number of the row's value in it.
    fn path(&self, depth: usize, mut row: u32) -> Vec<(&FieldValues, u32)> {
        let mut path = Vec::new();
        for level in self.levels[..=depth].iter().rev() {
            path.insert(0, (&level.values, level.totals.all()[row as usize].value));
            row = level.parents.get(row as usize).copied().unwrap_or(0);
        }
        path
    }

    fn row(&self, depth: usize, row: u32) -> TableRow {
        let (level, at) = (&self.levels[depth], row as usize);
        let mut total = total(&self.resolved, &level.totals.all()[at]);
        if self.query.is_grouped() {
            let group =
                self.path(depth, row).into_iter().map(|(values, it)| values.value(it)).collect();
            let name = level.values.shown(level.totals.all()[at].value);
            total.function = Function { name, group, ..total.function };
        }
        let core::Percentiles { median, p95 } = level.percentiles[at];
        TableRow {
            total,
            median,
            p95,
            gpu: level.gpu.get(at).copied(),
            sums: level.sums(at).collect(),
            depth: depth as u32,
            is_open: None,
        }
    }
}
