//! The whole trace in one strip: how much is going on in each column, and of what kind.

use crate::model::forest::{Forest, Frame};
use crate::model::label::Kind;
use crate::model::time::{Time, Window};
use crate::model::trace::Role;
use crate::parallel;
use crate::transform::filtered::FilteredTrace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    /// The mean number of frames that are open during the column.
    pub frames: f64,
    /// The kind with the most self time. It is [`Kind::Other`] only if no other kind has any.
    pub kind: Kind,
}

/// Measures the activity of `tracks` in each column. It uses their thread frames, or else their
/// sampled frames, or else their async spans.
pub fn overview(filtered: &FilteredTrace, tracks: &[u32], columns: usize) -> Vec<Activity> {
    let (trace, extent) = (filtered.trace(), filtered.extent());
    let role_of = |track: u32| trace.tracks()[track as usize].role;
    let occurs = |role: &Role| {
        tracks.iter().any(|&it| role_of(it) == *role && !filtered.frames(it).is_empty())
    };
    let role = [Role::Thread, Role::Sampled].into_iter().find(occurs).unwrap_or(Role::Async);

    let kind_of = |frame: &Frame| trace.labels().attrs(frame.label).kind;
    let is_work = |frame: &Frame| trace.labels().is_work(frame.label);
    let has_kinds =
        trace.labels().iter().any(|label| trace.labels().attrs(label).kind != Kind::Other);
    let blank =
        || (Coverage::new(extent, columns), Kind::ALL.map(|_| Coverage::new(extent, columns)));
    let measure = |forests: Vec<&Forest>| {
        let (mut open, mut innermost) = blank();
        for forest in forests {
            forest.frames().filter(|frame| is_work(frame)).for_each(|frame| open.add(frame, 1.0));
            for id in forest.ids().take_while(|_| has_kinds).filter(|&id| is_work(&forest[id])) {
                let coverage = &mut innermost[kind_of(&forest[id]) as usize];
                coverage.add(&forest[id], 1.0);
                forest.children(id).for_each(|child| coverage.add(&forest[child], -1.0));
            }
        }
        (open, innermost)
    };
    let forests = tracks.iter().filter(|&&it| role_of(it) == role).map(|&it| filtered.frames(it));
    let (mut open, mut innermost) = blank();
    for part in parallel::map(parallel::split(forests.collect(), |it| it.len()), measure) {
        open.merge(part.0);
        innermost.iter_mut().zip(part.1).for_each(|(sum, more)| sum.merge(more));
    }
    let innermost = innermost.map(Coverage::finish);
    let kind_at = |column: usize| {
        let time = |kind: &Kind| innermost[*kind as usize][column];
        let kinds = Kind::ALL.into_iter().filter(|kind| *kind != Kind::Other && time(kind) > 0.0);
        kinds.max_by(|a, b| time(a).total_cmp(&time(b))).unwrap_or(Kind::Other)
    };
    let columns = open.finish().into_iter().enumerate();
    columns.map(|(column, frames)| Activity { frames, kind: kind_at(column) }).collect()
}

/// How much of each column is covered by frames, in O(1) per frame. This is a difference array: a
/// frame adds a step up at its start and a step down at its end, and `finish` sums the steps.
struct Coverage {
    origin: Time,
    columns_per_tick: f64,
    /// Has two more entries than there are columns, for steps at the very end.
    steps: Vec<f64>,
}

impl Coverage {
    fn new(extent: Window, columns: usize) -> Coverage {
        let columns_per_tick = columns as f64 / extent.duration().max(1) as f64;
        Coverage { origin: extent.start, columns_per_tick, steps: vec![0.0; columns + 2] }
    }

    #[inline]
    fn add(&mut self, frame: &Frame, weight: f64) {
        for (time, step) in [(frame.start, weight), (frame.end, -weight)] {
            let at = (time - self.origin) as f64 * self.columns_per_tick;
            let column = (at as u32 as usize).min(self.steps.len() - 2);
            let late = at - column as f64;
            self.steps[column] += step * (1.0 - late);
            self.steps[column + 1] += step * late;
        }
    }

    fn merge(&mut self, other: Coverage) {
        self.steps.iter_mut().zip(other.steps).for_each(|(sum, more)| *sum += more);
    }

    fn finish(self) -> Vec<f64> {
        /// Sums below this are floating-point rounding error, and count as zero.
        const NOISE: f64 = 1e-6;
        let mut sum = 0.0;
        let columns = self.steps[..self.steps.len() - 2].iter().map(|step| {
            sum += step;
            if sum > NOISE { sum } else { 0.0 }
        });
        columns.collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::resolution::Resolution;
    use crate::testing::{filtered_by, for_seeds, random_trace};

    #[test]
    fn agrees_with_clipping_every_frame_to_every_column() {
        for_seeds(100, |rng| {
            let filtered = filtered_by(Arc::new(random_trace(rng)), Resolution::WithAttempts, &[]);
            let (extent, columns) = (filtered.extent(), rng.usize(1..40));
            let width = extent.duration() as f64 / columns as f64;
            for (column, activity) in overview(&filtered, &[0], columns).into_iter().enumerate() {
                let (left, right) = (column as f64 * width, (column + 1) as f64 * width);
                let covered = filtered.frames(0).frames().map(|frame| {
                    let (start, end) = (frame.start - extent.start, frame.end - extent.start);
                    (right.min(end as f64) - left.max(start as f64)).max(0.0)
                });
                assert!((activity.frames - covered.sum::<f64>() / width).abs() < 1e-5);
            }
        });
    }
}
