//! The words in `cat` and `args` that mark an event as an optimizer's or executor's work.

use flamewalk_core::{Flags, Kind, Outcome, Resolution, Unit};

/// An async event can name its track: its `scope` is then this prefix followed by the track's id.
pub(crate) const TRACK_SCOPE: &str = "flamewalk:";

const KINDS: [(&str, Kind); 5] = [
    ("optimize", Kind::Optimize),
    ("rule", Kind::Rule),
    ("execute", Kind::Execute),
    ("kernel", Kind::Kernel),
    ("builder", Kind::Builder),
];

const OUTCOMES: [(&str, Outcome); 4] = [
    ("applied", Outcome::Applied),
    ("declined", Outcome::Declined),
    ("no-match", Outcome::NoMatch),
    ("analysis", Outcome::Analysis),
];

const RESOLUTIONS: [(&str, Resolution); 2] =
    [("with-attempts", Resolution::WithAttempts), ("executed-only", Resolution::ExecutedOnly)];

const UNITS: [(&str, Unit); 6] = [
    ("ns", Unit::Nanoseconds),
    ("steps", Unit::Steps),
    ("samples", Unit::Samples),
    ("bytes", Unit::Bytes),
    ("cost", Unit::Cost),
    ("events", Unit::Events),
];

pub(crate) fn unit(word: &[u8]) -> Option<Unit> {
    meaning(&UNITS, word)
}

pub(crate) fn unit_word(unit: Unit) -> &'static str {
    word(&UNITS, unit)
}

/// `cat` is a comma-separated list. The first category that names a kind is used.
#[inline]
pub(crate) fn kind(categories: &[u8]) -> Kind {
    categories
        .split(|&byte| byte == b',')
        .find_map(|word| meaning(&KINDS, word))
        .unwrap_or(Kind::Other)
}

/// Updates a frame's outcome or flags from one of its arguments. `value` has no quotes.
#[inline(always)]
pub(crate) fn interpret_arg(
    key: &[u8],
    value: &[u8],
    decided: &mut Option<Outcome>,
    flags: &mut Flags,
) {
    match (key, value) {
        (b"outcome", word) => *decided = outcome(word),
        (b"changed", b"false") => *flags |= Flags::UNCHANGED,
        (b"bookkeeping", b"true") => *flags |= Flags::BOOKKEEPING,
        (b"is_work", b"false") => *flags |= Flags::NOT_WORK,
        (b"input" | b"output", _) => *flags |= Flags::CAPTIONED,
        (b"after", _) => *flags |= Flags::REWRITES,
        _ => {}
    }
}

pub(crate) fn outcome(word: &[u8]) -> Option<Outcome> {
    meaning(&OUTCOMES, word)
}

pub(crate) fn resolution(word: &[u8]) -> Option<Resolution> {
    meaning(&RESOLUTIONS, word)
}

pub(crate) fn resolution_word(resolution: Resolution) -> &'static str {
    word(&RESOLUTIONS, resolution)
}

/// Empty for [`Kind::Other`].
pub(crate) fn kind_word(kind: Kind) -> &'static str {
    word(&KINDS, kind)
}

pub(crate) fn outcome_word(outcome: Outcome) -> &'static str {
    word(&OUTCOMES, outcome)
}

#[inline(always)]
fn meaning<T: Copy>(table: &[(&str, T)], word: &[u8]) -> Option<T> {
    table.iter().find(|(known, _)| known.as_bytes() == word).map(|&(_, meaning)| meaning)
}

fn word<T: PartialEq>(table: &[(&'static str, T)], meaning: T) -> &'static str {
    table.iter().find(|(_, known)| *known == meaning).map_or("", |&(word, _)| word)
}
