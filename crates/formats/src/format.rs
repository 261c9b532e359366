//! What each format must provide.

use flamewalk_core::{Spot, Trace, TraceBuilder, Warning};

use crate::crew::Piece;
use crate::description::{Describer, Description};
use crate::error::ReadError;
use crate::head::{Evidence, Head};

type ScanSlice = fn(slice: &[u8]) -> Option<Piece>;
type Pin = fn(own: &Trace, timed: &Trace, of_timed: &mut Describer) -> Pins;

#[derive(Debug)]
pub struct Format {
    /// What `--format` takes and `summary` prints.
    pub id: &'static str,
    pub name: &'static str,
    pub first_view: FirstView,
    pub matching: Matching,
    /// For a format without times whose decisions can be placed in a timed trace of the same run.
    pub pin: Option<Pin>,
    /// The evidence that a file is of this format, if there is any.
    pub(crate) detect: fn(&Head) -> Option<Evidence>,
    pub(crate) new_reader: fn() -> Box<dyn Reader>,
    /// For a format whose records can be read without what comes before them.
    pub(crate) scan_slice: Option<ScanSlice>,
    /// Adds what one of the reader's own notes says.
    pub(crate) read_note: fn(note: &[u8], into: &mut Description),
    /// Whether a note spells out every key and value of its arguments, letter for letter.
    pub(crate) is_literal: fn(note: &[u8]) -> bool,
}

/// The view that suits a file best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstView {
    Timeline,
    Merged,
    Outline,
    DecisionsByRule,
    DecisionsByPass,
}

/// How the decisions of two runs are paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// A key is tried many times, so only its counts compare.
    Counted,
    /// One by one, though the code that they are about may have moved.
    Aligned {
        /// The fields of the key that change when it does.
        location: &'static [&'static str],
        /// False if analyses only explain other decisions.
        has_analyses: bool,
    },
}

/// Where decisions go in a timed trace.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pins {
    /// As [`Trace::graft`] takes them.
    pub grafts: Vec<(Spot, Spot)>,
    /// How many of them show that the two files are of one run.
    pub evidence: usize,
    pub warning: Option<Warning>,
}

impl Format {
    /// Reads what it can of a slice from anywhere in a file: the job of a [`Crew`](crate::Crew).
    pub fn scan(&self, slice: &[u8]) -> Option<Piece> {
        self.scan_slice?(slice)
    }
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

    /// Before any text. A format that has no choice of sample type pays no heed.
    fn want_sample_type(&mut self, _name: &str) {}

    /// The trace as it would be if the file ended here.
    fn preview(&self) -> Option<Trace> {
        None
    }

    /// About the most bytes that what has been read will take.
    fn footprint(&self) -> u64;

    fn builder(&mut self) -> &mut TraceBuilder;

    /// The line on which the unread text starts, from 1.
    fn line(&self) -> u64;
}
