//! The lines that `perf script` prints. `-F` can leave out any field, but the order is fixed:
//!
//! ```text
//! command  pid/tid  [cpu]  mode  date  time:  period  event:  details  address  symbol  (library)
//! ```
//!
//! With call stacks, the last three are on lines of their own. perf pads each number to a fixed
//! width, which tells them apart when their neighbours are left out.

use flamewalk_core::Time;

use crate::common::symbols::demangled;

/// The widths of padded fields, including the space before them.
const PERIOD_WIDTH: usize = 11;
const ADDRESS_WIDTH: usize = 17;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    /// The offset of the word's end in the line. `width` includes the spaces before the word.
    end: usize,
    width: usize,
}

fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    line.split_ascii_whitespace().scan(0, |end, text| {
        let rest = &line[*end..];
        let width = rest.len() - rest.trim_ascii_start().len() + text.len();
        *end += width;
        Some(Word { text, end: *end, width })
    })
}

/// The first line of a sample.
#[derive(Default)]
pub(super) struct Header<'a> {
    pub(super) command: &'a str,
    /// perf prints only the thread id unless it is asked for both ids.
    pub(super) pid: Option<&'a str>,
    pub(super) tid: Option<&'a str>,
    pub(super) cpu: Option<u32>,
    pub(super) has_time_field: bool,
    /// Also `None` if the time is out of range, as the made-up times of `--off-cpu` are.
    pub(super) time: Option<Time>,
    pub(super) period: Option<u64>,
    pub(super) event: Option<&'a str>,
    /// The sampled frame, in a recording with no call stacks.
    pub(super) frame: Option<StackLine<'a>>,
    has_details: bool,
}

