//! Decides which frame each line belongs to.
//!
//! Indentation does not show this: a call made inside an `iter` starts again at the left margin,
//! and several scopes have no closing line. So this module reconstructs the executor's stack.

use std::collections::BTreeSet;

use flamewalk_core::{
    EventId, Flags, LabelAttrs, LabelId, Outcome, OutlineNode, Place, TraceBuilder, TrackId,
    WarningKind,
};

use super::grammar::{Line, Verb, split_array};
use super::{naming, raw_args};

static UNFINISHED: WarningKind = WarningKind {
    id: "unfinished",
    is_data_loss: true,
    one: "frame never ended",
    many: "frames never ended",
    explanation: "The trace was cut, or an error was swallowed and Vortex printed no closing line. \
        Work that came after such an error cannot be told from work inside it, so it is shown nested.",
};

#[derive(Clone, Default)]
pub(super) struct Tree {
    /// Every frame, in the order of its first line.
    nodes: Vec<Node>,
    stack: Vec<Open>,
    /// The positions in `stack` of each open `optimize` and `execute_until`.
    optimizes: Vec<usize>,
    untils: Vec<usize>,
    /// For each open `execute_until`: the `iter` number that it expects next, and its
    /// stack position.
    expecting: BTreeSet<(u64, usize)>,
}

#[derive(Clone)]
struct Node {
    parent: Option<u32>,
    /// Known once the frame has closed.
    closed: Option<(LabelId, EventId)>,
}

#[derive(Clone)]
struct Open {
    node: u32,
    verb: Verb,
    line: u64,
    name: String,
    attrs: LabelAttrs,
    raw_args: String,
    scope: Scope,
}

#[derive(Clone)]
enum Scope {
    Plain,
    Until {
        next_iter: u64,
        /// The stack position of each `ExecuteSlot` that has not been popped, outermost first.
        slots: Vec<usize>,
    },
    Step {
        /// The input's dtype and length, which the step's own result must share.
        shape: String,
        has_builder: bool,
        /// Set when an inner step has ended, since this step may have ended too without printing a
        /// line. It lists the blocks opened since then, whose parent is not known yet.
        unparented_blocks: Option<Vec<u32>>,
    },
}

impl Tree {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether an `optimize` or `execute_until` is still waiting for its closing line.
    pub(super) fn is_inside_frame(&self) -> bool {
        !self.optimizes.is_empty() || !self.untils.is_empty()
    }

    /// In bytes. It allows for the node list doubling, and for the frame that each node becomes.
    pub(super) fn footprint(&self) -> u64 {
        80 * self.nodes.len() as u64 + 400 * self.stack.len() as u64
    }

    pub(super) fn add(&mut self, line: &Line, number: u64, builder: &mut TraceBuilder) {
        self.leave_recursive(Some(line), builder);
        if !matches!(line.verb, Verb::Optimize | Verb::ExecuteUntil) {
            self.resolve_step_end(Some(line), builder);
        }
        let innermost_until = self.untils.last().copied();
        let scope = match line.verb {
            Verb::Loop | Verb::Optimized => self.optimizes.last().copied(),
            Verb::Return => innermost_until,
            Verb::Iter => self.start_iter(line),
            _ => None,
        };
        if let Some(scope) = scope {
            self.close_down_to(scope + 1, builder);
        }

        let owner = match line.verb {
            Verb::Optimized | Verb::Return => scope,
            Verb::PopFrame => self.pop_slot().or(self.stack.len().checked_sub(1)),
            Verb::Nothing
            | Verb::DoneCheck
            | Verb::ExecuteEncoding
            | Verb::OptimizeContext
            | Verb::StepApplied
            | Verb::Executed => self.stack.len().checked_sub(1),
            _ => None,
        };
        // A line with no frame to belong to gets its own frame, so that it is not lost.
        match owner {
            Some(owner) => raw_args::append(&mut self.stack[owner].raw_args, line, number),
            None => self.open(line, number, builder),
        }
        self.follow_up(line, owner, builder);
    }

    pub(super) fn finish(mut self, track: TrackId, builder: &mut TraceBuilder) {
        self.leave_recursive(None, builder);
        self.resolve_step_end(None, builder);
        for open in &mut self.stack {
            open.attrs.flags |= Flags::UNFINISHED;
            builder.warn(&UNFINISHED, || Place::Line(open.line));
        }
        self.close_down_to(0, builder);
        let closed = |node: Node| {
            node.closed.map(|(label, event)| OutlineNode {
                parent: node.parent,
                label,
                event,
                second_event: None,
            })
        };
        builder.outline(track, self.nodes.into_iter().filter_map(closed));
    }

    /// Adds the line's frame, and leaves it open if it can have children.
    fn open(&mut self, line: &Line, number: u64, builder: &mut TraceBuilder) {
        let (node, position) = (self.nodes.len() as u32, self.stack.len());
        self.nodes.push(Node { parent: self.stack.last().map(|open| open.node), closed: None });
        if let Some(Scope::Step { unparented_blocks: Some(blocks), .. }) = self.top_scope() {
            blocks.push(node);
        }
        let scope = match line.verb {
            Verb::ExecuteUntil => Scope::Until { next_iter: 0, slots: Vec::new() },
            Verb::ExecuteStep => Scope::Step {
                shape: shape(line.get("input")).to_owned(),
                has_builder: false,
                unparented_blocks: None,
            },
            _ => Scope::Plain,
        };
        let (name, attrs, mut raw_args) =
            (naming::name(line).into_owned(), naming::attrs(line), String::new());
        raw_args::append(&mut raw_args, line, number);
        self.stack.push(Open { node, verb: line.verb, line: number, name, attrs, raw_args, scope });
        match line.verb {
            Verb::Optimize => self.optimizes.push(position),
            Verb::ExecuteUntil => {
                self.untils.push(position);
                self.expecting.insert((0, position));
            }
            Verb::ExecuteSlot => self.slots().into_iter().for_each(|slots| slots.push(position)),
            Verb::Loop | Verb::Iter | Verb::ExecuteStep | Verb::OptimizeRecursive => {}
            _ => self.close_down_to(position, builder),
        }
    }

