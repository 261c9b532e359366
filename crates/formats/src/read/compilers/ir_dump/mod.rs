//! The dumps of LLVM's `-print-changed` and `-print-after-all`. Each pass is a decision, which was
//! applied if it changed the program.
//!
//! `heading` reads the line above a dump, `sections` cuts the dump into functions, and `versions`
//! stores each text that differs from the one before it.

mod heading;
mod sections;
mod versions;

use flamewalk_core::{
    EventId, Flags, Kind, LabelAttrs, Outcome, OutlineNode, Place, TraceBuilder, TrackId,
    WarningKind,
};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::heading::{Heading, Moment};
use self::sections::{MODULE, Section, Sections};
use self::versions::{Version, Versions};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::limits::MAX_RECORD_MIB;
use crate::api::metadata::{FrameMetadata, object};
use crate::api::on_demand::on_demand;
use crate::api::rewrite::{Rewrite, StoredText};
use crate::common::symbols::with_symbols_demangled;
use crate::common::text::{LineFormat, Lines, dedent, indent, log_text};

/// With a function's name, the subject of what a loop pass prints.
const LOOP_IN: &str = "loop in ";

pub(crate) static FORMAT: Format = Format {
    id: "llvm-ir",
    name: "LLVM IR dumps",
    first_view: FirstView::Outline,
    detect: |head| head.log_line(&["IR Dump "], |line| Heading::parse(&log_text(line)).is_some()),
    new_reader: on_demand!("llvm-ir", Lines::<Dumps>::reader()),
    decode_args,
    ..Format::PLAIN
};

static CUT_SHORT: WarningKind = WarningKind {
    id: "cut-short",
    is_data_loss: true,
    one: "dump ends inside a function",
    many: "dumps end inside a function",
    explanation: "That function is left out of the dump. The compiler may have been stopped, or several \
        threads may have printed at once: give rustc `-Ccodegen-units=1 -Zno-parallel-backend`.",
};

#[derive(Default, Serialize, Deserialize)]
struct StoredArgs {
    /// Empty for the frame around the passes.
    pass: String,
    target: String,
    line: u64,
    status: Option<String>,
    rewrites: Vec<Rewrite>,
}

/// One section's text before and after a pass.
#[derive(Clone)]
struct Change {
    subject: String,
    before: Option<Version>,
    after: Version,
}

#[derive(Default)]
struct Dumps {
    dump: Option<Dump>,
    versions: Versions,
    /// The file has a dump of the start, so it prints a dump only after a pass that changed something.
    prints_only_changes: bool,
    /// The function that the last pass ran on. Older versions do not say which function a loop is in.
    function: String,
    /// The functions in which a loop has changed since they were last printed whole.
    outdated: HashSet<String>,
    group: Group,
    nodes: Vec<OutlineNode>,
}

struct Dump {
    heading: Heading,
    line: u64,
    /// The indent that pasting has added to every line.
    indent: usize,
    sections: Sections,
}

/// The passes in a row that ran on one function, or on the module.
#[derive(Default)]
struct Group {
    target: String,
    line: u64,
    passes: Vec<OutlineNode>,
    /// For each subject: how it was before the first pass, and after the last.
    changes: Vec<Change>,
    places: HashMap<String, usize>,
}

impl LineFormat for Dumps {
    const TRACK: (&str, &str) = ("llvm", "LLVM");

    fn line(&mut self, text: &str, number: u64, out: &mut TraceBuilder) -> Result<(), ReadError> {
        let text = log_text(text);
        if let Some(heading) = Heading::parse(&text) {
            self.end_dump(out);
            self.dump = Some(Dump {
                heading,
                line: number,
                indent: indent(&text),
                sections: Sections::default(),
            });
        } else if let Some(dump) = &mut self.dump {
            dump.sections.add(dedent(&text, dump.indent).trim_end());
            if dump.sections.bytes() > MAX_RECORD_MIB << 20 {
                return Err(ReadError::RecordTooLarge { line: dump.line });
            }
        }
        Ok(())
    }

    fn finish(mut self, track: TrackId, out: &mut TraceBuilder) -> Result<(), ReadError> {
        self.end_dump(out);
        self.end_group(out);
        out.outline(track, self.nodes);
        Ok(())
    }

    fn footprint(&self) -> u64 {
        self.versions.footprint() + 60 * self.nodes.len() as u64
    }
}

impl Dumps {
    fn end_dump(&mut self, out: &mut TraceBuilder) {
        let Some(Dump { heading, line, sections, .. }) = self.dump.take() else { return };
        if sections.is_inside_function() {
            out.warn(&CUT_SHORT, || Place::Line(line));
        }
        let sections = sections.finish();
        let target = self.target(&heading, &sections);
        let is_outdated =
            sections.iter().any(|it| it.name().is_some_and(|name| self.outdated.contains(name)));
        let changes = self.store(sections, out);
        let is_first = !changes.is_empty() && changes.iter().all(|it| it.before.is_none());
        let (outcome, status) = match heading.moment {
            Moment::Start => return self.prints_only_changes = true,
            Moment::Before | Moment::Skipped => return,
            Moment::Unchanged => (Outcome::NoMatch, None),
            Moment::Deleted => (Outcome::Applied, Some("deleted")),
            Moment::After if is_first && !self.prints_only_changes => {
                (Outcome::Analysis, Some("first dump"))
            }
            Moment::After if changes.is_empty() && !self.prints_only_changes => {
                (Outcome::NoMatch, None)
            }
            Moment::After => (Outcome::Applied, is_outdated.then_some("with earlier loop passes")),
        };
        if target != self.group.target {
            self.end_group(out);
            self.group = Group { target: target.clone(), line, ..Group::default() };
        }
        let attrs = LabelAttrs { kind: Kind::Rule, outcome: Some(outcome), flags: flags(&changes) };
        let label = out.label(heading.pass.as_bytes(), b"", attrs);
        let args = StoredArgs {
            pass: heading.pass,
            target,
            line,
            status: status.map(str::to_owned),
            rewrites: Vec::new(),
        };
        let event = store_args(args, &changes, out);
        self.group.passes.push(OutlineNode { parent: None, label, event, second_event: None });
        for change in changes.into_iter().filter(|it| !it.subject.starts_with(LOOP_IN)) {
            let Group { changes, places, .. } = &mut self.group;
            let place = *places.entry(change.subject.clone()).or_insert(changes.len());
            match changes.get_mut(place) {
                Some(earlier) => earlier.after = change.after,
                None => changes.push(change),
            }
        }
    }

