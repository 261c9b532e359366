//! JSON as tracers really write it: with `NaN`, stray backslashes, raw bytes and trailing commas.
//!
//! This is the hot loop of opening a trace. It borrows from its input and allocates nothing for
//! well-formed text. On valid JSON it agrees with `serde_json`, which the tests check.

mod decimal;
mod runs;
mod scanner;
mod skipper;
mod text;
mod value;

pub(crate) use decimal::thousandths;
pub(crate) use scanner::{Flaws, Scanner, Stop, Token, TokenKind};
pub(crate) use skipper::Skipper;
pub(crate) use value::parse;
