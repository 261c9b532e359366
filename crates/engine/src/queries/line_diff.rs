//! The differences between two texts, line by line.

use std::ops::Range;

use flamewalk_protocol::{CodeLine, LineKind, counted};
use imara_diff::{Algorithm, Diff, InternedInput};

/// In a text of more lines, only this many around each change are shown.
const SHORT_TEXT: usize = 60;
const CONTEXT: usize = 3;

/// The lines that were removed, and those that took their place.
pub(super) type Hunk = [Range<usize>; 2];

/// A node that is put into a tree indents all the lines under it, so indents count only if nothing
/// else has changed.
pub(super) fn hunks(sides: [&[&str]; 2]) -> Vec<Hunk> {
    let compare = |part: fn(&str) -> &str| {
        let mut input = InternedInput::default();
        input.update_before(sides[0].iter().map(|it| part(it)));
        input.update_after(sides[1].iter().map(|it| part(it)));
        let diff = Diff::compute(Algorithm::Histogram, &input);
        Vec::from_iter(
            diff.hunks()
                .map(|it| [it.before, it.after].map(|it| it.start as usize..it.end as usize)),
        )
    };
    Some(compare(str::trim_start)).filter(|it| !it.is_empty()).unwrap_or_else(|| compare(|it| it))
}

pub(super) fn lines(before: &str, after: &str) -> Vec<CodeLine> {
    let (before, after) = (Vec::from_iter(before.lines()), Vec::from_iter(after.lines()));
    let (mut lines, mut copied) = (Vec::new(), 0);
    let add_same = |range: Range<usize>, lines: &mut Vec<CodeLine>| {
        let (head, tail) = (
            CONTEXT * usize::from(range.start > 0 || !lines.is_empty()),
            CONTEXT * usize::from(range.end < after.len()),
        );
        let same =
            |range: Range<usize>| after[range].iter().map(|&it| CodeLine::new(LineKind::Same, it));
        if after.len() <= SHORT_TEXT || range.len() <= head + tail + 1 {
            return lines.extend(same(range));
        }
        let gap = counted((range.len() - head - tail) as u64, "unchanged line", "unchanged lines");
        lines.extend(
            same(range.start..range.start + head).chain([CodeLine::new(LineKind::Gap, gap)]),
        );
        lines.extend(same(range.end - tail..range.end));
    };
    for [removed, added] in hunks([&before, &after]) {
        add_same(copied..added.start, &mut lines);
        copied = added.end;
        let (removed, added) = (&before[removed], &after[added]);
        for (kind, own, other) in
            [(LineKind::Removed, removed, added), (LineKind::Added, added, removed)]
        {
            lines.extend(own.iter().enumerate().map(|(at, &text)| CodeLine {
                changed:
                    (own.len() == other.len()).then(|| changed_part(text, other[at])).flatten(),
                ..CodeLine::new(kind, text)
            }));
        }
    }
    add_same(copied..after.len(), &mut lines);
    lines
}

/// What is left of a line without the start and the end that it shares with another. `None` if they
/// have little in common.
fn changed_part(line: &str, other: &str) -> Option<Range<usize>> {
    let (own, other) = (line.trim_start(), other.trim_start());
    let length = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
    let start: usize = own.chars().zip(other.chars()).map_while(length).sum();
    let end: usize =
        own[start..].chars().rev().zip(other[start..].chars().rev()).map_while(length).sum();
    (4 * (start + end) >= own.len().min(other.len()))
        .then(|| line.len() - own.len() + start..line.len() - end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_without_its_added_or_removed_lines_is_one_of_the_texts() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let [before, after] = [(); 2].map(|()| {
                (0..rng.u8(..9))
                    .map(|_| rng.choice(["a\n", "aé\n", "bé\n", "\n"]).unwrap())
                    .collect::<String>()
            });
            let lines = lines(&before, &after);
            let without = |kind| {
                lines
                    .iter()
                    .filter(|it| it.kind != kind)
                    .map(|it| it.text.clone() + "\n")
                    .collect::<String>()
            };
            assert_eq!((without(LineKind::Added), without(LineKind::Removed)), (before, after));
            assert!(
                lines
                    .iter()
                    .all(|it| it.changed.clone().is_none_or(|range| it.text.get(range).is_some()))
            );
        }
    }

    #[test]
    fn a_long_text_shows_only_the_lines_around_a_change() {
        let text = |middle| {
            (0..100)
                .map(|at| if at == 50 { format!("{middle}\n") } else { format!("{at}\n") })
                .collect::<String>()
        };
        let shown = Vec::from_iter(lines(&text("x"), &text("y")).into_iter().map(|it| it.text));
        assert_eq!(shown.join(","), "47 unchanged lines,47,48,49,x,y,51,52,53,46 unchanged lines");
    }
}
