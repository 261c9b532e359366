//! The parts that several views are built from.

pub(crate) mod actions;
pub(crate) mod change_pills;
pub(crate) mod controls;
pub(crate) mod field_picker;
pub(crate) mod flame_chart;
pub(crate) mod focus;
pub(crate) mod frame_line;
pub(crate) mod headers;
pub(crate) mod list;
pub(crate) mod menu;
mod note_pins;
pub(crate) mod overview;
pub(crate) mod scrolling;
pub(crate) mod tooltip;
