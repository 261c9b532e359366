//! What a file says about a frame besides its name and times. It is parsed when someone looks.

use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameMetadata {
    pub args: Map<String, Value>,
    /// What the frame worked on and what it produced, in a few words each.
    pub input: Option<String>,
    pub output: Option<String>,
    /// What it is to its parent, such as its left operand.
    pub role: Option<String>,
    /// Why it produced nothing, such as `not reached`.
    pub status: Option<String>,
    /// In a format that has a line for each frame. From 1.
    pub line: Option<u64>,
    pub attached_texts: Vec<AttachedText>,

    /// Why a decision went as it did.
    pub reason: Option<String>,
    /// It was applied only because a better optimization of the same key was not.
    pub is_fallback: bool,
    pub pass: Option<String>,
    pub location: Option<Location>,
    /// The function or sentence that it is about.
    pub owner: Option<String>,
    /// How many more times the file has the very same decision.
    pub repeats: u64,
    /// What makes it the same decision in another run.
    pub key: Map<String, Value>,
    /// What may differ there besides its outcome, if that is not simply `args`.
    pub state: Option<Map<String, Value>>,
    /// What it is likely to keep when the code around it moves.
    pub landmarks: Vec<String>,
}

/// A place in the program that was being optimized.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Location {
    pub file: Option<String>,
    /// A line or an offset: what an edit further up adds to.
    pub start: i64,
    /// Orders those that have the same start.
    pub within: i64,
    /// As the producer would write it.
    pub text: String,
}

/// Lines that belong under a frame, but are no work that was done there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachedText {
    pub title: &'static str,
    /// Indented among themselves.
    pub text: String,
    /// It is the alternative that ran, since the frame itself declined.
    pub is_taken: bool,
}

impl FrameMetadata {
    /// `input → output`, or as much of that as there is.
    pub fn caption(&self) -> Option<String> {
        match (&self.input, &self.output) {
            (Some(input), Some(output)) if input != output => Some(format!("{input} → {output}")),
            (None, Some(output)) => Some(format!("→ {output}")),
            (input, _) => input.clone(),
        }
    }

    /// The argument of this name, if it is a string.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.args.get(name).and_then(Value::as_str).map(str::to_owned)
    }
}

/// The members of a value that is known to be an object.
pub(crate) fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(members) = value { members } else { Map::new() }
}
