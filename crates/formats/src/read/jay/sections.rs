//! Splits the text into programs, and each program into its headings, its sentences and the error
//! that stopped the run.

use std::collections::HashMap;

use flamewalk_core::{Place, TraceBuilder, WarningKind};

use super::{FIRST_LINE, Numbered, UNKNOWN_LINE};
use crate::common::text::{dedent, indent};
use crate::common::warnings::OTHER_OUTPUT;

pub(super) static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "sentence is missing, or lacks some of its steps",
    many: "sentences are missing, or lack some of their steps",
    explanation: "libjay gives a whole tree for each sentence of the source, in order. Part of the text was \
        probably lost when it was copied.",
};

const HEADINGS: [&str; 4] = ["parameters", "inlined into kernels", "device", "values"];
const REWRITE: &str = "  the fusion pass rewrote the sentences below; it was:";
pub(super) const STOP: &str = "the run stopped here";

pub(super) struct Program<'a> {
    pub(super) line: u64,
    pub(super) source: String,
    /// The name and value of each of [`HEADINGS`] that is present.
    pub(super) headings: Vec<(&'static str, &'a str)>,
    pub(super) sections: Vec<Section<'a>>,
    /// The lines from [`STOP`] to the end. Empty if the run did not stop with an error.
    pub(super) stop: &'a [Numbered],
}

pub(super) struct Section<'a> {
    pub(super) line: u64,
    pub(super) number: u64,
    /// The sentence's text. If the section reports a rewrite, this is the program
    /// before the rewrite.
    pub(super) text: String,
    /// `None` if the section reports a rewrite.
    pub(super) tree: Option<&'a [Numbered]>,
}

/// The lines of each program, from its `source:` on.
pub(super) fn programs(lines: &[Numbered]) -> Vec<&[Numbered]> {
    let (mut programs, mut start) = (Vec::new(), 0);
    // `source:` can also be a label in an APL function, which is printed verbatim. Such a label
    // appears once in the program's source and once more in a sentence, where it must be skipped.
    let (mut labels, mut is_in_source) = (0, true);
    for (at, (_, text)) in lines.iter().enumerate().skip(1) {
        is_in_source &= text.is_empty() || indent(text) > 0;
        if is_in_source {
            labels += usize::from(text.strip_prefix("  ") == Some(FIRST_LINE));
        } else if **text == *FIRST_LINE && labels > 0 {
            labels -= 1;
        } else if **text == *FIRST_LINE {
            programs.push(&lines[std::mem::replace(&mut start, at)..at]);
            is_in_source = true;
        }
    }
    programs.push(&lines[start..]);
    programs
}

/// Splits the lines of one program into its parts.
pub(super) fn cut<'a>(lines: &'a [Numbered], out: &mut TraceBuilder) -> Program<'a> {
    let starts = section_starts(lines, out);
    let last_start = starts.last().map_or(0, |&(at, _)| at);
    let stop = lines.iter().rposition(|(_, text)| text.strip_suffix(':') == Some(STOP));
    let (lines, stop) = lines.split_at(stop.filter(|&at| at > last_start).unwrap_or(lines.len()));
    // A tree is indented, so what follows the last one is something else, such as a prompt.
    let last_indented = lines.iter().rposition(|(_, text)| indent(text) > 0);
    let end = last_indented.filter(|&at| !starts.is_empty() && at > last_start);
    let (lines, others) = lines.split_at(end.map_or(lines.len(), |at| at + 1));
    for (line, _) in others.iter().filter(|(_, text)| !text.is_empty()) {
        out.warn(&OTHER_OUTPUT, || Place::Line(*line));
    }

    let top = &lines[1..starts.first().map_or(lines.len(), |&(at, _)| at)];
    let source_lines =
        top.iter().take_while(|(_, text)| text.is_empty() || indent(text) > 0).count();
    let mut headings = Vec::new();
    for (line, text) in top[source_lines..].iter().filter(|(_, text)| !text.is_empty()) {
        let heading = |name| Some((name, text.strip_prefix(name)?.strip_prefix(": ")?));
        match HEADINGS.into_iter().find_map(heading) {
            Some(heading) => headings.push(heading),
            None => out.warn(&UNKNOWN_LINE, || Place::Line(*line)),
        }
    }
    let ends = starts.iter().skip(1).map(|&(at, _)| at).chain([lines.len()]);
    let sections =
        starts.iter().zip(ends).map(|(&(at, number), end)| section(number, &lines[at..end], out));
    Program {
        line: lines[0].0,
        source: joined(&top[..source_lines], 2),
        headings,
        sections: sections.collect(),
        stop,
    }
}

/// The line index and sentence number of each section. A sentence's text is printed verbatim and
/// may look like a header, so a header with the expected number after a blank line is preferred.
fn section_starts(lines: &[Numbered], out: &mut TraceBuilder) -> Vec<(usize, u64)> {
    let candidates = lines.iter().enumerate().filter_map(|(at, (_, text))| {
        let rest = text.strip_prefix("sentence ")?;
        Some((
            at,
            rest.split_once("  |").map_or(rest, |(number, _)| number).parse::<u32>().ok()?.into(),
        ))
    });
    let follows_blank = |at: usize| lines[at - 1].1.is_empty();
    let last_proper: HashMap<u64, usize> = candidates
        .clone()
        .filter(|&(at, _)| follows_blank(at))
        .map(|(at, number)| (number, at))
        .collect();
    let (mut starts, mut expected) = (Vec::new(), 1);
    for (at, number) in candidates {
        let is_still_to_come = last_proper.get(&expected).is_some_and(|&proper| proper > at);
        if number == expected && follows_blank(at) || number >= expected && !is_still_to_come {
            if number > expected {
                out.warn(&CUT_SHORT, || Place::Line(lines[at].0));
            }
            starts.push((at, number));
            expected = number + 1;
        }
    }
    starts
}

fn section<'a>(number: u64, lines: &'a [Numbered], out: &mut TraceBuilder) -> Section<'a> {
    let ((line, header), body) = (&lines[0], &lines[1..]);
    let first = body.iter().position(|(_, text)| !text.is_empty());
    if let Some(first) = first.filter(|&first| *body[first].1 == *REWRITE) {
        return Section { line: *line, number, text: joined(&body[first + 1..], 4), tree: None };
    }
    let root = body.iter().rposition(|(_, text)| indent(text) == 2).unwrap_or_else(|| {
        out.warn(&CUT_SHORT, || Place::Line(*line));
        body.len()
    });
    let own = header.split_once("  |").map_or("", |(_, text)| dedent(text, 2));
    let text = body[..root].iter().fold(own.to_owned(), |text, (_, more)| text + "\n" + more);
    Section { line: *line, number, text: text.trim_end().to_owned(), tree: Some(&body[root..]) }
}

pub(super) fn joined(lines: &[Numbered], common_indent: usize) -> String {
    let lines = lines.iter().map(|(_, text)| dedent(text, common_indent));
    let mut text = String::with_capacity(lines.clone().map(|it| it.len() + 1).sum());
    text.extend(lines.skip_while(|it| it.is_empty()).flat_map(|it| [it, "\n"]));
    text.truncate(text.trim_end_matches('\n').len());
    text
}
