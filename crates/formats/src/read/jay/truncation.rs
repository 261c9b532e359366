//! Detects a program whose text stops early. The format has no end marker, so there are two signs:
//! the source lists sentences that never appear, or the last tree lacks a part.

use super::line::{Line, Step};
use super::sections::Program;
use super::{FALLBACK, Numbered};
use crate::common::text::indent;

pub(super) fn is_cut_short(program: &Program) -> bool {
    let Some(last) = program.sections.last() else {
        return statements(&program.source).next().is_some();
    };
    match last.tree {
        // The rewritten sentences should follow.
        None => true,
        // A sentence with no tree at all has been reported already.
        Some([]) => false,
        Some(tree) => lacks_sentences(program, &last.text) || lacks_steps(tree),
    }
}

/// The statements of J or APL, without comments. A comment or separator mark inside a string also
/// splits it, which is harmless because the source and the sentences are split the same way.
fn statements(source: &str) -> impl DoubleEndedIterator<Item = &str> {
    let code = source.lines().filter_map(|line| line.split("NB.").next()?.split('⍝').next());
    code.flat_map(|line| line.split('⋄')).map(str::trim).filter(|it| !it.is_empty())
}

fn lacks_sentences(program: &Program, last_text: &str) -> bool {
    let Some(last) = statements(last_text).next_back() else { return false };
    let source: Vec<&str> = statements(&program.source).collect();
    let sentences = program.sections.iter().filter(|section| section.tree.is_some());
    let printed = sentences.flat_map(|it| statements(&it.text)).filter(|&it| it == last).count();
    // A sentence leaves out the body of a J definition, which runs to a line with only `)`.
    let (mut is_in_body, mut found, mut later) = (false, 0, 0);
    for statement in source {
        if std::mem::take(&mut is_in_body) {
            is_in_body = statement != ")";
            continue;
        }
        is_in_body = statement.replace(' ', "").contains(":0") && statement.contains(" :")
            || statement.split(|it: char| !it.is_alphanumeric()).any(|word| word == "define");
        let is_printed = statement == last && found < printed;
        found += usize::from(is_printed);
        later = if is_printed { 0 } else { later + 1 };
    }
    found > 0 && later > 0
}

/// Whether the tree is incomplete. Only the last line and its ancestors can be missing children.
fn lacks_steps(tree: &[Numbered]) -> bool {
    let lines = tree.iter().map(|(_, text)| text).filter(|text| indent(text) >= 2);
    let (mut child, mut least_indent, mut is_lacking) = (None, usize::MAX, false);
    for text in lines.rev() {
        if indent(text) >= least_indent {
            continue;
        }
        let line = Line::parse(text.trim_start());
        is_lacking = match (&line, &child) {
            // What is under a verb may be the body of a definition, in a layout of its own.
            (Line::Verb, _) => false,
            (Line::Label(label), None) => {
                ["x", "y", "value", FALLBACK].contains(label) || label.starts_with("in ")
            }
            (Line::Label(_), _) => is_lacking,
            (Line::Step(step), last_child) => is_lacking || !is_whole(step, last_child.as_ref()),
        };
        (child, least_indent) = (Some(line), indent(text));
    }
    is_lacking
}

fn is_whole(step: &Step, last_child: Option<&Line>) -> bool {
    match step.head.split(' ').next().unwrap_or_default() {
        "fused" => last_child == Some(&Line::Label(FALLBACK)),
        "monad" | "dyad" => last_child == Some(&Line::Label("y")),
        "assign" | "print" => last_child.is_some(),
        // A constant may hold any text.
        "const" => true,
        word => word.starts_with('{') == word.ends_with('}') && !step.head.contains("  →"),
    }
}
