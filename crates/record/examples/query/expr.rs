//! Expressions over columns of integers. Arithmetic wraps.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Column(&'static str),
    Constant(i64),
    Binary(Box<Expr>, Op, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Add,
    Multiply,
    Shift,
}

impl Expr {
    pub(crate) fn with(self, op: Op, right: Expr) -> Expr {
        Expr::Binary(Box::new(self), op, Box::new(right))
    }
}

impl Op {
    pub(crate) fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Op::Add => left.wrapping_add(right),
            Op::Multiply => left.wrapping_mul(right),
            Op::Shift => left.wrapping_shl(right as u32),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["add", "multiply", "shift"][self as usize]
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Expr::Column(name) => name.fmt(f),
            Expr::Constant(value) => value.fmt(f),
            Expr::Binary(left, op, right) => {
                write!(f, "({left} {} {right})", ["+", "*", "<<"][*op as usize])
            }
        }
    }
}
