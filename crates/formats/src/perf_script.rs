//! What `perf script` prints: a line for each sample, then one for each frame of its stack.

use std::collections::{BTreeMap, HashMap};

use flamewalk_core::{Place, Time, TraceBuilder, TrackId, Unit, WarningKind};

use crate::stacks::{
    Function, OTHER_TYPE, Pace, SAMPLES, Sample, Stack, Stacks, choose_type, sampled_track,
};
use crate::symbols::demangled;
use crate::text::{LineFormat, Lines};
use crate::whole::malformed;
use crate::{Format, ReadError, trace_event};

pub(crate) static FORMAT: Format = Format {
    id: "perf-script",
    name: "perf script",
    recognises: |head| {
        let head = String::from_utf8_lossy(head);
        let lines =
            head.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.take(10).any(|line| Header::parse(line).is_some())
    },
    new_reader: Lines::<Script>::reader,
    scan_slice: None,
    ..trace_event::FORMAT
};

static UNKNOWN_LINE: WarningKind = WarningKind {
    id: "unknown-line",
    is_data_loss: true,
    one: "line was not understood",
    many: "lines were not understood",
    explanation: "A line that is neither a sample nor a frame is left out. It may be a source line, or other output in the same file.",
};

/// `name 12/13 [002] 198791.127353: 1001001 cpu-clock:`, perhaps with a frame after it.
struct Header<'a> {
    command: &'a str,
    /// Unless it is asked for both, perf prints only the thread.
    pid: &'a str,
    tid: &'a str,
    time: Time,
    period: Option<i64>,
    event: &'a str,
    rest: &'a str,
}

impl<'a> Header<'a> {
    fn parse(line: &'a str) -> Option<Header<'a>> {
        let last_word = |text: &'a str| text.trim_end().rsplit_once(' ');
        let first_word =
            |text: &'a str| text.trim_start().split_once(' ').unwrap_or((text.trim_start(), ""));
        let ((before, time), after) = line.match_indices(':').find_map(|(at, _)| {
            let (before, word) = last_word(&line[..at])?;
            Some(((before, seconds(word)?), &line[at + 1..]))
        })?;
        let (command, ids) = last_word(before).and_then(|(before, word)| {
            if word.starts_with('[') { last_word(before) } else { Some((before, word)) }
        })?;
        let (pid, tid) = ids.split_once('/').unwrap_or(("0", ids));
        tid.parse::<i64>().ok()?;
        let period = first_word(after).0.parse().ok();
        let after = if period.is_some() { first_word(after).1 } else { after };
        let (event, rest) = first_word(after)
            .0
            .strip_suffix(':')
            .map_or(("event", after), |event| (event, first_word(after).1));
        Some(Header { command: command.trim(), pid, tid, time, period, event, rest })
    }
}

fn seconds(text: &str) -> Option<Time> {
    let (whole, fraction) = text.split_once('.').filter(|(_, fraction)| fraction.len() >= 6)?;
    Time::new(format!("{whole}{fraction:0<9.9}").parse().ok()?)
}

#[derive(Default)]
struct Script {
    stacks: Stacks,
    /// By the text of a frame, since demangling is slow.
    functions: HashMap<String, Function>,
    /// Each with its period, if that is a time.
    events: Vec<(String, Option<i64>)>,
    /// By event, process and thread, with the thread's last name.
    threads: BTreeMap<(usize, String, String), (String, Vec<Sample>)>,
    /// The sample in hand, and its frames so far.
    open: Option<((usize, String, String), Vec<Function>)>,
    wanted: Option<String>,
    samples: u64,
}

impl LineFormat for Script {
    const TRACK: (&str, &str) = ("perf", "");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let text = text.trim();
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        match (Header::parse(text), self.open.is_some()) {
            (Some(header), _) => self.begin(header, out),
            (None, true) if let Some(function) = self.function(text, out) => {
                self.open.iter_mut().for_each(|it| it.1.push(function))
            }
            _ => out.warn(&UNKNOWN_LINE, || Place::Line(number)),
        }
        Ok(())
    }

