//! What a file says about a frame besides its name and times. It is parsed when someone looks.

use flamewalk_core::{EventId, Frame, NoteReader, Trace};
use serde_json::{Map, Value};

use crate::format::Format;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Description {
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
    pub asides: Vec<Aside>,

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
pub struct Aside {
    pub title: &'static str,
    /// Indented among themselves.
    pub text: String,
    /// It is the alternative that ran, since the frame itself declined.
    pub is_taken: bool,
}

impl Description {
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

/// Reads the notes of one trace, each by the format of its file.
pub struct Describer<'a> {
    trace: &'a Trace,
    formats: &'a [&'static Format],
    notes: NoteReader<'a>,
}

impl<'a> Describer<'a> {
    /// `formats` are those of the trace's sources.
    pub fn new(trace: &'a Trace, formats: &'a [&'static Format]) -> Self {
        Describer { trace, formats, notes: trace.notes() }
    }

    pub fn format(&self, frame: &Frame) -> &'static Format {
        self.formats[self.trace.source_of(frame)]
    }

    /// Later events win where they disagree.
    pub fn frame(&mut self, frame: &Frame) -> Description {
        let (format, mut description) = (self.format(frame), Description::default());
        frame.events().for_each(|it| (format.read_note)(self.notes.get(it), &mut description));
        let labels = self.trace.labels();
        if description.key.is_empty() && labels.traits(frame.label()).outcome.is_some() {
            description.key.insert("key".to_owned(), labels.name(frame.label()).into());
        }
        description
    }

    /// False only if a decision's key is sure to be its name. It is much quicker than the key.
    pub fn may_have_key(&mut self, frame: &Frame) -> bool {
        let format = self.format(frame);
        frame.events().any(|event| {
            let note = self.notes.get(event);
            !note.is_empty()
                && (!(format.is_literal)(note) || note.windows(5).any(|it| it == b"\"key\""))
        })
    }

    /// The arguments of one event, unless it is quick to see that they are not `wanted`. That is
    /// given a test that is false only of a word that no key or value has, whatever its case.
    pub fn args_if(
        &mut self,
        (source, event): (usize, EventId),
        wanted: impl FnOnce(&dyn Fn(&str) -> bool) -> bool,
    ) -> Option<Map<String, Value>> {
        let (format, note) = (self.formats[source], self.notes.get(event));
        let may_mention = |word: &str| {
            !(note.is_ascii() && (format.is_literal)(note))
                || word.is_empty()
                || note.windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        (!note.is_empty() && wanted(&may_mention)).then(|| {
            let mut description = Description::default();
            (format.read_note)(note, &mut description);
            description.args
        })
    }
}
