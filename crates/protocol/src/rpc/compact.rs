//! A scene for a slow connection. Its bars are rounded, and stored as columns of small differences,
//! which compress to a few bytes for each bar.

use serde::{Deserialize, Serialize};

use super::scene::{Bar, BarStyle, Scene};

/// Positions are rounded to this fraction of a pixel, and densities up to this fraction of 1.
const STEPS_IN_A_PIXEL: f64 = 4.0;
const DENSITY_STEPS: f32 = 16.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CompactScene {
    without_bars: Scene,
    /// The distance from the end of the bar before.
    gaps: Vec<i64>,
    widths: Vec<i64>,
    densities: Vec<u8>,
    /// The difference from the index of the bar before.
    index_steps: Vec<i32>,
    texts: Vec<[u32; 2]>,
    /// Hues vary from bar to bar, and the rest of a style hardly ever does.
    hues: Vec<u8>,
    #[serde(with = "super::bulk")]
    styles: Vec<BarStyle>,
}

fn steps_in(scene: &Scene) -> f64 {
    f64::from(scene.request.pixels.max(1)) * STEPS_IN_A_PIXEL
}

impl From<Scene> for CompactScene {
    fn from(mut scene: Scene) -> CompactScene {
        let (bars, steps) = (std::mem::take(&mut scene.bars), steps_in(&scene));
        let mut compact = CompactScene { without_bars: scene, ..CompactScene::default() };
        let (mut last_end, mut last_index) = (0, 0);
        for mut bar in bars {
            let [start, end] =
                [bar.start, bar.end].map(|it| (f64::from(it) * steps).round() as i64);
            compact.gaps.push(start - last_end);
            compact.widths.push(end - start);
            compact.densities.push((bar.density * DENSITY_STEPS).ceil() as u8);
            compact.index_steps.push(bar.index.wrapping_sub(last_index) as i32);
            compact.texts.push([bar.name, bar.caption]);
            compact.hues.push(std::mem::take(&mut bar.style.hue));
            compact.styles.push(bar.style);
            (last_end, last_index) = (end, bar.index);
        }
        compact
    }
}

impl From<CompactScene> for Scene {
    fn from(compact: CompactScene) -> Scene {
        let (steps, mut end, mut index) = (steps_in(&compact.without_bars), 0, 0_u32);
        let bar = |at: usize| {
            let (start, mut style) = (end + compact.gaps.get(at)?, *compact.styles.get(at)?);
            end = start + compact.widths.get(at)?;
            index = index.wrapping_add_signed(*compact.index_steps.get(at)?);
            style.hue = *compact.hues.get(at)?;
            let ([name, caption], density) = (*compact.texts.get(at)?, *compact.densities.get(at)?);
            let (start, end) = ((start as f64 / steps) as f32, (end as f64 / steps) as f32);
            Some(Bar {
                start,
                end,
                density: f32::from(density) / DENSITY_STEPS,
                index,
                name,
                caption,
                style,
            })
        };
        Scene { bars: (0..).map_while(bar).collect(), ..compact.without_bars }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, SceneRequest, decode, encode};

    #[test]
    fn bars_come_back_within_an_eighth_of_a_pixel() {
        let mut rng = fastrand::Rng::with_seed(1);
        let bar = |_| {
            let (start, style) =
                (rng.f32() * 3.0 - 1.0, BarStyle::new(Kind::Rule, None, rng.u8(..), rng.bool()));
            let (index, name, caption) = (rng.u32(..), rng.u32(..9), rng.u32(..9));
            Bar {
                start,
                end: start + rng.f32().powi(9),
                density: rng.f32(),
                index,
                name,
                caption,
                style,
            }
        };
        let request = SceneRequest { pixels: 1000, ..SceneRequest::default() };
        let scene = Scene { request, bars: (0..2000).map(bar).collect(), ..Scene::default() };
        let back = Scene::from(
            decode::<CompactScene>(&encode(&CompactScene::from(scene.clone()))).unwrap(),
        );
        assert_eq!((&back.request, back.bars.len()), (&scene.request, scene.bars.len()));
        for (old, new) in scene.bars.into_iter().zip(back.bars) {
            assert!((new.start - old.start).abs().max((new.end - old.end).abs()) * 1000.0 < 0.126);
            assert!((0.0..=1.0 / DENSITY_STEPS).contains(&(new.density - old.density)));
            assert_eq!(Bar { start: old.start, end: old.end, density: old.density, ..new }, old);
        }
    }
}