    fn finish(mut self, _: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        self.end(out);
        if self.events.is_empty() {
            return Err(malformed(
                "line 1",
                "no line is a sample with a thread and a time, as `perf script` prints them",
            ));
        }
        let names: Vec<&str> =
            self.events.iter().map(|(name, _)| &**name).chain([SAMPLES]).collect();
        let chosen = choose_type(&names, 0, self.wanted.as_deref(), out);
        let (is_counted, chosen) = (chosen == self.events.len(), chosen % self.events.len());
        let interval = self.events[chosen].1.unwrap_or_else(|| self.usual_interval(chosen));
        out.set_unit(if is_counted { Unit::Samples } else { Unit::Nanoseconds });
        for ((event, pid, tid), (command, samples)) in self.threads {
            if event == chosen {
                let track = sampled_track(&pid, &tid, &format!("{command} {tid}"), out);
                self.stacks.draw(
                    track,
                    samples,
                    if is_counted { Pace::Counted } else { Pace::Every(interval) },
                    out,
                )?;
            } else {
                samples.iter().for_each(|_| {
                    out.warn(&OTHER_TYPE, || {
                        Place::Part(format!("the event {}", self.events[event].0))
                    })
                });
            }
        }
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.stacks.footprint() + 200 * self.samples
    }

    fn want_sample_type(&mut self, name: &str) {
        self.wanted = Some(name.to_owned());
    }
}

impl Script {
    fn begin(
        &mut self,
        Header { command, pid, tid, time, period, event, rest }: Header,
        out: &mut TraceBuilder,
    ) {
        self.end(out);
        let number =
            self.events.iter().position(|(name, _)| name == event).unwrap_or(self.events.len());
        self.events.extend(
            (number == self.events.len()).then(|| {
                (event.to_owned(), period.filter(|&it| it > 0 && event.contains("-clock")))
            }),
        );
        let key = (number, pid.to_owned(), tid.to_owned());
        let thread = self.threads.entry(key.clone()).or_default();
        command.clone_into(&mut thread.0);
        thread.1.push(Sample { time, stack: Stack::EMPTY, weight: 1.0 });
        self.samples += 1;
        self.open = Some((key, self.function(rest.trim(), out).into_iter().collect()));
    }

    fn end(&mut self, out: &mut TraceBuilder) {
        let Some((key, mut functions)) = self.open.take() else { return };
        functions.extend(
            functions.is_empty().then(|| self.stacks.function("[no stack]", "", None, out)),
        );
        let stack = self.stacks.stack(functions.into_iter().rev());
        self.threads
            .get_mut(&key)
            .and_then(|(_, samples)| samples.last_mut())
            .into_iter()
            .for_each(|sample| sample.stack = stack);
    }

    /// `6f3 main+0x1c (/usr/bin/work)`
    fn function(&mut self, text: &str, out: &mut TraceBuilder) -> Option<Function> {
        let (address, rest) = text.split_once(' ')?;
        u64::from_str_radix(address, 16).ok()?;
        if let Some(&known) = self.functions.get(rest) {
            return Some(known);
        }
        let library =
            rest.trim_end_matches(" (deleted))").rsplit_once(" (").filter(|_| rest.ends_with(')'));
        let (symbol, library) =
            library.map_or((rest, ""), |(symbol, library)| (symbol, library.trim_end_matches(')')));
        let name = match symbol.rsplit_once("+0x").map_or(symbol, |it| it.0).trim() {
            "[unknown]" if library.contains('/') => {
                format!("[{}]", library.rsplit('/').next().unwrap_or(library))
            }
            symbol => demangled(symbol),
        };
        Some(
            *self
                .functions
                .entry(rest.to_owned())
                .or_insert(self.stacks.function(&name, library, None, out)),
        )
    }

    /// The median between one sample of a thread and its next.
    fn usual_interval(&self, event: usize) -> i64 {
        const AT_1_KHZ: i64 = 1_000_000;
        let own = self.threads.iter().filter(|(key, _)| key.0 == event);
        let mut gaps: Vec<i64> = own
            .flat_map(|(_, (_, samples))| samples.windows(2).map(|it| it[1].time - it[0].time))
            .filter(|&gap| gap > 0)
            .collect();
        gaps.sort_unstable();
        gaps.get(gaps.len() / 2).copied().unwrap_or(AT_1_KHZ)
    }
}
