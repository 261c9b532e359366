//! One remark, and what it means.

use std::borrow::Cow;

use flamewalk_core::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::api::metadata::{FrameMetadata, Location, object};
use crate::common::symbols::demangled;

/// Back-end passes that report statistics. Some tag them `!Missed`, though nothing was missed.
const STATISTICS: [&str; 5] =
    ["asm-printer", "prologepilog", "regalloc", "size-info", "stack-frame-layout"];
/// Passes that tag advice, warnings and figures as `!Passed`, though they optimize nothing.
const ADVISERS: [&str; 7] = [
    "TTI",
    "atomic-expand",
    "kernel-info",
    "lower-matrix-intrinsics",
    "misexpect",
    "pgo-instrumentation",
    "stack-protector",
];
/// The names of the loop vectorizer's `!Passed` remark when it interleaved a loop but left it scalar.
const FALLBACKS: [&str; 2] = ["Interleaved", "interleaved loop"];
/// Arguments that hold a symbol.
const SYMBOLS: [&str; 3] = ["Callee", "Caller", "Function"];
/// Arguments that give a call site, and so change when code moves.
const POSITIONS: [&str; 3] = ["Line", "Column", "Disc"];

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "only one exists at a time")]
pub(super) enum StoredArgs<'a> {
    Remark(Cow<'a, Remark>),
    /// How many more times the same remark occurred.
    Repeats(u64),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Remark {
    pub(super) line: u64,
    tag: String,
    pub(super) outcome: Outcome,
    pub(super) pass: String,
    pub(super) name: String,
    /// The function's mangled name. It is empty if a printed remark does not give it.
    pub(super) function: String,
    place: Option<DebugLoc>,
    hotness: Option<String>,
    args: Vec<(String, String, Option<DebugLoc>)>,
    /// The messages of the analyses that say why the optimization was missed.
    pub(super) explanations: Vec<String>,
    /// The remark is from a log, where few name their function. It is listed under its file.
    pub(super) is_printed: bool,
}

/// A file, a line and a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct DebugLoc(String, u32, u32);

/// What a document says, before it is checked.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Fields {
    pub(super) tag: String,
    pub(super) pass: Option<String>,
    pub(super) name: Option<String>,
    pub(super) function: Option<String>,
    pub(super) place: Option<DebugLoc>,
    pub(super) hotness: Option<String>,
    /// Each argument's key, value and place. `None` if one is not a key and a value.
    pub(super) args: Option<Vec<(String, String, Option<DebugLoc>)>>,
}

pub(super) fn outcome(tag: &str) -> Option<Outcome> {
    match tag {
        "Passed" => Some(Outcome::Applied),
        "Missed" | "Failure" => Some(Outcome::Declined),
        "Analysis" | "AnalysisFPCommute" | "AnalysisAliasing" => Some(Outcome::Analysis),
        _ => None,
    }
}

impl StoredArgs<'_> {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, Vec::with_capacity(512)).unwrap_or_default()
    }

    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl DebugLoc {
    /// Returns `None` for line 0, which means that the location is unknown.
    pub(super) fn new(file: String, line: &str, column: &str) -> Option<DebugLoc> {
        Some(DebugLoc(file, line.parse().ok().filter(|&line| line > 0)?, column.parse().ok()?))
    }

    fn text(&self) -> String {
        match self {
            DebugLoc(file, line, 0) => format!("{file}:{line}"),
            DebugLoc(file, line, column) => format!("{file}:{line}:{column}"),
        }
    }
}

impl Remark {
    pub(super) fn new(fields: Fields, line: u64) -> Result<Remark, String> {
        let Fields { tag, pass, name, function, place, hotness, args } = fields;
        let required =
            |value: Option<String>, key| value.ok_or_else(|| format!("this remark has no `{key}`"));
        let outcome = outcome(&tag).ok_or_else(|| format!("`!{tag:.40}` is no tag of a remark"))?;
        let pass = required(pass, "Pass")?;
        let is_advice = outcome == Outcome::Applied && ADVISERS.contains(&&*pass);
        Ok(Remark {
            line,
            outcome: if is_advice { Outcome::Analysis } else { outcome },
            tag,
            pass,
            name: required(name, "Name")?,
            function: required(function, "Function")?,
            place,
            hotness,
            args: args.ok_or("an argument is not a key and a value")?,
            explanations: Vec::new(),
            is_printed: false,
        })
    }

    /// Everything but the remark's position in the file, for finding duplicates.
    pub(super) fn content(&self) -> impl Serialize {
        let Remark { tag, pass, name, function, place, hotness, args, .. } = self;
        (tag, pass, name, function, place, hotness, args)
    }

    /// The function or file that the remark is listed under.
    pub(super) fn unit(&self) -> &str {
        match &self.place {
            _ if !self.is_printed && !self.function.is_empty() => &self.function,
            Some(DebugLoc(file, ..)) => file,
            None => "(no file)",
        }
    }

