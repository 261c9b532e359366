//! A trace in which each frame is as wide as the work that it started elsewhere, such as on a GPU.

use crate::coop::{YIELD_INTERVAL, pause};
use crate::model::ancestry::Ancestry;
use crate::model::forest::{Forest, Frame, Lane};
use crate::model::series::Series;
use crate::model::time::{Time, Window};
use crate::model::trace::{FrameRef, Role, Trace, Track};

/// A frame of work, and the frame that started it.
#[derive(Clone, Copy, Debug)]
pub struct Charge {
    pub cause: Option<FrameRef>,
    pub work: FrameRef,
    pub length: i64,
}

#[derive(Default)]
struct ChargedTrack {
    lane: Lane,
    ancestry: Ancestry,
    /// How many frames are open.
    depth: usize,
    end: Time,
}

impl ChargedTrack {
    fn add(&mut self, trace: &Trace, Charge { cause, work, length }: Charge) {
        let kept = match cause {
            Some(cause) => {
                self.ancestry.move_to(&trace.tracks[cause.track as usize].frames, cause.frame)
            }
            None => {
                self.ancestry = Ancestry::default();
                0
            }
        };
        self.close_down_to(kept);
        let above = cause.iter().flat_map(|&cause| {
            self.ancestry.path()[kept..].iter().map(move |&frame| FrameRef { frame, ..cause })
        });
        for frame_ref in above.chain([work]) {
            let mut frame: Frame = trace[frame_ref];
            frame.start = self.end;
            self.lane.push(self.depth, frame);
            self.depth += 1;
        }
        self.end = self.end + length;
        self.close_down_to(self.depth - 1);
    }

    fn close_down_to(&mut self, depth: usize) {
        (depth..self.depth).for_each(|open| self.lane.end_last(open, self.end));
        self.depth = depth;
    }
}

impl Trace {
    /// Returns a trace with the same tracks and labels, in which each work is a child of its cause,
    /// and only those and their ancestors remain. Work with no cause is a root of its own track.
    /// The causes on a track must come in the order of their starts.
    pub async fn charged(&self, charges: &mut dyn Iterator<Item = Charge>) -> Trace {
        let mut tracks = Vec::from_iter(self.tracks.iter().map(|_| ChargedTrack::default()));
        for (count, charge) in (1..).zip(charges) {
            tracks[charge.cause.unwrap_or(charge.work).track as usize].add(self, charge);
            if count % YIELD_INTERVAL.div_ceil(8) == 0 {
                pause().await;
            }
        }
        let end = tracks.iter().map(|it| it.end).max().unwrap_or_default();
        let mut new =
            Trace { extent: Window { start: Time::default(), end }, ..self.without_frames() };
        for (old, mut track) in self.tracks.iter().zip(tracks) {
            track.close_down_to(0);
            new.tracks.push(Track {
                id: old.id.clone(),
                name: old.name.clone(),
                role: Role::Thread,
                is_summed: true,
                frames: Forest::from_lanes([track.lane]),
                marks: Forest::default(),
                samples: Series::default(),
                ..*old
            });
            pause().await;
        }
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coop::block_on;
    use crate::model::forest::FrameId;
    use crate::testing::{sketch, thread};

    #[test]
    fn a_frame_is_as_wide_as_the_work_started_under_it() {
        let trace =
            thread(&[("step", 0, 9), ("a", 1, 2), ("idle", 3, 4), ("b", 5, 6), ("k", 20, 21)]);
        let at = |row, index| FrameRef::frame(0, FrameId { row, index });
        let charges = [(Some(at(1, 0)), 5), (Some(at(1, 0)), 2), (Some(at(1, 2)), 3), (None, 4)];
        let mut charges =
            charges.into_iter().map(|(cause, length)| Charge { cause, work: at(0, 1), length });
        assert_eq!(
            sketch(&block_on(trace.charged(&mut charges)).tracks()[0].frames, trace.labels()),
            "step[0,10) k[10,14) / a[0,7) b[7,10) / k[0,5) k[5,7) k[7,10)"
        );
    }
}
