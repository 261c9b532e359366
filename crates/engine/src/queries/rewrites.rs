//! The texts that rules changed: as a diff, and with the rule that introduced each line.

use std::collections::{HashMap, VecDeque};

use flamewalk_core::coop::pause;
use flamewalk_core::{Flags, FrameRef, FrameTest, Layer, Matches, Outcome, ResolvedScope, Visit};
use flamewalk_formats::{ArgsDecoder, Rewrite, with_symbols_demangled};
use flamewalk_protocol::{Code, CodeLine, FrameLink, LineKind, TextView};

use super::line_diff;
use crate::ScopedTrace;
use crate::scope::handles;

/// How many rules back the origin of a line is sought.
const MAX_HISTORY: usize = 1_000_000;

/// The decisions that were applied and may have changed a text.
pub(crate) async fn find_rewrites(resolved: &ResolvedScope) -> Matches {
    let is_one = |label| {
        let attrs = resolved.labels().attrs(label);
        attrs.outcome == Some(Outcome::Applied) && attrs.flags.contains(Flags::REWRITES)
    };
    resolved.find(&[Layer::Frames], &FrameTest::of_labels(resolved.labels(), is_one)).await
}

/// At most `limit` lines of the texts that a frame changed.
pub(crate) async fn of_frame(
    scoped: &ScopedTrace,
    frame_ref: FrameRef,
    view: TextView,
    limit: usize,
) -> Code {
    let (frame, mut decoder) = (&scoped.resolved.filtered[frame_ref], scoped.database().decoder());
    let (original, mut code) = (scoped.resolved.filtered.original(frame_ref), Code::default());
    let history = match view {
        TextView::After => History::of(scoped, &[original.track], Some(original)).await,
        _ => History::default(),
    };
    for rewrite in decoder.frame(frame).rewrites {
        let before = rewrite.before.as_ref().map(|it| decoder.text(frame, it)).unwrap_or_default();
        let lines = match view {
            TextView::Diff => line_diff::lines(&before, &decoder.text(frame, &rewrite.after)),
            TextView::Before => {
                before.lines().map(|it| CodeLine::new(LineKind::Same, it)).collect()
            }
            TextView::After => history.blame(scoped, original, &rewrite, &mut decoder).await,
        };
        if !append(&mut code, &rewrite.subject, lines, limit) {
            break;
        }
        pause().await;
    }
    code
}

/// At most `limit` lines of each text as the last rule left it, with the origin of each line.
pub async fn final_texts(scoped: &ScopedTrace, limit: usize) -> Code {
    let history = History::of(scoped, &scoped.resolved.tracks, None).await;
    let (mut decoder, mut code) = (scoped.database().decoder(), Code::default());
    // What no rule has touched, such as a declaration, comes last.
    let (changed, untouched): (Vec<_>, Vec<_>) =
        history.subjects.iter().partition(|all| all.iter().any(|it| it.1.before.is_some()));
    let last = changed.into_iter().chain(untouched).filter_map(|it| it.last());
    for (frame_ref, rewrite) in last.filter(|it| !it.1.is_excerpt) {
        let lines = history.blame(scoped, *frame_ref, rewrite, &mut decoder).await;
        if !lines.is_empty() && !append(&mut code, &rewrite.subject, lines, limit) {
            break;
        }
    }
    code
}

/// Returns false if there is no room for more.
fn append(code: &mut Code, subject: &str, lines: Vec<CodeLine>, limit: usize) -> bool {
    let heading = (!subject.is_empty())
        .then(|| CodeLine::new(LineKind::Heading, with_symbols_demangled(subject)));
    code.lines.extend(heading.into_iter().chain(lines));
    code.is_cut = code.lines.len() > limit;
    code.lines.truncate(limit);
    !code.is_cut
}

/// The rewrites of each subject, in the order that they ended. Filters do not apply, since a hidden
/// rule has changed the text all the same.
#[derive(Default)]
struct History {
    subjects: Vec<Vec<(FrameRef, Rewrite)>>,
    places: HashMap<String, usize>,
}

impl History {
    async fn of(scoped: &ScopedTrace, tracks: &[u32], last: Option<FrameRef>) -> History {
        let (whole, mut frames) = (scoped.database().unfiltered(), VecDeque::new());
        for &track in tracks {
            for (count, visit) in whole.walk(track, Layer::Frames).enumerate() {
                let Visit::Exit { frame } = visit else { continue };
                let frame_ref = FrameRef::frame(track, frame);
                if whole
                    .labels()
                    .attrs(whole.filtered[frame_ref].label())
                    .flags
                    .contains(Flags::REWRITES)
                {
                    frames.push_back(frame_ref);
                    frames.drain(..frames.len().saturating_sub(MAX_HISTORY));
                }
                if Some(frame_ref) == last {
                    break;
                } else if count % (1 << 15) < 2 {
                    pause().await;
                }
            }
        }
        let (mut history, mut decoder) = (History::default(), scoped.database().decoder());
        for (count, frame_ref) in (1..).zip(frames) {
            for rewrite in decoder.frame(&whole.filtered[frame_ref]).rewrites {
                let place = *history
                    .places
                    .entry(rewrite.subject.clone())
                    .or_insert(history.subjects.len());
                history.subjects.resize_with(history.places.len(), Vec::new);
                history.subjects[place].push((frame_ref, rewrite));
            }
            if count % 512 == 0 {
                pause().await;
            }
        }
        history
    }

    /// The lines of the text after a rewrite. Each is followed back through the rules whose result
    /// was the next one's input, to the rule that added it.
    async fn blame(
        &self,
        scoped: &ScopedTrace,
        frame_ref: FrameRef,
        rewrite: &Rewrite,
        decoder: &mut ArgsDecoder<'_>,
    ) -> Vec<CodeLine> {
        let (trace, filtered) = (&scoped.database().trace, &scoped.resolved.filtered);
        let (mut text, mut hash) =
            (decoder.text(&trace[frame_ref], &rewrite.after), rewrite.after.hash());
        let mut lines = Vec::from_iter(text.lines().map(|it| CodeLine::new(LineKind::Same, it)));
        // For each line of `text`: the line of the result that it became, if that has no origin yet.
        let mut becomes = Vec::from_iter((0..lines.len()).map(Some));
        let earlier = self.places.get(&rewrite.subject).map_or(&[][..], |&it| &self.subjects[it]);
        for (rule, Rewrite { before, after, .. }) in earlier.iter().rev() {
            let label = trace[*rule].label();
            let is_rule = trace.labels().attrs(label).outcome.is_some();
            let Some(before) = before.as_ref().filter(|_| is_rule && after.hash() == hash) else {
                continue;
            };
            let older = decoder.text(&trace[*rule], before);
            let origin = FrameLink {
                name: trace.labels().name(label).to_owned(),
                handle: filtered.find(*rule).map(|it| handles::handle_of(filtered, it)),
            };
            let (mut kept, mut copied) = (Vec::new(), 0);
            for [removed, added] in
                line_diff::hunks([&Vec::from_iter(older.lines()), &Vec::from_iter(text.lines())])
            {
                kept.extend(
                    becomes[copied..added.start].iter().copied().chain(removed.map(|_| None)),
                );
                becomes[added.clone()]
                    .iter()
                    .flatten()
                    .for_each(|&it| lines[it].origin = Some(origin.clone()));
                copied = added.end;
            }
            kept.extend(&becomes[copied..]);
            (becomes, text, hash) = (kept, older, before.hash());
            if becomes.iter().all(Option::is_none) {
                break;
            }
            pause().await;
        }
        lines
    }
}
