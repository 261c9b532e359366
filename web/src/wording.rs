//! The sentences and figures that the page shows.

use std::collections::BTreeSet;

use flamewalk_protocol::{
    Column, Details, GpuFigures, GraphKind, GroupOrder, Grouping, Layout, Measure, Origin, Outcome,
    Progress, Role, TraceInfo, Track, Unit, Usage, counted, grouped, shown_name,
};

use crate::chart::arrangement::Section;
use crate::chart::viewport::Viewport;

pub(crate) const NO_CALLS: &str =
    "No frame of this name is in the range and tracks that are shown.";

pub(crate) const UNFINISHED_MARK: &str = "≥ ";

/// Prefixes a figure with `≥` if it includes frames that never ended.
pub(crate) fn marked(figure: String, unfinished: bool) -> String {
    if unfinished { format!("{UNFINISHED_MARK}{figure}") } else { figure }
}

/// `48,210 frames · 3 threads · 61.4 ms`
pub(crate) fn totals(
    TraceInfo { summary, is_preview, files, .. }: &TraceInfo,
    layout: &Layout,
    hidden: &[u32],
) -> String {
    let tracks =
        (0..).zip(&layout.tracks).filter(|(index, _)| hidden.binary_search(index).is_err());
    let (shown, all) = (tracks.map(|(_, track)| track.frames).sum::<u64>(), summary.frames.total());
    let part = if shown < all { format!("{} of ", grouped(shown)) } else { String::new() };
    let mut parts = vec![format!(
        "{part}{}{}",
        counted(all, "frame", "frames"),
        if *is_preview { " so far" } else { "" }
    )];
    parts.extend((*files > 1).then(|| counted(*files, "file", "files")));
    parts.extend((summary.threads > 1).then(|| counted(summary.threads, "thread", "threads")));
    // Two runs share an axis as long as the longer run, so use this run's own length.
    let is_one_of_two = layout.tracks.iter().any(|track| track.side.is_some());
    parts.push(summary.unit.brief(if is_one_of_two {
        summary.end - summary.start
    } else {
        layout.duration
    }));
    parts.join(" · ")
}

pub(crate) fn showing(viewport: Viewport, unit: Unit) -> String {
    format!("Showing {}", span(viewport.bounds(), unit))
}

/// `12.0 – 34.0 ms`, with digits enough to tell the two ends apart.
pub(crate) fn span((start, end): (i64, i64), unit: Unit) -> String {
    let precision = 10i64.pow(((end - start) / 100).max(1).ilog10());
    let half = if unit.is_time() { precision.min(1_000_000_000) / 2 } else { 0 };
    let [start, end] =
        [start, end].map(|ticks| unit.on_axis(ticks.saturating_add(half), end, precision));
    match start.split_once(' ') {
        Some((number, _symbol)) => format!("{number} – {end}"),
        None => format!("{} {start} – {end}", unit.symbol()),
    }
}

/// A header's name, and the summary that follows it, such as "3 tracks".
pub(crate) fn header(layout: &Layout, section: Section) -> (String, String) {
    match section {
        Section::Group(group) => {
            let tracks = layout.tracks.iter().filter(|track| track.group == group).count();
            (group_name(layout, group).to_owned(), counted(tracks as u64, "track", "tracks"))
        }
        Section::Track(track) => layout
            .tracks
            .get(track as usize)
            .map(|track| (track.name.clone(), track_summary(track)))
            .unwrap_or_default(),
    }
}

/// A track's name, prefixed with its group's name if there are several groups.
pub(crate) fn track_title(layout: &Layout, track: u32) -> String {
    match layout.tracks.get(track as usize) {
        Some(track) if layout.groups.len() > 1 => {
            format!("{} › {}", group_name(layout, track.group), track.name)
        }
        track => track.map(|track| track.name.clone()).unwrap_or_default(),
    }
}

/// A track's label in the Thread picker.
pub(crate) fn track_choice(layout: &Layout, track: u32) -> String {
    format!("{} ({})", track_title(layout, track), track_summary(&layout.tracks[track as usize]))
}

