//! A row as `flamewalk top --json` prints it. No field may be renamed or removed.

use flamewalk_formats::parse_value;
use flamewalk_protocol::{Column, Field, Function, Sum, TableQuery, TableRow};
use serde_json::{Value, json};

pub fn row_json(row: &TableRow, query: &TableQuery) -> Value {
    let function = &row.total.function;
    let name = function.group.iter().find(|it| matches!(it.field, Field::Name | Field::Label));
    let name = if function.group.is_empty() {
        json!(function.name)
    } else {
        name.map(|it| parse_value(&it.json)).into()
    };
    let mut record = json!({"name": name, "origin": function.origin});
    for column in Column::figures(true, row.gpu.is_some()) {
        record[column.word()] = json!(row.figure(column));
    }
    record["unfinished"] = json!(row.total.unfinished);
    record["group"] = group_json(function);
    record["sums"] = query
        .sums
        .iter()
        .zip(&row.sums)
        .map(|(key, &sum)| (format!("args.{key}"), sum_json(sum)))
        .collect();
    record
}

pub(crate) fn group_json(function: &Function) -> Value {
    match &*function.group {
        [] => json!({"name": function.name}),
        values => values.iter().map(|it| (it.field.to_string(), parse_value(&it.json))).collect(),
    }
}

/// A sum that has overflowed is `null`.
pub(crate) fn sum_json(sum: Sum) -> Value {
    sum.to_string().parse().map_or(Value::Null, Value::Number)
}
