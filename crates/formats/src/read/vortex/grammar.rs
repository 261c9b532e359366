//! Every line that Vortex prints, at both resolutions: with attempts, and executed-only.

use std::sync::LazyLock;

use flamewalk_core::Outcome;

use super::template::{Captures, Placeholder, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Optimize,
    Loop,
    /// `done`, which ends an `optimize`.
    Optimized,
    OptimizeRecursive,
    /// `recursive`, printed after a child that changed.
    ChildChanged,
    /// A rule, applied or attempted.
    Reduce,
    ReduceParent,
    ExecuteUntil,
    Iter,
    Return,
    ExecuteStep,
    /// Ends a step, and restates the line before it.
    StepApplied,
    /// A kernel, applied or attempted.
    Kernel,
    /// A phase found nothing to do.
    Nothing,
    DoneCheck,
    ExecuteEncoding,
    OptimizeContext,
    ExecuteSlot,
    PopFrame,
    AppendChild,
    /// `Done`, with a capital: an encoding has executed.
    Executed,
    BuilderStart,
    BuilderAppend,
    BuilderFinish,
}

/// The templates are tried in order. If a line has two forms, the form with attempts comes first.
#[rustfmt::skip]
const GRAMMAR: &[(Verb, &str)] = &[
    (Verb::ReduceParent, "reduce_parent attempt slot={slot} parent={parent} child={child} source={source} rule={rule} outcome={outcome}"),
    (Verb::ReduceParent, "reduce_parent applied slot={slot} parent={parent} child={child} source={source} rule={rule} output={output}"),
    (Verb::ReduceParent, "reduce_parent {source}:{rule} slot={slot} parent={parent} child={child} -> {output}"),
    (Verb::Reduce, "reduce attempt array={array} source={source} rule={rule} outcome={outcome}"),
    (Verb::Reduce, "reduce applied array={array} source={source} rule={rule} output={output}"),
    (Verb::Optimize, "optimize root={root} session={session}"),
    (Verb::Loop, "loop input={input}"),
    (Verb::Optimized, "done output={output} changed={changed}"),
    (Verb::Optimized, "done output={output}"),
    (Verb::OptimizeRecursive, "optimize_recursive root={root}"),
    (Verb::ChildChanged, "recursive slot={slot} input={input} output={output}"),
    (Verb::ExecuteUntil, "execute_until target={target} root={root}"),
    (Verb::Iter, "iter {number} current={current} stack_parent={stack_parent} slot={slot} builder_active={builder_active}"),
    (Verb::Iter, "iter {number} current={current} builder_active={builder_active}"),
    (Verb::Return, "return output={output}"),
    (Verb::ExecuteStep, "execute_step input={input}"),
    (Verb::DoneCheck, "done_check target={reached_target} canonical={canonical}"),
    (Verb::ExecuteEncoding, "execute encoding={encoding}"),
    (Verb::OptimizeContext, "optimize_ctx input={input} output={output} changed={changed}"),
    (Verb::OptimizeContext, "optimize_ctx {input} -> {output}"),
    (Verb::ExecuteSlot, "ExecuteSlot slot={slot} parent={parent} child={child}"),
    (Verb::PopFrame, "pop_frame slot={slot} output={output}"),
    (Verb::AppendChild, "AppendChild slot={slot} parent={parent} child={child}"),
    (Verb::Executed, "Done array={output}"),
    (Verb::BuilderStart, "builder start array={array}"),
    (Verb::BuilderAppend, "builder append child={child}"),
    (Verb::BuilderFinish, "builder finish output={output}"),
    (Verb::Nothing, "{phase} none array={array}"),
    (Verb::Nothing, "{phase} none current={current}"),
    (Verb::Kernel, "{phase} attempt slot={slot} parent={parent} child={child} source={source} kernel={kernel} outcome={outcome}"),
    (Verb::Kernel, "{phase} applied slot={slot} parent={parent} child={child} source={source} kernel={kernel} output={output}"),
    (Verb::StepApplied, "{phase} applied input={input} output={output}"),
    (Verb::Kernel, "{phase} {source}:{kernel} slot={slot} parent={parent} child={child} -> {output}"),
    (Verb::Reduce, "reduce {rule}: {array} -> {output}"),
    (Verb::StepApplied, "{phase} {input} -> {output}"),
];

