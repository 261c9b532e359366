//! The geometry of the chart and the meaning of gestures. Lengths here are in CSS pixels.

pub(crate) mod arrangement;
pub(crate) mod brush;
pub(crate) mod geometry;
pub(crate) mod gestures;
pub(crate) mod list;
pub(crate) mod panes;
pub(crate) mod ticks;
pub(crate) mod track_prefs;
pub(crate) mod viewport;

/// From the top left corner of the chart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

impl Point {
    pub(crate) fn distance(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub(crate) width: f64,
    pub(crate) height: f64,
}
