//! A piece of a column, in one of four encodings.

use std::fmt;

#[derive(Clone, Debug)]
pub(crate) enum Array {
    Plain(Vec<i64>),
    Constant {
        value: i64,
        len: usize,
    },
    Dict {
        codes: Vec<u8>,
        values: Vec<i64>,
    },
    /// Each value, and how many times it repeats.
    Runs(Vec<(i64, usize)>),
}

impl Array {
    pub(crate) fn encoding(&self) -> &'static str {
        match self {
            Array::Plain(_) => "plain",
            Array::Constant { .. } => "constant",
            Array::Dict { .. } => "dict",
            Array::Runs(_) => "runs",
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Array::Plain(values) => values.len(),
            Array::Constant { len, .. } => *len,
            Array::Dict { codes, .. } => codes.len(),
            Array::Runs(runs) => runs.iter().map(|(_, count)| count).sum(),
        }
    }

    pub(crate) fn into_values(self) -> Vec<i64> {
        match self {
            Array::Plain(values) => values,
            Array::Constant { value, len } => vec![value; len],
            Array::Dict { codes, values } => {
                codes.into_iter().map(|code| values[usize::from(code)]).collect()
            }
            Array::Runs(runs) => runs
                .into_iter()
                .flat_map(|(value, count)| std::iter::repeat_n(value, count))
                .collect(),
        }
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}(len={})", self.encoding(), self.len())
    }
}
