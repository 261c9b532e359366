//! Rewrites an expression, children first, until no rule applies.

use flamewalk_record::scope;

use crate::expr::Expr::{self, Binary, Constant};
use crate::expr::Op;

enum Verdict {
    Applied(Expr),
    Declined(String),
    NoMatch,
}

type Rule = fn(&Expr, Op, &Expr) -> Verdict;

const RULES: [(&str, Rule); 4] = [
    ("FoldConstants", fold_constants),
    ("DropIdentity", drop_identity),
    ("MergeConstants", merge_constants),
    ("MultiplyToShift", multiply_to_shift),
];

pub(crate) fn optimize(original: &Expr) -> Expr {
    let Binary(left, op, right) = original else { return original.clone() };
    let pass = scope!(Optimize, "optimize", input = original.to_string());
    let mut expr = optimize(left).with(*op, optimize(right));
    loop {
        let turn = scope!(Optimize, "loop", input = expr.to_string());
        turn.bookkeeping();
        let Some(rewritten) = rewrite(&expr) else { break };
        expr = rewritten;
    }
    pass.changed(expr != *original).arg("output", || expr.to_string());
    expr
}

/// By the first rule that applies.
fn rewrite(expr: &Expr) -> Option<Expr> {
    let Binary(left, op, right) = expr else { return None };
    RULES.into_iter().find_map(|(name, rule)| {
        let attempt = scope!(Rule, name, input = expr.to_string());
        match rule(left, *op, right) {
            Verdict::Applied(rewritten) => {
                attempt.applied().arg("output", || rewritten.to_string());
                return Some(rewritten);
            }
            Verdict::Declined(reason) => attempt.declined(|| reason),
            Verdict::NoMatch => attempt.no_match(),
        };
        None
    })
}

fn fold_constants(left: &Expr, op: Op, right: &Expr) -> Verdict {
    match (left, right) {
        (Constant(left), Constant(right)) => Verdict::Applied(Constant(op.apply(*left, *right))),
        _ => Verdict::NoMatch,
    }
}

fn drop_identity(left: &Expr, op: Op, right: &Expr) -> Verdict {
    match (op, right) {
        (Op::Add | Op::Shift, Constant(0)) | (Op::Multiply, Constant(1)) => {
            Verdict::Applied(left.clone())
        }
        _ => Verdict::NoMatch,
    }
}

fn merge_constants(left: &Expr, op: Op, right: &Expr) -> Verdict {
    let (Binary(inner, inner_op, first), Constant(second)) = (left, right) else {
        return Verdict::NoMatch;
    };
    match **first {
        Constant(first) if *inner_op == op && op != Op::Shift => {
            Verdict::Applied((**inner).clone().with(op, Constant(op.apply(first, *second))))
        }
        Constant(_) => {
            Verdict::Declined(format!("{} and {} do not combine", inner_op.name(), op.name()))
        }
        _ => Verdict::NoMatch,
    }
}

fn multiply_to_shift(left: &Expr, op: Op, right: &Expr) -> Verdict {
    match (op, right) {
        (Op::Multiply, &Constant(by @ 1..)) if by.count_ones() == 1 => {
            Verdict::Applied(left.clone().with(Op::Shift, Constant(by.ilog2().into())))
        }
        (Op::Multiply, Constant(by)) => Verdict::Declined(format!("{by} is no power of two")),
        _ => Verdict::NoMatch,
    }
}
