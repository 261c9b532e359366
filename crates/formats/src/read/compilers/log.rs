//! The remarks that compilers print, among the other lines of a build's log:
//!
//! ```text
//! a.c:8:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]      clang
//! note: a.rs:8:3 loop-vectorize (missed): loop not vectorized              rustc
//! a.c:8:3: missed: couldn't vectorize loop                                 GCC
//! ```

use flamewalk_core::{Place, TraceBuilder, TrackId, WarningKind};

use super::gcc::GccRemarks;
use super::message::{self, Source};
use super::remark::{self, DebugLoc, Remark};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format, Matching};
use crate::api::on_demand::on_demand;
use crate::common::text::{LineFormat, Lines, log_text};

pub(crate) static FORMAT: Format = Format {
    id: "remarks",
    name: "printed compiler remarks",
    first_view: FirstView::DecisionsByPass,
    matching: Matching::Aligned { location: &[], has_analyses: false },
    detect: |head| {
        let marks =
            ["[-Rpass", " (success): ", " (missed): ", " (analysis): ", "optimized: ", "missed: "];
        head.log_line(&marks, |line| parse(&log_text(line), 0).is_some())
    },
    new_reader: on_demand!("remarks", Lines::<Log>::reader()),
    decode_args: remark::decode_args,
    ..Format::PLAIN
};

static NO_PASS: WarningKind = WarningKind {
    id: "damaged",
    is_data_loss: true,
    one: "remark names no pass",
    many: "remarks name no pass",
    explanation: "A remark of clang ends with a tag such as `[-Rpass=inline]`, and is left out without it. \
        Remove `-fno-diagnostics-show-option`, and check that the log is whole.",
};

/// The tag of a remark of clang may come this many lines after its start.
const MAX_LINES: usize = 1000;

#[derive(Default)]
struct Log {
    remarks: GccRemarks,
    /// A remark of clang whose tag has not come yet: its first line's number, and its lines.
    unfinished: Option<(u64, Vec<String>)>,
}

impl LineFormat for Log {
    const TRACK: (&str, &str) = ("remarks", "Remarks");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let text = log_text(text);
        let mut remark = parse(&text, number);
        let starts_remark = text.contains("remark: ") && !text.contains(" [-R");
        if let Some((first, mut lines)) = self.unfinished.take() {
            if remark.is_some() || starts_remark || lines.len() == MAX_LINES {
                out.warn(&NO_PASS, || Place::Line(first));
            } else {
                lines.push(text.trim().to_owned());
                match text.contains("[-R") {
                    true => remark = parse(&lines.join("\n"), first),
                    false => self.unfinished = Some((first, lines)),
                }
            }
        }
        match remark {
            Some(mut remark) => {
                remark.is_printed = true;
                self.remarks.take(remark, out);
            }
            None if starts_remark => {
                self.unfinished = Some((number, vec![text.trim_end().to_owned()]))
            }
            None => {}
        }
        Ok(())
    }

    fn finish(self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        self.unfinished
            .into_iter()
            .for_each(|(first, _)| out.warn(&NO_PASS, || Place::Line(first)));
        self.remarks.finish(track, out);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.remarks.collector.footprint()
    }
}

fn parse(text: &str, line: u64) -> Option<Remark> {
    let (place, tag, pass, message) = clang(text).or_else(|| rustc(text)).or_else(|| gcc(text))?;
    message::remark(message, Source { tag, pass, function: None, place: location(place), line })
}

/// The place, the tag, the pass and the message.
type Parts<'a> = (&'a str, &'static str, &'a str, &'a str);

fn clang(text: &str) -> Option<Parts<'_>> {
    let (place, rest) = text.split_once("remark: ")?;
    let (message, option) = rest.trim_end().strip_suffix(']')?.rsplit_once("[-Rpass")?;
    // An analysis that a pragma asked for has no pass.
    let (kind, pass) = option.split_once('=').unwrap_or((option, ""));
    let tags = [("", "Passed"), ("-missed", "Missed"), ("-analysis", "Analysis")];
    Some((place, tags.into_iter().find(|it| it.0 == kind)?.1, pass, message))
}

fn rustc(text: &str) -> Option<Parts<'_>> {
    let (start, message) = text.split_once("note: ")?.1.split_once("):")?;
    let (place_and_pass, kind) = start.rsplit_once(" (")?;
    let tags = [
        ("success", "Passed"),
        ("missed", "Missed"),
        ("failure", "Failure"),
        ("analysis", "Analysis"),
    ];
    let (place, pass) = place_and_pass.rsplit_once(' ')?;
    let tag = tags
        .into_iter()
        .find(|it| it.0 == kind && place.ends_with(|it: char| it.is_ascii_digit()))?
        .1;
    Some((place, tag, pass, message))
}

/// GCC does not print the pass, so the words of the message have to tell it.
fn gcc(text: &str) -> Option<Parts<'_>> {
    const PASSES: [(&str, &str); 6] = [
        ("nlin", "inline"),
        ("vector", "vectorize"),
        ("clobbers memory", "vectorize"),
        ("unroll", "unroll"),
        ("non-loop", "unroll"),
        ("oop", "loop"),
    ];
    let split = |(mark, tag): (&str, &'static str)| text.split_once(mark).map(|it| (it, tag));
    let ((place, message), tag) =
        [(": optimized: ", "Passed"), (": missed: ", "Missed")].into_iter().find_map(split)?;
    location(place)?;
    Some((
        place,
        tag,
        PASSES.into_iter().find(|it| message.contains(it.0)).map_or("other", |it| it.1),
        message,
    ))
}

/// Reads `a.c:8:3`, `a.c:8`, or `a.c(8,3)` as clang-cl prints it.
fn location(text: &str) -> Option<DebugLoc> {
    let text = text.trim().trim_end_matches(':');
    if let Some((file, position)) = text.strip_suffix(')').and_then(|it| it.rsplit_once('(')) {
        let (line, column) = position.split_once(',').unwrap_or((position, "0"));
        return DebugLoc::new(file.to_owned(), line, column);
    }
    let (start, last) = text.rsplit_once(':')?;
    match start.rsplit_once(':').filter(|it| it.1.parse::<u32>().is_ok()) {
        Some((file, line)) => DebugLoc::new(file.to_owned(), line, last),
        None => DebugLoc::new(start.to_owned(), last, "0"),
    }
}
