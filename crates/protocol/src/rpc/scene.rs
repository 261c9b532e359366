//! What to draw for one window. Its size depends on the screen, not on the trace.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::compare::DiffColor;
use crate::frame::{Kind, Outcome};

/// The timeline, or one of the merged graphs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray, enum_map::Enum,
)]
pub enum ChartId {
    #[default]
    Timeline,
    Merged,
    Callers,
    Callees,
}

variants!(ChartId);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneRequest {
    pub chart: ChartId,
    /// The window, ends included.
    pub start: i64,
    pub end: i64,
    /// The window's width in CSS pixels.
    pub pixels: u32,
    pub rows: Vec<Rows>,
    /// If set, the timeline is coloured by change, and the first run is shifted right by this much.
    pub before_offset: Option<i64>,
}

/// Some rows of one track. A counter has the single row 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows {
    pub track: u32,
    pub range: Range<u32>,
}

/// Positions in a scene are fractions of its window: 0 at `request.start`, 1 at `request.end`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub request: SceneRequest,
    /// A search is active, so bars that do not match should be dimmed.
    pub is_searched: bool,
    /// The deeper rows are still being computed. Repeating the request gives more of them.
    pub is_partial: bool,
    /// Sorted by track and row.
    pub scene_rows: Vec<SceneRow>,
    #[serde(with = "super::bulk")]
    pub bars: Vec<Bar>,
    #[serde(with = "super::bulk")]
    pub levels: Vec<Level>,
    #[serde(with = "super::bulk")]
    pub usage: Vec<Usage>,
    /// The bars' names and captions. Entry 0 is empty, for bars that are too narrow for text.
    pub texts: Vec<String>,
}

/// One row's part of [`Scene::bars`] or, if its track has no bars, of [`Scene::levels`] or [`Scene::usage`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneRow {
    pub track: u32,
    pub row: u32,
    pub items: Range<u32>,
}

impl Scene {
    /// The row's bars from left to right. Empty if the row was not requested.
    pub fn bars_in(&self, track: u32, row: u32) -> &[Bar] {
        self.bars.get(self.items(track, row)).unwrap_or_default()
    }

    pub fn levels_in(&self, track: u32) -> &[Level] {
        self.levels.get(self.items(track, 0)).unwrap_or_default()
    }

    /// Equal columns across the scene's window.
    pub fn usage_in(&self, track: u32) -> &[Usage] {
        self.usage.get(self.items(track, 0)).unwrap_or_default()
    }

    fn items(&self, track: u32, row: u32) -> Range<usize> {
        match self
            .scene_rows
            .binary_search_by_key(&(track, row), |scene_row| (scene_row.track, scene_row.row))
        {
            Ok(at) => {
                self.scene_rows[at].items.start as usize..self.scene_rows[at].items.end as usize
            }
            Err(_) => 0..0,
        }
    }
}

/// One frame, or several that are too thin to tell apart. A merged bar is styled as its first
/// search match if it has one, and otherwise as its longest frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bar {
    pub start: f32,
    pub end: f32,
    /// The share of its width that its frames fill, from 0 to 1.
    pub density: f32,
    /// The `index` of the bar's [`FrameHandle`](crate::FrameHandle).
    pub index: u32,
    /// `name` and `caption` are indexes into [`Scene::texts`].
    pub name: u32,
    pub caption: u32,
    pub style: BarStyle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct BarStyle {
    kind: u8,
    /// The [`Outcome`] plus 1, or 0 for none.
    outcome: u8,
    /// A hash of the name's module, the same in every trace; or a [`DiffColor`].
    pub hue: u8,
    flags: u8,
}

impl BarStyle {
    const UNFINISHED: u8 = 1;
    const MATCH: u8 = 2;
    const NOT_WORK: u8 = 4;
    const GPU_CLASS_SHIFT: u8 = 3;

    pub fn new(kind: Kind, outcome: Option<Outcome>, hue: u8, unfinished: bool) -> BarStyle {
        let outcome = outcome.map_or(0, |outcome| outcome as u8 + 1);
        BarStyle {
            kind: kind as u8,
            outcome,
            hue,
            flags: if unfinished { BarStyle::UNFINISHED } else { 0 },
        }
    }

    pub fn matching(self, is_match: bool) -> BarStyle {
        BarStyle { flags: self.flags | if is_match { BarStyle::MATCH } else { 0 }, ..self }
    }

    pub fn with_work(self, is_work: bool) -> BarStyle {
        BarStyle { flags: self.flags | if is_work { 0 } else { BarStyle::NOT_WORK }, ..self }
    }

    /// False for a frame that only marks a time range, such as a profiler's own span.
    pub fn is_work(self) -> bool {
        self.flags & BarStyle::NOT_WORK == 0
    }

    /// `class` is an index into a [`Usage`].
    pub fn with_gpu_class(self, class: u8) -> BarStyle {
        BarStyle { flags: self.flags | (class + 1) << BarStyle::GPU_CLASS_SHIFT, ..self }
    }

    pub fn gpu_class(self) -> Option<usize> {
        usize::from(self.flags >> BarStyle::GPU_CLASS_SHIFT).checked_sub(1)
    }

    pub fn with_diff_color(self, diff_color: DiffColor) -> BarStyle {
        BarStyle { hue: diff_color as u8, ..self }
    }

    pub fn is_match(self) -> bool {
        self.flags & BarStyle::MATCH != 0
    }

    pub fn kind(self) -> Kind {
        Kind::ALL.get(usize::from(self.kind)).copied().unwrap_or(Kind::Other)
    }

    pub fn outcome(self) -> Option<Outcome> {
        Outcome::ALL.get(usize::from(self.outcome).checked_sub(1)?).copied()
    }

    pub fn is_unfinished(self) -> bool {
        self.flags & BarStyle::UNFINISHED != 0
    }
}

/// A counter's samples within a pixel or less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    pub start: f64,
    pub low: f64,
    pub high: f64,
    /// The last sample's value, which holds until the next level starts.
    pub last: f64,
}

/// How much of one column a GPU spends on compute, exposed communication and memory, out of 255.
pub type Usage = [u8; 3];
