//! What `perf script` and simpleperf's `report_sample.py` print: a line for each sample, then one
//! for each frame of its call stack, then a blank line. This module gathers lines into samples.

mod events;
mod line;

use std::cmp::Reverse;

use flamewalk_core::{Place, TraceBuilder, TrackId, Warning, WarningKind};
use foldhash::{HashMap, HashSet};

use self::events::{Events, SampleInfo};
use self::line::{Header, StackLine, has_tab, is_message, is_source, record_kind};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::head::Evidence;
use crate::api::limits::LINES_BEFORE_A_TRACE;
use crate::api::on_demand::on_demand;
use crate::common::json_args;
use crate::common::stacks::{Function, NO_STACK, Stacks};
use crate::common::text::{LineFormat, Lines, is_prompt, plain_spaces};
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) static FORMAT: Format = json_args::format(
    "perf-script",
    "perf script",
    |head| first_sample(head.bytes).map(|index| Evidence::Line(Reverse(index))),
    on_demand!("perf-script", Lines::<Script>::reader()),
);

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line among the samples is left out if it is neither a sample nor a frame of one. \
        Run `perf script > run.perf` again, with nothing else writing to that file.",
};

static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "file stops early",
    many: "files stop early",
    explanation: "The file ends inside a sample. Every whole sample before that is shown. \
        Check that `perf script` finished, and that all of its output was copied.",
};

static LOST_SAMPLES: WarningKind = WarningKind {
    id: "lost-samples",
    is_data_loss: true,
    one: "record says that perf lost samples",
    many: "records say that perf lost samples",
    explanation: "Samples came faster than perf could save them, so totals are too low. \
        Record again at a lower rate (`-F`), or with a larger buffer (`-m`).",
};

const MAX_KNOWN_LINES: usize = 200_000;

/// The index of the first line that looks like a sample, not counting comments and blank lines.
fn first_sample(head: &[u8]) -> Option<usize> {
    let head = String::from_utf8_lossy(head);
    let head = plain_spaces(&head);
    let is_ignored = |text: &str| text.is_empty() || is_comment(text) || is_message(text);
    let lines = head.split(['\n', '\r']).filter(|line| !is_ignored(line.trim()));
    let lines: Vec<&str> = lines.take(LINES_BEFORE_A_TRACE).collect();
    let is_sample = |(at, line): (usize, &&str)| {
        let header = Header::parse(line);
        let frame = header.frame.or(lines.get(at + 1).and_then(|next| StackLine::parse(next)));
        // Require a thread or a frame too: any log can have a time, and any heading
        // looks like an event.
        header.has_time_field && header.tid.is_some()
            || header.is_certain() && frame.is_some_and(|frame| frame.library.is_some())
            || header.is_certain() && header.frame.is_some() && header.tid.is_some()
            || record_kind(line).is_some() && header.tid.is_some()
            || StackLine::is_certain(line)
    };
    // The comments of `--header -I` can fill the head.
    let has_header = head.starts_with("# ========\n# captured on");
    lines.iter().enumerate().position(is_sample).or(has_header.then_some(0))
}

/// A command's name can start with `#` too.
fn is_comment(text: &str) -> bool {
    text.starts_with('#') && !Header::parse(text).has_time_field
}

/// What the lines since the last header or blank line are part of.
#[derive(Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    None,
    Sample,
    /// A record that is not a sample, or simpleperf's data about a tracepoint.
    Skipped,
}

#[derive(Clone, Copy)]
struct Frame {
    function: Function,
    /// See [`StackLine::fields`].
    fields: u8,
}

struct OpenSample {
    info: SampleInfo,
    line: u64,
    /// Innermost first.
    frames: Vec<Function>,
    /// Whether `frames` holds only the frame on the header's line. A call stack would replace it.
    is_single_line: bool,
    has_tabs: bool,
}

#[derive(Default)]
struct Script {
    stacks: Stacks,
    events: Events,
    /// A cache keyed by [`StackLine::key`], since demangling is slow.
    functions: HashMap<String, Function>,
    /// Whole lines that are certainly frames. A program has few addresses, so most lines are here.
    known_lines: HashMap<Box<str>, Frame>,
    /// `roots` has the functions seen outermost in a stack, and `callees` those seen with a caller.
    roots: HashSet<Function>,
    callees: HashSet<Function>,
    /// [`StackLine::fields`] of the last two frames, the older first.
    frame_fields: [u8; 2],
    /// The text of the last frame, and whether it is the first to have its key.
    last_frame: (String, bool),
    open: Option<OpenSample>,
    block: Block,
    /// Whether any header so far has had enough fields to be told from other text.
    has_certain_headers: bool,
    has_time_fields: bool,
    /// The first line number and the length of the current run of unrecognized lines. The warning
    /// is put off until later lines show whether the run is among the samples or outside them.
    unknown: Option<(u64, u64)>,
    /// The previous line, if it was not recognized. If a frame comes next, that line was a header.
    possible_header: Option<String>,
    /// The number of the line at which the file was cut short, if it was.
    cut_line: Option<u64>,
    wanted: Option<String>,
}

