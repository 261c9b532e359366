//! A line of properties, such as `Sort Method: quicksort  Memory: 25kB`, under the keys of `FORMAT JSON`.

use serde_json::{Value, json};

use super::Fields;
use crate::read::plans::syntax::{Indented, scalar, split_outside_brackets};

const LISTS: [&str; 7] = [
    "Output",
    "Sort Key",
    "Group Key",
    "Hash Key",
    "Presorted Key",
    "Params Evaluated",
    "Conflict Arbiter Indexes",
];

/// The words before the colon, if the line has the shape of a property.
pub(super) fn key(text: &str) -> Option<&str> {
    let (key, value) = text.split_once(':')?;
    let is_words = key.chars().all(|it| it.is_ascii_alphanumeric() || " /-".contains(it));
    let is_key =
        is_words && key.starts_with(char::is_uppercase) && !value.starts_with(|it| it != ' ');
    is_key.then_some(key)
}

/// Whether the line is about the whole statement.
pub(super) fn is_of_statement(text: &str) -> bool {
    const KEYS: [&str; 8] = [
        "Planning Time",
        "Execution Time",
        "Total Runtime",
        "Planning",
        "JIT",
        "Settings",
        "Query Identifier",
        "Serialization",
    ];
    text.starts_with("Trigger ") && text.contains(':')
        || key(text).is_some_and(|key| KEYS.iter().any(|it| it.eq_ignore_ascii_case(key)))
}

/// Appends to the list under this key.
pub(super) fn push(fields: &mut Fields, key: &str, value: Value) {
    if let Value::Array(list) = fields.entry(key).or_insert(json!([])) {
        list.push(value);
    }
}

/// Returns false if the line is no property.
pub(super) fn read(line: &Indented, into: &mut Fields) -> bool {
    let group = |mut fields: Fields| {
        line.children.iter().for_each(|it| _ = read(it, &mut fields));
        Value::from(fields)
    };
    if let Some((trigger, figures)) =
        line.text.strip_prefix("Trigger ").and_then(|it| it.rsplit_once(": "))
    {
        push(into, "Triggers", read_trigger(trigger, figures).into());
        return true;
    }
    let Some(key) = key(line.text) else { return false };
    let value = line.text[key.len() + 1..].trim();
    match key.strip_prefix("Worker ").map(scalar) {
        Some(number) => add_worker(group(read_worker(number, value)), into),
        None if value.is_empty() => _ = into.insert(key.to_owned(), group(Fields::new())),
        None => {
            read_value(key, value, into);
            line.children.iter().for_each(|it| _ = read(it, into));
        }
    }
    true
}

fn read_value(key: &str, value: &str, into: &mut Fields) {
    let mut set = |key: &str, value: Value| _ = into.insert(key.to_owned(), value);
    match key {
        "Buffers" | "I/O Timings" | "WAL" | "Heap Blocks" => counters(value)
            .for_each(|(group, name, count)| set(&counter_key(key, group, name), scalar(count))),
        "Sort Method" | "Buckets" | "Batches" | "Planned Partitions" | "Hits" | "Storage" => {
            parts(key, value).for_each(|(name, value)| read_part(key, name, value, &mut set))
        }
        "Full-sort Groups" | "Pre-sorted Groups" => set(key, sort_groups(key, value)),
        "Options" | "Timing" => {
            let member = |it: &str| {
                let (name, rest) = it.split_once(' ')?;
                let value = rest.split(' ').next()?;
                Some((
                    name.to_owned(),
                    value.parse::<bool>().map_or_else(|_| scalar(value), Value::from),
                ))
            };
            set(key, split_outside_brackets(value, ", ").into_iter().filter_map(member).collect());
        }
        "Settings" => {
            let setting = |it: &str| {
                it.split_once(" = ").map(|it| (it.0.to_owned(), it.1.trim_matches('\'').to_owned()))
            };
            set(key, split_outside_brackets(value, ", ").into_iter().filter_map(setting).collect());
        }
        "Inner Unique" | "Single Copy" | "Disabled" => set(key, (value == "true").into()),
        // Each grouping set has a line of its own.
        _ if LISTS.contains(&key) => split_outside_brackets(value, ", ")
            .into_iter()
            .for_each(|it| push(into, key, it.into())),
        // Older versions write `Planning time` and `Total runtime`.
        _ if let Some(time) = value.strip_suffix(" ms") => set(&capitalized(key), scalar(time)),
        "Cache Key" => set(key, value.into()),
        _ => set(key, scalar(value)),
    }
}

fn capitalized(words: &str) -> String {
    let word = |it: &str| {
        it.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(it.chars().skip(1))
            .collect::<String>()
    };
    Vec::from_iter(words.split(' ').map(word)).join(" ")
}

