//! How the figures of each group moved, where frames are grouped as in the Functions table.

use std::collections::HashMap;
use std::rc::Rc;

use flamewalk_core::{CompactSort, Trace};
use flamewalk_protocol::{
    Field, FieldValue, NameChange, Stats, StatsDelta, Sum, TableQuery, TableRow,
};

use super::comparable;
use super::names::greatest_first;
use crate::ScopedTrace;
use crate::database::arg_text;
use crate::queries::table;

pub(super) async fn compare(
    scoped: &ScopedTrace,
    query: &TableQuery,
) -> Result<Vec<NameChange>, String> {
    let (mut rows, mut places) = (Vec::<NameChange>::new(), HashMap::new());
    for side in [0, 1] {
        let mut run = scoped.clone();
        (run.resolved, run.cache) = (comparable(&scoped.resolved).side(side), Rc::default());
        for TableRow { total, sums, .. } in table(&run, query).await?.rows() {
            let function = &total.function;
            let values = Vec::from_iter(
                function.group.iter().map(|it| in_either_run(it, &scoped.database().trace)),
            );
            let key =
                (function.origin, values, function.group.is_empty().then(|| function.name.clone()));
            let place = *places.entry(key).or_insert(rows.len());
            if place == rows.len() {
                let sums = query.sums.iter().map(|key| (key.clone(), [Sum::Nothing; 2])).collect();
                rows.push(NameChange {
                    function: function.clone(),
                    delta: StatsDelta::default(),
                    sums,
                });
            }
            let row = &mut rows[place];
            let stats =
                row.delta.sides[side].get_or_insert(Stats { count: 0, total: 0, self_time: None });
            stats.count += total.count;
            stats.total = stats.total.saturating_add(total.total);
            stats.self_time =
                stats.self_time.into_iter().chain(total.self_time).reduce(i64::saturating_add);
            row.sums
                .iter_mut()
                .zip(sums)
                .for_each(|((_, both), sum)| both[side] = both[side].plus(sum));
            row.function = total.function;
        }
    }
    rows.sort_compactly(greatest_first);
    Ok(rows)
}

/// Ids and folders differ between runs, so tracks are paired by name, and files by their last part.
fn in_either_run(FieldValue { field, json }: &FieldValue, trace: &Trace) -> String {
    let text = arg_text::string(json).unwrap_or_default();
    match field {
        Field::Track => trace
            .find_track(&text)
            .map(|(_, it)| format!("{:?} {}", it.role, it.name))
            .unwrap_or_default(),
        Field::File if trace.sources().len() == 2 => String::new(),
        Field::File => text.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
        _ => json.clone(),
    }
}
