//! Builds the frames: each program, its sentences and their steps.
//!
//! A label becomes the role of the steps under it. A verb's structure and a kernel's fallback are
//! kept as text on their step, so they add no width.

use flamewalk_core::{
    Flags, Kind, LabelAttrs, Outcome, OutlineNode, Place, TraceBuilder, TrackId, WarningKind,
};
use serde_json::{Value, json};

use super::line::{Line, Step};
use super::sections::{Program, STOP, Section, joined};
use super::{ERROR, FALLBACK, Numbered, REWRITTEN, UNKNOWN_LINE, VERB};
use crate::common::json::write_object;
use crate::common::text::indent;

static STOPPED: WarningKind = WarningKind {
    id: "stopped",
    is_data_loss: true,
    one: "run stopped with an error",
    many: "runs stopped with an error",
    explanation: "The error is under the sentence that raised it. Later steps were not reached.",
};

/// Every kernel's key holds the text of its sentence, up to this many characters.
const KEY_CHARS: usize = 2000;
const OF_A_RESULT: [&str; 4] = ["result", "shape", "type", "elements"];

struct Node {
    parent: Option<u32>,
    name: String,
    attrs: LabelAttrs,
    line: u64,
    args: Vec<(&'static str, Value)>,
    /// Whether the step would have a result if it ran to its end.
    yields: bool,
}

#[derive(Default)]
pub(super) struct Tree {
    /// The node of the program that is being added, and then the nodes of its current section.
    nodes: Vec<Node>,
    /// The earlier nodes, whose arguments have been stored. The current program's is `None`.
    stored: Vec<Option<OutlineNode>>,
}

/// The index of the current program in [`Tree::nodes`].
const PROGRAM: usize = 0;

/// A line that later, deeper lines may belong to.
struct Open<'a> {
    indent: usize,
    node: usize,
    /// The label, if the line is one.
    role: Option<&'a str>,
}

/// The index of the sentence that failed: usually the first whose root has no result. But a control
/// structure never has a result, and a kernel whose fallback failed shows a false result. Those two
/// are identified by the line that the error quotes.
fn failed_sentence(text: &Program) -> Option<usize> {
    let (_, error) = text.stop.split_first()?;
    let quoted = error.iter().find(|(_, line)| indent(line) > 0).map(|(_, line)| line.trim());
    let roots = text.sections.iter().enumerate().filter_map(|(at, section)| {
        match Line::parse(section.tree?.first()?.1.trim_start()) {
            Line::Step(root) => Some((at, root, &*section.text)),
            _ => None,
        }
    });
    let mut suspect = None;
    for (at, root, sentence) in roots {
        let is_quoted = quoted.is_some_and(|quoted| {
            sentence.lines().map(str::trim).any(|it| !it.is_empty() && quoted.contains(it))
        });
        let is_declined = root.tag.is_some_and(|tag| tag.starts_with("kernel declined"));
        if root.yields() && root.result.is_none() && !is_declined {
            return suspect.filter(|_| !is_quoted).or(Some(at));
        }
        // If a sentence gave a result, no earlier sentence can have failed.
        if is_declined || root.is_control() {
            suspect = if is_quoted { Some(at) } else { suspect };
        } else if root.result.is_some() {
            suspect = None;
        }
    }
    suspect
}

impl Tree {
    pub(super) fn add_program(&mut self, text: &Program, out: &mut TraceBuilder) {
        let heading = |name: &str| text.headings.iter().find(|it| it.0 == name).map(|it| it.1);
        let (program, place) =
            (self.push(None, "program", Kind::Other, text.line), self.stored.len());
        self.stored.push(None);
        self.set(program, "source", &*text.source);
        text.headings.iter().for_each(|&(name, value)| self.set(program, name, value));
        let has_run = heading("values").is_none();
        if !has_run {
            self.set(program, "status", "structure only");
        }
        let failed = failed_sentence(text);
        for (at, section) in text.sections.iter().enumerate() {
            self.store_section(place, out);
            let Some(lines) = section.tree else {
                self.rewrite(section, heading("inlined into kernels"));
                continue;
            };
            let sentence = self.sentence(section, lines, out);
            if has_run {
                self.mark_unfinished(sentence, failed == Some(at));
            }
            if failed == Some(at) {
                self.set(sentence, "status", "failed");
                self.stop(sentence, text.stop, out);
            }
        }
        if failed.is_none() {
            self.stop(program, text.stop, out);
        }
        self.store_section(place, out);
        self.stored[place] = self.nodes.pop().map(|program| program.finish(out));
    }

