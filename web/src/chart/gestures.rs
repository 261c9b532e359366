//! From wheel, pointer and key events to what the user means.

use flamewalk_protocol::Direction;

use super::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gesture {
    /// Multiplies the span, keeping `x` in place. The default is the pointer, or else the middle.
    Zoom {
        x: Option<f64>,
        factor: f64,
    },
    /// Moves the view right and down. `y` is the pointer's height, which picks the pane to scroll.
    Pan {
        dx: f64,
        dy: f64,
        y: Option<f64>,
    },
    Select(Point),

    FitSelection,
    ShowAll,
    Move(Direction),
}

pub(crate) struct Wheel {
    pub(crate) at: Point,
    pub(crate) dx: f64,
    pub(crate) dy: f64,
    /// The deltas count lines, not pixels.
    pub(crate) by_line: bool,
    /// Ctrl or Cmd. Browsers also report a trackpad's pinch this way.
    pub(crate) zooms: bool,
    pub(crate) shift: bool,
}

impl From<Wheel> for Gesture {
    fn from(wheel: Wheel) -> Gesture {
        const LINE: f64 = 20.0;
        /// A notch of a mouse wheel is 100 or more, which would zoom almost threefold.
        const MAX_ZOOM_DELTA: f64 = 35.0;

        let scale = if wheel.by_line { LINE } else { 1.0 };
        let (dx, dy) = (wheel.dx * scale, wheel.dy * scale);
        let pan = |dx, dy| Gesture::Pan { dx, dy, y: Some(wheel.at.y) };
        if wheel.zooms {
            Gesture::Zoom {
                x: Some(wheel.at.x),
                factor: (dy.clamp(-MAX_ZOOM_DELTA, MAX_ZOOM_DELTA) / 100.0).exp(),
            }
        } else if dx.abs() > dy.abs() {
            // One axis at a time: no finger on a trackpad goes quite straight.
            pan(dx, 0.0)
        } else if wheel.shift {
            pan(dy, 0.0)
        } else {
            pan(0.0, dy)
        }
    }
}

/// `key` is as in `KeyboardEvent.key`.
pub(crate) fn for_key(key: &str) -> Option<Gesture> {
    const ZOOM: f64 = 1.3;
    const PAN: f64 = 80.0;
    const PAGE: f64 = 400.0;
    let pan = |dx, dy| Gesture::Pan { dx, dy, y: None };
    Some(match key {
        "w" | "W" | "+" | "=" => Gesture::Zoom { x: None, factor: 1.0 / ZOOM },
        "s" | "S" | "-" | "_" => Gesture::Zoom { x: None, factor: ZOOM },
        "a" | "A" => pan(-PAN, 0.0),
        "d" | "D" => pan(PAN, 0.0),
        "PageUp" => pan(0.0, -PAGE),
        "PageDown" => pan(0.0, PAGE),
        "f" | "F" => Gesture::FitSelection,
        "0" => Gesture::ShowAll,
        "ArrowUp" => Gesture::Move(Direction::Parent),
        "ArrowDown" => Gesture::Move(Direction::FirstChild),
        "ArrowLeft" => Gesture::Move(Direction::Previous),
        "ArrowRight" => Gesture::Move(Direction::Next),

        _ => return None,
    })
}

/// A press that moves less than this is a click or tap.
pub(crate) const DRAG_DISTANCE: f64 = 5.0;
const DOUBLE_CLICK_MS: f64 = 400.0;
const DOUBLE_CLICK_DISTANCE: f64 = 10.0;

/// Follows the mouse button or fingers that are down.
#[derive(Debug, Default)]
pub(crate) struct Pointers {
    down: Vec<(i32, Point)>,
    dragging: bool,
}

impl Pointers {
    pub(crate) fn is_dragging(&self) -> bool {
        self.dragging
    }

    pub(crate) fn press(&mut self, id: i32, at: Point) {
        self.cancel(id);
        self.down.push((id, at));
        self.dragging = self.down.len() > 1;
    }

    pub(crate) fn moved(&mut self, id: i32, to: Point) -> Vec<Gesture> {
        let Some(index) = self.down.iter().position(|&(down, _)| down == id) else {
            return Vec::new();
        };
        let from = self.down[index].1;
        self.dragging |= from.distance(to) >= DRAG_DISTANCE;
        if !self.dragging {
            return Vec::new();
        }
        self.down[index].1 = to;
        // Zoom comes first: until then the view may be the whole trace, with no room to pan.
        let pinch = (self.down.len() == 2).then(|| {
            let other = self.down[1 - index].1;
            let factor = other.distance(from).max(1.0) / other.distance(to).max(1.0);
            Gesture::Zoom { x: Some((other.x + from.x) / 2.0), factor }
        });
        let fingers = self.down.len() as f64;
        let pan = Gesture::Pan {
            dx: (from.x - to.x) / fingers,
            dy: (from.y - to.y) / fingers,
            y: Some(from.y),
        };
        pinch.into_iter().chain([pan]).collect()
    }

    pub(crate) fn release(&mut self, id: i32) -> Option<Gesture> {
        let click =
            self.down.iter().find(|&&(down, _)| down == id && !self.dragging).map(|&(_, at)| at);
        self.cancel(id);
        click.map(Gesture::Select)
    }

    pub(crate) fn cancel(&mut self, id: i32) {
        self.down.retain(|&(down, _)| down != id);
        self.dragging &= !self.down.is_empty();
    }
}

/// A click that made a selection. A double click is detected by time and position, not by target,
/// because a panel may open under the pointer between the two clicks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Click {
    pub(crate) at: Point,
    pub(crate) time_ms: f64,
}

impl Click {
    pub(crate) fn doubles(self, first: Click) -> bool {
        self.time_ms - first.time_ms < DOUBLE_CLICK_MS
            && self.at.distance(first.at) < DOUBLE_CLICK_DISTANCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64) -> Point {
        Point { x, y: 50.0 }
    }

    #[test]
    fn a_shaky_click_selects_and_a_drag_does_not() {
        let mut pointers = Pointers::default();
        pointers.press(1, at(100.0));
        assert_eq!(pointers.moved(1, at(102.0)), []);
        assert_eq!(pointers.release(1), Some(Gesture::Select(at(100.0))));
        pointers.press(1, at(100.0));
        assert_eq!(
            pointers.moved(1, at(130.0)),
            [Gesture::Pan { dx: -30.0, dy: 0.0, y: Some(50.0) }]
        );
        assert_eq!(pointers.release(1), None);
    }

    #[test]
    fn a_pinch_zooms_between_the_fingers() {
        let mut pointers = Pointers::default();
        pointers.press(1, at(100.0));
        pointers.press(2, at(200.0));
        let expected = [
            Gesture::Zoom { x: Some(150.0), factor: 0.5 },
            Gesture::Pan { dx: -50.0, dy: 0.0, y: Some(50.0) },
        ];
        assert_eq!(pointers.moved(2, at(300.0)), expected);
        assert_eq!((pointers.release(2), pointers.release(1)), (None, None));
    }

    #[test]
    fn the_wheel_zooms_at_the_documented_rate_up_to_a_modest_step() {
        let zoom = |dy| {
            Gesture::from(Wheel {
                at: at(0.0),
                dx: 0.0,
                dy,
                by_line: false,
                zooms: true,
                shift: false,
            })
        };
        assert_eq!(zoom(-10.0), Gesture::Zoom { x: Some(0.0), factor: (-0.1f64).exp() });
        assert!(matches!(zoom(120.0), Gesture::Zoom { factor: 1.2..1.5, .. }));
    }
}
