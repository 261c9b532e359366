//! Evaluates an expression over one chunk, on its encoded arrays where a kernel can.

use std::collections::BTreeMap;

use flamewalk_record::scope;

use crate::array::Array;
use crate::expr::{Expr, Op};

pub(crate) struct Chunk {
    pub(crate) rows: usize,
    pub(crate) columns: BTreeMap<&'static str, Array>,
}

pub(crate) fn execute(expr: &Expr, chunk: &Chunk) -> Array {
    let (left, op, right) = match expr {
        Expr::Constant(value) => return Array::Constant { value: *value, len: chunk.rows },
        Expr::Column(name) => {
            let _read = scope!(Execute, "read", input = *name);
            return chunk.columns[name].clone();
        }
        Expr::Binary(left, op, right) => (left, *op, right),
    };
    let step = scope!(Execute, op.name(), input = expr.to_string());
    let (mut result, right) = (execute(left, chunk), execute(right, chunk));
    if !apply_encoded(&mut result, op, &right) {
        let (mut values, others) = (decode(result), decode(right));
        let kernel = scope!(Kernel, format!("{} over plain", op.name()), rows = chunk.rows);
        values.iter_mut().zip(others).for_each(|(value, other)| *value = op.apply(*value, other));
        kernel.applied();
        result = Array::Plain(values);
    }
    step.arg("output", || result.to_string());
    result
}

/// Changes each distinct value once. Returns whether it could.
fn apply_encoded(left: &mut Array, op: Op, right: &Array) -> bool {
    let kernel = scope!(
        Kernel,
        format!("{} over {}", op.name(), left.encoding()),
        right = right.to_string()
    );
    match (left, right) {
        (Array::Dict { values, .. } | Array::Plain(values), &Array::Constant { value: by, .. }) => {
            values.iter_mut().for_each(|value| *value = op.apply(*value, by))
        }
        (Array::Runs(runs), &Array::Constant { value: by, .. }) => {
            runs.iter_mut().for_each(|(value, _)| *value = op.apply(*value, by))
        }
        _ => {
            kernel.declined(|| format!("the right side is {}, not constant", right.encoding()));
            return false;
        }
    }
    kernel.applied();
    true
}

pub(crate) fn decode(array: Array) -> Vec<i64> {
    let is_encoded = !matches!(array, Array::Plain(_));
    let _decode = is_encoded.then(|| scope!(Kernel, "decode", input = array.to_string()));
    array.into_values()
}