impl LineFormat for Script {
    const TRACK: (&str, &str) = ("perf", "");

    fn line(&mut self, line: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        if let Some(&frame) = self.known_lines.get(line).filter(|_| self.block == Block::Sample) {
            self.possible_header = None;
            self.push_frame((line, false), frame, true, out);
            return Ok(());
        }
        let line = &*plain_spaces(line);
        let (text, possible_header) = (line.trim(), self.possible_header.take());
        if text.is_empty() {
            self.block = Block::None;
        } else if self.block == Block::Sample && StackLine::is_certain(line) && !text.contains(": ")
        {
            // Nearly every line is a frame, and parsing it as a header would be slow.
            let frame =
                self.add_frame(line, out).filter(|_| self.known_lines.len() < MAX_KNOWN_LINES);
            self.known_lines.extend(frame.map(|frame| (line.into(), frame)));
        } else if let Some(kind) = record_kind(line) {
            if kind.starts_with("LOST") {
                out.warn(&LOST_SAMPLES, || Place::Line(number));
            }
            self.block = Block::Skipped;
        } else if text == "tracing data:" {
            self.block = Block::Skipped;
        } else if !is_comment(text) {
            self.read_line(line, number, possible_header, out);
        }
        Ok(())
    }

    fn last_line(
        &mut self,
        line: &str,
        number: u64,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let text = line.trim();
        if !text.is_empty() {
            self.line(line, number, out)?;
        }
        let is_cut_header = self.possible_header.is_some() && !is_prompt(text);
        if is_cut_header {
            self.forget_last_unknown();
        }
        if is_cut_header || text.is_empty() && has_tab(line) && self.block == Block::Sample {
            self.cut_line = Some(number);
        }
        Ok(())
    }

    fn finish(mut self, _: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        self.drop_cut_sample();
        self.end_sample(out);
        if self.events.samples == 0 {
            return Err(ReadError::Malformed {
                place: Place::Line(self.cut_line.unwrap_or(1)),
                problem: "the file holds no whole sample, as `perf script` prints them".to_owned(),
                advice: "Run `perf record -g`, then `perf script > run.perf` with its default fields",
            });
        }
        self.cut_line.into_iter().for_each(|line| out.warn(&CUT_SHORT, || Place::Line(line)));
        self.report_unknown(&OTHER_OUTPUT, out);
        self.events.draw(self.wanted.as_deref(), &mut self.stacks, out)
    }

    fn footprint(&self) -> u64 {
        self.stacks.footprint() + 200 * (self.events.samples + self.known_lines.len() as u64)
    }

    fn want_sample_type(&mut self, name: &str) {
        self.wanted = Some(name.to_owned());
    }
}

impl Script {
    fn read_line(
        &mut self,
        line: &str,
        number: u64,
        possible_header: Option<String>,
        out: &mut TraceBuilder,
    ) {
        let (text, header) = (line.trim(), Header::parse(line));
        let in_sample = self.open.as_ref().filter(|_| self.block == Block::Sample);
        // Fields such as `iregs` come after a call stack, indented with spaces.
        let is_after_stack = in_sample.is_some_and(|open| open.has_tabs) && !has_tab(line);
        let is_frame = StackLine::parse(line).is_some() && !is_after_stack;
        let continues_stack =
            is_frame && in_sample.is_some_and(|open| !open.is_single_line || has_tab(line));
        // A command such as `dd` looks like an address, and a symbol such as `RegExp:`
        // like an event.
        let is_header = header.has_time_field
            || header.is_certain()
                && !is_message(text)
                && !self.has_time_fields
                && (!continues_stack || header.event.is_some_and(|event| self.events.has(event)));
        // If headers have few fields or none, only the frames show that a sample has begun.
        let may_begin_sample =
            !self.has_certain_headers || !self.has_time_fields && possible_header.is_some();
        let is_part_of_sample = StackLine::is_certain(line)
            || in_sample.is_some() && has_tab(line)
            || StackLine::parse(line).is_some_and(|frame| frame.library.is_some());
        if self.block == Block::Skipped && has_tab(line) && !header.has_time_field {
            return;
        }
        if is_header && header.event == Some("metric") {
            self.block = Block::Skipped;
        } else if is_header {
            // Frames above the first header are the rest of a sample whose start was cut off.
            let is_first = !self.has_certain_headers && self.events.samples == 0;
            if let Some(headless) = self.open.take_if(|open| is_first && !open.info.has_event()) {
                out.warn(&UNKNOWN_LINE, || Place::Line(headless.line));
            }
            self.has_certain_headers = true;
            self.has_time_fields |= header.has_time_field;
            self.begin_sample(&header, number, out);
        } else if continues_stack {
            self.add_frame(line, out);
        } else if StackLine::is_certain(line) && may_begin_sample {
            if possible_header.is_some() {
                self.forget_last_unknown();
            }
            self.begin_sample(&Header::parse(&possible_header.unwrap_or_default()), number, out);
            self.add_frame(line, out);
        } else if is_frame && has_tab(line) && self.unknown.is_none() && self.open.is_some() {
            // Some ways of copying text put a blank line after each line.
            self.add_frame(line, out);
        } else if is_part_of_sample {
            self.unknown.get_or_insert((number, 0)).1 += 1;
            self.report_unknown(&UNKNOWN_LINE, out);
            // Later frames belong to a header that is missing.
            if self.block != Block::Sample {
                self.end_sample(out);
            }
        } else if !(is_message(text)
            || self.open.is_some() && is_source(text)
            || is_after_stack && line.starts_with(' '))
        {
            self.unknown.get_or_insert((number, 0)).1 += 1;
            self.possible_header = Some(line.to_owned());
        }
    }

