//! Two parts of one trace, such as two steps or ranks, as two runs to compare.

use std::collections::HashSet;

use flamewalk_core::{Addresses, FrameRef, Layer, Trace};
use flamewalk_protocol::{FrameAddress, Part};

use super::gpu::Rank;
use super::{CompareError, Database};

impl Database {
    pub(crate) fn find_frame(
        &self,
        FrameAddress { track, path, .. }: &FrameAddress,
    ) -> Option<FrameRef> {
        let (track, own) = self.trace.find_track(track)?;
        Some(FrameRef::frame(track, Addresses::new(&own.frames, self.trace.labels()).find(path)?))
    }

    pub fn compare_parts(&self, parts: &[Part; 2]) -> Result<Database, CompareError> {
        let [before, after] = parts.each_ref().map(|part| {
            let (trace, first_source) =
                self.extract(part).ok_or_else(|| CompareError::NoSuchPart(part.title()))?;
            let formats = self.formats[first_source..][..trace.sources().len()].to_vec();
            Ok((part.title(), Database { memory: self.memory, ..Database::new(trace, formats) }))
        });
        Database::beside([before?, after?])
    }

    fn extract(&self, part: &Part) -> Option<(Trace, usize)> {
        let (trace, unfiltered) = (&*self.trace, self.unfiltered().filtered);
        let root = match part {
            Part::Frame(address) => self.find_frame(address)?,
            &Part::Rank(number) => {
                let own = self.gpu().ranks.iter().filter(|it| it.number == Some(number));
                let tracks = Vec::from_iter(own.flat_map(|it| it.tracks.iter().copied()));
                return (!tracks.is_empty()).then(|| unfiltered.extract(&tracks, &|_| true));
            }
        };
        let (rank, window) = (self.gpu().rank_of(root.track), trace[root].window());
        let is_step = rank.is_some_and(|it| it.steps.iter().any(|step| step.frame == root));
        let forest = &trace.tracks()[root.track as usize].frames;
        let rows = Vec::from_iter(
            forest.subtree(root.frame).filter_map(|mut row| Some((row.next()?, row.len() as u32))),
        );
        let is_inside = |it: FrameRef| {
            let starts_inside = (window.start..window.end).contains(&trace[it].window().start);
            let row =
                it.frame.row.checked_sub(root.frame.row).and_then(|depth| rows.get(depth as usize));
            match it.layer {
                _ if is_step => {
                    starts_inside
                        && trace.labels().is_work(trace[it].label())
                        && !self.gpu().is_stream(it.track)
                }
                _ if it.track != root.track => false,
                Layer::Marks => starts_inside,
                Layer::Frames => row.is_some_and(|&(first, more)| {
                    (first.index..=first.index + more).contains(&it.frame.index)
                }),
            }
        };
        let launched = rank.into_iter().flat_map(|it: &Rank| it.launched_in(trace, window));
        let work = HashSet::<FrameRef>::from_iter(
            launched.filter(|it| it.launch.is_some_and(is_inside)).map(|it| it.frame),
        );
        let mut tracks = rank.map_or(vec![root.track], |it| it.tracks.clone());
        tracks.retain(|&it| trace.tracks()[it as usize].samples.is_empty());
        Some(unfiltered.extract(&tracks, &|it| is_inside(it) || work.contains(&it)))
    }
}
