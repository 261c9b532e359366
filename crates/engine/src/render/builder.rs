//! Builds a scene row by row. Times here are offsets from the trace's start, as in the request.

use std::collections::HashMap;
use std::ops::Range;

use flamewalk_core::{CompactSort, Labels, NameId};
use flamewalk_protocol::{Bar, BarStyle, Level, Scene, SceneRequest, SceneRow, Usage, shown_name};

/// The narrowest bars, in pixels, that have room for a name, and for a caption after it.
const NAMED_WIDTH: f64 = 12.0;
const CAPTIONED_WIDTH: f64 = 80.0;

/// More than fits across any screen.
const MAX_TEXT_CHARS: usize = 500;

/// Positions are clamped to this many window widths, so that `f32` keeps them precise.
const REACH: f64 = 16.0;

pub(crate) struct SceneBuilder<'a> {
    labels: &'a Labels,
    /// Where each name is in the scene's texts.
    names: HashMap<NameId, u32>,
    /// The index of the first bar of the row being built.
    first_bar: u32,
    scene: Scene,
}

impl<'a> SceneBuilder<'a> {
    pub(crate) fn new(request: &SceneRequest, labels: &'a Labels, is_searched: bool) -> Self {
        let scene = Scene {
            request: request.clone(),
            is_searched,
            texts: vec![String::new()],
            ..Scene::default()
        };
        SceneBuilder { labels, names: HashMap::new(), first_bar: 0, scene }
    }

    #[inline]
    pub(crate) fn bar(
        &mut self,
        span: Range<i64>,
        covered: i64,
        index: u32,
        name: NameId,
        style: BarStyle,
        caption: impl FnOnce() -> String,
    ) {
        let (start, end) = (self.fraction(span.start), self.fraction(span.end));
        let (width, texts) =
            ((end - start) * f64::from(self.scene.request.pixels), &mut self.scene.texts);
        let name = if width >= NAMED_WIDTH {
            *self
                .names
                .entry(name)
                .or_insert_with(|| add_text(texts, shown_name(self.labels.text(name))))
        } else {
            0
        };
        let caption = if width >= CAPTIONED_WIDTH { add_text(texts, &caption()) } else { 0 };
        self.scene.bars.push(Bar {
            start: start as f32,
            end: end as f32,
            density: covered as f32 / (span.end - span.start).max(1) as f32,
            index,
            name,
            caption,
            style,
        });
    }

    /// Ends a row, which holds the bars added since the last call.
    pub(crate) fn end_bars(&mut self, track: u32, row: u32) {
        let end = self.scene.bars.len() as u32;
        let first = std::mem::replace(&mut self.first_bar, end);
        self.scene.scene_rows.push(SceneRow { track, row, items: first..end });
    }

    /// Adds a counter's row. Each level comes with its start time, which is converted here.
    pub(crate) fn counter(&mut self, track: u32, levels: impl Iterator<Item = (i64, Level)>) {
        let first = self.scene.levels.len() as u32;
        for (start, level) in levels {
            self.scene.levels.push(Level { start: self.fraction(start), ..level });
        }
        self.scene.scene_rows.push(SceneRow {
            track,
            row: 0,
            items: first..self.scene.levels.len() as u32,
        });
    }

    pub(crate) fn usage(&mut self, track: u32, columns: impl Iterator<Item = Usage>) {
        let first = self.scene.usage.len() as u32;
        self.scene.usage.extend(columns);
        self.scene.scene_rows.push(SceneRow {
            track,
            row: 0,
            items: first..self.scene.usage.len() as u32,
        });
    }

    pub(crate) fn finish(mut self) -> Scene {
        self.scene.scene_rows.sort_compactly_by_key(|scene_row| (scene_row.track, scene_row.row));
        self.scene
    }

    /// The subtraction is exact; only the small difference becomes a float.
    fn fraction(&self, offset: i64) -> f64 {
        let SceneRequest { start, end, .. } = self.scene.request;
        (offset.saturating_sub(start) as f64 / end.saturating_sub(start).max(1) as f64)
            .clamp(-REACH, REACH)
    }
}

fn add_text(texts: &mut Vec<String>, text: &str) -> u32 {
    texts.push(text.chars().take(MAX_TEXT_CHARS).collect());
    texts.len() as u32 - 1
}
