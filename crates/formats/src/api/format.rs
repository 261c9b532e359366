//! What each format must provide, and the decoder that calls the right format for each frame.

use std::borrow::Cow;

use flamewalk_core::{
    EventId, Flags, Frame, FrameRef, LabelId, RawArgsReader, Trace, TraceBuilder, Warning,
};

use super::chunk::ParsedChunk;
use super::error::ReadError;
use super::head::{Evidence, Head};
use super::metadata::FrameMetadata;
use super::plan::PlanFigures;
use super::rewrite::{StoredText, Text};

pub(crate) type NewReader = fn() -> Result<Box<dyn Reader>, ReadError>;
type ScanSlice = fn(slice: &[u8]) -> Option<ParsedChunk>;
type FindAnchors = fn(own: &Trace, timed: &Trace, of_timed: &mut ArgsDecoder) -> RemarkAnchors;

#[derive(Debug)]
pub struct Format {
    /// The name that `--format` takes and `summary` prints, such as `pprof`.
    pub id: &'static str,
    pub name: &'static str,
    pub first_view: FirstView,
    pub matching: Matching,
    /// Finds where this format's decisions belong in a timed trace of the same run. Only for
    /// formats that have no times of their own.
    pub find_anchors: Option<FindAnchors>,
    /// The argument that tells the frames of a name apart, if the trace's producer has one.
    pub default_label: fn(&Trace) -> Option<&'static str>,
    /// Only for a build's log, whose frames are named after the files that its steps wrote. Given
    /// such a name, it returns the path of the trace that the step may have written too.
    pub trace_of_step: Option<fn(output: &str) -> Option<String>>,
    /// Only for query plans. It returns `None` for a frame that is not a node of the plan.
    pub plan_figures: Option<fn(&FrameMetadata) -> Option<PlanFigures>>,
    /// Returns the evidence that a file is in this format, if there is any.
    pub(crate) detect: fn(&Head) -> Option<Evidence>,
    /// Write it with `on_demand!`, unless nearly every page needs the reader.
    pub(crate) new_reader: NewReader,
    /// Parses one slice of a file, for parallel loading. Only for formats whose records can be
    /// parsed without the text before them.
    pub(crate) scan_slice: Option<ScanSlice>,
    /// Decodes the raw arguments that this format's reader stored for one event.
    pub(crate) decode_args: fn(raw_args: &[u8], into: &mut FrameMetadata),
    /// Whether raw arguments that start with `{` are the JSON of the decoded `args`, so that a search
    /// can look at the bytes without decoding them.
    pub(crate) has_json_args: bool,
    /// For such JSON: the keys of the values that a frame's row in a list shows.
    pub(crate) row_text_keys: &'static [&'static str],
}

/// The view in which a file first opens.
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
    /// The same key is tried many times, so only the counts for each key are compared.
    Counted,
    /// Decisions are paired one by one, even if the code that they are about has moved.
    Aligned {
        /// The fields of a decision's key that change when the code moves.
        location: &'static [&'static str],
        /// Whether analyses are compared too. False if they only explain other decisions.
        has_analyses: bool,
    },
}

/// Where decisions go in a timed trace.
#[derive(Debug)]
#[non_exhaustive]
pub struct RemarkAnchors {
    /// The pairs of frames to pass to [`Trace::attach_remarks`].
    pub anchors: Vec<(FrameRef, FrameRef)>,
    /// How many of the anchors are evidence that the two files come from the same run.
    pub evidence: usize,
    pub warning: Option<Warning>,
}

impl Format {
    /// The values of the optional fields for a format that needs none of them.
    pub(crate) const PLAIN: Format = Format {
        id: "",
        name: "",
        first_view: FirstView::Timeline,
        matching: Matching::Counted,
        find_anchors: None,
        default_label: |_| None,
        trace_of_step: None,
        plan_figures: None,
        detect: |_| None,
        new_reader: || unreachable!("each format has a reader of its own"),
        scan_slice: None,
        decode_args: |_, _| {},
        has_json_args: false,
        row_text_keys: &[],
    };

    /// Parses the whole records in a slice taken from anywhere in a file. This is the job that a
    /// [`ParserPool`](crate::ParserPool) runs.
    pub fn scan(&self, slice: &[u8]) -> Option<ParsedChunk> {
        self.scan_slice?(slice)
    }
}

pub(crate) trait Reader {
    /// Parses as much of `text` as possible and returns the number of bytes consumed. `text` may
    /// end anywhere. The next call gets the unconsumed bytes again, followed by more text.
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError>;

