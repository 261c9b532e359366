//! The values that a [`Field`] has in one trace.

use std::borrow::Cow;
use std::sync::Arc;

use flamewalk_core::{self as core, FrameKey, FrameTest, NameSet, Trace};
use flamewalk_formats::ArgKey;
use flamewalk_protocol::{Field, FieldValue, Function, Outcome, shown_name};
use serde_json::Value;

use crate::database::arg_text::{self, FOLDED_TEMPLATE, json_without_templates};
use crate::{Database, convert};

/// Each value has a number, which [`Self::key`] gives for a frame.
pub(crate) struct FieldValues {
    pub(crate) field: Field,
    pub(crate) key: FrameKey,
    trace: Arc<Trace>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Folding {
    /// Names that two runs number differently are one value.
    pub(crate) normalizes_names: bool,
    /// So are the values of an argument that differ only in their template arguments.
    pub(crate) folds_templates: bool,
}

impl FieldValues {
    pub(crate) async fn of(database: &Database, field: &Field, folding: Folding) -> FieldValues {
        let (trace, labels) = (database.trace.clone(), database.trace.labels());
        let by_label = |number: &dyn Fn(core::LabelId) -> u32| FrameKey::of_labels(labels, number);
        let name = |name| {
            if folding.normalizes_names { trace.normalize(name) } else { name }.index() as u32
        };
        let key = match field {
            Field::Label => by_label(&|it| name(labels.name_id(it))),
            Field::Name => by_label(&|it| name(labels.name_without_value(it))),
            Field::Category => by_label(&|it| labels.category_index(it)),
            Field::Kind => by_label(&|it| labels.attrs(it).kind as u32),
            Field::Outcome => {
                by_label(&|it| labels.attrs(it).outcome.map_or(4, |it| convert::outcome(it) as u32))
            }
            Field::Track => FrameKey::Track,
            Field::File => FrameKey::of_sources(&trace),
            Field::Rank | Field::Step => {
                FrameKey::Argument(database.gpu_column(field).unwrap_or_default())
            }
            Field::Arg(key) => {
                let mut column = database.column(&ArgKey::Exact(key.clone())).await;
                if folding.folds_templates
                    && let Some(folded) = column.rewritten(json_without_templates).await
                {
                    column = Arc::new(folded);
                }
                FrameKey::Argument(column)
            }
        };
        FieldValues { field: field.clone(), key, trace }
    }

    pub(crate) fn numbers(&self) -> std::ops::Range<u32> {
        let labels = self.trace.labels();
        let count = match (&self.field, &self.key) {
            (_, FrameKey::Argument(column)) => column.texts().len(),
            (Field::Category, _) => labels.categories().len(),
            (Field::Kind, _) => core::Kind::ALL.len(),
            (Field::Outcome, _) => Outcome::ALL.len() + 1,
            (Field::Track, _) => self.trace.tracks().len(),
            (Field::File, _) => self.trace.sources().len(),
            _ => labels.names().len(),
        };
        0..count as u32
    }

    /// Whether the values are held as JSON, as those of arguments are.
    pub(crate) fn is_json(&self) -> bool {
        matches!(self.key, FrameKey::Argument(_))
    }

    /// The value's JSON or string. It is `None` for the frames that lack it.
    pub(crate) fn raw(&self, number: u32) -> Option<&str> {
        let (trace, at) = (&self.trace, number as usize);
        let text = match (&self.field, &self.key) {
            (_, FrameKey::Argument(column)) => column.text(number),
            (Field::Category, _) => trace.labels().category_at(number),
            (Field::Kind, _) => convert::kind(core::Kind::ALL[at]).word(),
            (Field::Outcome, _) => Outcome::ALL.get(at)?.word(),
            (Field::Track, _) => &trace.tracks()[at].id,
            (Field::File, _) => &trace.sources()[at].name,
            _ => return Some(trace.labels().name_at(number)),
        };
        Some(text).filter(|it| !it.is_empty())
    }

    pub(crate) fn value(&self, number: u32) -> FieldValue {
        let json = match self.raw(number) {
            Some(json) if self.is_json() => json.to_owned(),
            text => Value::from(text).to_string(),
        };
        FieldValue { field: self.field.clone(), json }
    }

    /// The value as a row of the table shows it.
    pub(crate) fn shown(&self, number: u32) -> String {
        match (&self.field, self.raw(number)) {
            (field, None) => format!("(no {})", field.title()),
            (Field::Arg(_), Some(json @ "\"\"")) => json.to_owned(),
            (Field::Rank, Some(number)) => format!("Rank {number}"),
            (Field::Arg(_) | Field::Step, Some(json)) => arg_text::shown(json),
            (Field::Track, _) => {
                let track = &self.trace.tracks()[number as usize];
                let group = Some(&self.trace.groups()[track.group].name)
                    .filter(|_| self.trace.groups().len() > 1);
                let overflow = if track.has_self_time() { "" } else { " (overflow)" };
                format!(
                    "{}{}{overflow}",
                    group.map_or(String::new(), |it| format!("{it} › ")),
                    shown_name(&track.name)
                )
            }
            (_, Some(text)) => text.to_owned(),
        }
    }

    /// The form of a value's JSON that [`Self::raw`] has.
    pub(crate) fn raw_of<'a>(&self, json: &'a str) -> Option<Cow<'a, str>> {
        if self.is_json() {
            (json != "null").then_some(json.into())
        } else {
            arg_text::string(json)
        }
    }

    /// Passes the frames whose value's number passes.
    pub(crate) fn test(&self, passes: impl FnMut(u32) -> bool) -> FrameTest {
        FrameTest::Key(self.key.clone(), self.numbers().map(passes).collect())
    }
}

/// Passes the frames that have all the values. A folded value stands for each that folds to it.
pub(crate) async fn having_values(database: &Database, values: &[FieldValue]) -> FrameTest {
    let mut tests = Vec::new();
    for FieldValue { field, json } in values {
        let folding =
            Folding { folds_templates: json.contains(FOLDED_TEMPLATE), ..Folding::default() };
        let values = FieldValues::of(database, field, folding).await;
        let sought = values.raw_of(json);
        tests.push(values.test(|number| values.raw(number) == sought.as_deref()));
    }
    FrameTest::All(tests)
}

/// Passes the frames of a function, whatever their origin.
pub(crate) async fn of_function(database: &Database, function: &Function) -> FrameTest {
    if !function.group.is_empty() {
        return having_values(database, &function.group).await;
    }
    let (names, labels) = (NameSet::like(&database.trace, &function.name), database.trace.labels());
    FrameTest::of_labels(labels, |label| names.contains(labels.name_id(label)))
}
