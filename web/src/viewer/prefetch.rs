//! What a chart has learned ahead of time from a remote engine, so that hovering and the arrow keys
//! need not wait for it.

use std::collections::HashMap;

use flamewalk_protocol::{Bar, Direction, FrameHandle, HoverInfo, Prefetched, Scene, SceneRow};

/// How many bars to each side of the pointer are fetched, in its row and in the two beside it.
const NEARBY_BARS: usize = 24;
/// A long session starts afresh at this size.
const MAX_FRAMES: usize = 20_000;

/// A frame that has been asked for has `None` until the answer comes.
#[derive(Default)]
pub(super) struct PrefetchedFrames(HashMap<FrameHandle, Option<Prefetched>>);

impl PrefetchedFrames {
    pub(super) fn hover_info(&self, handle: FrameHandle) -> Option<HoverInfo> {
        Some(self.0.get(&handle)?.as_ref()?.hover_info.clone())
    }

    /// Where an arrow key leads, if that is known.
    pub(super) fn neighbour(&self, from: FrameHandle, direction: Direction) -> Option<HoverInfo> {
        self.hover_info(self.0.get(&from)?.as_ref()?.neighbours?[direction as usize])
    }

    pub(super) fn add(&mut self, frames: Vec<Prefetched>) {
        for mut frame in frames {
            let known = self.0.entry(frame.hover_info.handle).or_default();
            frame.neighbours = frame.neighbours.or(known.as_ref().and_then(|it| it.neighbours));
            *known = Some(frame);
        }
    }

    /// Returns the frames that the pointer may reach next and that have not been asked for: those
    /// near `hovered`, and every bar that is wide enough to have a name.
    pub(super) fn take_missing(
        &mut self,
        scene: &Scene,
        hovered: Option<FrameHandle>,
    ) -> Vec<FrameHandle> {
        if self.0.len() > MAX_FRAMES {
            self.0.clear();
        }
        let position = hovered.and_then(|it| {
            Some(scene.bars_in(it.track, it.row).iter().find(|bar| bar.index == it.index)?.start)
        });
        let mut missing = Vec::new();
        for &SceneRow { track, row, .. } in &scene.scene_rows {
            let bars = scene.bars_in(track, row);
            let is_beside =
                hovered.is_some_and(|it| it.track == track && it.row.abs_diff(row) <= 1);
            let nearest =
                position.filter(|_| is_beside).map(|at| bars.partition_point(|bar| bar.start < at));
            let is_wanted = |(at, bar): &(usize, &Bar)| {
                bar.name != 0 || nearest.is_some_and(|nearest| nearest.abs_diff(*at) <= NEARBY_BARS)
            };
            for (_, &Bar { index, .. }) in bars.iter().enumerate().filter(is_wanted) {
                let handle = FrameHandle { track, row, index };
                self.0.entry(handle).or_insert_with(|| {
                    missing.push(handle);
                    None
                });
            }
        }
        missing
    }
}
