//! Finds the events in `[event, …]` or `{…, "traceEvents": [event, …], …}`, a chunk at a time.

use flamewalk_core::{Place, Trace, TraceBuilder, WarningKind};

use super::events::Events;
use super::fields::Fields;
use super::warnings::{BAD_TEXT, BAD_TIME, CUT_SHORT, DAMAGED, NON_FINITE, SAMPLES, SYSTEM_TRACE};
use crate::error::{EXCERPT_BYTES, ReadError, excerpt};
use crate::format::Reader;
use crate::json::{Scanner, Skipper, Stop};

/// A fault in one event is often only met inside the next, so the search for a whole event starts
/// this far back. Going back any further would let a crafted file take quadratic time.
const LOOK_BACK: usize = 256;

const FIX_JSON: &str = "Trace Event JSON needs keys and strings in double quotes; fix it there, or record the trace again";
const EXPECTED_SHAPE: &str = "A trace looks like {\"traceEvents\": [{\"ph\": \"X\", \"name\": \"run\", \"ts\": 0, \"dur\": 5}]}";

#[derive(Clone, Copy, Debug)]
enum State {
    /// Before the top-level value, or after it. Joined files have several.
    Outside,
    /// Between the members of the top-level object.
    Members,
    /// Inside a member other than `traceEvents`.
    Skipping(Skipper),
    Events(Wrapper),
    /// After damage, looking for the next whole event.
    Recovering(Wrapper),
}

/// What the list of events is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrapper {
    None,
    Object,
}

pub(super) struct Document {
    state: State,
    events: Events,
    /// Where the text that is being fed starts.
    origin: Origin,
    /// The error to give if nothing turns out to be readable.
    first_fault: Option<ReadError>,
}

#[derive(Clone, Copy)]
struct Origin {
    line: u64,
    offset: u64,
}

impl Origin {
    fn after(self, text: &[u8]) -> Origin {
        let newlines = memchr::memchr_iter(b'\n', text).count();
        Origin { line: self.line + newlines as u64, offset: self.offset + text.len() as u64 }
    }

    fn place(self, before: &[u8]) -> Place {
        let Origin { line, offset } = self.after(before);
        Place::Byte { line, offset }
    }
}

impl Reader for Document {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        self.scan(text, false)
    }

    fn finish(mut self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError> {
        let rest = &rest[self.scan(rest, true)?..];
        // A bare list need not be closed: that lets a tracer append to it until it dies.
        let is_whole = matches!(
            (self.state, rest),
            (State::Outside | State::Events(Wrapper::None), []) | (State::Recovering(_), _)
        );
        let end = self.origin.place(rest);
        if !self.events.any_readable() {
            let (problem, advice) = match is_whole {
                true => ("the file holds no trace events", EXPECTED_SHAPE),
                false => {
                    ("the file ends before its first whole event", "Check that its writer finished")
                }
            };
            let nothing = ReadError::Malformed { place: end, problem: problem.to_owned(), advice };
            return Err(self.first_fault.unwrap_or(nothing));
        }
        if !is_whole {
            self.builder().warn(&CUT_SHORT, || end);
        }
        Ok(self.events.finish())
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.events.builder
    }

    fn line(&self) -> u64 {
        self.origin.line
    }
}

impl Document {
    pub(super) fn new() -> Self {
        let origin = Origin { line: 1, offset: 0 };
        Document { state: State::Outside, events: Events::new(), origin, first_fault: None }
    }

    /// Returns how many bytes it took.
    fn scan(&mut self, text: &[u8], is_last: bool) -> Result<usize, ReadError> {
        let mut at = 0;
        while at < text.len() {
            let mut scanner = Scanner::new(text, at);
            match self.advance(&mut scanner, text) {
                Ok(()) => at = scanner.at,
                Err(Stop::Incomplete) => break,
                // The message quotes what follows the fault, so wait until that is here.
                Err(Stop::Expected(_)) if !is_last && text.len() < scanner.at + EXCERPT_BYTES => {
                    break;
                }
                Err(Stop::Expected(expected)) => {
                    self.meet_fault(expected, text, scanner.at)?;
                    at = scanner.at.saturating_sub(LOOK_BACK).max(at + 1);
                }
            }
        }
        self.origin = self.origin.after(&text[..at]);
        Ok(at)
    }