/// A column's title, and what it holds.
pub(crate) fn column(column: Column) -> (&'static str, &'static str) {
    match column {
        Column::Name => {
            ("Name", "Async spans are counted apart from thread frames of the same name")
        }
        Column::Count => ("Count", "How many frames the row has"),
        Column::Total => {
            ("Total", "Their length with all that they call. Recursion is counted once")
        }
        Column::SelfTime => ("Self", "Their length less what they call"),
        Column::Median => ("Median", "Half of the frames are no longer than this"),
        Column::P95 => ("p95", "95 in 100 of the frames are no longer than this"),
        Column::Max => ("Max", "The longest frame"),
        Column::Gpu => {
            ("GPU", "The time of the GPU work that they launched as its innermost operator")
        }
        Column::GpuTotal => {
            ("GPU total", "The time of all the GPU work that was launched under them")
        }
    }
}

pub(crate) fn outcome_title(outcome: Outcome) -> &'static str {
    ["Applied", "Declined", "No match", "Analysis"][outcome as usize]
}

pub(crate) fn grouping_title(grouping: Grouping) -> &'static str {
    ["Rule", "Pass", "File", "Function"][grouping as usize]
}

/// Like [`column`], for the Decisions view.
pub(crate) fn group_column(column: GroupOrder, grouping: Grouping) -> (&'static str, &'static str) {
    const MEANINGS: [&str; 4] = [
        "It did its work",
        "It was tried, and refused",
        "It is not meant for that input",
        "It only reports something",
    ];
    match column {
        GroupOrder::Name => (grouping_title(grouping), "From A to Z"),
        GroupOrder::Count(outcome) => (outcome_title(outcome), MEANINGS[outcome as usize]),
        GroupOrder::Wasted => {
            ("Wasted", "The time in attempts that were declined or did not match")
        }
    }
}

/// `rank` is that of the selected frame, from 0.
pub(crate) fn matches(count: u64, rank: Option<u64>) -> String {
    match rank {
        Some(rank) => format!("{} of {}", grouped(rank + 1), grouped(count)),
        None if count == 0 => "No matches".to_owned(),
        None => counted(count, "match", "matches"),
    }
}

pub(crate) fn unshown_matches(unshown: u64, all: u64, why: &str) -> String {
    let which = match (unshown, all) {
        (_, 1) => "The match is".to_owned(),
        _ if unshown == all => format!("The {} matches are", grouped(all)),
        _ => format!(
            "{} of the {} matches {}",
            grouped(unshown),
            grouped(all),
            if unshown == 1 { "is" } else { "are" }
        ),
    };
    format!("{which} not shown here, because {why}.")
}

pub(crate) fn graph_title(kind: &GraphKind, unit: Unit) -> String {
    match kind {
        GraphKind::TopDown => "Top-down: each stack once, above what it calls".to_owned(),
        GraphKind::BottomUp => {
            format!("Bottom-up: self {} by name, above its callers", unit.noun())
        }
        GraphKind::GpuTopDown => {
            "Top-down: each stack as wide as the GPU work that it launched".to_owned()
        }
        GraphKind::GpuBottomUp => "Bottom-up: GPU time by name, above what launched it".to_owned(),
        GraphKind::Differential => {
            "Each stack once, as wide as it is in both runs together".to_owned()
        }
        GraphKind::Callers(_) => "Callers: each row is called by the one below".to_owned(),
        GraphKind::Callees(_) => "Callees: each row calls the one below".to_owned(),
    }
}

