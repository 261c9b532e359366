//! Finds the first rule at which two runs rewrite a plan or a program differently.

use flamewalk_core::{Flags, FrameRef, Outcome, ResolvedScope};
use flamewalk_formats::{ArgsDecoder, Format, Text, with_symbols_demangled};
use flamewalk_protocol::Divergence;

use crate::scope::handles;

/// A decision that changed a text.
struct Step {
    frame_ref: FrameRef,
    /// How many decisions of its run came before it.
    position: usize,
    subject: String,
    /// The hashes of its texts.
    before: Vec<Option<u64>>,
    after: Vec<u64>,
}

pub(super) async fn find(
    resolved: &ResolvedScope,
    formats: &[&'static Format],
) -> Option<Divergence> {
    let (filtered, labels) = (&resolved.filtered, resolved.labels());
    labels.iter().find(|&it| labels.attrs(it).flags.contains(Flags::REWRITES))?;
    let (mut decoder, mut steps, mut seen) =
        (ArgsDecoder::new(filtered.trace(), formats), [Vec::new(), Vec::new()], [0; 2]);
    let take = |frame_ref: FrameRef| {
        let (frame, side) = (&filtered[frame_ref], filtered.trace().side(frame_ref.track));
        let attrs = labels.attrs(frame.label());
        seen[side] += 1;
        if attrs.outcome == Some(Outcome::Applied) && attrs.flags.contains(Flags::REWRITES) {
            let rewrites = decoder.frame(frame).rewrites;
            steps[side].extend(rewrites.first().map(|first| Step {
                frame_ref,
                position: seen[side],
                subject: with_symbols_demangled(&first.subject).into_owned(),
                before: rewrites.iter().map(|it| it.before.as_ref().map(Text::hash)).collect(),
                after: rewrites.iter().map(|it| it.after.hash()).collect(),
            }));
        }
    };
    resolved.decisions(take).await;
    let name = |step: &Step| labels.true_name(filtered[step.frame_ref].label());
    let mut inputs_differ = false;
    for at in 0..steps[0].len().max(steps[1].len()) {
        let found = match steps.each_ref().map(|it| it.get(at)) {
            [Some(one), Some(other)]
                if (name(one), &one.subject) != (name(other), &other.subject) =>
            {
                if one.position <= other.position { [Some(one), None] } else { [None, Some(other)] }
            }
            // From different texts the same rule gives different results, and that is not its doing.
            [Some(one), Some(other)] if one.before != other.before || one.after == other.after => {
                inputs_differ |= one.before != other.before;
                continue;
            }
            found => found,
        };
        let step = found[0].or(found[1])?;
        return Some(Divergence {
            rule: name(step).to_owned(),
            subject: Some(step.subject.clone()).filter(|it| !it.is_empty()),
            frames: found.map(|it| Some(handles::handle_of(filtered, it?.frame_ref))),
            inputs_differ,
        });
    }
    None
}
