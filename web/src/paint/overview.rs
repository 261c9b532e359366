//! The strip that shows the whole trace, in colour inside the window, with the search's matches.

use flamewalk_protocol::{Activity, Kind};

use super::palette::Palette;
use super::surface::{Rect, Surface};
use crate::chart::viewport::Viewport;

pub(crate) fn paint_overview(
    surface: &mut Surface,
    columns: &[Activity],
    matches: &[bool],
    viewport: Viewport,
    palette: &Palette,
) {
    let (width, height) = (surface.width(), surface.height());
    surface.fill(&Rect { x: 0..width, y: 0..height }, palette.background);
    let (floor, tallest) = (height - surface.snap(2.0), height - surface.snap(8.0));
    let (left, right) = viewport.shares();
    let share = |x: i32| f64::from(x) / f64::from(width);

    for x in 0..width {
        let first = (share(x) * columns.len() as f64) as usize;
        let covered = first..((share(x + 1) * columns.len() as f64) as usize).max(first + 1);
        let own = columns.get(covered.clone()).unwrap_or_default();
        let Some(busiest) = own.iter().max_by(|a, b| a.level.total_cmp(&b.level)) else { continue };
        let mean = own.iter().map(|column| column.level).sum::<f32>() / own.len() as f32;
        let colour = match busiest.kind {
            _ if share(x + 1) < left || share(x) > right => palette.kind(Kind::Other),
            Kind::Other => palette.kind(Kind::Execute),
            kind => palette.kind(kind),
        };
        let level = (mean * tallest as f32).ceil() as i32;
        surface.fill(&Rect { x: x..x + 1, y: floor - level..floor }, colour);
        if matches.get(covered).is_some_and(|matches| matches.contains(&true)) {
            let mark =
                Rect { x: x - surface.hairline()..x + 1, y: floor - surface.snap(7.0)..floor };
            surface.fill(&mark, palette.accent);
        }
    }
}
