//! Finds frames by name or argument, ignoring case, or by a pasted path or scope path.

use std::collections::HashSet;
use std::sync::Arc;

use flamewalk_core::coop::pause;
use flamewalk_core::{Addresses, FrameTest, Layer, Matches, NameId, ResolvedScope, same_bytes};
use flamewalk_formats::{ArgKey, any_scalar};
use flamewalk_protocol::{Search, SearchResult};
use regex_lite::{Regex, RegexBuilder};

use crate::Database;

/// The overview has about one column for each pixel of a wide chart.
pub(crate) const OVERVIEW_COLUMNS: usize = 1024;

/// How many names or events are searched between two pauses.
const TEXTS_AT_ONCE: usize = 1 << 10;

pub(crate) struct SearchMatches {
    pub(crate) matches: Arc<Matches>,
    pub(crate) found: SearchResult,
    /// Indexed by name id: whether any match has that name.
    names: Vec<bool>,
    pattern: Pattern,
}

impl SearchMatches {
    /// Tests the pattern against text that is not a frame's, such as a change's description.
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.pattern.is_in(text)
    }

    pub(crate) fn has_name(&self, name: NameId) -> bool {
        self.names[name.index()]
    }
}

/// Fails if the search is an invalid regular expression.
pub(crate) async fn run(
    search: &Search,
    resolved: &ResolvedScope,
    database: &Database,
) -> Result<SearchMatches, String> {
    let labels = resolved.labels();
    let keyed = splits(&search.text).filter_map(|(key, value)| {
        Some((key.to_lowercase(), Pattern::new(value, search.is_regex).ok()?))
    });
    let keyed: Vec<_> = keyed.collect();
    let pattern = match Pattern::new(&search.text, search.is_regex) {
        // In `key:value`, only the value has to be a valid regular expression.
        Err(_) if !keyed.is_empty() => Pattern::new(&search.text, false)?,
        whole => whole?,
    };
    let mut by_name = Vec::new();
    for name in labels.names() {
        by_name.push(pattern.is_in(labels.text(name)));
        if by_name.len() % TEXTS_AT_ONCE == 0 {
            pause().await;
        }
    }
    let mut tests = vec![
        FrameTest::Label(labels.iter().map(|it| by_name[labels.name_id(it).index()]).collect()),
        FrameTest::Event(addressed(search.text.trim(), resolved).await),
    ];
    for (key, pattern) in keyed {
        tests.push(under_key(key, &pattern, database).await);
    }
    if search.in_arguments {
        tests.push(under_any_key(&pattern, database).await);
    }
    let matches = resolved.find(&[Layer::Frames, Layer::Marks], &FrameTest::Any(tests)).await;
    let mut names = vec![false; by_name.len()];
    labels.iter().for_each(|it| names[labels.name_id(it).index()] |= matches.has_label(it));
    let is_selective =
        names.iter().zip(&by_name).any(|(&has_match, &by_name)| has_match && !by_name);
    let columns = matches.columns(OVERVIEW_COLUMNS);
    let found = SearchResult { count: matches.len() as u64, columns, is_selective };
    Ok(SearchMatches { matches: Arc::new(matches), found, names, pattern })
}

/// The events of the frames that `text` names, as a path or as a scope path.
async fn addressed(text: &str, resolved: &ResolvedScope) -> HashSet<usize> {
    let mut events = HashSet::new();
    // Skip text with no separator: the search by name already finds those frames.
    for (_, track) in resolved.tracks().filter(|_| text.contains(['.', '/', '[', ':'])) {
        let addresses = Addresses::new(&track.frames, resolved.labels());
        let frames = addresses.find_scope_path(text).into_iter().chain(addresses.find(text));
        events.extend(frames.flat_map(|id| track.frames[id].events()).map(|event| event.index()));
        pause().await;
    }
    events
}

/// Each way to split the text as `key:value`. A key may contain `:`, but `::` is never split.
fn splits(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const MOST: usize = 4;
    let parts = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
    let parts = parts.filter(|(key, value)| !key.ends_with(':') && !value.starts_with(':'));
    parts
        .map(|(key, value)| (key.trim(), value.trim()))
        .filter(|(key, _)| !key.is_empty())
        .take(MOST)
}

enum Pattern {
    /// In lower case.
    Text(String),
    /// The text, and its [`number`].
    Number(String, String),
    Regex(Regex),
}

impl Pattern {
    fn new(text: &str, is_regex: bool) -> Result<Pattern, String> {
        if !is_regex {
            let text = text.trim().to_lowercase();
            let number =
                number(&text).map(|number| Pattern::Number(text.clone(), number.to_owned()));
            return Ok(number.unwrap_or(Pattern::Text(text)));
        }
        let regex = RegexBuilder::new(text).case_insensitive(true).build();
        regex.map(Pattern::Regex).map_err(|error| format!("not a regular expression: {error}"))
    }

    fn is_in(&self, text: &str) -> bool {
        match self {
            Pattern::Text(pattern) if text.is_ascii() && !pattern.is_empty() => text
                .as_bytes()
                .windows(pattern.len())
                .any(|it| it.eq_ignore_ascii_case(pattern.as_bytes())),
            Pattern::Text(pattern) => text.to_lowercase().contains(pattern),
            Pattern::Number(pattern, _) => text.contains(pattern),
            Pattern::Regex(regex) => regex.is_match(text),
        }
    }

    /// Matches an argument's value. Numbers must be equal, so that 42 does not find 420.
    fn is_in_value(&self, value: &str) -> bool {
        match self {
            Pattern::Number(_, sought) if let Some(value) = number(value) => {
                same_bytes(sought.as_bytes(), value.as_bytes())
            }
            _ => self.is_in(value),
        }
    }
}

/// If `text` is a decimal number, returns it without trailing zeros: `1.50` becomes `1.5`.
fn number(text: &str) -> Option<&str> {
    if !text.is_empty() && text.as_bytes().iter().all(u8::is_ascii_digit) {
        return Some(text);
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_number =
        !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit());
    is_number.then(|| {
        if whole == digits { text } else { text.trim_end_matches('0').trim_end_matches('.') }
    })
}

/// `key` is in lower case, and may be at any depth.
async fn under_key(key: String, pattern: &Pattern, database: &Database) -> FrameTest {
    let (column, mut verdicts) = (database.column(&ArgKey::Nested(key)).await, Vec::new());
    for values in column.texts() {
        verdicts.push(any_scalar(values.as_bytes(), &mut |it| pattern.is_in_value(it)));
        if verdicts.len() % TEXTS_AT_ONCE == 0 {
            pause().await;
        }
    }
    FrameTest::Text(column, verdicts)
}

/// Few events have the same values under all their keys, so this column holds only the verdicts.
async fn under_any_key(pattern: &Pattern, database: &Database) -> FrameTest {
    let column = database.new_column(|decoder, event, text| {
        decoder.values(event, &ArgKey::Any, text);
        let is_match = any_scalar(text, &mut |it| pattern.is_in_value(it));
        text.clear();
        text.extend(is_match.then_some(b'1'));
    });
    FrameTest::Text(Arc::new(column.await), vec![false, true])
}