    pub(super) fn is_statistic(&self) -> bool {
        STATISTICS.contains(&&*self.pass)
    }

    /// Whether this analysis explains `other`, which follows it. An analysis of a loop with a
    /// pragma names no pass.
    pub(super) fn explains(&self, other: &Remark) -> bool {
        other.outcome == Outcome::Declined
            && !other.is_statistic()
            && self.function == other.function
            && (self.pass == other.pass || self.pass.is_empty())
    }

    pub(super) fn message(&self) -> String {
        // Inlined call sites are listed by their bare symbols.
        let piece = |(key, value, _): &(String, String, _)| match &**key {
            "String" => demangled(value),
            key => shown(key, value),
        };
        self.args.iter().map(piece).collect::<String>().trim().to_owned()
    }

    /// Why the optimization was missed. Names and costs are removed so that reasons can be grouped.
    fn reason(&self) -> String {
        let cause = |message: &str| {
            let after = |mark| message.split_once(mark).map(|(_, cause)| cause);
            let after_call =
                || Some(message.split_once("inlin")?.1.split_once("->")?.1.rsplit_once(", ")?.1);
            let cause = after(" because ")
                .or(after("not vectorized: "))
                .or_else(after_call)
                .unwrap_or(message);
            let cost = cause.split_once(" (cost=");
            let around = cost.and_then(|(before, rest)| Some([before, rest.split_once(')')?.1]));
            around.map_or(cause.to_owned(), |parts| parts.concat())
        };
        let explained = self.explanations.iter().map(|message| cause(message));
        explained.reduce(|all, next| all + "; " + &next).unwrap_or_else(|| cause(&self.message()))
    }

    /// The arguments by key. A repeated key gets a list of values.
    fn named_args(&self) -> Map<String, Value> {
        let mut named = Map::new();
        for (key, value, place) in self.args.iter().filter(|(key, ..)| key != "String") {
            let place = place.as_ref().map(|place| (format!("{key} at"), place.text()));
            for (key, value) in [(key.clone(), shown(key, value))].into_iter().chain(place) {
                match named.entry(key).or_insert(Value::Null) {
                    first @ Value::Null => *first = value.into(),
                    Value::Array(values) => values.push(value.into()),
                    first => *first = json!([first.take(), value]),
                }
            }
        }
        named
    }

    fn describe(self, into: &mut FrameMetadata) {
        let callee =
            self.args.iter().find(|(key, ..)| key == "Callee").map(|(_, symbol, _)| symbol);
        let (message, named) = (self.message(), self.named_args());
        let is_declined = self.outcome == Outcome::Declined && !self.is_statistic();
        into.input = callee.map(|it| demangled(it)).or((!is_declined).then(|| message.clone()));
        into.is_fallback = self.outcome == Outcome::Applied && FALLBACKS.contains(&&*self.name);
        into.reason = is_declined.then(|| self.reason());
        into.key = object(json!({"function": self.function, "pass": self.pass, "callee": callee}));
        if self.function.is_empty() {
            into.key.insert("source".to_owned(), self.unit().into());
        }

        let is_state =
            |(key, _): &(String, _)| !POSITIONS.contains(&&**key) && !key.ends_with(" at");
        let mut state = object(json!({"tag": self.tag, "name": self.name}));
        state.extend(named.clone().into_iter().filter(is_state));
        let words = self
            .args
            .iter()
            .map(|(key, text, _)| if key == "String" { demangled(text) } else { "…".to_owned() });
        state.insert("wording".to_owned(), words.collect::<String>().into());
        into.state = Some(state);

        into.owner = Some(demangled(&self.function)).filter(|it| !it.is_empty());
        into.args = object(json!({"function": into.owner, "tag": self.tag, "message": message}));
        into.args.retain(|_, value| !value.is_null());
        into.args.extend(self.hotness.map(|it| ("hotness".to_owned(), it.into())));
        into.args.extend(named);
        into.match_hints = match &self.place {
            Some(DebugLoc(file, _, column)) => vec![file.clone(), format!("column {column}")],
            None => Vec::new(),
        };
        into.location = self.place.map(|place| Location {
            text: place.text(),
            file: Some(place.0),
            start: place.1.into(),
            is_offset: false,
            within: place.2.into(),
        });
        (into.line, into.pass) = (Some(self.line), Some(self.pass).filter(|it| !it.is_empty()));
    }
}

fn shown(key: &str, value: &str) -> String {
    if SYMBOLS.contains(&key) { demangled(value) } else { value.to_owned() }
}

pub(super) fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    match StoredArgs::parse(raw_args) {
        Some(StoredArgs::Remark(remark)) => remark.into_owned().describe(into),
        Some(StoredArgs::Repeats(count)) => {
            into.repeats = count;
            into.args.insert("times".to_owned(), (count + 1).into());
        }
        None => {}
    }
}
