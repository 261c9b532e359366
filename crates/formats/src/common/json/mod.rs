//! JSON as tracers really write it: with `NaN`, stray backslashes, raw bytes and trailing commas.
//!
//! This is the hot loop of opening a trace. It borrows from its input and allocates nothing for
//! well-formed text. On valid JSON it agrees with `serde_json`, which the tests check.

mod decimal;
mod runs;
mod scanner;
mod skipper;
mod text;
mod tree;
mod value;
mod writer;

pub(crate) use self::decimal::{leading_thousandths, thousandths};
pub(crate) use self::runs::{end_of_blanks, end_of_plain_text, too_deep_at};
pub(crate) use self::scanner::{Anomalies, Scanner, Stop, Token, TokenKind};
pub(crate) use self::skipper::Skipper;
pub(crate) use self::tree::Json;
pub(crate) use self::value::parse;
#[cfg(test)]
pub(crate) use self::value::tests::random_value;
pub(crate) use self::writer::{write_list, write_object, write_string};