    /// `rest` is the text that the last [`Reader::feed`] did not consume.
    fn finish(self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError>;

    /// Merges a parsed chunk instead of parsing its text. Returns false if that would give a
    /// different result. Called only when all the text before the chunk has been consumed.
    fn merge_chunk(&mut self, _chunk: ParsedChunk) -> bool {
        false
    }

    /// Selects a sample type. Called before any text is fed. Formats with no choice ignore it.
    fn want_sample_type(&mut self, _name: &str) {}

    /// Says about how long the text will be. Called before any is fed.
    fn expect_bytes(&mut self, _count: u64) {}

    /// The trace as it would be if the file ended here.
    fn preview(&self) -> Option<Trace> {
        None
    }

    /// An estimate of the peak memory, in bytes, needed for the input read so far.
    fn footprint(&self) -> u64;

    fn builder(&mut self) -> &mut TraceBuilder;

    /// The line on which the unread text starts, counting from 1.
    fn line(&self) -> u64;
}

/// Decodes a trace's raw arguments, using the format of the file that each frame came from.
pub struct ArgsDecoder<'a> {
    trace: &'a Trace,
    formats: &'a [&'static Format],
    is_all_json: bool,
    raw_args: RawArgsReader<'a>,
}

impl<'a> ArgsDecoder<'a> {
    /// `formats` has the format of each of the trace's sources, in order.
    pub fn new(trace: &'a Trace, formats: &'a [&'static Format]) -> Self {
        let is_all_json = formats.iter().all(|format| format.has_json_args);
        ArgsDecoder { trace, formats, is_all_json, raw_args: trace.raw_args() }
    }

    pub fn format(&self, frame: &Frame) -> &'static Format {
        self.formats[self.trace.source_of(frame)]
    }

    /// Decodes the arguments of all the frame's events. If they disagree, the later event wins.
    pub fn frame(&mut self, frame: &Frame) -> FrameMetadata {
        let (format, mut metadata) = (self.format(frame), FrameMetadata::default());
        frame.events().for_each(|it| (format.decode_args)(self.raw_args.get(it), &mut metadata));
        let labels = self.trace.labels();
        if metadata.key.is_empty() && labels.attrs(frame.label()).outcome.is_some() {
            metadata.key.insert("key".to_owned(), labels.true_name(frame.label()).into());
        }
        metadata
    }

    /// The content of a text in one of the frame's [`FrameMetadata::rewrites`].
    pub fn text(&mut self, frame: &Frame, text: &Text) -> String {
        match text {
            Text::Inline(text) => text.clone(),
            Text::Stored { distance, .. } => (frame.events().next())
                .and_then(|it| StoredText::read(it.before(*distance), &mut self.raw_args))
                .unwrap_or_default(),
        }
    }

    /// Returns false only if the decision's key is certainly just its name. This check is much
    /// faster than decoding the key.
    pub fn may_have_key(&mut self, frame: &Frame) -> bool {
        let format = self.format(frame);
        frame.events().any(|event| {
            let raw_args = self.raw_args.get(event);
            !raw_args.is_empty()
                && (!(format.has_json_args && raw_args[0] == b'{')
                    || raw_args.contains(&b'\\')
                    || raw_args.windows(5).any(|it| it == b"\"key\""))
        })
    }

    /// Whether a frame of this label may have text in its row, besides its name.
    pub fn may_have_row_text(&self, label: LabelId) -> bool {
        let attrs = self.trace.labels().attrs(label);
        attrs.outcome.is_some() || attrs.flags.contains(Flags::CAPTIONED) || !self.is_all_json
    }

    /// `Err` has the keys to look under instead, if the event's arguments are JSON.
    pub(crate) fn metadata(
        &mut self,
        (source, event): (usize, EventId),
    ) -> Result<FrameMetadata, &'static [&'static str]> {
        let (format, mut metadata) = (self.formats[source], FrameMetadata::default());
        if format.has_json_args {
            return Err(format.row_text_keys);
        }
        (format.decode_args)(self.raw_args.get(event), &mut metadata);
        Ok(metadata)
    }

    /// The event's arguments as a JSON object, which other bytes may follow. `None` if it has none.
    #[inline(always)]
    pub(crate) fn json(&mut self, (source, event): (usize, EventId)) -> Option<Cow<'_, [u8]>> {
        let (format, (bytes, len)) = (self.formats[source], self.raw_args.get_with_rest(event));
        if len == 0 {
            return None;
        } else if format.has_json_args && bytes[0] == b'{' {
            return Some(bytes.into());
        }
        let mut metadata = FrameMetadata::default();
        (format.decode_args)(&bytes[..len], &mut metadata);
        serde_json::to_vec(&metadata.args).ok().map(Cow::from)
    }
}
