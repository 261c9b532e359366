//! Finds the events in `[event, …]` or `{…, "traceEvents": [event, …], …}`, a chunk at a time.

use flamewalk_core::{Place, Trace, TraceBuilder, Warning, WarningKind};

use super::clock::clock_reader;
use super::events::{Dialect, Events};
use super::fields::Fields;
use super::file_metadata;
use super::position::TextPosition;
use super::slice::guess_first_event;
use super::warnings::{
    BAD_CLOCK, BAD_TIME, CUT_SHORT, DAMAGED, OF_EVENTS, SYSTEM_TRACE, UNKNOWN_PHASE,
};
use crate::api::chunk::ParsedChunk;
use crate::api::error::{EXCERPT_BYTES, ReadError, excerpt};
use crate::api::format::Reader;
use crate::common::json::{Scanner, Skipper, Stop, end_of_blanks};

/// Damage in one event is often noticed only in the next event, or at the end of the
/// file if a `[` was left open. So the search for a whole event restarts from the
/// damaged event. After this many long rescans it goes back only `SHORT_RESCAN_BYTES`,
/// or a crafted file would take quadratic time.
const LONG_RESCANS: u32 = 16;
const SHORT_RESCAN_BYTES: usize = 256;
/// How much of a top-level object is scanned to see if it is itself an event, as in JSON Lines.
const BARE_EVENT_BYTES: usize = 64 << 10;

const FIX_JSON: &str = "Trace Event JSON needs keys and strings in double quotes; fix it there, or record the trace again";
const EXPECTED_SHAPE: &str = "A trace looks like {\"traceEvents\": [{\"ph\": \"X\", \"name\": \"run\", \"ts\": 0, \"dur\": 5}]}";

#[derive(Clone, Copy, Debug)]
enum State {
    /// Before or after a top-level value. Concatenated files have several such values.
    Outside,
    /// Between the members of the top-level object.
    Members,
    /// Inside a member other than `traceEvents`. If the member's text is kept, the number is its
    /// index in the `members` of [`Samples`](super::Samples).
    Skipping(Skipper, Option<u8>),
    Events(Wrapper),
    /// After damage, looking for the next whole event.
    Recovering(Wrapper),
}

/// What encloses the list of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrapper {
    None,
    Object,
}

pub(crate) struct Document {
    state: State,
    events: Events,
    file_metadata: file_metadata::Collector,
    /// Where the text that is being fed starts.
    origin: TextPosition,
    /// The error to give if nothing turns out to be readable.
    first_fault: Option<ReadError>,
    rescans_left: u32,
    /// Whether a list of events has been seen in the current top-level object.
    has_list: bool,
    /// Whether the current text is the end of the file.
    is_last: bool,
}

impl Reader for Document {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        let mut at = 0;
        while at < text.len() {
            let mut scanner = Scanner::new(text, at);
            let expected = match self.advance(&mut scanner, text) {
                Ok(()) => {
                    at = scanner.at;
                    continue;
                }
                // The error message quotes the text after the fault, so wait until that
                // text has arrived.
                Err(Stop::Expected(_))
                    if !self.is_last && text.len() < scanner.at + EXCERPT_BYTES =>
                {
                    break;
                }
                Err(Stop::Expected(expected)) => expected,
                Err(Stop::Incomplete) if self.contains_whole_events(&text[at..]) => {
                    "the end of the event"
                }
                Err(Stop::Incomplete) => break,
            };
            self.handle_syntax_error(expected, text, scanner.at)?;
            at = self.restart(at, scanner.at);
        }
        self.origin = self.origin.after(&text[..at]);
        Ok(at)
    }

    fn finish(mut self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError> {
        self.is_last = true;
        let rest = &rest[self.feed(rest)?..];
        // A bare list need not be closed: that lets a tracer append to it until it dies.
        let is_whole = matches!(
            (self.state, rest),
            (State::Outside | State::Events(Wrapper::None) | State::Recovering(_), [])
        );
        let end = self.origin.place(rest);
        if !(self.events.any_timed
            || !self.events.samples.is_empty()
            || self.events.any_metadata && self.first_fault.is_none())
        {
            let (place, problem, advice) = match is_whole {
                true => (
                    Place::Line(1),
                    "the JSON that starts here holds no trace events",
                    EXPECTED_SHAPE,
                ),
                false => (
                    end,
                    "the file ends before its first whole event",
                    "Check that its writer finished",
                ),
            };
            let nothing = ReadError::Malformed { place, problem: problem.to_owned(), advice };
            return Err(self.first_fault.unwrap_or(nothing));
        }
        if !is_whole {
            self.builder().warn(&CUT_SHORT, || end);
        } else if matches!(self.state, State::Events(_)) {
            self.builder().set_lacks_ending();
        }
        self.events.finish()
    }

    fn merge_chunk(&mut self, chunk: ParsedChunk) -> bool {
        // Until one event has been read, a fault may become the file's error, and parsed chunks do
        // not keep faults.
        if !(matches!(self.state, State::Events(_)) && self.events.any_timed) {
            return false;
        }
        let (origin, builder) = (self.origin, &mut self.events.builder);
        builder.append(chunk.partial);
        self.events.samples.append(postcard::from_bytes(&chunk.extra).expect("`scan` wrote it"));
        for (id, count, first) in chunk.warnings {
            if let (Some(kind), Place::Byte { line, offset }) =
                (OF_EVENTS.into_iter().find(|kind| kind.id == id), first)
            {
                let first =
                    Place::Byte { line: origin.line + line, offset: origin.offset + offset };
                builder.add_warning(Warning { kind, count, first });
            }
        }
        self.origin = TextPosition {
            line: origin.line + chunk.newlines,
            offset: origin.offset + chunk.range.len() as u64,
        };
        true
    }

    fn preview(&self) -> Option<Trace> {
        Some(self.events.builder.clone().finish())
    }

    fn footprint(&self) -> u64 {
        self.events.footprint()
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.events.builder
    }

    fn line(&self) -> u64 {
        self.origin.line
    }
}