impl<'a> Header<'a> {
    /// Never fails, since any text could be a command name. Check
    /// [`Header::is_certain`] afterwards.
    pub(super) fn parse(line: &'a str) -> Header<'a> {
        /// No header has more words before its details.
        const MAX_WORDS: usize = 24;
        let words: Vec<Word> = words(line).take(MAX_WORDS).collect();
        let mut header = Header::default();
        let (before, end) = match (0..words.len()).find(|&at| is_time_field(&words, at)) {
            Some(at) => (&words[..at], header.read_from_time(line, words[at], &words[at + 1..])),
            None => header.read_without_time(&words),
        };
        header.read_thread(line, before);
        let details = &line[end..];
        (header.frame, header.has_details) =
            (StackLine::at_end_of(details), !details.trim().is_empty());
        header
    }

    /// Whether the line is certainly a header, whatever lines are around it.
    pub(super) fn is_certain(&self) -> bool {
        let has_number = self.tid.is_some() || self.cpu.is_some() || self.period.is_some();
        let has_library = self.frame.is_some_and(|frame| frame.library.is_some());
        let is_sample_of = |event: &str| {
            let is_tracepoint = event.contains(':');
            has_library
                || has_number && (!self.has_details || self.frame.is_some() || is_tracepoint)
        };
        self.has_time_field || self.event.is_some_and(is_sample_of)
    }

    /// Returns where the details start.
    fn read_from_time(&mut self, line: &str, time: Word, mut after: &[Word<'a>]) -> usize {
        let mut end = time.end;
        self.has_time_field = true;
        self.time = seconds(time.text).and_then(|(whole, fraction)| {
            // Older versions of simpleperf, which put tabs between fields, drop the leading zeros.
            let digits = if line[time.end..].starts_with('\t') { 6 } else { 0 };
            let fraction = format!("{fraction:0>digits$}");
            Time::new(format!("{whole}{fraction:0<9.9}").parse().ok()?)
        });
        if let [number, rest @ ..] = after
            && let Ok(period) = number.text.parse()
            && (number.width < ADDRESS_WIDTH || rest.first().and_then(event).is_some())
        {
            (self.period, end, after) = (Some(period), number.end, rest);
        }
        self.event = after.first().and_then(event);
        if self.event.is_some() { after[0].end } else { end }
    }

    /// Returns the words before the period, and where the details start.
    fn read_without_time<'w>(&mut self, words: &'w [Word<'a>]) -> (&'w [Word<'a>], usize) {
        // A command can end in a colon too, so prefer an event that follows a number.
        let events = || (0..words.len()).filter(|&at| event(&words[at]).is_some());
        let at = events().find(|&at| at > 0 && is_numeric_field(words[at - 1].text));
        let at = at.or(events().next()).unwrap_or(words.len());
        self.event = words.get(at).and_then(event);
        let end = words.get(at).or(words.last()).map_or(0, |word| word.end);
        if let [before @ .., number] = &words[..at] {
            // A number of one or two digits is more likely the end of a name, as in `Worker 2`.
            let follows_thread = before
                .last()
                .is_some_and(|word| word.text.len() > 2 && is_numeric_field(word.text));
            let is_padded = number.width + usize::from(before.is_empty()) >= PERIOD_WIDTH;
            self.period = number.text.parse().ok().filter(|_| follows_thread || is_padded);
        }
        (&words[..at - usize::from(self.period.is_some())], end)
    }

    fn read_thread(&mut self, line: &'a str, mut words: &[Word<'a>]) {
        if let [before @ .., date, clock] = words
            && date.text.split('-').all(is_digits)
            && clock.text.split([':', '.']).all(is_digits)
            && clock.text.contains(':')
        {
            words = before;
        }
        if let [.., number, mode] = words
            && is_numeric_field(number.text)
            && mode.text.chars().all(|letter| "KUHGgMESp".contains(letter))
        {
            words = &words[..words.len() - 1];
        }
        self.cpu = words.last().and_then(|word| cpu(word.text));
        words = &words[..words.len() - usize::from(self.cpu.is_some())];
        if let [before @ .., last] = words
            && let Some((pid, tid)) = ids(last.text)
        {
            (self.pid, self.tid, words) = (pid, Some(tid), before);
        }
        self.command = line[..words.last().map_or(0, |word| word.end)].trim();
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_address(text: &str) -> bool {
    (1..=16).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_numeric_field(text: &str) -> bool {
    ids(text).is_some() || cpu(text).is_some()
}

/// The digits before and after the point of `198791.127353:`.
fn seconds(text: &str) -> Option<(&str, &str)> {
    let (whole, fraction) = text.strip_suffix(':')?.split_once('.')?;
    (is_digits(whole) && is_digits(fraction)).then_some((whole, fraction))
}

/// Whether the word at `at` is a timestamp. perf prints six or nine decimals. A number with fewer
/// counts only if a thread comes before it and an event after it.
fn is_time_field(words: &[Word], at: usize) -> bool {
    seconds(words[at].text).is_some_and(|(_, fraction)| {
        fraction.len() >= 6
            || words[..at].last().is_some_and(|word| is_numeric_field(word.text))
                && words[at + 1..].iter().take(2).any(|word| event(word).is_some())
    })
}

fn event<'a>(word: &Word<'a>) -> Option<&'a str> {
    word.text.strip_suffix(':').filter(|name| name.contains(char::is_alphabetic))
}

fn cpu(text: &str) -> Option<u32> {
    // `[-01]` is a processor that is not known.
    text.strip_prefix('[')?.strip_suffix(']')?.parse::<i32>().ok().map(i32::cast_unsigned)
}

fn ids(text: &str) -> Option<(Option<&str>, &str)> {
    let (pid, tid) = text.split_once('/').map_or((None, text), |(pid, tid)| (Some(pid), tid));
    pid.into_iter().chain([tid]).all(|id| id.parse::<i64>().is_ok()).then_some((pid, tid))
}

/// One frame of a call stack, such as `6f3 main+0x1c (/usr/bin/work)`.
#[derive(Clone, Copy)]
pub(super) struct StackLine<'a> {
    /// The frame's whole text, trimmed.
    pub(super) text: &'a str,
    address: &'a str,
    symbol: &'a str,
    pub(super) library: Option<&'a str>,
}

impl<'a> StackLine<'a> {
    pub(super) fn parse(text: &'a str) -> Option<StackLine<'a>> {
        let text = text.trim();
        let (address, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        if !is_address(address) {
            return None;
        }
        let (symbol, library) = split_library(rest);
        Some(StackLine { text, address, symbol: symbol.trim(), library })
    }

    /// Finds the frame at the end of a header. A tracepoint's text or a data address
    /// may come first.
    fn at_end_of(details: &'a str) -> Option<StackLine<'a>> {
        let padded = words(details).filter(|it| it.width >= ADDRESS_WIDTH && is_address(it.text));
        let address = padded.last().or(words(details).next().filter(|it| it.text.len() > 2))?;
        StackLine::parse(&details[address.end - address.text.len()..])
    }

    /// Whether the line is certainly a stack frame, and not other text that starts with a number.
    pub(super) fn is_certain(line: &str) -> bool {
        let is_padded = words(line).next().is_some_and(|word| word.width >= ADDRESS_WIDTH);
        has_tab(line) && StackLine::parse(line).is_some_and(|it| is_padded || it.library.is_some())
    }

    /// How many of the address, symbol and library are present. A truncated line has fewer.
    pub(super) fn fields(&self) -> u8 {
        1 + u8::from(!self.symbol.is_empty()) + u8::from(self.library.is_some())
    }

    /// Text that is the same for frames of the same function and offset.
    pub(super) fn key(&self) -> &'a str {
        if self.symbol.is_empty() { self.text } else { &self.text[self.address.len()..] }
    }

    pub(super) fn name(&self) -> String {
        let file_name = self.file().rsplit_once('/').map(|(_, name)| name);
        match (self.symbol.rsplit_once("+0x").map_or(self.symbol, |it| it.0), file_name) {
            ("", _) => format!("0x{}", self.address),
            ("[unknown]", Some(name)) => format!("[{name}]"),
            (symbol, _) => demangled(symbol),
        }
    }

    pub(super) fn file(&self) -> &'a str {
        self.library.filter(|&it| it != "inlined").unwrap_or("").trim_end_matches(" (deleted)")
    }
}

/// Splits `symbol (library)`. Both the symbol and the path can contain parentheses of their own.
fn split_library(text: &str) -> (&str, Option<&str>) {
    let Some(inner) = text.strip_suffix(')') else { return (text, None) };
    let mut depth = 1;
    let opening = inner.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    });
    match opening.filter(|&at| at == 0 || inner[..at].ends_with([' ', '\t'])) {
        Some(at) => (&inner[..at], Some(&inner[at + 1..])),
        None => (text, None),
    }
}

/// perf indents the frames of a call stack with a tab, and all else with spaces.
pub(super) fn has_tab(line: &str) -> bool {
    line[..line.len() - line.trim_start().len()].contains('\t')
}

/// If the line is a record other than a sample, its kind, such as `MMAP2` from
/// `--show-mmap-events`.
pub(super) fn record_kind(line: &str) -> Option<&str> {
    let (before, after) = line.split_once("PERF_RECORD_")?;
    let is_record = words(before)
        .last()
        .is_none_or(|word| seconds(word.text).is_some() || is_numeric_field(word.text));
    after.split([' ', ':', '(']).next().filter(|_| is_record && !has_tab(line))
}

/// What `-F +srcline` and `-F +srccode` add: `main.c:12`, `libc.so.6[2724a]` or `|12  return 0;`.
pub(super) fn is_source(text: &str) -> bool {
    let place = text.split(" (").next().unwrap_or(text);
    let address = place.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    text.strip_prefix('|').is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit()))
        || place.rsplit_once(':').is_some_and(|(_, line)| is_digits(line) || line == "?")
        || address.is_some_and(|(_, address)| is_address(address))
}

/// What perf says on its standard error, which `2>&1` mixes into the samples.
pub(super) fn is_message(text: &str) -> bool {
    const STARTS: [&str; 8] = [
        "[ perf record:",
        "Warning:",
        "Failed to open ",
        "no symbols found in ",
        "Processed ",
        "Check IO/CPU overload",
        "addr2line",
        "BFD: ",
    ];
    STARTS.iter().any(|start| text.starts_with(start))
        || text.ends_with("continuing without symbols")
        || text.ends_with("out of order events recorded.")
}
