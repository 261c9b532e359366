//! The bars and counter levels of one window of the timeline.

use flamewalk_core::{self as core, Detail, Flags, Frame, Window};
use flamewalk_formats::Describer;
use flamewalk_protocol::{Level, Rows, Scene, SceneRequest, Tint};

use crate::composer::Composer;
use crate::{Engine, spots};

impl Engine {
    pub(crate) fn scene(&self, request: &SceneRequest) -> Scene {
        let (trace, comparison) = (self.trace(), self.studies.comparison.as_ref());
        let matches = self.studies.search.as_ref().map(|search| &search.matches);
        let (mut composer, mut describer) =
            (Composer::new(request, trace.labels(), matches.is_some()), self.describer());
        for &Rows { track, ref range } in &request.rows {
            let Some(source) = trace.tracks().get(track as usize) else { continue };
            let lag = request.lag.filter(|_| trace.side(track) == 0).unwrap_or(0);
            let origin = self.view.extent().start + lag.saturating_neg();
            let window = Window { start: origin + request.start, end: origin + request.end };
            if !source.samples.is_empty() {
                let level = |core::Level { start, low, high, last }| {
                    (start - origin, Level { start: 0.0, low, high, last })
                };
                composer.counter(
                    track,
                    source.samples.levels(Detail::new(window, request.pixels, 0)).map(level),
                );
                continue;
            }
            for row in range.clone() {
                let Some((layer, layer_row)) = spots::resolve_row(&self.view, track, row) else {
                    break;
                };
                let (forest, detail) = (
                    self.view.layer(track, layer),
                    Detail::new(window, request.pixels, self.min_duration(layer)),
                );
                for bar in forest.bars(layer_row, detail) {
                    let matched = matches.and_then(|it| {
                        it.first_among(track, layer, layer_row, bar.first..bar.last + 1)
                    });
                    let id = matched.unwrap_or(bar.frame);
                    let (label, span) =
                        (forest[id].label(), bar.window.start - origin..bar.window.end - origin);
                    let look = self.looks[label.index()].matching(matched.is_some());
                    let spot = core::Spot { track, layer, frame: id };
                    let change = request
                        .lag
                        .map(|_| comparison.map_or((Tint::Same, None), |it| it.tint(spot)));
                    let look = change.map_or(look, |(tint, _)| look.tinted(tint));
                    composer.bar(
                        span,
                        bar.covered,
                        id.index,
                        trace.labels().name_id(label),
                        look,
                        || match change {
                            Some((_, Some(by))) => format!(
                                "{}  {}",
                                self.unit().brief(forest[id].duration()),
                                self.unit().signed(by)
                            ),
                            _ => self.caption(&forest[id], &mut describer),
                        },
                    );
                }
                composer.end_bars(track, row);
            }
        }
        composer.finish()
    }

    /// What the frame worked on and produced or, if the file does not say, how long it took.
    fn caption(&self, frame: &Frame, describer: &mut Describer) -> String {
        let flags = self.trace().labels().traits(frame.label()).flags;
        let description = flags.contains(Flags::CAPTIONED).then(|| describer.frame(frame));
        match description.and_then(|it| it.caption().or(it.status).or(it.reason)) {
            Some(caption) => caption,
            None if flags.contains(Flags::UNFINISHED) => "unfinished".to_owned(),
            None => self.unit().brief(frame.duration()),
        }
    }
}
