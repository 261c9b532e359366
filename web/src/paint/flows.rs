//! The arrows into and out of the selected frame.

use flamewalk_protocol::{Details, FrameHandle, Layout};

use crate::chart::Point;
use crate::chart::panes::{Pane, Panes};

/// A cubic curve that leaves and arrives heading right, with a head at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arrow {
    pub(crate) from: Point,
    pub(crate) to: Point,
}

impl Arrow {
    pub(crate) const HEAD: f64 = 7.0;

    pub(crate) fn controls(self) -> [Point; 2] {
        let reach = ((self.to.x - self.from.x).abs() / 2.0).clamp(24.0, 120.0);
        [Point { x: self.from.x + reach, ..self.from }, Point { x: self.to.x - reach, ..self.to }]
    }
}

/// An end that is far off screen is brought near, so that its arrow still points the way.
pub(super) fn arrows(panes: &Panes, layout: &Layout, selected: &Details) -> Vec<Arrow> {
    const NEAR: f64 = 150.0;
    let geometry = panes.get(Pane::Rest);
    let point = |handle: FrameHandle, offset: i64| {
        let y = panes.y_of(handle, layout.tracks.get(handle.track as usize)?.group)?;
        Some(Point { x: geometry.x(offset).clamp(-NEAR, geometry.size.width + NEAR), y })
    };
    let arrows = selected.flows.iter().filter_map(|end| {
        let (here, there) =
            (point(selected.hover_info.handle, end.here)?, point(end.handle, end.there)?);
        Some(if end.is_cause {
            Arrow { from: there, to: here }
        } else {
            Arrow { from: here, to: there }
        })
    });
    arrows.collect()
}
