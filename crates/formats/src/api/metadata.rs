//! What a file says about a frame besides its name and times. It is decoded on demand.

use serde_json::{Map, Value};

use super::rewrite::Rewrite;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameMetadata {
    pub args: Map<String, Value>,
    /// What the frame worked on and what it produced, in a few words each.
    pub input: Option<String>,
    pub output: Option<String>,
    /// The frame's relation to its parent, such as being the left operand.
    pub role: Option<String>,
    /// Why the frame produced nothing, such as `not reached`.
    pub status: Option<String>,
    /// The frame's line in the file, counting from 1, if the format has a line for each frame.
    pub line: Option<u64>,
    pub attached_texts: Vec<AttachedText>,
    pub rewrites: Vec<Rewrite>,
    /// For a node of a plan: its parent may have stopped asking for rows before the last one.
    pub(crate) may_stop_early: bool,

    /// The reason for a decision's outcome.
    pub reason: Option<String>,
    /// The decision was applied only because a better optimization with the same key was not.
    pub is_fallback: bool,
    pub pass: Option<String>,
    pub location: Option<Location>,
    /// The function, or the J or APL sentence, that the decision is about.
    pub owner: Option<String>,
    /// How many more times the identical decision occurs in the file.
    pub repeats: u64,
    /// The fields that identify the same decision in another run.
    pub key: Map<String, Value>,
    /// The fields to compare between runs, besides the outcome. If `None`, `args` is compared.
    pub state: Option<Map<String, Value>>,
    /// Details that tend to stay the same when the code moves, and so help to match the decision.
    pub match_hints: Vec<String>,
}

/// A place in the program that was being optimized.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Location {
    pub file: Option<String>,
    /// A line number or an offset. It shifts when the file is edited further up.
    pub start: i64,
    /// Whether `start` counts bytes, and not lines.
    pub is_offset: bool,
    /// Orders locations that have the same `start`. For example, a column.
    pub within: i64,
    /// The location as the producer would print it.
    pub text: String,
}

/// Text that is shown under a frame, but is not work that the frame did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttachedText {
    pub title: &'static str,
    /// Its lines are indented relative to each other.
    pub text: String,
    /// The text describes the alternative that ran because the frame itself declined.
    pub is_taken: bool,
}

impl FrameMetadata {
    /// `input → output`, or whichever of the two is known.
    pub fn caption(&self) -> Option<String> {
        match (&self.input, &self.output) {
            (Some(input), Some(output)) if input != output => Some(format!("{input} → {output}")),
            (None, Some(output)) => Some(format!("→ {output}")),
            (input, _) => input.clone(),
        }
    }

    /// The texts that the frame's row in a list shows, besides its name.
    pub(crate) fn into_row_texts(self) -> impl Iterator<Item = String> {
        let texts = [
            self.caption(),
            self.role,
            self.status,
            self.reason,
            self.owner,
            self.location.map(|it| it.text),
        ];
        texts.into_iter().flatten().chain(self.attached_texts.into_iter().map(|it| it.text))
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