    fn forget_last_unknown(&mut self) {
        self.unknown = self.unknown.filter(|it| it.1 > 1).map(|(first, count)| (first, count - 1));
    }

    fn report_unknown(&mut self, kind: &'static WarningKind, out: &mut TraceBuilder) {
        if let Some((first, count)) = self.unknown.take() {
            out.add_warning(Warning { kind, count, first: Place::Line(first) });
        }
    }

    fn begin_sample(&mut self, header: &Header, line: u64, out: &mut TraceBuilder) {
        self.end_sample(out);
        self.report_unknown(
            if self.events.samples == 0 { &OTHER_OUTPUT } else { &UNKNOWN_LINE },
            out,
        );
        let (info, frames) = (SampleInfo::new(header), Vec::new());
        let open = OpenSample { info, line, frames, is_single_line: false, has_tabs: false };
        (self.open, self.block) = (Some(open), Block::Sample);
        if let Some(frame) = header.frame {
            self.add_frame(frame.text, out);
            self.open.iter_mut().for_each(|open| open.is_single_line = true);
        }
    }

    fn add_frame(&mut self, line: &str, out: &mut TraceBuilder) -> Option<Frame> {
        let parsed = StackLine::parse(line)?;
        let known = self.functions.get(parsed.key()).copied();
        let function = known.unwrap_or_else(|| {
            let function = self.stacks.function(&parsed.name(), parsed.file(), None, out);
            *self.functions.entry(parsed.key().to_owned()).or_insert(function)
        });
        let frame = Frame { function, fields: parsed.fields() };
        self.push_frame((line, known.is_none()), frame, has_tab(line), out);
        Some(frame)
    }

    fn push_frame(
        &mut self,
        (line, is_new): (&str, bool),
        frame: Frame,
        has_tab: bool,
        out: &mut TraceBuilder,
    ) {
        self.report_unknown(&UNKNOWN_LINE, out);
        let Some(open) = &mut self.open else { return };
        if std::mem::take(&mut open.is_single_line) {
            open.frames.clear();
        }
        open.frames.push(frame.function);
        open.has_tabs |= has_tab;
        line.clone_into(&mut self.last_frame.0);
        (self.last_frame.1, self.block) = (is_new, Block::Sample);
        self.frame_fields = [self.frame_fields[1], frame.fields];
    }

    fn end_sample(&mut self, out: &mut TraceBuilder) {
        let Some(OpenSample { info, frames, .. }) = self.open.take() else { return };
        let no_stack = frames.is_empty().then(|| self.stacks.function(NO_STACK, "", None, out));
        let stack = self.stacks.stack(frames.iter().rev().copied().chain(no_stack));
        if let Some((&root, callees)) = frames.split_last() {
            self.roots.insert(root);
            self.callees.extend(callees);
        }
        self.events.add(info, stack, !frames.is_empty());
    }

    /// Drops the last sample if it was cut short. perf ends every call stack with a blank line, but
    /// editors and shells trim the last one. So the sample counts as cut only if it also looks
    /// incomplete next to earlier samples.
    fn drop_cut_sample(&mut self) {
        let Some(mut open) = self.open.take_if(|_| self.block == Block::Sample) else { return };
        let has_cut_frame = !open.frames.is_empty() && self.is_last_frame_cut();
        let is_cut = match open.frames.last() {
            None => self.events.expects_stack(&open.info.event),
            Some(_) if has_cut_frame || open.is_single_line => has_cut_frame,
            Some(outermost) => {
                self.cut_line.is_some()
                    || self.callees.contains(outermost) && !self.roots.contains(outermost)
            }
        };
        if is_cut {
            self.cut_line = Some(open.line);
        }
        if has_cut_frame {
            open.frames.pop();
        }
        // A cut sample lacks its callers and would distort totals. Keep it only if it
        // is the only one.
        let is_alone = self.events.samples == 0 && !open.frames.is_empty();
        self.open = Some(open).filter(|_| !is_cut || is_alone);
    }

    /// Whether the file's last frame has fewer fields than the one before it, or half a symbol.
    fn is_last_frame_cut(&self) -> bool {
        let Some(frame) = StackLine::parse(&self.last_frame.0) else { return false };
        let ([before, last], key) = (self.frame_fields, frame.key());
        let is_half_a_symbol = || {
            self.last_frame.1 && self.functions.keys().any(|it| it != key && it.starts_with(key))
        };
        let is_unclosed = || key.matches('(').count() > key.matches(')').count();
        last < before || frame.library.is_none() && (is_unclosed() || is_half_a_symbol())
    }
}
