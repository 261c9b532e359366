//! Finds the frames that a transform names.

use flamewalk_core::{self as core, FrameMatching, FrameTest, LabelId, NameSet};
use flamewalk_protocol::Transform;

use super::{decisions, fields, search};
use crate::Database;
use crate::database::places::is_in_library;

/// Focusing on something that the trace lacks leaves no frames. With two runs, a transform applies
/// to both; otherwise the comparison would report the hidden frames as changes.
pub(super) async fn resolve(transform: &Transform, database: &Database) -> core::Transform {
    let (trace, labels) = (&database.trace, database.trace.labels());
    let keep = |test: &dyn Fn(LabelId) -> bool| core::Transform::keep(labels, test);
    let named = |name: &String| NameSet::like(trace, trace.normalized_text(name));
    match transform {
        Transform::Hide(name) => {
            let hidden = named(name);
            keep(&|label| !hidden.covers(labels, label))
        }
        Transform::OnlyNames(names) => {
            let kept = Vec::from_iter(names.iter().map(named));
            keep(&|label| kept.iter().any(|names| names.covers(labels, label)))
        }
        // A Trace Event's `cat` is a list with commas.
        Transform::OnlyCategories(names) => keep(&|label| {
            let all = labels.category(label);
            names.iter().any(|name| all == name || all.split(',').any(|one| one.trim() == name))
        }),
        Transform::OnlyValues(values) => {
            core::Transform::Keep(fields::having_values(database, values).await)
        }
        Transform::OnlyMatches(sought) => core::Transform::Keep(
            search::compile(sought, database).await.unwrap_or(FrameTest::NEVER),
        ),
        Transform::OnlyDecisions(grouping, typed) => core::Transform::Keep(
            decisions::test_of(database, |whole, frame_ref, metadata| {
                decisions::is_meant(
                    *grouping,
                    decisions::group_name(whole, frame_ref, metadata, *grouping),
                    typed,
                )
            })
            .await,
        ),
        Transform::HideLibraries => {
            let in_libraries = decisions::test_of(database, |_, _, it| is_in_library(it)).await;
            core::Transform::Keep(FrameTest::Not(in_libraries.into()))
        }
        Transform::FoldRecursion(name) => core::Transform::FoldRecursion(named(name)),
        Transform::FocusOnName(name) => core::Transform::FocusOnName(named(name)),
        Transform::FocusOnStack(names) => {
            core::Transform::FocusOnStack(names.iter().map(named).collect())
        }
        Transform::FocusOnFrame(address) => {
            let own = database.find_frame(address);
            let partner = match own.filter(|_| database.runs.is_some()) {
                Some(own) => FrameMatching::of(&database.unfiltered()).await.get(own),
                None => None,
            };
            core::Transform::FocusOnFrames(own.into_iter().chain(partner).collect())
        }
    }
}
