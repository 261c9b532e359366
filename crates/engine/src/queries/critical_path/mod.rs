//! The critical path of a scope, a frame or a step.

mod dependencies;
mod gpu;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use flamewalk_core::coop::{pause, sort_by};
use flamewalk_core::{
    self as core, Addresses, CompactSort, FrameRef, FrameTest, Layer, Matches, PathFrame,
    ResolvedScope, Window,
};
use flamewalk_protocol::{FrameAddress, PathLink, PathName, PathSummary, PathTarget};

use self::dependencies::TraceDependencies;
use super::frames::{Listed, Lister};
use crate::ScopedTrace;
use crate::scope::{Selection, handles};

const FRAMES_AT_ONCE: usize = 1 << 14;
/// More arrows than this would hide the timeline.
const MAX_LINKS: usize = 5000;

pub struct CriticalPath {
    scoped: ScopedTrace,
    path: core::CriticalPath,
}

/// The search plays no part. An error says why there is no path, and what to try.
pub async fn critical_path(
    scoped: &ScopedTrace,
    target: &PathTarget,
) -> Result<CriticalPath, String> {
    let (database, mut resolved) =
        (scoped.database(), ResolvedScope { min_duration: 0, ..scoped.resolved.clone() });
    if !database.unit().is_time() || database.trace.tracks().iter().all(|it| it.is_summed) {
        return Err("a critical path needs the times at which frames ran, and this file has only their sums. Use the merged graph or `flamewalk top`".to_owned());
    }
    let mut end = None;
    if let PathTarget::Frame(address) = target {
        let selection = Selection { resolved: &resolved, matches: None };
        let found = database.find_frame(address).and_then(|it| last_of(scoped, selection, it));
        let (start, last) = found.ok_or_else(|| {
            format!("{} is not among the frames that are shown. Remove a filter", address.name)
        })?;
        (resolved.window, end) =
            (Window { start, end: resolved.filtered[last].window().end }, Some(last));
    }
    let path =
        core::CriticalPath::of(&resolved, end, &TraceDependencies::new(database, &resolved)).await;
    let path = path
        .ok_or("no frame with any length is in the range and tracks that are shown. Widen them")?;
    Ok(CriticalPath { scoped: scoped.clone(), path })
}

/// The start of a frame of the unfiltered trace, and the frame that ends last among it and, if it is
/// a step, the work that it launched.
fn last_of(
    scoped: &ScopedTrace,
    selection: Selection,
    frame: FrameRef,
) -> Option<(core::Time, FrameRef)> {
    let (trace, rank) = (selection.trace(), scoped.database().gpu().rank_of(frame.track));
    let of_step = rank.filter(|rank| rank.steps.iter().any(|it| it.frame == frame));
    let work = of_step
        .into_iter()
        .flat_map(|it| it.launched_in(trace, trace[frame].window()))
        .map(|it| it.frame);
    let shown = work.filter_map(|it| selection.find(it)).chain([selection.find(frame)?]);
    Some((
        trace[frame].window().start,
        shown.max_by_key(|&it| selection.resolved.filtered[it].window().end)?,
    ))
}

/// The longest step with this name in the scope or, if there is none, the longest frame.
pub async fn longest_named(scoped: &ScopedTrace, name: &str) -> Option<FrameAddress> {
    let (selection, resolved, labels) = (
        Selection { matches: None, ..scoped.selection() },
        &scoped.resolved,
        scoped.resolved.labels(),
    );
    let steps =
        scoped.database().gpu().ranks.iter().flat_map(|it| &it.steps).filter(|it| it.name == name);
    let mut found = Vec::from_iter(steps.filter_map(|it| selection.find(it.frame)));
    if found.is_empty() {
        let is_named = |it| labels.true_name(it) == name && labels.is_work(it);
        found.extend(
            resolved
                .find(&[Layer::Frames], &FrameTest::of_labels(labels, is_named))
                .await
                .frame_refs(),
        );
    }
    let longest = resolved
        .filtered
        .original(found.into_iter().min_by_key(|&it| Reverse(resolved.filtered[it].duration()))?);
    let track = &selection.trace().tracks()[longest.track as usize];
    let path = Addresses::new(&track.frames, labels).of(longest.frame).path.to_owned();
    Some(FrameAddress { track: track.id.clone(), path, name: name.to_owned() })
}

impl CriticalPath {
    pub fn frame_count(&self) -> usize {
        self.path.frames.len()
    }

    pub(crate) fn matches(&self) -> Matches {
        Matches::of(
            self.scoped.resolved.filtered.clone(),
            &mut self.path.frames.iter().map(|it| it.frame),
        )
    }

    /// Lists at most `max_names` names.
    pub async fn summary(&self, max_names: usize) -> PathSummary {
        let (core::CriticalPath { window, frames, links }, selection) =
            (&self.path, self.scoped.selection());
        let (filtered, labels) = (&self.scoped.resolved.filtered, self.scoped.resolved.labels());
        let mut by_name = HashMap::new();
        for some in frames.chunks(FRAMES_AT_ONCE) {
            for frame in some {
                let (total, heaviest) = by_name
                    .entry(labels.name_id(filtered[frame.frame].label()))
                    .or_insert((0, frame));
                (*total, *heaviest) = (
                    *total + frame.on_path,
                    if frame.on_path > heaviest.on_path { frame } else { *heaviest },
                );
            }
            pause().await;
        }
        let mut names = Vec::from_iter(by_name);
        names.sort_compactly_by_key(|&(name, (total, _))| (Reverse(total), name.index()));
        let handle = |frame| handles::handle_of(filtered, frame);
        let link = |it: &core::Dependency| PathLink {
            from: (handle(it.from), selection.offset(it.leaves)),
            to: (handle(it.to), selection.offset(it.arrives)),
            is_inferred: it.is_inferred,
        };
        let name = |&(name, (on_path, heaviest)): &(_, (_, &PathFrame))| PathName {
            name: labels.text(name).to_owned(),
            on_path,
            heaviest: handle(heaviest.frame),
        };
        PathSummary {
            span: (selection.offset(window.start), selection.offset(window.end)),
            in_frames: names.iter().map(|it| it.1.0).sum(),
            name_count: names.len() as u64,
            names: names.iter().take(max_names).map(name).collect(),
            links: links.iter().take(MAX_LINKS).map(link).collect(),
            link_count: links.len() as u64,
            inferred_count: links.iter().filter(|it| it.is_inferred).count() as u64,
        }
    }

    /// Calls `each` with every frame that matches the scope's search, in time order, with its time on
    /// the path and whether the path reaches it by an inferred link. It stops at the first error.
    pub async fn list<E>(
        mut self,
        mut each: impl FnMut(Listed, i64, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        sort_by(&mut self.path.frames, |a, b| a.start.cmp(&b.start)).await;
        let inferred = HashSet::<FrameRef>::from_iter(
            self.path.links.iter().filter(|it| it.is_inferred).map(|it| it.to),
        );
        let mut lister = Lister::new(&self.scoped);
        let mut matching = self.path.frames.iter().filter(|it| self.scoped.matches(it.frame));
        matching.try_for_each(|it| {
            each(lister.listed(it.frame), it.on_path, inferred.contains(&it.frame))
        })
    }
}
