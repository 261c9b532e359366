//! The bars and counter levels of one window.

use std::collections::HashMap;

use flamewalk_core::{
    self as core, Detail, Flags, Forest, Frame, NameId, NoteReader, Time, Window,
};
use flamewalk_protocol::{Bar, Level, Rows, Scene, SceneRequest, Strip, shown_name};

use crate::Engine;

/// The narrowest bars, in pixels, that have room for a name, and for a caption after it.
const NAMED_WIDTH: f64 = 12.0;
const CAPTIONED_WIDTH: f64 = 80.0;
/// More than fits across any screen.
const MAX_TEXT_CHARS: usize = 500;
/// Positions are cut off this many windows away, so that `f32` keeps them precise.
const REACH: f64 = 16.0;

impl Engine {
    pub(crate) fn scene(&self, request: SceneRequest) -> Scene {
        let origin = self.view.extent().start;
        let mut composer = Composer {
            engine: self,
            window: Window { start: origin + request.start, end: origin + request.end },
            pixels: request.pixels,
            notes: self.trace().notes(),
            names: HashMap::new(),
            scene: Scene { texts: vec![String::new()], ..Scene::default() },
        };
        request.rows.iter().for_each(|rows| composer.add(rows));
        composer.scene.strips.sort_by_key(|strip| (strip.track, strip.row));
        Scene { request, ..composer.scene }
    }
}

struct Composer<'a> {
    engine: &'a Engine,
    window: Window,
    pixels: u32,
    notes: NoteReader<'a>,
    /// Where each name is in the scene's texts.
    names: HashMap<NameId, u32>,
    scene: Scene,
}

impl Composer<'_> {
    fn add(&mut self, &Rows { track, ref range }: &Rows) {
        let engine = self.engine;
        let Some(source) = engine.trace().tracks().get(track as usize) else { return };
        if !source.samples.is_empty() {
            return self.add_counter(track, &source.samples);
        }
        for row in range.clone() {
            let Some((layer, layer_row)) = engine.resolve_row(track, row) else { break };
            let (forest, first) = (engine.view.layer(track, layer), self.scene.bars.len() as u32);
            for bar in forest
                .bars(layer_row, Detail::new(self.window, self.pixels, engine.min_duration(layer)))
            {
                let bar = self.bar(forest, bar);
                self.scene.bars.push(bar);
            }
            self.scene.strips.push(Strip {
                track,
                row,
                items: first..self.scene.bars.len() as u32,
            });
        }
    }

    fn add_counter(&mut self, track: u32, samples: &core::Series) {
        let first = self.scene.levels.len() as u32;
        for core::Level { start, low, high, last } in
            samples.levels(Detail::new(self.window, self.pixels, 0))
        {
            self.scene.levels.push(Level { start: self.fraction(start), low, high, last });
        }
        self.scene.strips.push(Strip {
            track,
            row: 0,
            items: first..self.scene.levels.len() as u32,
        });
    }

    fn bar(&mut self, forest: &Forest, bar: core::Bar) -> Bar {
        let (start, end) = (self.fraction(bar.window.start), self.fraction(bar.window.end));
        let (frame, width) = (&forest[bar.frame], (end - start) * f64::from(self.pixels));
        Bar {
            start: start as f32,
            end: end as f32,
            index: bar.frame.index,
            name: if width >= NAMED_WIDTH { self.name(frame) } else { 0 },
            caption: if width >= CAPTIONED_WIDTH { self.caption(frame) } else { 0 },
            look: self.engine.looks[frame.label().index()],
        }
    }

    /// The subtraction is exact; only the small difference becomes a float.
    fn fraction(&self, time: Time) -> f64 {
        ((time - self.window.start) as f64 / self.window.duration().max(1) as f64)
            .clamp(-REACH, REACH)
    }

    fn name(&mut self, frame: &Frame) -> u32 {
        let labels = self.engine.trace().labels();
        let texts = &mut self.scene.texts;
        *self
            .names
            .entry(labels.name_id(frame.label()))
            .or_insert_with(|| add_text(texts, shown_name(labels.name(frame.label()))))
    }

    /// What the frame worked on and produced or, if the file does not say, how long it took.
    fn caption(&mut self, frame: &Frame) -> u32 {
        let engine = self.engine;
        let flags = engine.trace().labels().traits(frame.label()).flags;
        let description = flags
            .contains(Flags::CAPTIONED)
            .then(|| engine.format.describe(&mut self.notes, frame.events()));
        let caption = match description.map(|description| (description.input, description.output)) {
            Some((Some(input), Some(output))) if input != output => format!("{input} → {output}"),
            Some((Some(input), _)) => input,
            Some((None, Some(output))) => format!("→ {output}"),
            _ if flags.contains(Flags::UNFINISHED) => "unfinished".to_owned(),
            _ => engine.unit().brief(frame.duration()),
        };
        add_text(&mut self.scene.texts, &caption)
    }
}

fn add_text(texts: &mut Vec<String>, text: &str) -> u32 {
    texts.push(text.chars().take(MAX_TEXT_CHARS).collect());
    texts.len() as u32 - 1
}
