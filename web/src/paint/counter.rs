//! A counter, as an area that steps from one value to the next.

use flamewalk_protocol::{CounterRange, Kind, Level};

use super::chart::Painter;
use super::surface::Rect;
use crate::chart::arrangement::COUNTER_HEIGHT;

impl Painter<'_> {
    /// The scale is the whole trace's, and includes zero, so a height means the same at any zoom.
    pub(super) fn counter(&mut self, levels: &[Level], range: CounterRange, top: f64) {
        // Halved, since the distance between two finite values may not be finite.
        let (low, high) = (range.low.min(0.0) / 2.0, range.high.max(0.0) / 2.0);
        let height = |value: f64| {
            top + COUNTER_HEIGHT * (1.0 - (value / 2.0 - low) / (high - low).max(f64::MIN_POSITIVE))
        };
        let (area, hairline) = (self.palette.kind(Kind::Execute), self.surface.hairline());
        let (line, zero) = (self.palette.strong(area), self.surface.snap(height(0.0)));

        let ends = levels.iter().skip(1).map(|level| level.start).chain([1.0]);
        for (level, end) in levels.iter().zip(ends) {
            let (left, right) = (self.projection.x(level.start), self.projection.x(end));
            let (start, end) = (self.columns(left, right).start, self.surface.snap(right));
            let [peak, last, trough] =
                [level.high, level.last, level.low].map(|value| self.surface.snap(height(value)));
            let x = start..end.max(start + hairline);
            self.surface.fill(&Rect { x: x.clone(), y: last.min(zero)..last.max(zero) }, area);
            self.surface.fill(&Rect { x, y: last - hairline..last }, line);
            self.surface
                .fill(&Rect { x: start..start + hairline, y: peak - hairline..trough }, line);
        }
    }
}
