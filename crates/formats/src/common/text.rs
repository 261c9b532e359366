//! Shared code for line-based text formats.

use std::borrow::Cow;

use flamewalk_core::{Place, Role, Trace, TraceBuilder, TrackId, Unit, WarningKind};

use crate::api::error::ReadError;
use crate::api::format::Reader;
use crate::api::limits::MAX_RECORD_MIB;

static BAD_TEXT: WarningKind = WarningKind {
    id: "bad-text",
    is_data_loss: false,
    one: "line is not UTF-8",
    many: "lines are not UTF-8",
    explanation: "The invalid bytes are shown as U+FFFD. Save the trace as UTF-8 to keep them.",
};

/// Whether trimmed text is a shell's prompt, alone or with a command after a plain `$`.
pub(crate) fn is_prompt(text: &str) -> bool {
    text.starts_with("$ ") || text.ends_with(['$', '#', '%', '❯']) && !text.contains(';')
}

/// Copying from a web page turns spaces into no-break spaces.
pub(crate) fn plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.replace('\u{a0}', " ").into() }
}

/// A line of a build's log, without its colours and without the time that a CI service puts first.
pub(crate) fn log_text(line: &str) -> Cow<'_, str> {
    let is_time = |word: &str| {
        word.len() >= 20 && word.starts_with("20") && word.ends_with('Z') && word.contains('T')
    };
    let line = line.trim_start().split_once(' ').filter(|it| is_time(it.0)).map_or(line, |it| it.1);
    if !line.contains('\u{1b}') {
        return plain_spaces(line);
    }
    anstream::adapter::strip_str(line).to_string().into()
}

/// A whole text as a terminal showed it: without colours, and with plain spaces and line endings.
pub(crate) fn terminal_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    plain_spaces(&anstream::adapter::strip_str(&text).to_string()).into_owned()
}

/// A format that is read a line at a time. The axis counts steps unless the format sets a unit.
pub(crate) trait LineFormat: Default {
    /// The id and name of the format's only track.
    const TRACK: (&str, &str);
    /// Whether the format keeps the whole text until the end. If so, the file's size is limited.
    const KEEPS_TEXT: bool = false;

    /// `text` has no line ending.
    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError>;

    /// Reads the text after the last line ending, which is empty unless the file was
    /// cut or trimmed.
    fn last_line(
        &mut self,
        text: &str,
        number: u64,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        self.line(text, number, out)
    }

    fn finish(self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError>;

    /// The memory in use, in bytes, not counting the builder's.
    fn footprint(&self) -> u64;

    /// See [`Reader::want_sample_type`].
    fn want_sample_type(&mut self, _name: &str) {}

    /// A copy of the current state, which is finished to make a preview.
    fn snapshot(&self) -> Option<Self> {
        None
    }
}

pub(crate) struct Lines<F> {
    format: F,
    builder: TraceBuilder,
    lines_read: u64,
    bytes_read: u64,
}

impl<F: LineFormat + 'static> Lines<F> {
    pub(crate) fn reader() -> Box<dyn Reader> {
        let builder = TraceBuilder::new(Unit::Steps);
        Box::new(Lines { format: F::default(), builder, lines_read: 0, bytes_read: 0 })
    }
}

impl<F: LineFormat> Lines<F> {
    fn read_line(&mut self, bytes: &[u8], is_last: bool) -> Result<(), ReadError> {
        self.lines_read += 1;
        self.bytes_read += bytes.len() as u64 + 1;
        if F::KEEPS_TEXT && self.bytes_read > (MAX_RECORD_MIB as u64) << 20 {
            return Err(ReadError::FileTooLarge { mib: MAX_RECORD_MIB });
        }
        // Checking valid text is several times faster than repairing it.
        let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
        if matches!(text, Cow::Owned(_)) {
            self.builder.warn(&BAD_TEXT, || Place::Line(self.lines_read));
        }
        let read = if is_last { F::last_line } else { F::line };
        read(&mut self.format, text.trim_end_matches('\r'), self.lines_read, &mut self.builder)
    }

    fn assemble(format: F, mut builder: TraceBuilder) -> Result<Trace, ReadError> {
        let (group, (id, name)) = (builder.group(b"", String::new(), 0), F::TRACK);
        let track = builder.track(id.as_bytes(), group, Role::Thread, name.to_owned(), 0);
        format.finish(track, &mut builder)?;
        Ok(builder.finish())
    }
}

impl<F: LineFormat> Reader for Lines<F> {
    fn feed(&mut self, text: &[u8]) -> Result<usize, ReadError> {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text) {
            // Leave `\r\n` to its `\n`. A `\r` at the end of the text may be the start of a `\r\n`.
            if text[end] == b'\r' && matches!(text.get(end + 1), None | Some(b'\n')) {
                continue;
            }
            self.read_line(&text[start..end], false)?;
            start = end + 1;
        }
        Ok(start)
    }

    fn finish(mut self: Box<Self>, rest: &[u8]) -> Result<Trace, ReadError> {
        self.read_line(rest, true)?;
        Self::assemble(self.format, self.builder)
    }

    fn want_sample_type(&mut self, name: &str) {
        self.format.want_sample_type(name);
    }

    fn preview(&self) -> Option<Trace> {
        Self::assemble(self.format.snapshot()?, self.builder.clone()).ok()
    }

    fn footprint(&self) -> u64 {
        self.builder.footprint() + self.format.footprint()
    }

    fn builder(&mut self) -> &mut TraceBuilder {
        &mut self.builder
    }

    fn line(&self) -> u64 {
        self.lines_read + 1
    }
}

/// The width of a line's indent, in characters.
pub(crate) fn indent(line: &str) -> usize {
    let spaces = line.bytes().take_while(|&byte| byte == b' ').count();
    spaces + line[spaces..].chars().take_while(|character| character.is_whitespace()).count()
}

/// Removes up to `common` characters of indent, such as pasting may add to every line.
pub(crate) fn dedent(line: &str, common: usize) -> &str {
    let removed = line.chars().take(common).take_while(|character| character.is_whitespace());
    &line[removed.map(char::len_utf8).sum()..]
}
