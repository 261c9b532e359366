//! The table of formats, and what each must provide.

use flamewalk_core::{EventId, NoteReader, Trace, TraceBuilder};
use serde_json::{Map, Value};

use crate::crew::Piece;
use crate::error::ReadError;
use crate::{trace_event, vortex};

/// In the order in which they are tried.
pub static FORMATS: &[&Format] = &[&trace_event::FORMAT, &vortex::FORMAT];

type ScanSlice = fn(slice: &[u8]) -> Option<Piece>;

#[derive(Debug)]
pub struct Format {
    /// What `--format` takes and `summary` prints.
    pub id: &'static str,
    pub name: &'static str,
    /// Whether text that starts like this is surely of this format. It is asked again as more comes.
    pub(crate) recognises: fn(head: &[u8]) -> bool,
    pub(crate) new_reader: fn() -> Box<dyn Reader>,
    /// For a format whose records can be read without what comes before them.
    pub(crate) scan_slice: Option<ScanSlice>,
    /// Adds what one of the reader's own notes says.
    pub(crate) read_note: fn(note: &[u8], into: &mut Description),
    /// Whether a note spells out every key and value of its arguments, letter for letter.
    pub(crate) is_literal: fn(note: &[u8]) -> bool,
}

impl Format {
    pub fn by_id(id: &str) -> Option<&'static Format> {
        FORMATS.iter().copied().find(|format| format.id == id)
    }

    /// Reads what it can of a slice from anywhere in a file: the job of a [`Crew`](crate::Crew).
    pub fn scan(&self, slice: &[u8]) -> Option<Piece> {
        self.scan_slice?(slice)
    }

    /// False only if no key or value of the note's arguments has this word, whatever its case.
    /// It is far quicker than parsing.
    pub fn may_mention(&self, note: &[u8], word: &str) -> bool {
        let is_plain = note.is_ascii() && (self.is_literal)(note);
        !is_plain
            || word.is_empty()
            || note.windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// Parses the notes of a frame's events. Later events win where they disagree.
    pub fn describe(
        &self,
        notes: &mut NoteReader,
        events: impl Iterator<Item = EventId>,
    ) -> Description {
        let mut description = Description::default();
        events.for_each(|event| (self.read_note)(notes.get(event), &mut description));
        description
    }
}

/// What the file says about a frame besides its name and times.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Description {
    pub args: Map<String, Value>,
    /// Why a decision went as it did.
    pub reason: Option<String>,
    /// What the frame worked on and what it produced, in a few words each.
    pub input: Option<String>,
    pub output: Option<String>,
    /// In a format that has a line for each frame. From 1.
    pub line: Option<u64>,
}

pub(crate) trait Reader {
    /// Reads what it can of `text`, which may end anywhere, and returns how many bytes that was.
    /// The rest is offered again, with more behind it.
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError>;

    /// `rest` is what the last [`Reader::feed`] left.
    fn finish(self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError>;

    /// Takes a piece in place of the text that it was read from, if that gives the same result.
    /// It is only offered when all the text before it has been taken.
    fn adopt(&mut self, _piece: Piece) -> bool {
        false
    }

    /// The trace as it would be if the file ended here.
    fn preview(&self) -> Trace;

    /// About the most bytes that what has been read will take.
    fn footprint(&self) -> u64;

    fn builder(&mut self) -> &mut TraceBuilder;

    /// The line on which the unread text starts, from 1.
    fn line(&self) -> u64;
}
