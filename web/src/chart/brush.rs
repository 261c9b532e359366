//! Dragging on the overview. Positions here are fractions of the whole axis, from 0 to 1.

use super::viewport::Viewport;

/// How near an edge of the window counts as on it, and how far a press must move to be a drag.
const GRIP: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Brush {
    original: Viewport,
    pressed_at: f64,
    /// The edge that stays put. `None` if the whole window moves.
    anchor: Option<f64>,
    grip: f64,
    has_moved: bool,
}

impl Brush {
    /// A press on an edge resizes the window, one inside moves it, and one outside draws a new one.
    pub(crate) fn press(viewport: Viewport, at: f64, width: f64) -> Brush {
        let ((left, right), grip) = (viewport.shares(), GRIP / width);
        let is_inside = (left - grip..=right + grip).contains(&at);
        let anchor = if is_inside && right - left < 3.0 * grip {
            None
        } else if (at - left).abs() <= grip {
            Some(right)
        } else if (at - right).abs() <= grip {
            Some(left)
        } else {
            Some(at).filter(|_| !is_inside || right - left >= 1.0)
        };
        Brush { original: viewport, pressed_at: at, anchor, grip, has_moved: false }
    }

    pub(crate) fn drag(&mut self, to: f64) -> Viewport {
        self.has_moved |= (to - self.pressed_at).abs() > self.grip / 2.0;
        match self.anchor {
            _ if !self.has_moved => self.original,
            Some(anchor) => {
                let (left, right) = (anchor.min(to.max(0.0)), anchor.max(to.min(1.0)));
                // Edges that meet would zoom to a single tick.
                self.original.at_shares(left, right.max(left + self.grip / 3.0))
            }
            None => self.shifted(to - self.pressed_at),
        }
    }

    /// A click outside the window centres it there.
    pub(crate) fn release(mut self, at: f64) -> Viewport {
        let ((left, right), dragged) = (self.original.shares(), self.drag(at));
        if self.has_moved || (left..=right).contains(&at) {
            dragged
        } else {
            self.shifted(at - (left + right) / 2.0)
        }
    }

    fn shifted(&self, by: f64) -> Viewport {
        let (left, right) = self.original.shares();
        self.original.panned(by / (right - left).max(f64::EPSILON))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_a_press_lands_decides_what_it_does() {
        let whole = Viewport::whole(1024);
        let part = whole.at_shares(0.25, 0.5);
        for (why, viewport, from, to, expected) in [
            ("draws on the whole", whole, 0.5, 0.25, (256, 512)),
            ("moves", part, 0.375, 0.5, (384, 640)),
            ("stops at the end", part, 0.375, 2.0, (768, 1024)),
            ("resizes", part, 0.502, 0.75, (256, 768)),
            ("draws anew", part, 0.75, 0.875, (768, 896)),
            ("centres", part, 0.75, 0.75, (640, 896)),
        ] {
            assert_eq!(
                Brush::press(viewport, from, 1000.0).release(to).bounds(),
                expected,
                "{why}"
            );
        }
    }
}