    /// Updates the stack after a line has been added to its frame.
    fn follow_up(&mut self, line: &Line, owner: Option<usize>, builder: &mut TraceBuilder) {
        match (line.verb, owner, self.top_scope()) {
            (Verb::Optimized | Verb::Return, Some(owner), _) => {
                if line.get("changed") == Some("false") {
                    self.stack[owner].attrs.flags |= Flags::UNCHANGED;
                }
                self.close_down_to(owner, builder);
            }
            (Verb::Kernel, ..)
                if line.get("phase") == Some("stack_execute_parent")
                    && line.outcome() == Some(Outcome::Applied) =>
            {
                self.pop_slot();
            }
            (Verb::BuilderStart, _, Some(Scope::Step { has_builder, .. })) => *has_builder = true,
            (
                Verb::StepApplied | Verb::Executed | Verb::BuilderFinish,
                _,
                Some(Scope::Step { .. }),
            ) => {
                self.close_top(builder);
                if let Some(Scope::Step { unparented_blocks, .. }) = self.top_scope() {
                    *unparented_blocks = Some(Vec::new());
                }
            }
            _ => {}
        }
    }

    /// Finds the `execute_until` that this `iter` continues, and returns the position of the frame
    /// that the `iter` goes under: the innermost open slot, if there is one.
    fn start_iter(&mut self, line: &Line) -> Option<usize> {
        let number: u64 = line.get("number")?.parse().ok()?;
        let expected = self.expecting.range((number, 0)..=(number, usize::MAX)).next_back();
        let until = expected.map(|&(_, until)| until).or(self.untils.last().copied())?;
        let Scope::Until { next_iter, slots } = &mut self.stack[until].scope else { return None };
        self.expecting.remove(&(*next_iter, until));
        *next_iter = number.saturating_add(1);
        self.expecting.insert((*next_iter, until));
        Some(slots.last().copied().unwrap_or(until))
    }

    /// The slot's frame stays open until the next `iter`.
    fn pop_slot(&mut self) -> Option<usize> {
        self.slots()?.pop()
    }

    fn slots(&mut self) -> Option<&mut Vec<usize>> {
        match &mut self.stack[*self.untils.last()?].scope {
            Scope::Until { slots, .. } => Some(slots),
            _ => None,
        }
    }

    /// Closes an open `optimize_recursive` unless `next` is its child. It prints no closing line,
    /// and its only child is an `optimize` of the same array on the very next line.
    fn leave_recursive(&mut self, next: Option<&Line>, builder: &mut TraceBuilder) {
        let Some(top) = self.stack.last().filter(|top| top.verb == Verb::OptimizeRecursive) else {
            return;
        };
        let is_childless = top.node as usize + 1 == self.nodes.len();
        let is_its_own = |next: &Line| {
            let root = top.raw_args.trim_end().split_once(" root=").map(|(_, root)| root);
            next.verb == Verb::Optimize
                && next.get("session") == Some("true")
                && next.get("root") == root
        };
        if !(is_childless && next.is_some_and(is_its_own)) {
            self.close_top(builder);
        }
    }

    /// Decides whether a step has ended. A step that descends into a slot ends without printing a
    /// line, while a step that runs a nested step continues. The first line after any `optimize`
    /// and `execute_until` blocks shows which happened.
    fn resolve_step_end(&mut self, next: Option<&Line>, builder: &mut TraceBuilder) {
        let Some(Scope::Step { unparented_blocks, .. }) = self.top_scope() else { return };
        let Some(blocks) = unparented_blocks.take() else { return };
        let result = next.and_then(|line| match line.verb {
            Verb::Executed => line.get("output"),
            Verb::Kernel if line.get("phase") == Some("single_step_execute_parent") => {
                line.get("parent")
            }
            _ => None,
        });
        while let Some(Scope::Step { shape: own, has_builder, .. }) = self.top_scope()
            && !(*has_builder || own == shape(result))
        {
            self.close_top(builder);
        }
        let parent = self.stack.last().map(|open| open.node);
        blocks.into_iter().for_each(|block| self.nodes[block as usize].parent = parent);
    }

    fn top_scope(&mut self) -> Option<&mut Scope> {
        self.stack.last_mut().map(|open| &mut open.scope)
    }

    fn close_down_to(&mut self, len: usize, builder: &mut TraceBuilder) {
        while self.stack.len() > len {
            self.close_top(builder);
        }
    }

    fn close_top(&mut self, builder: &mut TraceBuilder) {
        let Some(open) = self.stack.pop() else { return };
        let position = self.stack.len();
        self.optimizes.pop_if(|at| *at == position);
        if let Scope::Until { next_iter, .. } = open.scope {
            self.untils.pop();
            self.expecting.remove(&(next_iter, position));
        }
        if let Some(slots) = self.slots() {
            slots.pop_if(|at| *at == position);
        }
        let label = builder.label(open.name.as_bytes(), b"", open.attrs);
        self.nodes[open.node as usize].closed =
            Some((label, builder.event(open.raw_args.as_bytes())));
    }
}

/// An array's dtype and length. Empty if `array` is `None`.
fn shape(array: Option<&str>) -> &str {
    split_array(array.unwrap_or_default()).1
}