    /// Stores every node but the program's, which is at `place` among the stored nodes.
    fn store_section(&mut self, place: usize, out: &mut TraceBuilder) {
        let before = self.stored.len() as u32 - 1;
        for node in self.nodes.drain(PROGRAM + 1..) {
            let parent =
                node.parent.map(|it| if it == PROGRAM as u32 { place as u32 } else { before + it });
            self.stored.push(Some(Node { parent, ..node }.finish(out)));
        }
    }

    pub(super) fn finish(self, track: TrackId, out: &mut TraceBuilder) {
        out.outline(track, self.stored.into_iter().flatten());
    }

    fn push(&mut self, parent: Option<usize>, name: &str, kind: Kind, line: u64) -> usize {
        self.nodes.push(Node {
            parent: parent.map(|parent| parent as u32),
            name: name.to_owned(),
            attrs: LabelAttrs { kind, outcome: None, flags: Flags::CAPTIONED },
            line,
            args: Vec::with_capacity(8),
            yields: false,
        });
        self.nodes.len() - 1
    }

    fn set(&mut self, node: usize, name: &'static str, value: impl Into<Value>) {
        match self.nodes[node].args.iter_mut().find(|it| it.0 == name) {
            Some((_, old)) => *old = value.into(),
            None => self.nodes[node].args.push((name, value.into())),
        }
    }

    fn append(&mut self, node: usize, name: &'static str, text: &str) {
        match self.nodes[node].args.iter_mut().find(|it| it.0 == name) {
            Some((_, Value::String(earlier))) => earlier.extend(["\n", text]),
            _ => self.set(node, name, text),
        }
    }

    fn decide(&mut self, node: usize, key: (&str, &str), outcome: Outcome, reason: Option<&str>) {
        self.nodes[node].attrs.outcome = Some(outcome);
        self.set(node, "sentence", format!("{:.KEY_CHARS$}", key.0));
        self.set(node, "kernel", key.1);
        reason.into_iter().for_each(|reason| self.set(node, "reason", reason));
    }

    fn rewrite(&mut self, section: &Section, inlined: Option<&str>) {
        const NAME: &str = "fusion pass";
        let node = self.push(Some(PROGRAM), NAME, Kind::Optimize, section.line);
        self.decide(node, ("", NAME), Outcome::Applied, None);
        inlined.into_iter().for_each(|names| self.set(node, "text", format!("inlined {names}")));
        self.set(node, REWRITTEN, &*section.text);
    }

    fn stop(&mut self, parent: usize, lines: &[Numbered], out: &mut TraceBuilder) {
        let Some(((line, _), error)) = lines.split_first() else { return };
        out.warn(&STOPPED, || Place::Line(*line));
        let (node, error) = (self.push(Some(parent), STOP, Kind::Other, *line), joined(error, 0));
        self.set(node, "text", error.lines().next());
        self.set(node, ERROR, error);
    }

    fn sentence(
        &mut self,
        section: &Section,
        mut lines: &[Numbered],
        out: &mut TraceBuilder,
    ) -> usize {
        let name = format!("sentence {}", section.number);
        let sentence = self.push(Some(PROGRAM), &name, Kind::Other, section.line);
        self.set(sentence, "text", &*section.text);
        let mut open = vec![Open { indent: 0, node: sentence, role: None }];
        while let [(line, text), rest @ ..] = lines {
            let (own, previous) = (indent(text), std::mem::replace(&mut lines, rest));
            if own < 2 {
                if !text.is_empty() {
                    out.warn(&UNKNOWN_LINE, || Place::Line(*line));
                }
                continue;
            }
            while open.pop_if(|it| it.indent >= own).is_some() {}
            let Some(&Open { node: parent, role, .. }) = open.last() else { break };
            let is_under = |(_, text): &&Numbered| text.is_empty() || indent(text) > own;
            let under = || rest.iter().take_while(is_under).count();
            match Line::parse(text.trim_start()) {
                Line::Verb => {
                    self.append(parent, VERB, &joined(&previous[..=under()], own));
                    lines = &rest[under()..];
                }
                Line::Label(FALLBACK) => {
                    self.append(parent, FALLBACK, &joined(&rest[..under()], own + 2));
                    lines = &rest[under()..];
                }
                Line::Label(label) => match rest.iter().find(|(_, text)| !text.is_empty()) {
                    Some(next) if is_under(&next) => {
                        open.push(Open { indent: own, node: parent, role: Some(label) })
                    }
                    _ => self.append(parent, "empty", label),
                },
                Line::Step(step) => {
                    let node = self.step(parent, role, &step, *line);
                    self.read_tag(node, &step, &section.text);
                    open.push(Open { indent: own, node, role: None });
                }
            }
        }
        sentence
    }

