//! How full each column of pixels is, in a row whose frames are thinner than a pixel.

use std::ops::Range;

/// A bar that is this full, and a pixel wide, is drawn at its whole height.
const SOLID: f64 = 0.99;

/// A bar in device pixels, with the fraction of its width that its frames fill.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) density: f64,
}

impl Span {
    pub(super) fn is_solid(self) -> bool {
        self.density >= SOLID && self.right - self.left >= 1.0
    }

    /// The pixel columns that the bar touches. A bar at the very end of the axis gets the last one.
    pub(super) fn columns(self, width: i32) -> Range<i32> {
        let first = self.left.floor() as i32 - i32::from(self.left == f64::from(width));
        first.clamp(0, width)
            ..(self.right.ceil() as i32).max(first.saturating_add(1)).clamp(0, width)
    }
}

/// The fraction of each column that frames fill, from 0 to 1.
pub(super) fn by_column(spans: &[Span], width: i32) -> Vec<f64> {
    let mut shares = vec![0.0; width as usize];
    for span in spans {
        for column in span.columns(width) {
            let inside = span.right.min(f64::from(column + 1)) - span.left.max(f64::from(column));
            shares[column as usize] += inside.max(0.0) * span.density;
        }
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_holds_the_covered_part_of_each_bar_in_it() {
        let span = |left, right, density| Span { left, right, density };
        let spans =
            [span(-5.0, 0.5, 1.0), span(0.5, 2.0, 0.5), span(3.0, 3.25, 1.0), span(4.0, 4.0, 0.0)];
        assert_eq!(by_column(&spans, 4), [0.75, 0.5, 0.0, 0.25]);
        assert_eq!(spans[3].columns(4), 3..4);
    }
}