/// The selection, for a screen reader.
pub(crate) fn announcement(Details { hover_info, ancestors, .. }: &Details, unit: Unit) -> String {
    let parts = [
        Some(shown_name(&hover_info.function.name).to_owned()),
        hover_info.outcome.map(|outcome| outcome.word().to_owned()),
        hover_info.unfinished.then(|| "unfinished".to_owned()),
        Some(hover_info.duration.map_or("instant".to_owned(), |ticks| unit.brief(ticks))),
        hover_info.count.is_none().then(|| format!("at {}", unit.brief(hover_info.start))),
        hover_info.calls().map(|it| counted(it, "call", "calls")),
        ancestors.last().map(|parent| {
            format!(
                "{} {}",
                if hover_info.is_towards_callers { "calls" } else { "under" },
                shown_name(&parent.name)
            )
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Whether to label a row with its origin, such as "async". The trace's usual origin gets no label.
pub(crate) fn marks_origin(origin: Origin, TraceInfo { summary, .. }: &TraceInfo) -> bool {
    origin != Origin::Sync && (origin != Origin::Sampled || summary.frames.sync > 0)
}

pub(crate) fn measure(measure: Measure) -> &'static str {
    ["Self", "Total", "Count"][measure as usize]
}

/// `run.json.gz` gives `run-timeline.png`.
pub(crate) fn file_name(trace_name: &str, ending: &str) -> String {
    let stem = trace_name.split('.').find(|part| !part.is_empty()).unwrap_or("trace");
    format!("{stem}-{ending}")
}

/// Turns an error clause into a sentence: "no such file" becomes "No such file."
pub(crate) fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    let capital = characters.next().map(|first| first.to_ascii_uppercase());
    capital.into_iter().chain(characters).chain(['.']).collect()
}

fn track_summary(track: &Track) -> String {
    let frames = |one, many| (track.frames > 0).then(|| counted(track.frames, one, many));
    let marks = (track.marks > 0).then(|| counted(track.marks, "instant", "instants"));
    let parts = match track.role {
        Role::Counter(range) if range.is_memory => {
            vec![Some(format!("peak {}", bytes(range.high as u64)))]
        }
        Role::Utilization => vec![Some("utilization".to_owned())],
        Role::Counter(range) => {
            vec![Some("counter".to_owned()), Some(format!("peak {}", brief_value(range.high)))]
        }
        Role::Async => vec![Some("async".to_owned()), frames("span", "spans"), marks],
        Role::Overflow => vec![
            Some("overflow".to_owned()),
            frames(
                "frame that partly overlaps others, so cannot nest",
                "frames that partly overlap others, so cannot nest",
            ),
        ],
        Role::Sampled => vec![Some("sampled".to_owned()), frames("frame", "frames")],
        Role::Thread | Role::Marks | Role::Merged => vec![frames("frame", "frames"), marks],
    };
    let order = track.is_summed.then(|| "left to right is not the clock".to_owned());
    parts.into_iter().chain([order]).flatten().collect::<Vec<_>>().join(" · ")
}

fn group_name(layout: &Layout, group: u32) -> &str {
    layout
        .groups
        .get(group as usize)
        .map(String::as_str)
        .filter(|name| !name.is_empty())
        .unwrap_or("Whole trace")
}

/// What follows the last `::`, or a `): ` as in `train.py(10): step`, outside any brackets. For a
/// path, or a label whose value is one, it is the file's name.
pub(crate) fn unqualified(name: &str) -> Option<&str> {
    let value = name.split_once(": ").map_or(name, |it| it.1);
    if value.starts_with(['/', '.']) && !value.contains(' ') {
        return name.rsplit_once('/').map(|it| it.1).filter(|tail| !tail.is_empty());
    }
    let (mut depth, mut tail) = (0, None);
    for (at, byte) in name.bytes().enumerate() {
        match byte {
            b'(' | b'<' | b'[' | b'{' => depth += 1,
            b')' | b'>' | b']' | b'}' => depth -= 1,
            b':' | b' '
                if depth == 0 && ["::", "): "].iter().any(|mark| name[..=at].ends_with(mark)) =>
            {
                tail = Some(&name[at + 1..]);
            }
            _ => {}
        }
    }
    tail.filter(|tail| !tail.is_empty())
}

/// A path, cut after each slash that is not escaped. The rest of a very deep one stays one piece.
pub(crate) fn path_pieces(path: &str) -> impl Iterator<Item = &str> {
    let (mut is_escaped, mut cuts_left) = (false, 200);
    path.split_inclusive(move |character| {
        let cuts = character == '/' && !is_escaped && cuts_left > 0;
        is_escaped = character == '\\' && !is_escaped;
        cuts_left -= i32::from(cuts);
        cuts
    })
}

/// The tooltip of a counter or a memory curve.
pub(crate) fn level(track: &Track, level: f64) -> String {
    match track.role {
        Role::Counter(range) if range.is_memory => {
            format!("{} bytes · click for the operator", value(level))
        }
        _ => value(level),
    }
}

/// The tooltip of a utilization track.
pub(crate) fn usage(usage: Usage) -> String {
    let parts = GpuFigures::PARTS.into_iter().zip(usage).filter(|it| it.1 > 0);
    let parts =
        Vec::from_iter(parts.map(|(name, part)| format!("{name} {}", share(part.into(), 255))));
    if parts.is_empty() { "idle · click for the cause".to_owned() } else { parts.join(" · ") }
}

/// Formats a counter's value, which has no known unit.
fn value(value: f64) -> String {
    let size = value.abs();
    if size >= 1e15 || (size < 1e-4 && size > 0.0) {
        format!("{value:e}")
    } else if value.fract() == 0.0 {
        format!("{}{}", if value < 0.0 { "-" } else { "" }, grouped(size as u64))
    } else {
        value.to_string()
    }
}

/// As [`value`], to four significant digits unless it is whole.
fn brief_value(exact: f64) -> String {
    let scientific = format!("{exact:.3e}");
    let trimmed = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    let (digits, power) = scientific.split_once('e').unwrap_or_default();
    match power.parse::<i32>() {
        _ if exact.fract() == 0.0 => value(exact),
        Ok(power @ -4..3) => trimmed(&format!("{exact:.*}", (3 - power) as usize)),
        Ok(3..) => value(exact.round()),
        _ => format!("{}e{power}", trimmed(digits)),
    }
}

pub(crate) fn progress(Progress { done, total, seconds_left }: Progress) -> String {
    let left = match seconds_left {
        Some(seconds @ ..100) => format!(" · {seconds} s left"),
        Some(seconds) => format!(" · {} min left", seconds.div_ceil(60)),
        None => String::new(),
    };
    match total {
        Some(total) if done >= total && total > 0 => "Building the timeline".to_owned(),
        Some(total) => format!("{} of {}{left}", bytes(done), bytes(total)),
        None if done == 0 => "Waiting for data".to_owned(),
        None => format!("{} so far", bytes(done)),
    }
}

pub(crate) fn bytes(count: u64) -> String {
    match count as f64 {
        bytes @ 1e9.. => format!("{:.2} GB", bytes / 1e9),
        bytes @ 1e6.. => format!("{:.0} MB", bytes / 1e6),
        bytes @ 1e3.. => format!("{:.0} kB", bytes / 1e3),
        _ => counted(count, "byte", "bytes"),
    }
}

/// `13%`, without rounding a part to nothing or to the whole.
pub(crate) fn share(part: i64, whole: i64) -> String {
    match part as f64 / whole as f64 * 100.0 {
        _ if part == whole => "100%".to_owned(),
        ..1.0 if part > 0 => "<1%".to_owned(),
        percent => format!("{:.0}%", percent.min(99.0)),
    }
}

/// The round lengths that the shortest-frame filter offers for a trace this long.
pub(crate) fn shortest_frame_choices(duration: i64, chosen: i64, unit: Unit) -> Vec<(i64, String)> {
    let powers = (1..=18).map(|power| 10i64.pow(power));
    let few_steps = [2, 5].into_iter().filter(|_| !unit.is_time());
    let round = few_steps.chain(powers).take_while(|&length| length <= duration);
    // A link may choose any length.
    let lengths: BTreeSet<i64> = round.chain([0, chosen]).collect();
    let label = |length| if length == 0 { "any".to_owned() } else { unit.brief(length) };
    lengths.into_iter().map(|length| (length, label(length))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_has_four_digits_unless_it_is_whole() {
        assert_eq!(
            [123456.0, 12345.6, 99.9996, 0.1 + 0.2, -0.00123456, 1.20004e-9].map(brief_value),
            ["123,456", "12,346", "100", "0.3", "-0.001235", "1.2e-9"]
        );
    }

    #[test]
    fn a_count_is_never_shown_as_a_time() {
        let viewport = Viewport::whole(64_000_000).at_shares(0.1875, 0.53125);
        assert_eq!(showing(viewport, Unit::Nanoseconds), "Showing 12.0 – 34.0 ms");
        assert_eq!(showing(viewport, Unit::Steps), "Showing steps 12,000,000 – 34,000,000");
        let labels = |unit| {
            shortest_frame_choices(150, 0, unit)
                .into_iter()
                .map(|(_, label)| label)
                .collect::<Vec<_>>()
        };
        assert_eq!(labels(Unit::Steps), ["any", "2 steps", "5 steps", "10 steps", "100 steps"]);
        assert_eq!(labels(Unit::Nanoseconds), ["any", "10 ns", "100 ns"]);
    }

    #[test]
    fn a_path_wraps_between_frames_only() {
        assert_eq!(path_pieces(r"a\/b/c\\/d[1]").collect::<Vec<_>>(), [r"a\/b/", r"c\\/", "d[1]"]);
    }

    #[test]
    fn figures_do_not_mislead_at_their_extremes() {
        assert_eq!(
            [0, 1, 130, 999, 1000].map(|part| share(part, 1000)),
            ["0%", "<1%", "13%", "99%", "100%"]
        );
        assert_eq!([-1234.0, 2.5, 9e307, 0.0].map(value), ["-1,234", "2.5", "9e307", "0"]);
    }
}
