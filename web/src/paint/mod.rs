//! Turns a scene into pixels and a list of labels, which the canvas only has to replay.
//!
//! Bars go into a pixel buffer, not through `fillRect`, so a frame's cost is bounded by the screen:
//! twenty thousand rectangles take three frames to fill, and a buffer of any content takes one.

mod bars;
mod chart;
mod counter;
mod density;
mod flows;
mod labels;
mod overview;
mod palette;
mod surface;
mod usage;

pub(crate) use self::chart::{ChartPainting, Highlight, Overlay};
pub(crate) use self::flows::Arrow;
pub(crate) use self::labels::Measure;
pub(crate) use self::overview::paint_overview;
pub(crate) use self::palette::{Colouring, Palette};
pub(crate) use self::surface::Surface;
