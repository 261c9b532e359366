//! Writes a Vortex trace in Vortex's own text form, from the lines stored in the raw arguments.

use std::io::{self, Write};

use flamewalk_core::{CompactSort, Layer, Resolution, ResolvedScope};

use crate::api::format::Format;
use crate::read::vortex::grammar::{Line, Verb};
use crate::read::vortex::raw_args;

/// Writes the lines of the scope's frames. `formats` has the format of each of the trace's sources.
pub fn write_vortex(
    scope: &ResolvedScope,
    formats: &[&Format],
    mut out: impl Write,
) -> io::Result<()> {
    if !matches!(formats, [only] if only.id == crate::read::vortex::FORMAT.id) {
        return Err(io::Error::other(
            "only a single Vortex trace can be written as one. Try `--as trace-event`",
        ));
    }
    let (mut scopes, mut separator) = (Scopes::default(), "");
    for (_, owner, text) in lines(scope) {
        let Some(line) = Line::parse(&text) else { continue };
        let spelling = match scope.filtered.resolution() {
            Resolution::ExecutedOnly => line.as_executed(),
            _ => Some(text.clone()),
        };
        if let Some(spelling) = spelling {
            write!(out, "{separator}{}{spelling}", "  ".repeat(scopes.indent(&line, owner)))?;
            separator = "\n";
        }
    }
    Ok(())
}

/// In order: each line's number, the verb of the frame that it belongs to, and its text.
fn lines(scope: &ResolvedScope) -> Vec<(u64, Verb, String)> {
    let (mut raw_args, mut lines) = (scope.filtered.trace().raw_args(), Vec::new());
    for &track in &scope.tracks {
        let forest = scope.filtered.frames(track);
        for (frame, _) in scope.walk(track, Layer::Frames).entered() {
            for event in forest[frame].events() {
                let (raw_args, mut owner) = (String::from_utf8_lossy(raw_args.get(event)), None);
                lines.extend(raw_args::lines(&raw_args).map(|(number, line)| {
                    (number, *owner.get_or_insert(line.verb), line.text.to_owned())
                }));
            }
        }
    }
    lines.sort_compactly_by_key(|&(number, ..)| number);
    lines
}

/// Only `optimize` and `loop` add to the indent of what follows them.
#[derive(Default)]
struct Scopes {
    /// For each open `optimize`, whether it has a `loop` open.
    optimizes: Vec<bool>,
    loops: usize,
}

impl Scopes {
    /// The line's indent, in pairs of spaces. Call this for each line in order.
    fn indent(&mut self, line: &Line, owner: Verb) -> usize {
        if matches!(line.verb, Verb::Loop | Verb::Optimized) {
            self.set_loop(false);
        }
        let open = self.optimizes.len() + self.loops;
        match line.verb {
            Verb::Optimize => self.optimizes.push(false),
            Verb::Loop => self.set_loop(true),
            Verb::Optimized => drop(self.optimizes.pop()),
            _ => {}
        }
        open + match line.verb {
            Verb::Reduce | Verb::ReduceParent if open > 0 => 0,
            Verb::Nothing if owner == Verb::Loop => 0,
            Verb::Optimize
            | Verb::Loop
            | Verb::Optimized
            | Verb::OptimizeRecursive
            | Verb::ExecuteUntil
            | Verb::ExecuteStep => 0,
            Verb::Nothing if line.get("array").is_some() => 1,
            Verb::ChildChanged | Verb::Return | Verb::Iter | Verb::StepApplied => 1,
            _ => 2,
        }
    }

    fn set_loop(&mut self, is_open: bool) {
        if let Some(has_loop) = self.optimizes.last_mut() {
            self.loops = self.loops - usize::from(std::mem::replace(has_loop, is_open))
                + usize::from(is_open);
        }
    }
}