    /// Takes one piece of the document. If that fails, nothing has changed.
    #[inline]
    fn advance<'a>(&mut self, scanner: &mut Scanner<'a>, text: &'a [u8]) -> Result<(), Stop> {
        self.state = match (self.state, text[scanner.at]) {
            (State::Events(wrapper) | State::Recovering(wrapper), b'{') => {
                return self.event(wrapper, scanner, text);
            }
            (State::Skipping(mut skipper), _) => {
                let done = skipper.skip(text, &mut scanner.at);
                self.state = if done { State::Members } else { State::Skipping(skipper) };
                return Ok(());
            }
            (State::Events(_) | State::Members, b',') | (_, b' ' | b'\n' | b'\r' | b'\t') => {
                self.state
            }
            (State::Events(Wrapper::None), b']') | (State::Members, b'}') => State::Outside,
            (State::Events(Wrapper::Object), b']') => State::Members,
            (State::Events(_), _) => return Err(Stop::Expected("an event, which starts with `{`")),
            (State::Recovering(_), _) => {
                let rest = &text[scanner.at..];
                scanner.at += memchr::memchr(b'{', rest).unwrap_or(rest.len());
                return Ok(());
            }
            (State::Outside, b'[') => State::Events(Wrapper::None),
            (State::Outside, b'{') => State::Members,
            (State::Outside, _) => return Err(Stop::Expected("`[` or `{`")),
            (State::Members, _) => return self.member(scanner, text),
        };
        scanner.at += 1;
        Ok(())
    }

    /// Takes a key of the top-level object.
    fn member(&mut self, scanner: &mut Scanner, text: &[u8]) -> Result<(), Stop> {
        let start = scanner.at;
        let key = scanner.key()?;
        let opener = scanner.peek()?;
        if key.raw == b"traceEvents" && opener == b'[' {
            scanner.at += 1;
            self.state = State::Events(Wrapper::Object);
            return Ok(());
        }
        let not_drawn = match key.raw {
            b"samples" => Some(&SAMPLES),
            b"systemTraceEvents" => Some(&SYSTEM_TRACE),
            _ => None,
        };
        if let Some(kind) = not_drawn
            && !matches!(
                (opener, Scanner::new(text, scanner.at + 1).peek()?),
                (b'[', b']') | (b'"', b'"') | (b'n', _)
            )
        {
            self.warn(kind, &text[..start]);
        }
        self.state = State::Skipping(Skipper::default());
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
            if !(fields.phase.is_present() && (fields.time.is_present() || fields.pid.is_present()))
            {
                return Ok(());
            }
            self.state = State::Events(wrapper);
        }
        if scanner.flaws.non_finite {
            self.warn(&NON_FINITE, before);
        }
        if scanner.flaws.bad_text {
            self.warn(&BAD_TEXT, before);
        }
        let origin = self.origin;
        if let Err(kind) = self.events.add(&fields, || origin.place(before)) {
            self.warn(kind, before);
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
    fn meet_fault(&mut self, expected: &str, text: &[u8], at: usize) -> Result<(), ReadError> {
        let origin = self.origin;
        let fault = || ReadError::Malformed {
            place: origin.place(&text[..at]),
            problem: format!("expected {expected}, found {:?}", excerpt(&text[at..])),
            advice: FIX_JSON,
        };
        let wrapper = match self.state {
            State::Recovering(_) => return Ok(()),
            State::Events(wrapper) => wrapper,
            State::Outside if self.events.any_readable() => Wrapper::None,
            _ if self.events.any_readable() => Wrapper::Object,
            _ => return Err(self.first_fault.take().unwrap_or_else(fault)),
        };
        self.first_fault.get_or_insert_with(fault);
        self.warn(&DAMAGED, &text[..at]);
        self.state = State::Recovering(wrapper);
        Ok(())
    }

    fn warn(&mut self, kind: &'static WarningKind, before: &[u8]) {
        self.events.builder.warn(kind, || self.origin.place(before));
    }
}
