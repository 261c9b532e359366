//! The part of the axis that is on screen.
//!
//! The left edge is an integer plus a fraction of one tick. A lone `f64` could not tell one
//! nanosecond from the next in a trace longer than 104 days, and would jitter long before that.

use flamewalk_protocol::WindowEdge;

/// Screen positions are fractions of the width: 0 at the left edge, 1 at the right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewport {
    origin: i64,
    /// How far the left edge is past `origin`, from 0 up to 1 tick.
    fraction: f64,
    span: f64,
    /// The length of the whole axis.
    limit: i64,
}

/// One tick can fill the screen.
const MIN_SPAN: f64 = 1.0;

impl Viewport {
    pub(crate) fn whole(duration: i64) -> Viewport {
        let limit = duration.max(1);
        Viewport { origin: 0, fraction: 0.0, span: limit as f64, limit }
    }

    pub(crate) fn span(self) -> f64 {
        self.span
    }

    /// The visible range, rounded outwards to whole ticks.
    pub(crate) fn bounds(self) -> (i64, i64) {
        (
            self.origin,
            self.origin.saturating_add((self.fraction + self.span).ceil() as i64).min(self.limit),
        )
    }

    /// The edges for a link: in whole ticks, or in thousandths of a tick when zoomed far in.
    pub(crate) fn edges(self) -> [WindowEdge; 2] {
        let parts = if self.span < 10_000.0 { 1000.0 } else { 1.0 };
        [self.fraction, self.fraction + self.span].map(|offset| {
            let offset = (offset * parts).round() / parts;
            WindowEdge {
                ticks: self.origin.saturating_add(offset as i64),
                thousandths: (offset.fract() * 1000.0).round() as u16,
            }
        })
    }

    pub(crate) fn at_edges(self, [start, end]: [WindowEdge; 2]) -> Viewport {
        let fraction = |edge: WindowEdge| f64::from(edge.thousandths) / 1000.0;
        let span = self.allowed((end.ticks - start.ticks) as f64 + fraction(end) - fraction(start));
        Viewport { origin: start.ticks, fraction: 0.0, span, ..self }.moved(fraction(start))
    }

    /// The edges of the screen as fractions of the whole axis.
    pub(crate) fn shares(self) -> (f64, f64) {
        let left = (self.origin as f64 + self.fraction) / self.limit as f64;
        (left, left + self.span / self.limit as f64)
    }

    /// Where an offset is across the screen.
    pub(crate) fn place(self, offset: i64) -> f64 {
        (offset.saturating_sub(self.origin) as f64 - self.fraction) / self.span
    }

    /// The nearest tick to a position across the screen.
    pub(crate) fn offset_at(self, place: f64) -> i64 {
        self.origin
            .saturating_add((self.fraction + place * self.span).round() as i64)
            .clamp(0, self.limit)
    }

    /// Multiplies the span by `factor`, keeping what is at `about` in place.
    pub(crate) fn zoomed(self, about: f64, factor: f64) -> Viewport {
        let span = self.allowed(self.span * factor);
        Viewport { span, ..self }.moved((self.span - span) * about)
    }

    /// Moves right by this many screens.
    pub(crate) fn panned(self, screens: f64) -> Viewport {
        self.moved(screens * self.span)
    }

    pub(crate) fn at_shares(self, left: f64, right: f64) -> Viewport {
        let length = self.limit as f64;
        Viewport { span: self.allowed((right - left) * length), ..Viewport::whole(self.limit) }
            .moved(left * length)
    }

    /// Zooms to a frame, with a small margin. For a zero-length frame, each call zooms in tenfold.
    pub(crate) fn fitted(self, start: i64, duration: i64) -> Viewport {
        let span = if duration > 0 { duration as f64 * 1.06 } else { self.span / 10.0 };
        self.centred(start, duration, self.allowed(span))
    }

    /// Moves only if no part of the frame is on screen.
    pub(crate) fn revealing(self, start: i64, duration: i64) -> Viewport {
        let (left, right) = (self.place(start), self.place(start + duration));
        let shows =
            if duration == 0 { (0.0..=1.0).contains(&left) } else { left < 1.0 && right > 0.0 };
        if shows {
            self
        } else {
            self.centred(start, duration.min((self.span * 0.9) as i64), self.span)
        }
    }

