//! The rule, pass, file and function of a decision, by which decisions are grouped and filtered.

use std::collections::HashSet;

use flamewalk_core::{Flags, FrameRef, FrameTest, ResolvedScope};
use flamewalk_formats::FrameMetadata;
use flamewalk_protocol::Grouping;

use crate::Database;

/// A decision with no pass is grouped by its enclosing frame, and one with no source file by the
/// trace file's name.
pub(crate) fn group_name<'a>(
    resolved: &'a ResolvedScope,
    frame_ref: FrameRef,
    metadata: &'a FrameMetadata,
    grouping: Grouping,
) -> &'a str {
    let (trace, frame) = (resolved.filtered.trace(), &resolved.filtered[frame_ref]);
    let name = match grouping {
        Grouping::Rule => return trace.labels().true_name(frame.label()),
        Grouping::Pass => metadata.pass.as_deref().or_else(|| enclosing(resolved, frame_ref)),
        Grouping::File => metadata.location.as_ref().and_then(|location| location.file.as_deref()),
        Grouping::Function => metadata.owner.as_deref(),
    };
    name.or(
        Some(&*trace.sources()[trace.source_of(frame)].name).filter(|_| grouping == Grouping::File)
    )
    .filter(|name| !name.is_empty())
    .unwrap_or(["", "(no pass)", "(no file)", "(no function)"][grouping as usize])
}

/// The name of the nearest frame around a decision that is neither a decision nor a loop.
pub(crate) fn enclosing(resolved: &ResolvedScope, frame_ref: FrameRef) -> Option<&str> {
    const NEAR: usize = 64;
    let (forest, labels) = (resolved.filtered.frames(frame_ref.track), resolved.labels());
    let upwards = std::iter::successors(forest.parent(frame_ref.frame), |&id| forest.parent(id));
    let is_work = |&label: &_| {
        labels.attrs(label).outcome.is_none()
            && !labels.attrs(label).flags.contains(Flags::BOOKKEEPING)
    };
    upwards
        .take(NEAR)
        .map(|id| forest[id].label())
        .find(is_work)
        .map(|label| labels.true_name(label))
}

/// Whether the user means this group by what they typed. A file may be given by the end of its
/// path, and a function without its namespace and parameters.
pub(super) fn is_meant(grouping: Grouping, name: &str, typed: &str) -> bool {
    let ends_with_it = |text: &str, marks: &[char]| {
        text.strip_suffix(typed).is_some_and(|it| it.is_empty() || it.ends_with(marks))
    };
    name == typed
        || match grouping {
            Grouping::File => ends_with_it(name, &['/', '\\']),
            Grouping::Function => {
                let mut starts =
                    name.match_indices(['(', '<']).map(|(at, _)| &name[..at]).chain([name]);
                starts.any(|it| {
                    ends_with_it(it, &[':', ' '])
                        && it.matches('(').count() == it.matches(')').count()
                })
            }
            Grouping::Rule | Grouping::Pass => false,
        }
}

/// A test that only the decisions for which `is_wanted` holds pass.
pub(super) async fn test_of(
    database: &Database,
    is_wanted: impl Fn(&ResolvedScope, FrameRef, &FrameMetadata) -> bool,
) -> FrameTest {
    let (whole, mut decoder, mut events) =
        (database.unfiltered(), database.decoder(), HashSet::new());
    let take = |frame_ref: FrameRef| {
        let frame = &whole.filtered[frame_ref];
        if is_wanted(&whole, frame_ref, &decoder.frame(frame)) {
            events.extend(frame.events().take(1).map(|it| it.index()));
        }
    };
    whole.decisions(take).await;
    FrameTest::Event(events)
}
