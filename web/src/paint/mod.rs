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

pub(crate) use chart::{ChartPainting, Highlight, Overlay};
pub(crate) use flows::Arrow;
pub(crate) use labels::Measure;
pub(crate) use overview::paint_overview;
pub(crate) use palette::{Colouring, Palette};
pub(crate) use surface::Surface;