impl Document {
    pub(crate) fn new(dialect: Option<Dialect>) -> Self {
        let origin = TextPosition { line: 1, offset: 0 };
        Document {
            state: State::Outside,
            events: Events::new(dialect),
            file_metadata: file_metadata::Collector::default(),
            origin,
            first_fault: None,
            rescans_left: LONG_RESCANS,
            has_list: false,
            is_last: false,
        }
    }

    /// Consumes the next token or event of the document. On failure, the state is unchanged.
    #[inline]
    fn advance<'a>(&mut self, scanner: &mut Scanner<'a>, text: &'a [u8]) -> Result<(), Stop> {
        self.state = match (self.state, text[scanner.at]) {
            (State::Events(_), b'{')
                if let end = self.events.add_typical(text, scanner.at)
                    && end > scanner.at =>
            {
                scanner.at = end;
                return Ok(());
            }
            (State::Events(wrapper) | State::Recovering(wrapper), b'{') => {
                return self.event(wrapper, scanner, text);
            }
            (State::Skipping(mut skipper, kept), _) => {
                let start = scanner.at;
                let done = skipper.skip(text, &mut scanner.at);
                kept.inspect(|&it| {
                    self.events.samples.members[usize::from(it)]
                        .extend_from_slice(&text[start..scanner.at])
                });
                self.file_metadata.extend(&text[start..scanner.at], done, &mut self.events.builder);
                self.state = if done { State::Members } else { State::Skipping(skipper, kept) };
                return Ok(());
            }
            (_, b' ' | b'\n' | b'\r' | b'\t') => {
                scanner.at = end_of_blanks(text, scanner.at);
                return Ok(());
            }
            (State::Events(_) | State::Members | State::Outside, b',') => self.state,
            (State::Events(Wrapper::None), b']') => State::Outside,
            (State::Members, b'}') => {
                if !self.has_list {
                    self.warn(&UNKNOWN_PHASE, &text[..scanner.at]);
                }
                State::Outside
            }
            (State::Events(Wrapper::Object), b']') => State::Members,
            (State::Events(_), _) => return Err(Stop::Expected("an event, which starts with `{`")),
            (State::Recovering(_), _) => {
                return skip_damage(scanner, text, self.is_last);
            }
            (State::Outside, b'[') => State::Events(Wrapper::None),
            (State::Outside, b'{') if self.is_bare_event(&text[scanner.at..])? => {
                return self.event(Wrapper::None, scanner, text);
            }
            (State::Outside, b'{') => {
                self.has_list = false;
                State::Members
            }
            (State::Outside, _) => return Err(Stop::Expected("`[` or `{`")),
            (State::Members, _) => return self.member(scanner, text),
        };
        scanner.at += 1;
        Ok(())
    }

    fn is_bare_event(&self, text: &[u8]) -> Result<bool, Stop> {
        let mut fields = Fields::default();
        match fields.scan(&mut Scanner::new(&text[..text.len().min(BARE_EVENT_BYTES)], 0)) {
            Err(Stop::Incomplete) if text.len() < BARE_EVENT_BYTES && !self.is_last => {
                Err(Stop::Incomplete)
            }
            scanned => Ok(scanned.is_ok() && fields.look_like_an_event()),
        }
    }

    /// Whether an event that is still open at the end of the file has whole events inside it.
    fn contains_whole_events(&self, event: &[u8]) -> bool {
        let is_in_list = matches!(self.state, State::Events(_) | State::Recovering(_));
        self.is_last
            && is_in_list
            && self.rescans_left > 0
            && guess_first_event(&event[1..]).is_some()
    }

    /// The offset at which to look for a whole event, after a fault at `fault` in the
    /// item at `start`.
    fn restart(&mut self, start: usize, fault: usize) -> usize {
        let nearby = fault.saturating_sub(SHORT_RESCAN_BYTES);
        if nearby > start && self.rescans_left > 0 {
            self.rescans_left -= 1;
            return start + 1;
        }
        nearby.max(start + 1)
    }

    /// Consumes a key of the top-level object, and sets the state for reading its value.
    fn member(&mut self, scanner: &mut Scanner, text: &[u8]) -> Result<(), Stop> {
        let start = scanner.at;
        let key = scanner.key()?;
        let opener = scanner.peek()?;
        if key.raw == b"traceEvents" && opener == b'[' {
            scanner.at += 1;
            (self.state, self.has_list) = (State::Events(Wrapper::Object), true);
            return Ok(());
        }
        if let Some(nanoseconds) = clock_reader(key.raw) {
            let stated = Scanner::new(text, scanner.at).value()?;
            match nanoseconds(stated.raw) {
                Some(zero) => self.events.builder.set_clock(zero),
                None if !stated.is_present() => {}
                None => self.warn(&BAD_CLOCK, &text[..start]),
            }
        }
        if key.raw == b"systemTraceEvents"
            && !matches!(
                (opener, Scanner::new(text, scanner.at + 1).peek()?),
                (b'[', b']') | (b'"', b'"') | (b'n', _)
            )
        {
            self.warn(&SYSTEM_TRACE, &text[..start]);
        }
        let kept = match (key.raw, opener) {
            (b"stackFrames", b'{') => Some(0),
            (b"samples", b'[') => Some(1),
            _ => None,
        };
        self.file_metadata.begin(&key.text());
        self.has_list |= kept == Some(1);
        self.state = State::Skipping(Skipper::default(), kept);
        Ok(())
    }

    #[inline]
    fn event<'a>(
        &mut self,
        wrapper: Wrapper,
        scanner: &mut Scanner<'a>,
        text: &'a [u8],
    ) -> Result<(), Stop> {
        let before = &text[..scanner.at];
        let mut fields = Fields::default();
        fields.scan(scanner)?;
        if matches!(self.state, State::Recovering(_)) {
            // What was found may be no more than the `args` of the damaged event.
            if !fields.look_like_an_event() {
                return Ok(());
            }
            self.state = State::Events(wrapper);
        }
        let origin = self.origin;
        if let Err(kind) = self.events.add(&fields, scanner.anomalies, || origin.place(before)) {
            let advice = if kind == &BAD_TIME {
                kind.explanation.trim_end_matches('.')
            } else {
                EXPECTED_SHAPE
            };
            let problem = || format!("this {}, and no other can be read", kind.one);
            self.first_fault.get_or_insert_with(|| ReadError::Malformed {
                place: origin.place(before),
                problem: problem(),
                advice,
            });
        }
        Ok(())
    }

    #[cold]
    fn handle_syntax_error(
        &mut self,
        expected: &str,
        text: &[u8],
        at: usize,
    ) -> Result<(), ReadError> {
        let origin = self.origin;
        let fault = || ReadError::Malformed {
            place: origin.place(&text[..at]),
            problem: format!("expected {expected}, found {:?}", excerpt(&text[at..])),
            advice: FIX_JSON,
        };
        let wrapper = match self.state {
            State::Recovering(_) => return Ok(()),
            State::Events(wrapper) => wrapper,
            State::Outside if self.events.any_timed => Wrapper::None,
            _ if self.events.any_timed => Wrapper::Object,
            _ => return Err(self.first_fault.take().unwrap_or_else(fault)),
        };
        self.first_fault.get_or_insert_with(fault);
        self.warn(&DAMAGED, &text[..at]);
        (self.state, self.has_list) = (State::Recovering(wrapper), true);
        Ok(())
    }

    fn warn(&mut self, kind: &'static WarningKind, before: &[u8]) {
        self.events.builder.warn(kind, || self.origin.place(before));
    }
}

/// Moves towards the next `{` that may start an event. A `{` right after a colon is only a value.
fn skip_damage(scanner: &mut Scanner, text: &[u8], is_last: bool) -> Result<(), Stop> {
    scanner.at += match &text[scanner.at..] {
        [b':'] | [b':', b' '] if !is_last => return Err(Stop::Incomplete),
        [b':', b'{', ..] => 2,
        [b':', b' ', b'{', ..] => 3,
        rest => memchr::memchr2(b'{', b':', rest).unwrap_or(rest.len()).max(1),
    };
    Ok(())
}