const STEP_PHASES: &[&str] = &["canonical", "reduce", "reduce_parent", "execute_parent"];
const KERNEL_PHASES: &[&str] =
    &["stack_execute_parent", "child_execute_parent", "single_step_execute_parent"];

static TEMPLATES: LazyLock<Vec<(Verb, Template)>> =
    LazyLock::new(|| GRAMMAR.iter().map(|&(verb, text)| (verb, Template::new(text))).collect());

pub(crate) struct Line<'a> {
    pub(crate) verb: Verb,
    pub(crate) text: &'a str,
    holes: &'static [Placeholder],
    captures: Captures<'a>,
}

impl<'a> Line<'a> {
    /// `text` has no indent.
    pub(crate) fn parse(text: &'a str) -> Option<Line<'a>> {
        TEMPLATES.iter().find_map(|(verb, template)| {
            let line = Line {
                verb: *verb,
                text,
                holes: &template.holes,
                captures: template.matches(text)?,
            };
            line.has_known_words().then_some(line)
        })
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = (&'static Placeholder, &'a str)> {
        self.holes.iter().zip(self.captures)
    }

    /// Inlined, so that each comparison is with a constant.
    #[inline(always)]
    pub(crate) fn get(&self, name: &str) -> Option<&'a str> {
        self.holes.iter().position(|hole| hole.name == name).map(|at| self.captures[at])
    }

    /// `None` if the line is not a decision.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let outcome = match self.get("outcome") {
            None => Outcome::Applied,
            Some("declined") => Outcome::Declined,
            Some("no-match") => Outcome::NoMatch,
            Some(_) => return None,
        };
        matches!(self.verb, Verb::Reduce | Verb::ReduceParent | Verb::Kernel).then_some(outcome)
    }

    /// Whether Vortex leaves this line out of an executed-only trace, though it is not an attempt.
    pub(crate) fn is_bookkeeping(&self) -> bool {
        matches!(self.verb, Verb::Loop | Verb::Nothing | Verb::DoneCheck | Verb::ExecuteEncoding)
            || self.get("changed") == Some("false")
    }

    /// Whether only a trace with attempts has such a line.
    pub(crate) fn is_of_attempts(&self) -> bool {
        self.is_bookkeeping() || self.get("outcome").or(self.get("changed")).is_some()
    }

    /// The line as an executed-only trace prints it, or `None` if such a trace leaves it out.
    pub(crate) fn as_executed(&self) -> Option<String> {
        if self.is_bookkeeping() || self.outcome().is_some_and(|it| it != Outcome::Applied) {
            return None;
        }
        // The two `iter` templates differ in their fields, not by resolution.
        if self.verb == Verb::Iter {
            return Some(self.text.to_owned());
        }
        let (_, template) = TEMPLATES.iter().rfind(|(verb, _)| *verb == self.verb)?;
        Some(template.spell(|name| self.get(name).unwrap_or_default()))
    }

    fn has_known_words(&self) -> bool {
        let is_one_of =
            |phases: &[&str]| self.get("phase").is_some_and(|phase| phases.contains(&phase));
        match self.verb {
            Verb::Reduce | Verb::ReduceParent => self.outcome().is_some(),
            Verb::Kernel => self.outcome().is_some() && is_one_of(KERNEL_PHASES),
            Verb::StepApplied => is_one_of(STEP_PHASES),
            Verb::Nothing => is_one_of(STEP_PHASES) || is_one_of(KERNEL_PHASES),
            _ => true,
        }
    }
}

/// Splits `vortex.dict(i32, len=4)` into `vortex.dict` and `i32, len=4)`.
pub(crate) fn split_array(array: &str) -> (&str, &str) {
    array.split_once('(').unwrap_or((array, ""))
}
