//! Adds up a numeric argument for each group of frames.

use super::scope::ResolvedScope;
use super::totals::Totals;
use crate::model::forest::Frame;
use crate::store::Column;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i64),
    Real(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Number::Whole(number) => number as f64,
            Number::Real(number) => number,
        }
    }
}

/// Whole numbers are added exactly, and apart from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sum {
    /// Each part is `None` if no number of its kind was added.
    pub whole: Option<i128>,
    pub real: Option<f64>,
}

impl Totals {
    /// The sum for each total in [`Self::all`]. `numbers` has the value of each of the column's
    /// texts. `scope` must be the scope that the totals were computed from.
    pub async fn sums(
        &self,
        scope: &ResolvedScope,
        column: &Column,
        numbers: &[Option<Number>],
    ) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); self.all().len()];
        let mut add = |place: usize, frame: &Frame| {
            let Sum { whole, real } = &mut sums[place];
            match numbers[column.get_later([frame.event, frame.end_event]) as usize] {
                Some(Number::Whole(number)) => *whole.get_or_insert(0) += i128::from(number),
                Some(Number::Real(number)) => *real.get_or_insert(0.0) += number,
                None => {}
            }
        };
        self.for_each_frame(scope, &mut add).await;
        sums
    }
}
