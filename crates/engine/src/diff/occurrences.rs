//! The occurrences of one name or family, for a gate on that name alone.

use flamewalk_core::{CompactSort, FrameTest, Layer, NameSet, Origin, ResolvedScope};

/// The lengths of the name's outermost frames, without the first `warm_up` of each track. Sampled
/// frames are no calls, so they are added up into one.
pub(super) async fn of(resolved: &ResolvedScope, name: &str, warm_up: usize) -> Vec<i64> {
    let (filtered, labels) = (&resolved.filtered, resolved.labels());
    let names = NameSet::like(filtered.trace(), name);
    let found = resolved
        .find(&[Layer::Frames], &FrameTest::of_labels(labels, |it| names.covers(labels, it)))
        .await;
    let origins = [Origin::Sync, Origin::Async, Origin::Sampled];
    let origin = origins
        .into_iter()
        .find(|&origin| found.frame_refs().any(|it| filtered.origin(it) == origin));
    let mut frames =
        Vec::from_iter(found.frame_refs().filter(|&it| Some(filtered.origin(it)) == origin));
    frames.retain(|it| {
        let forest = filtered.frames(it.track);
        std::iter::successors(forest.parent(it.frame), |&id| forest.parent(id))
            .all(|id| !names.covers(labels, forest[id].label()))
    });
    frames.sort_compactly_by_key(|&it| (it.track, filtered[it].window().start));
    let lengths = |skipped| {
        let tracks = frames.chunk_by(|a, b| a.track == b.track);
        tracks.flat_map(move |own| own.iter().skip(skipped)).map(|&it| filtered[it].duration())
    };
    match origin {
        Some(Origin::Sampled) => vec![lengths(0).fold(0, i64::saturating_add)],
        _ => lengths(warm_up).collect(),
    }
}

/// Why a run cannot be timed.
pub(super) fn refusal(run: &str, name: &str, warm_up: usize) -> String {
    let skipped = if warm_up > 0 { format!(" after the first {warm_up}") } else { String::new() };
    format!(
        "the run {run} has no frame named {name}{skipped}. Give a whole name. A star stands for a number that is a word of its own, as in Step#*"
    )
}
