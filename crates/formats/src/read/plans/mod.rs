//! Query plans. A plan is a tree of totals with no timestamps, so children are laid out
//! left to right.
//!
//! A plan does not say what was rejected. To let two plans be compared, each scan, join and filter
//! is a decision, keyed by the relations that it reads. Its outcome is `applied` if it uses an
//! index or a pushed-down filter, and `analysis` otherwise.

mod boxes;
mod client_output;
pub(crate) mod datafusion;
pub(crate) mod duckdb;
mod explain;
pub(crate) mod postgres;
mod scan;
mod syntax;

use std::collections::BTreeSet;

use flamewalk_core::{Flags, Kind, LabelAttrs, Outcome, Role, Time, TraceBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::scan::Scan;
use crate::api::format::Matching;
use crate::api::metadata::{FrameMetadata, object};
use crate::api::rewrite::Rewrite;
use crate::common::json::{Json, write_object};

/// The names of the files that a query reads often differ between two runs of it.
const MATCHING: Matching = Matching::Aligned { location: &["source"], has_analyses: true };

/// The status of a step whose width is not the figure in the file.
const APPROXIMATE: &str = "approximate";

#[derive(Default)]
struct Step {
    name: String,
    kind: Kind,
    flags: Flags,
    /// The total, including the children.
    width: i64,
    children: Vec<Step>,
    choice: Option<DecisionKind>,
    raw_args: StoredArgs,
}

enum DecisionKind {
    Scan(Scan),
    /// A further optimization of the parent scan. Its key is already in its raw arguments.
    ScanOptimization,
    Join,
    Filter,
    /// A rule of the optimizer. Its key is already in its raw arguments.
    Rule {
        is_applied: bool,
    },
}

#[derive(Default, Serialize, Deserialize)]
struct StoredArgs {
    /// The JSON of an object. It is stored on a second line, after the JSON of the other fields.
    #[serde(skip)]
    args: Box<[u8]>,
    input: Option<String>,
    output: Option<String>,
    status: Option<String>,
    reason: Option<String>,
    key: Map<String, Value>,
    state: Map<String, Value>,
    match_hints: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    may_stop_early: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pass: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rewrites: Vec<Rewrite>,
}

impl Step {
    fn new(name: &str, kind: Kind, width: i64, children: Vec<Step>) -> Step {
        Step { name: name.to_owned(), kind, width, children, ..Step::default() }
    }

    fn children_width(&self) -> i64 {
        self.children.iter().fold(0, |sum, child| child.width.saturating_add(sum))
    }

    /// Sets widths for a plan with no times or costs: each node is one step, plus its children.
    fn count_steps(&mut self) {
        self.children.iter_mut().for_each(Step::count_steps);
        self.width = 1 + self.children_width();
    }

    /// Adds the frames of this subtree, and returns the relations that the subtree reads.
    fn draw(
        mut self,
        track: flamewalk_core::TrackId,
        start: Time,
        out: &mut TraceBuilder,
    ) -> BTreeSet<String> {
        let (end, needed, mut relations) =
            (start + self.width, self.children_width(), BTreeSet::new());
        let outcome = self.choice.as_ref().map(|choice| match choice {
            DecisionKind::Scan(Scan { is_optimized: true, .. })
            | DecisionKind::ScanOptimization
            | DecisionKind::Rule { is_applied: true } => Outcome::Applied,
            DecisionKind::Rule { is_applied: false } => Outcome::NoMatch,
            _ => Outcome::Analysis,
        });
        self.flags.set(Flags::REWRITES, !self.raw_args.rewrites.is_empty());
        let attrs = LabelAttrs { kind: self.kind, outcome, flags: self.flags };
        let label = out.label(self.name.as_bytes(), b"", attrs);
        // The key depends on the children, so the raw arguments go on the end event.
        let first = out.event(b"");
        out.begin(track, start, label, first);
        // Each child's width may have been rounded up by one.
        let is_overfull = needed - self.width > self.children.len() as i64;
        let mut at = start;
        for mut child in self.children {
            if needed > self.width {
                child.width =
                    (i128::from(child.width) * i128::from(self.width) / i128::from(needed)) as i64;
            }
            if is_overfull && !matches!(child.choice, Some(DecisionKind::ScanOptimization)) {
                child.raw_args.status.get_or_insert(APPROXIMATE.to_owned());
            }
            let own = at;
            at = at + child.width;
            relations.extend(child.draw(track, own, out));
        }
        let key = |step: &str, relations: &BTreeSet<String>| {
            let names = Vec::from_iter(relations.iter().cloned());
            object(json!({"step": step, "relations": names.join(", ")}))
        };
        match self.choice {
            Some(DecisionKind::Scan(scan)) => {
                scan.describe(&mut self.raw_args);
                relations.insert(scan.relation);
            }
            Some(DecisionKind::Join) => self.raw_args.key = key("join", &relations),
            Some(DecisionKind::Filter) => self.raw_args.key = key("filter", &relations),
            Some(DecisionKind::ScanOptimization | DecisionKind::Rule { .. }) | None => {}
        }
        if outcome.is_some() {
            self.raw_args.state.insert("method".to_owned(), self.name.into());
        }
        let fields = serde_json::to_vec(&self.raw_args).unwrap_or_default();
        let event = out.event(&[&fields, &*self.raw_args.args].join(&b'\n'));
        out.end(track, end, label, event);
        relations
    }
}

/// Draws the plans one after another on a track with this id and name.
fn draw_track((id, name): (&str, &str), roots: Vec<Step>, out: &mut TraceBuilder) {
    let group = out.group(b"", String::new(), 0);
    let (track, mut at) = (
        out.track(format!("0:{id}").as_bytes(), group, Role::Thread, name.to_owned(), 0),
        Time::default(),
    );
    out.mark_as_summed(track);
    // A plan does not say what was rejected.
    out.set_resolution(flamewalk_core::Resolution::ExecutedOnly);
    for root in roots {
        let start = at;
        at = at + root.width;
        root.draw(track, start, out);
    }
}

/// `value` times `by`, rounded and never below zero. Returns 0 if `value` is not a number.
fn scaled(value: &Json, by: f64) -> i64 {
    (value.as_f64().unwrap_or(0.0) * by).round().clamp(0.0, Time::MAX.ticks() as f64) as i64
}

/// A caption such as `40 rows, 39 estimated`.
fn rows(actual: Option<&Json>, estimated: Option<&Json>) -> Option<String> {
    let text = |value: &Json| {
        value.as_str().map_or_else(|| value.as_f64().unwrap_or(0.0).to_string(), str::to_owned)
    };
    let counted = |value: &Json| text(value) + if text(value) == "1" { " row" } else { " rows" };
    match (actual, estimated) {
        (Some(actual), Some(estimated)) => {
            Some(format!("{}, {} estimated", counted(actual), text(estimated)))
        }
        (actual, estimated) => {
            actual.map(counted).or(estimated.map(|it| counted(it) + " estimated"))
        }
    }
}

/// The JSON of an object, without the members that have these keys.
fn without(object: &Json, keys: &[&str]) -> Box<[u8]> {
    merged(object, &Json::Null, keys)
}

/// Like [`without`], for the members of two objects.
fn merged(first: &Json, second: &Json, keys: &[&str]) -> Box<[u8]> {
    let (members, mut text) =
        (first.members().iter().chain(second.members()), Vec::with_capacity(1024));
    let kept = members.map(|it| (&*it.0, &it.1)).filter(|it| !keys.contains(&it.0));
    write_object(kept, &mut text, Json::write);
    text.as_slice().into()
}

fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    let mut lines = raw_args.split(|&byte| byte == b'\n');
    let Some(Ok(stored)) = lines.next().map(serde_json::from_slice::<StoredArgs>) else { return };
    into.args = lines.next().map(crate::common::json::parse).map(object).unwrap_or_default();
    (into.input, into.output, into.status) = (stored.input, stored.output, stored.status);
    into.state = (!stored.key.is_empty()).then_some(stored.state);
    (into.key, into.reason, into.pass) = (stored.key, stored.reason, stored.pass);
    (into.match_hints, into.rewrites) = (stored.match_hints, stored.rewrites);
    into.may_stop_early = stored.may_stop_early;
}

/// A number among a node's arguments. DuckDB writes some as strings.
fn number(args: &Map<String, Value>, key: &str) -> Option<f64> {
    let value = args.get(key)?;
    value
        .as_f64()
        .or_else(|| value.as_str()?.parse().ok())
        .filter(|it| it.is_finite() && *it >= 0.0)
}

/// A finding such as `spilled 12.5 MB to disk`.
fn spilled(bytes: f64) -> String {
    let (size, unit) = match bytes / 1024.0 {
        kilobytes @ ..1024.0 => return format!("spilled {} kB to disk", kilobytes.ceil()),
        kilobytes @ ..1_048_576.0 => (kilobytes / 1024.0, "MB"),
        kilobytes => (kilobytes / 1_048_576.0, "GB"),
    };
    format!("spilled {size:.1} {unit} to disk")
}
