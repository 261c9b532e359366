//! The report as JSON. No field may be renamed or removed.

use flamewalk_protocol::{Estimate, Measure, NameChange, Origin, StatsDelta, Sum};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Entry, Report};
use crate::queries::table::json::{group_json, sum_json};

/// Each row is made only as it is written.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let decision = |at: usize| {
            let (entry, (difference, sides)) = (self.decisions.get(at)?, &self.differences[at]);
            let [before, after] = sides.each_ref().map(|it| it.parse::<Value>().ok());
            Some(json!({
                "change": difference.change, "lost": difference.is_lost, "key": difference.keys.last(),
                "before": before, "after": after, "accepted": entry.it.accepted, "file": entry.file,
            }))
        };
        let name = |at: usize| {
            let entry @ Entry { it: NameChange { function, delta, sums }, .. } =
                self.functions.get(at)?;
            let mut record = json!({"name": function.name, "origin": function.origin});
            if !function.group.is_empty() || !sums.is_empty() {
                let both = |[before, after]: [Sum; 2]| json!({"before": sum_json(before), "after": sum_json(after)});
                record["group"] = group_json(function);
                record["sums"] =
                    sums.iter().map(|(key, sums)| (format!("args.{key}"), both(*sums))).collect();
            }
            self.add_estimate(&mut record, entry.estimate.as_deref());
            Some(entry.with_figures(record, *delta, function.origin))
        };
        let stack = |at: usize| {
            let entry = self.stacks.get(at)?;
            let mut record = json!({"stack": entry.it.names});
            self.add_estimate(&mut record, entry.estimate.as_deref());
            Some(entry.with_figures(record, entry.it.delta, entry.it.origin))
        };
        let file = |at: usize| {
            self.files.get(at).map(|(file, change)| json!({"file": file, "change": change}))
        };
        let (mut fields, times) = (serializer.serialize_map(None)?, self.brief.times);
        fields.serialize_entry("decisions", &Rows(&decision))?;
        fields.serialize_entry("names", &Rows(&name))?;
        fields.serialize_entry("stacks", &Rows(&stack))?;
        fields.serialize_entry("omitted_stacks", &self.omitted_stacks)?;
        fields.serialize_entry("unchanged", &self.brief.unchanged)?;
        fields.serialize_entry("time", &self.time_json())?;
        fields.serialize_entry("time_unit", &times.map(|it| it.unit))?;
        let divergence = self.brief.divergence.as_ref().map(|it| {
            let changed = json!({"before": it.frames[0].is_some(), "after": it.frames[1].is_some()});
            json!({"rule": it.rule, "subject": it.subject, "changed": changed, "inputs_differ": it.inputs_differ})
        });
        fields.serialize_entry("divergence", &divergence)?;
        fields.serialize_entry("files", &Rows(&file))?;
        fields.serialize_entry("stale", &self.stale)?;
        fields.serialize_entry("notes", &self.brief.notes)?;
        fields.end()
    }
}

/// A list, given as a function from each index to its row.
struct Rows<'a>(&'a dyn Fn(usize) -> Option<Value>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..).map_while(self.0))
    }
}

impl<T> Entry<T> {
    fn with_figures(&self, mut record: Value, delta: StatsDelta, origin: Origin) -> Value {
        (record["before"], record["after"]) = (json!(delta.sides[0]), json!(delta.sides[1]));
        record["change"] = Value::from_iter(Measure::ALL.map(|it| (it.word(), delta.change(it))));
        (record["cause"], record["unit"]) = (json!(delta.cause(origin)), json!(self.unit));
        record["file"] = json!(self.file);
        record
    }
}

impl Report {
    fn time_json(&self) -> Option<Value> {
        let [before, after] = self.brief.times?.sides;
        let mut time = json!({"before": before, "after": after});
        self.timed.name.iter().for_each(|name| time["on"] = json!(name));
        if let Some(estimate) = self.time_estimate() {
            self.add_estimate(&mut time, Some(estimate));
            (time["threshold_percent"], time["runs_needed"]) =
                (json!(self.threshold()), json!(estimate.runs_needed(self.threshold())));
            time["values"] = json!({"before": estimate.values[0], "after": estimate.values[1]});
        } else if self.timed.name.is_some() {
            time["occurrences"] = json!(self.occurrences);
            time["medians"] = json!({"before": self.medians[0], "after": self.medians[1]});
        }
        Some(time)
    }

    fn add_estimate(&self, record: &mut Value, estimate: Option<&Estimate>) {
        let Some(estimate) = estimate else { return };
        let (change, interval) = estimate.percents().unzip();
        (record["runs"], record["change_percent"]) = (json!(estimate.runs()), json!(change));
        (record["interval"], record["verdict"]) =
            (json!(interval), json!(estimate.verdict(self.threshold())));
    }
}
