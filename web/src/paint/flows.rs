//! The arrows into and out of the selected frame, and along the critical path.

use flamewalk_protocol::{Details, FrameHandle, Layout, PathLink};

use crate::chart::Point;
use crate::chart::panes::{Pane, Panes};

/// A cubic curve that leaves and arrives heading right, with a head at its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arrow {
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) is_dashed: bool,
}

impl Arrow {
    pub(crate) const HEAD: f64 = 7.0;

    pub(crate) fn controls(self) -> [Point; 2] {
        let reach = ((self.to.x - self.from.x).abs() / 2.0).clamp(24.0, 120.0);
        [Point { x: self.from.x + reach, ..self.from }, Point { x: self.to.x - reach, ..self.to }]
    }
}

/// An end that is far off screen is brought near, so that its arrow still points the way.
pub(super) fn arrows(
    panes: &Panes,
    layout: &Layout,
    selected: Option<&Details>,
    path: &[PathLink],
) -> Vec<Arrow> {
    const NEAR: f64 = 150.0;
    /// With more of the path's links on screen, none is drawn, or they would hide the frames.
    const MAX_LINKS: usize = 80;
    let geometry = panes.get(Pane::Rest);
    let point = |(handle, offset): (FrameHandle, i64)| {
        let y = panes.y_of(handle, layout.tracks.get(handle.track as usize)?.group)?;
        Some(Point { x: geometry.x(offset).clamp(-NEAR, geometry.size.width + NEAR), y })
    };
    let (start, end) = geometry.viewport.bounds();
    let is_on_screen = |it: &PathLink| {
        let y = |end| point(end).map_or(geometry.top, |it| it.y);
        let (from, to) = (y(it.from), y(it.to));
        it.to.1 >= start
            && it.from.1 <= end
            && from.max(to) > geometry.top
            && from.min(to) < geometry.size.height
    };
    let mut links = Vec::from_iter(path.iter().copied().filter(is_on_screen));
    if links.len() > MAX_LINKS {
        links.clear();
    }
    for (own, end) in
        selected.iter().flat_map(|it| it.flows.iter().map(|end| (it.hover_info.handle, end)))
    {
        let (here, there) = ((own, end.here), (end.handle, end.there));
        let (from, to) = if end.is_cause { (there, here) } else { (here, there) };
        links.push(PathLink { from, to, is_inferred: false });
    }
    links
        .into_iter()
        .filter_map(|it| {
            Some(Arrow { from: point(it.from)?, to: point(it.to)?, is_dashed: it.is_inferred })
        })
        .collect()
}
