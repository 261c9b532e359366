//! What the frames of a trace waited for, from its flows and from what is known of its GPUs.

use std::cell::OnceCell;

use flamewalk_core::{
    Dependencies, Dependency, Flow, FrameRef, Layer, ResolvedScope, Role, Time, Trace, TrackOrder,
};

use super::gpu;
use crate::Database;
use crate::scope::Selection;

pub(super) struct TraceDependencies<'a> {
    database: &'a Database,
    selection: Selection<'a>,
    between_ranks: OnceCell<Vec<Dependency>>,
}

impl<'a> TraceDependencies<'a> {
    pub(super) fn new(database: &'a Database, resolved: &'a ResolvedScope) -> Self {
        TraceDependencies {
            database,
            selection: Selection { resolved, matches: None },
            between_ranks: OnceCell::new(),
        }
    }

    /// Where a frame of the unfiltered trace is. A frame that is hidden, empty or an instant gives
    /// way to the frame around it.
    fn shown(&self, original: FrameRef, time: Time) -> Option<FrameRef> {
        let (trace, track) = (self.selection.trace(), original.track);
        let own = self
            .selection
            .find(original)
            .filter(|it| it.layer == Layer::Frames && trace[original].duration() > 0);
        own.or_else(|| {
            let forest = self
                .selection
                .has_track(track)
                .then(|| self.selection.resolved.filtered.frames(track))?;
            let mut upwards =
                std::iter::successors(forest.innermost_at(time), |&it| forest.parent(it));
            upwards.find(|&it| forest[it].duration() > 0).map(|it| FrameRef::frame(track, it))
        })
    }
}

impl Dependencies for TraceDependencies<'_> {
    fn order(&self, track: u32) -> TrackOrder {
        let own = &self.database.trace.tracks()[track as usize];
        match own.role {
            _ if own.is_summed => TrackOrder::Unordered,
            Role::Thread if self.database.gpu().is_stream(track) => TrackOrder::Queue,
            Role::Thread if self.database.formats[own.source].trace_of_step.is_some() => {
                TrackOrder::Lane
            }
            Role::Thread | Role::Sampled => TrackOrder::Thread,
            _ => TrackOrder::Unordered,
        }
    }

    fn of_source(&self, source: usize) -> Vec<Dependency> {
        let (trace, index, mut all) = (&*self.database.trace, self.database.gpu(), Vec::new());
        let source_of = |frame: FrameRef| trace.tracks()[frame.track as usize].source;
        // Joining files keeps their flows in order.
        let [first, end] = [source, source + 1]
            .map(|it| trace.flows().partition_point(|flow| source_of(flow.to) < it));
        let is_launch = |it: &Flow| {
            index.rank_of(it.to.track).and_then(|rank| rank.work_of(trace, it.to)?.launch).is_some()
        };
        trace.flows()[first..end]
            .iter()
            .filter(|it| !is_launch(it))
            .for_each(|it| add_flow(trace, it, &mut all));
        index
            .ranks
            .iter()
            .filter(|it| it.source == source)
            .for_each(|rank| gpu::add_within_rank(trace, rank, &mut all));
        let between = self.between_ranks.get_or_init(|| gpu::between_ranks(trace, index));
        all.extend(between.iter().filter(|it| source_of(it.to) == source));
        let shown = |it: Dependency| {
            Some(Dependency {
                from: self.shown(it.from, it.leaves)?,
                to: self.shown(it.to, it.arrives)?,
                ..it
            })
        };
        all.into_iter().filter_map(shown).collect()
    }
}

fn add_flow(
    trace: &Trace,
    &Flow { from, to, leaves_after, arrives_after }: &Flow,
    all: &mut Vec<Dependency>,
) {
    let (cause, effect) = (trace[from].window(), trace[to].window());
    let arrives = effect.start + arrives_after;
    // A flow at the very start of its frame is about the whole frame.
    let leaves =
        if leaves_after == 0 { cause.end } else { cause.start + leaves_after }.min(arrives);
    all.push(Dependency { from, leaves, to, arrives, is_inferred: false });
    // A span waits for a child that ends within it.
    let is_span = |it: FrameRef| trace.tracks()[it.track as usize].role == Role::Async;
    if is_span(from) && is_span(to) && cause.start <= effect.start && effect.end <= cause.end {
        all.push(Dependency {
            from: to,
            leaves: effect.end,
            to: from,
            arrives: effect.end,
            is_inferred: false,
        });
    }
}