    /// The function that a pass ran on, or else the module.
    fn target(&mut self, heading: &Heading, sections: &[Section]) -> String {
        let printed = match sections {
            [only] => only.name(),
            _ => None,
        };
        let is_loop = matches!(sections, [Section::Loop(_)])
            || heading.is_on_loop()
            || self.prints_only_changes
                && sections.is_empty()
                && heading.function().is_some_and(|it| !self.versions.has(it));
        match heading
            .function()
            .filter(|_| !is_loop || heading.names_function_of_loop())
            .or(printed)
        {
            _ if heading.is_on_module() => return MODULE.to_owned(),
            Some(function) => function.clone_into(&mut self.function),
            None if is_loop => {}
            None => return MODULE.to_owned(),
        }
        self.function.clone()
    }

    /// Stores the sections that have changed.
    fn store(&mut self, mut sections: Vec<Section>, out: &mut TraceBuilder) -> Vec<Change> {
        if sections.iter().any(|it| matches!(it, Section::Module(_))) {
            let deleted = self
                .versions
                .functions_except(&sections.iter().filter_map(Section::name).collect());
            sections.extend(deleted.into_iter().map(|name| Section::Function(name, String::new())));
        }
        let mut changes = Vec::new();
        for section in sections {
            let (subject, text) = match section {
                Section::Module(text) => (MODULE.to_owned(), text),
                Section::MachineCode(name, text) => (format!("machine code of {name}"), text),
                Section::Function(name, text) => {
                    self.outdated.remove(&name);
                    self.versions.note_function(&name, !text.is_empty());
                    (name, text)
                }
                Section::Loop(blocks) => {
                    let (subject, function) =
                        (format!("{LOOP_IN}{}", self.function), &self.function);
                    let known = [self.versions.text(function), self.versions.text(&subject)];
                    let earlier = sections::same_blocks(
                        &blocks,
                        &known[..=usize::from(self.outdated.contains(function))],
                    );
                    if earlier == blocks {
                        continue;
                    }
                    self.versions.set(&subject, earlier, out);
                    self.outdated.insert(function.clone());
                    (subject, blocks)
                }
            };
            let change = self.versions.set(&subject, text, out);
            changes.extend(change.map(|(before, after)| Change { subject, before, after }));
        }
        changes
    }

    fn end_group(&mut self, out: &mut TraceBuilder) {
        let Group { target, line, passes, changes, .. } = std::mem::take(&mut self.group);
        if passes.is_empty() {
            return;
        }
        let attrs = LabelAttrs { kind: Kind::Optimize, outcome: None, flags: flags(&changes) };
        let label = out.label(with_symbols_demangled(&target).as_bytes(), b"", attrs);
        let event = store_args(StoredArgs { target, line, ..StoredArgs::default() }, &changes, out);
        let parent = Some(self.nodes.len() as u32);
        self.nodes.push(OutlineNode { parent: None, label, event, second_event: None });
        self.nodes.extend(passes.into_iter().map(|it| OutlineNode { parent, ..it }));
    }
}

fn flags(changes: &[Change]) -> Flags {
    if changes.is_empty() { Flags::empty() } else { Flags::REWRITES }
}

fn store_args(args: StoredArgs, changes: &[Change], out: &mut TraceBuilder) -> EventId {
    let rewrite = |Change { subject, before, after }: &Change| Rewrite {
        subject: subject.clone(),
        before: before.map(|it| it.seen_from_next_event(out)),
        after: after.seen_from_next_event(out),
        is_excerpt: subject.starts_with(LOOP_IN),
    };
    let args = StoredArgs { rewrites: changes.iter().map(rewrite).collect(), ..args };
    out.event(&postcard::to_extend(&args, vec![!StoredText::TAG]).unwrap_or_default())
}

fn decode_args(raw_args: &[u8], into: &mut FrameMetadata) {
    let own =
        raw_args.strip_prefix(&[!StoredText::TAG]).and_then(|it| postcard::from_bytes(it).ok());
    let Some(StoredArgs { pass, target, line, status, rewrites }) = own else { return };
    (into.line, into.status, into.rewrites) = (Some(line), status, rewrites);
    if !pass.is_empty() {
        // A Rust symbol's hash changes with the compiler's flags, so the key has the plain name.
        let function = with_symbols_demangled(&target).into_owned();
        into.key = object(json!({"pass": pass, "function": function}));
        into.args = object(json!({"function": function}));
        (into.pass, into.owner) = (Some(pass), Some(function));
    }
}