    /// Like [`Self::revealing`], but also zooms in if the frame would be too thin to see.
    pub(crate) fn presenting(self, start: i64, duration: i64) -> Viewport {
        const THIN: f64 = 1.0 / 200.0;
        const WIDE: f64 = 1.0 / 8.0;
        if duration > 0 && (duration as f64) < self.span * THIN {
            self.centred(start, duration, self.allowed(duration as f64 / WIDE))
        } else {
            self.revealing(start, duration)
        }
    }

    pub(crate) fn between(self, start: i64, end: i64) -> Viewport {
        self.centred(start, end - start, self.allowed((end - start) as f64))
    }

    /// The same view on an axis that now starts `earlier` ticks sooner and is `duration` long. A
    /// view of the whole axis stays a view of the whole axis.
    pub(crate) fn extended(self, earlier: i64, duration: i64) -> Viewport {
        let whole = Viewport::whole(duration);
        let kept = Viewport {
            origin: self.origin.saturating_add(earlier),
            span: whole.allowed(self.span),
            limit: whole.limit,
            ..self
        };
        if self == Viewport::whole(self.limit) { whole } else { kept.moved(0.0) }
    }

    fn centred(self, start: i64, duration: i64, span: f64) -> Viewport {
        Viewport { origin: start, fraction: 0.0, span, ..self }
            .moved((duration as f64 - span) / 2.0)
    }

    fn allowed(self, span: f64) -> f64 {
        span.clamp(MIN_SPAN, self.limit as f64)
    }

    /// Moves right by `ticks`, stopping at the ends of the axis.
    fn moved(self, ticks: f64) -> Viewport {
        let shifted = |from: Viewport, ticks: f64| {
            let (exact, whole) = (from.fraction + ticks, (from.fraction + ticks).floor());
            Viewport {
                origin: from.origin.saturating_add(whole as i64),
                fraction: exact - whole,
                ..from
            }
        };
        let mut moved = shifted(self, ticks);
        if moved.place(self.limit) < 1.0 {
            moved = shifted(Viewport { origin: self.limit, fraction: 0.0, ..self }, -self.span);
        }
        let is_whole = self.span >= self.limit as f64;
        if moved.origin < 0 || is_whole {
            Viewport { origin: 0, fraction: 0.0, ..self }
        } else {
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIFTY_YEARS: i64 = 1_600_000_000_000_000_000;

    #[test]
    fn one_nanosecond_is_placed_exactly_however_long_the_trace() {
        let start = FIFTY_YEARS - 1_000_000_007;
        let view = Viewport::whole(FIFTY_YEARS).fitted(start, 1).zoomed(0.5, 4.0 / 1.06);
        for (offset, expected) in [(start, 0.375), (start + 1, 0.625), (start + 2, 0.875)] {
            assert!((view.place(offset) - expected).abs() < 1e-9);
        }
        assert!((view.panned(0.001).place(start) - 0.374).abs() < 1e-9);
        assert_eq!(view.bounds(), (start - 2, start + 3));
    }

    #[test]
    fn zooming_keeps_its_anchor_and_nothing_leaves_the_axis() {
        let mut rng = fastrand::Rng::with_seed(3);
        for limit in [0, 1, 1000, FIFTY_YEARS] {
            let mut view = Viewport::whole(limit);
            for _ in 0..5000 {
                let anchor = rng.i64(view.bounds().0..=view.bounds().1);
                let about = view.place(anchor);
                if (0.0..=1.0).contains(&about) {
                    view = view.zoomed(about, 0.3 + 0.7 * rng.f64());
                    assert!((view.place(anchor) - about).abs() < 1e-6);
                }
                view = view.panned(rng.f64() * 4.0 - 2.0).zoomed(rng.f64(), 1.0 + 1.2 * rng.f64());
                assert!(view.place(0) <= 0.0 && view.place(limit.max(1)) > 1.0 - 1e-9, "{view:?}");
            }
            assert_eq!(view.zoomed(0.3, 1e30), Viewport::whole(limit));
        }
    }

    #[test]
    fn revealing_moves_only_for_what_is_off_screen() {
        let view = Viewport::whole(1000).at_shares(0.1, 0.2);
        assert_eq!(view.revealing(190, 50), view);
        assert_eq!(view.revealing(500, 20).bounds(), (460, 560));
    }

    #[test]
    fn a_growing_axis_keeps_the_place() {
        assert_eq!(Viewport::whole(1000).between(100, 200).extended(30, 5000).bounds(), (130, 230));
        assert_eq!(Viewport::whole(1000).extended(30, 5000), Viewport::whole(5000));
    }
}
