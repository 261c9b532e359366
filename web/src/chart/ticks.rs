//! Round positions for the ruler.

use flamewalk_protocol::Unit;

use super::viewport::Viewport;

/// Each tick's offset and label, spaced so that the labels cannot touch.
pub(crate) fn ticks(viewport: Viewport, width: f64, unit: Unit) -> Vec<(i64, String)> {
    /// Generous for a digit at the ruler's size.
    const CHARACTER_WIDTH: f64 = 7.0;
    const MIN_SPACING: f64 = 80.0;

    let (start, end) = viewport.bounds();
    let has_room = |&step: &i64| {
        let label_width = unit.on_axis(end, end, step).len() as f64 * CHARACTER_WIDTH + 16.0;
        step as f64 / viewport.span() * width >= label_width.max(MIN_SPACING)
    };
    let mut steps = (0..=18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let Some(step) = steps.find(has_room) else { return Vec::new() };
    (start / step..=end / step)
        .map(|count| (count * step, unit.on_axis(count * step, end, step)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(viewport: Viewport, unit: Unit) -> String {
        ticks(viewport, 400.0, unit)
            .into_iter()
            .map(|(_, label)| label)
            .collect::<Vec<_>>()
            .join(" | ")
    }

    #[test]
    fn labels_have_the_digits_that_tell_them_apart() {
        assert_eq!(
            labels(Viewport::whole(61_400_000), Unit::Nanoseconds),
            "0 ms | 20 ms | 40 ms | 60 ms"
        );
        assert_eq!(labels(Viewport::whole(13_000), Unit::Steps), "0 | 5,000 | 10,000");
        let nanosecond = Viewport::whole(40_000_000_000).fitted(31_571_771_031, 1);
        assert_eq!(
            labels(nanosecond, Unit::Nanoseconds),
            "31.571771030 s | 31.571771031 s | 31.571771032 s | 31.571771033 s"
        );
    }
}
