//! The decisions that a scan stands for.
//!
//! The scan itself is one decision. A frame can have only one outcome, so each optimization that
//! can be lost separately, such as the pruning of files, is an empty frame under the scan.

use flamewalk_core::Kind;
use serde_json::{Map, Value, json};

use super::{DecisionKind, Step, StoredArgs};
use crate::api::metadata::object;

#[derive(Default)]
pub(super) struct Scan {
    /// A table, or the function that reads the files, such as `read_parquet`.
    pub(super) relation: String,
    /// For a scan of files: see [`source_of_path`].
    pub(super) source: Option<String>,
    /// The condition on the scan's rows, wherever it is tested. It tells two scans of
    /// one table apart.
    pub(super) condition: Option<String>,
    /// Whether the scan uses an index or a pushed-down filter.
    pub(super) is_optimized: bool,
    /// True only if the plan shows that nothing let it skip rows or stop early.
    pub(super) reads_every_row: bool,
}

impl Scan {
    pub(super) fn describe(&self, raw_args: &mut StoredArgs) {
        raw_args.key = self.key();
        raw_args.reason = self.reads_every_row.then(|| "reads every row".to_owned());
        raw_args
            .state
            .extend(self.source.clone().map(|source| ("source".to_owned(), source.into())));
        // Pushing a condition down changes its spaces and brackets, so compare only
        // letters and digits.
        let words = |text: &String| text.chars().filter(|it| it.is_alphanumeric()).collect();
        raw_args.match_hints = [self.subject().to_owned()].into();
        raw_args.match_hints.extend(self.condition.as_ref().map(words));
    }

    /// A frame for an optimization that the scan has besides its first pushed-down filter.
    pub(super) fn optimization(&self, name: &str, condition: Option<&str>) -> Step {
        let mut key = self.key();
        key.insert("by".to_owned(), name.to_lowercase().into());
        self.frame(name, condition, key)
    }

    /// A frame for a filter that a join or a top-N sort builds while the query runs.
    /// Its key has no `relations`, since such a filter moves to another table when the
    /// sides of a join are swapped.
    pub(super) fn dynamic_filter(&self, condition: &str) -> Step {
        let key = object(json!({"step": "dynamic filter", "source": self.subject()}));
        self.frame("Dynamic filter", Some(condition), key)
    }

    fn frame(&self, name: &str, condition: Option<&str>, key: Map<String, Value>) -> Step {
        let raw_args = StoredArgs {
            key,
            input: condition.map(str::to_owned),
            state: object(json!({"source": self.subject()})),
            match_hints: vec![self.subject().to_owned()],
            ..StoredArgs::default()
        };
        let choice = Some(DecisionKind::ScanOptimization);
        Step { choice, raw_args, ..Step::new(name, Kind::Rule, 0, Vec::new()) }
    }

    fn key(&self) -> Map<String, Value> {
        let mut key = object(json!({"step": "scan", "relations": self.relation}));
        key.extend(self.source.clone().map(|source| ("source".to_owned(), source.into())));
        key
    }

    fn subject(&self) -> &str {
        self.source.as_deref().unwrap_or(&self.relation)
    }
}

/// The last part of a path before any wildcard or `key=value` folder. Pruning does not change it:
/// both `data/sales/*/*.parquet` and `data/sales/year=2024/0.parquet` give `sales`.
pub(super) fn source_of_path(path: &str) -> String {
    let fixed = path.split(['/', '\\']).take_while(|part| !part.contains(['*', '=']));
    fixed.last().unwrap_or(path).to_owned()
}