/// The group, name and value of each counter in `shared hit=4 read=1, temp read=9`.
fn counters(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split(", ").flat_map(|part| {
        let group = part.split(' ').next().filter(|it| !it.contains('=')).unwrap_or_default();
        part.split(' ')
            .filter_map(move |it| it.split_once('=').map(|(name, value)| (group, name, value)))
    })
}

fn counter_key(key: &str, group: &str, name: &str) -> String {
    let (group, name) = (capitalized(group), capitalized(name));
    match (key, &*group, &*name) {
        ("Buffers", ..) => format!("{group} {name} Blocks"),
        ("I/O Timings", "" | "Shared/local", _) => format!("I/O {name} Time"),
        ("I/O Timings", ..) => format!("{group} I/O {name} Time"),
        ("WAL", _, "Fpi") => "WAL FPI".to_owned(),
        ("WAL", _, "Full") => "WAL Buffers Full".to_owned(),
        ("WAL", ..) => format!("WAL {name}"),
        _ => format!("{name} {key}"),
    }
}

/// The names and values of a line that has several, with two spaces between them.
fn parts<'a>(key: &'a str, value: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    value.split("  ").map(move |it| it.trim().split_once(": ").unwrap_or((key, it.trim())))
}

fn kilobytes(text: &str) -> Value {
    scalar(text.trim_end_matches("kB"))
}

fn read_part(first: &str, name: &str, value: &str, set: &mut impl FnMut(&str, Value)) {
    match (first, name) {
        ("Sort Method", "Memory" | "Disk") => {
            set("Sort Space Used", kilobytes(value));
            set("Sort Space Type", name.into());
        }
        (_, "Memory Usage") => set("Peak Memory Usage", kilobytes(value)),
        ("Buckets", _) => {
            let (last, original) = value.split_once(" (originally ").unwrap_or((value, value));
            set(&format!("Hash {name}"), scalar(last));
            set(&format!("Original Hash {name}"), scalar(original.trim_end_matches(')')));
        }
        (_, "Batches") => set("HashAgg Batches", scalar(value)),
        ("Hits", _) => set(&format!("Cache {name}"), scalar(value)),
        _ => set(name, kilobytes(value)),
    }
}

/// Reads `4  Sort Method: quicksort  Average Memory: 26kB  Peak Memory: 26kB`.
fn sort_groups(key: &str, value: &str) -> Value {
    let mut groups = json!({});
    for (name, value) in parts(key, value) {
        match name.split_once(' ') {
            _ if name == key => groups["Group Count"] = scalar(value),
            Some((figure @ ("Average" | "Peak"), place)) => {
                groups[format!("Sort Space {place}")][format!("{figure} Sort Space Used")] =
                    kilobytes(value)
            }
            _ => groups["Sort Methods Used"] = value.split(", ").collect(),
        }
    }
    groups
}

fn read_worker(number: Value, rest: &str) -> Fields {
    let mut fields = Fields::from_iter([("Worker Number".to_owned(), number)]);
    match key(rest) {
        Some(key) => read_value(key, rest[key.len() + 1..].trim(), &mut fields),
        None => fields.extend(
            super::node::read(&format!("({rest})"))
                .into_iter()
                .filter(|it| it.0.starts_with("Actual")),
        ),
    }
    fields
}

/// One worker may have several lines.
fn add_worker(worker: Value, into: &mut Fields) {
    let recent = into.get_mut("Workers").and_then(Value::as_array_mut).into_iter().flatten().rev();
    const MAX_WORKERS: usize = 1024;
    let known = recent.take(MAX_WORKERS).find(|it| it["Worker Number"] == worker["Worker Number"]);
    match (known, worker) {
        (Some(Value::Object(known)), Value::Object(more)) => known.extend(more),
        (_, worker) => push(into, "Workers", worker),
    }
}

/// Reads `audit for constraint fk on orders`, and `time=1.5 calls=10`.
fn read_trigger(words: &str, figures: &str) -> Fields {
    let (words, relation) =
        words.rsplit_once(" on ").map_or((words, None), |it| (it.0, Some(it.1)));
    let (name, constraint) =
        words.split_once("for constraint ").map_or((words, None), |it| (it.0, Some(it.1)));
    let name = Some(name.trim()).filter(|it| !it.is_empty());
    let names = [("Trigger Name", name), ("Constraint Name", constraint), ("Relation", relation)];
    let names = names.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into())));
    names
        .chain(counters(figures).map(|(_, name, value)| (capitalized(name), scalar(value))))
        .collect()
}
