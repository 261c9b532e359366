//! The whole trace in one strip: how much is going on in each column, and of what kind.

use crate::label::Kind;
use crate::trace::Role;
use crate::view::View;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    /// The mean number of frames that are open during the column.
    pub frames: f64,
    /// The kind with most of that, other than [`Kind::Other`] if there is any.
    pub kind: Kind,
}

/// Counts thread frames, or async spans in a trace that has nothing else.
pub fn overview(view: &View, columns: usize) -> Vec<Activity> {
    let (trace, extent) = (view.trace(), view.extent());
    let threaded = trace.tracks().iter().any(|t| t.role == Role::Thread && !t.frames.is_empty());
    let role = if threaded { Role::Thread } else { Role::Async };
    let columns_per_tick = columns as f64 / extent.duration().max(1) as f64;

    // A frame is a step up where it starts and a step down where it ends; a running sum follows.
    let mut steps = vec![[0.0; Kind::ALL.len()]; columns + 2];
    for (index, _) in (0..).zip(trace.tracks()).filter(|(_, track)| track.role == role) {
        for frame in view.frames(index).frames() {
            let kind = trace.labels().traits(frame.label).kind as usize;
            for (time, step) in [(frame.start, 1.0), (frame.end, -1.0)] {
                let at = (time - extent.start) as f64 * columns_per_tick;
                let column = (at as usize).min(columns);
                let late = at - column as f64;
                steps[column][kind] += step * (1.0 - late);
                steps[column + 1][kind] += step * late;
            }
        }
    }
    let mut open = [0.0; Kind::ALL.len()];
    let activities = steps[..columns].iter().map(|step| {
        open.iter_mut().zip(step).for_each(|(open, step)| *open += step);
        activity(open)
    });
    activities.collect()
}

fn activity(open: [f64; Kind::ALL.len()]) -> Activity {
    /// What is left of nothing after millions of floating-point steps up and down.
    const NOISE: f64 = 1e-6;
    let kinds =
        Kind::ALL.into_iter().filter(|&kind| kind != Kind::Other && open[kind as usize] > NOISE);
    let kind = kinds.max_by(|&a, &b| open[a as usize].total_cmp(&open[b as usize]));
    let frames = open.iter().filter(|&&frames| frames > NOISE).sum();
    Activity { frames, kind: kind.unwrap_or(Kind::Other) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::Resolution;
    use crate::testing::{for_seeds, random_trace};

    #[test]
    fn agrees_with_clipping_every_frame_to_every_column() {
        for_seeds(100, |rng| {
            let view = View::new(Arc::new(random_trace(rng)), Resolution::WithAttempts);
            let (extent, columns) = (view.extent(), rng.usize(1..40));
            let width = extent.duration() as f64 / columns as f64;
            for (column, activity) in overview(&view, columns).into_iter().enumerate() {
                let (left, right) = (column as f64 * width, (column + 1) as f64 * width);
                let covered = view.frames(0).frames().map(|frame| {
                    let (start, end) = (frame.start - extent.start, frame.end - extent.start);
                    (right.min(end as f64) - left.max(start as f64)).max(0.0)
                });
                assert!((activity.frames - covered.sum::<f64>() / width).abs() < 1e-5);
            }
        });
    }
}
