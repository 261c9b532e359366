//! What each format must provide, and the decoder that calls the right format for each frame.

use flamewalk_core::{EventId, Frame, FrameRef, RawArgsReader, Trace, TraceBuilder, Warning};
use serde_json::{Map, Value};

use super::chunk::ParsedChunk;
use super::error::ReadError;
use super::head::{Evidence, Head};
use super::metadata::FrameMetadata;

type ScanSlice = fn(slice: &[u8]) -> Option<ParsedChunk>;
type FindAnchors = fn(own: &Trace, timed: &Trace, of_timed: &mut ArgsDecoder) -> RemarkAnchors;

#[derive(Debug)]
pub struct Format {
    /// What `--format` takes and `summary` prints.
    pub id: &'static str,
    pub name: &'static str,
    pub first_view: FirstView,
    pub matching: Matching,
    /// For a format without times whose decisions can be placed in a timed trace of the same run.
    pub find_anchors: Option<FindAnchors>,
    /// The evidence that a file is of this format, if there is any.
    pub(crate) detect: fn(&Head) -> Option<Evidence>,
    pub(crate) new_reader: fn() -> Box<dyn Reader>,
    /// For a format whose records can be read without what comes before them.
    pub(crate) scan_slice: Option<ScanSlice>,
    /// Adds what one of the reader's own raw arguments says.
    pub(crate) decode_args: fn(raw_args: &[u8], into: &mut FrameMetadata),
    /// Whether a note spells out every key and value of its arguments, letter for letter.
    pub(crate) is_literal: fn(raw_args: &[u8]) -> bool,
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
pub struct RemarkAnchors {
    /// As [`Trace::attach_remarks`] takes them.
    pub anchors: Vec<(FrameRef, FrameRef)>,
    /// How many of them show that the two files are of one run.
    pub evidence: usize,
    pub warning: Option<Warning>,
}

impl Format {
    /// Reads what it can of a slice from anywhere in a file: the job of a [`ParserPool`](crate::ParserPool).
    pub fn scan(&self, slice: &[u8]) -> Option<ParsedChunk> {
        self.scan_slice?(slice)
    }
}

pub(crate) trait Reader {
    /// Reads what it can of `text`, which may end anywhere, and returns how many bytes that was.
    /// The rest is offered again, with more behind it.
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError>;

    /// `rest` is what the last [`Reader::feed`] left.
    fn finish(self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError>;

    /// Takes a parsed chunk in place of the text that it was read from, if that gives the same result.
    /// It is only offered when all the text before it has been taken.
    fn adopt(&mut self, _chunk: ParsedChunk) -> bool {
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

/// Reads the raw arguments of one trace, each by the format of its file.
pub struct ArgsDecoder<'a> {
    trace: &'a Trace,
    formats: &'a [&'static Format],
    raw_args: RawArgsReader<'a>,
}

impl<'a> ArgsDecoder<'a> {
    /// `formats` are those of the trace's sources.
    pub fn new(trace: &'a Trace, formats: &'a [&'static Format]) -> Self {
        ArgsDecoder { trace, formats, raw_args: trace.raw_args() }
    }

    pub fn format(&self, frame: &Frame) -> &'static Format {
        self.formats[self.trace.source_of(frame)]
    }

    /// Later events win where they disagree.
    pub fn frame(&mut self, frame: &Frame) -> FrameMetadata {
        let (format, mut metadata) = (self.format(frame), FrameMetadata::default());
        frame.events().for_each(|it| (format.decode_args)(self.raw_args.get(it), &mut metadata));
        let labels = self.trace.labels();
        if metadata.key.is_empty() && labels.attrs(frame.label()).outcome.is_some() {
            metadata.key.insert("key".to_owned(), labels.name(frame.label()).into());
        }
        metadata
    }

    /// False only if a decision's key is sure to be its name. It is much quicker than the key.
    pub fn may_have_key(&mut self, frame: &Frame) -> bool {
        let format = self.format(frame);
        frame.events().any(|event| {
            let raw_args = self.raw_args.get(event);
            !raw_args.is_empty()
                && (!(format.is_literal)(raw_args)
                    || raw_args.windows(5).any(|it| it == b"\"key\""))
        })
    }

    /// The arguments of one event, unless it is quick to see that they are not `wanted`. That is
    /// given a test that is false only of a word that no key or value has, whatever its case.
    pub fn args_if(
        &mut self,
        (source, event): (usize, EventId),
        wanted: impl FnOnce(&dyn Fn(&str) -> bool) -> bool,
    ) -> Option<Map<String, Value>> {
        let (format, raw_args) = (self.formats[source], self.raw_args.get(event));
        let may_mention = |word: &str| {
            !(raw_args.is_ascii() && (format.is_literal)(raw_args))
                || word.is_empty()
                || raw_args.windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        };
        (!raw_args.is_empty() && wanted(&may_mention)).then(|| {
            let mut metadata = FrameMetadata::default();
            (format.decode_args)(raw_args, &mut metadata);
            metadata.args
        })
    }
}
