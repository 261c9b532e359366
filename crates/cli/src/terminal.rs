//! Warnings, errors, progress, and the pieces that several listings share.

use std::fmt;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use flamewalk_engine::queries::Listed;
use flamewalk_protocol::Escaped;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::caller::Caller;

/// Writes to standard error, or tells the [`Caller`]. If that is closed there is nobody left to tell.
pub(crate) fn report(severity: &str, message: &str) {
    if let Some(caller) = Caller::current() {
        let prefix = if severity == "warning" { String::new() } else { format!("{severity}: ") };
        return caller.warn(format!("{prefix}{}", Escaped(message)));
    }
    let _ = PROGRESS.suspend(|| writeln!(io::stderr(), "{severity}: {}", Escaped(message)));
}

static PROGRESS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A progress bar on standard error. It appears only on a terminal, and only once the work has
/// taken a while. It is erased when it is dropped.
pub(crate) struct ProgressLine(ProgressBar);

impl ProgressLine {
    pub(crate) fn of_bytes(verb: &'static str) -> ProgressLine {
        ProgressLine::new(
            verb,
            "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        )
    }

    pub(crate) fn of_files(verb: &'static str) -> ProgressLine {
        ProgressLine::new(verb, "{msg} {wide_bar} {human_pos} of {human_len} files, {eta} left")
    }

    fn new(verb: &'static str, template: &str) -> ProgressLine {
        let bar = ProgressBar::hidden().with_style(style(template)).with_message(verb);
        ProgressLine(bar.with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn show(&self, done: u64, total: Option<u64>) {
        const PATIENCE: Duration = Duration::from_millis(500);
        match total {
            Some(total) => self.0.set_length(total),
            None => self.0.set_style(style("{msg} {decimal_bytes}, {decimal_bytes_per_sec}")),
        }
        if self.0.is_hidden() && !PROGRESS.is_hidden() && self.0.elapsed() >= PATIENCE {
            PROGRESS.add(self.0.clone());
        }
        self.0.set_position(done);
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid")
}

/// Writes one line of JSON, escaping any characters that a terminal would obey.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    struct Escaping;
    impl Formatter for Escaping {
        fn write_string_fragment<W: Write + ?Sized>(
            &mut self,
            out: &mut W,
            mut text: &str,
        ) -> io::Result<()> {
            while let Some((at, mark)) = text.char_indices().find(|it| Escaped::escapes(it.1)) {
                write!(out, "{}\\u{:04x}", &text[..at], u32::from(mark))?;
                text = &text[at + mark.len_utf8()..];
            }
            out.write_all(text.as_bytes())
        }
    }
    value.serialize(&mut Serializer::with_formatter(&mut *out, Escaping))?;
    writeln!(out)
}

pub(crate) struct Indent(pub(crate) u32);

impl fmt::Display for Indent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// Deeper lines show their depth as a number, or indentation would grow quadratically.
        const MAX_LEVELS: u32 = 40;
        write!(f, "{:1$}", "", 2 * self.0.min(MAX_LEVELS) as usize)?;
        if self.0 > MAX_LEVELS { write!(f, "({}) ", self.0) } else { Ok(()) }
    }
}

pub(crate) fn track_title(frame: &Listed) -> String {
    let separator = if frame.group_name.is_empty() { "" } else { " › " };
    format!("{}{separator}{}", frame.group_name, frame.track_name())
}