    fn step(&mut self, parent: usize, role: Option<&str>, step: &Step, line: u64) -> usize {
        let kind = if step.is_kernel() { Kind::Kernel } else { Kind::Execute };
        let node = self.push(Some(parent), step.head, kind, line);
        self.nodes[node].yields = step.yields();
        role.into_iter().for_each(|role| self.set(node, "role", role));
        if let Some(array) = &step.result {
            let elements = array.shape.iter().try_fold(1_u64, |all, &it| all.checked_mul(it));
            let values =
                [json!(array.text), json!(array.shape), json!(array.element_type), json!(elements)];
            OF_A_RESULT.into_iter().zip(values).for_each(|(name, it)| self.set(node, name, it));
        }
        node
    }

    fn read_tag(&mut self, node: usize, step: &Step, sentence: &str) {
        let Some(tag) = step.tag else { return };
        let (verdict, device) =
            tag.split_once("; device: ").map_or((tag, None), |it| (it.0, Some(it.1)));
        match verdict.strip_prefix("kernel declined: ") {
            None if verdict != "kernel ran" => return self.set(node, "note", tag),
            None => self.decide(node, (sentence, step.head), Outcome::Applied, None),
            reason => self.decide(node, (sentence, step.head), Outcome::Declined, reason),
        }
        // The device that the kernel ran on is a second decision.
        if let Some(device) = device {
            let why = device.strip_suffix(')').and_then(|it| it.split_once(" (")).map(|it| it.1);
            let outcome =
                if device.starts_with("cpu") { Outcome::Declined } else { Outcome::Applied };
            let placement =
                self.push(Some(node), "device placement", Kind::Rule, self.nodes[node].line);
            self.decide(placement, (sentence, &format!("device of {}", step.head)), outcome, why);
            self.set(placement, "text", device.split(' ').next());
        }
    }

    /// Sets the status of the latest sentence's steps that have no result: `failed` or
    /// `not reached`.
    fn mark_unfinished(&mut self, sentence: usize, has_failed: bool) {
        // Whether a step, or any under it, is known to have begun.
        let mut has_begun = vec![false; self.nodes.len() - sentence];
        for node in (sentence + 1..self.nodes.len()).rev() {
            let Node { parent, attrs, yields, .. } = self.nodes[node];
            let parent = parent.unwrap_or(0) as usize;
            let has_result = |node: usize| self.nodes[node].args.iter().any(|it| it.0 == "result");
            let is_false = has_failed
                && attrs.outcome == Some(Outcome::Declined)
                && (parent == sentence || self.nodes[parent].yields && !has_result(parent));
            let is_done = has_result(node) && !is_false;
            has_begun[node - sentence] |= is_done || is_false || has_failed && parent == sentence;
            has_begun[parent - sentence] |= has_begun[node - sentence];
            if yields && !is_done {
                self.nodes[node].args.retain(|it| !OF_A_RESULT.contains(&it.0));
                let was_cut_off = has_failed && has_begun[node - sentence];
                self.set(node, "status", if was_cut_off { "failed" } else { "not reached" });
            }
        }
    }
}

impl Node {
    fn finish(mut self, out: &mut TraceBuilder) -> OutlineNode {
        if self.args.iter().any(|(name, value)| super::attached_text(name, value).is_some()) {
            self.attrs.flags |= Flags::HAS_ATTACHED_TEXT;
        }
        let mut raw_args = Vec::with_capacity(512);
        raw_args.extend(
            ["[", itoa::Buffer::new().format(self.line), ","].into_iter().flat_map(str::bytes),
        );
        write_object(self.args, &mut raw_args, |value, out| _ = serde_json::to_writer(out, &value));
        raw_args.push(b']');
        OutlineNode {
            parent: self.parent,
            label: out.label(self.name.as_bytes(), b"", self.attrs),
            event: out.event(&raw_args),
            second_event: None,
        }
    }
}
