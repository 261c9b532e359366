//! Finds frames by name or argument, ignoring case, or by a pasted path or scope path.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flamewalk_core::coop::pause;
use flamewalk_core::{Addresses, Frame, Layer, Matches, NameId, ResolvedScope, Trace};
use flamewalk_formats::{ArgsDecoder, Format};
use flamewalk_protocol::{Search, SearchResult};
use regex_lite::{Regex, RegexBuilder};
use serde_json::{Map, Value};

/// The overview has about one column for each pixel of a wide chart.
pub(crate) const OVERVIEW_COLUMNS: usize = 1024;

/// How many names or events are searched between two pauses.
const TEXTS_AT_ONCE: usize = 1 << 10;
const MATCHES_AT_ONCE: usize = 1 << 16;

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
    formats: &[&'static Format],
) -> Result<SearchMatches, String> {
    let (trace, labels) = (resolved.filtered.trace(), resolved.labels());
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
    let wanted = Arguments { keyed, anywhere: search.in_arguments.then_some(&pattern) };
    let by_event = wanted.events(trace, formats).await;

    let addressed = addressed(search.text.trim(), resolved).await;
    let names: Vec<_> = by_name.iter().map(|_| AtomicBool::new(false)).collect();
    let test = |frame: &Frame| {
        let name = labels.name_id(frame.label()).index();
        let is_match = by_name[name]
            || !addressed.is_empty()
                && frame.events().any(|event| addressed.contains(&event.index()))
            || by_event.as_ref().is_some_and(|it| frame.events().any(|event| it[event.index()]));
        if is_match && !names[name].load(Relaxed) {
            names[name].store(true, Relaxed);
        }
        is_match
    };
    let matches = resolved.find(&[Layer::Frames, Layer::Marks], test).await;
    let names: Vec<bool> = names.into_iter().map(AtomicBool::into_inner).collect();
    let is_selective =
        names.iter().zip(&by_name).any(|(&has_match, &by_name)| has_match && !by_name);
    let columns = columns(resolved, &matches).await;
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
    Regex(Regex),
}

impl Pattern {
    fn new(text: &str, is_regex: bool) -> Result<Pattern, String> {
        if !is_regex {
            return Ok(Pattern::Text(text.trim().to_lowercase()));
        }
        let regex = RegexBuilder::new(text).case_insensitive(true).build();
        regex.map(Pattern::Regex).map_err(|error| format!("not a regular expression: {error}"))
    }

    fn is_in(&self, text: &str) -> bool {
        match self {
            Pattern::Text(pattern) => text.to_lowercase().contains(pattern),
            Pattern::Regex(regex) => regex.is_match(text),
        }
    }

    /// Matches an argument's value. Numbers must be equal, so that 42 does not find 420.
    fn is_in_value(&self, value: &str) -> bool {
        match (self, number(value)) {
            (Pattern::Text(pattern), Some(value)) if let Some(sought) = number(pattern) => {
                sought == value
            }
            _ => self.is_in(value),
        }
    }

    /// A substring that every matching value contains, for skipping events without decoding them.
    fn word(&self) -> &str {
        match self {
            Pattern::Text(pattern) => number(pattern).unwrap_or(pattern),
            Pattern::Regex(_) => "",
        }
    }
}

/// If `text` is a decimal number, returns it without trailing zeros: `1.50` becomes `1.5`.
fn number(text: &str) -> Option<&str> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_number =
        !whole.is_empty() && whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit());
    is_number.then(|| {
        if whole == digits { text } else { text.trim_end_matches('0').trim_end_matches('.') }
    })
}

/// The patterns to find in arguments: under a given key at any depth, or under any key.
struct Arguments<'a> {
    /// Keys are in lower case.
    keyed: Vec<(String, Pattern)>,
    anywhere: Option<&'a Pattern>,
}

impl Arguments<'_> {
    /// Whether each event's arguments match. Going in file order decompresses each block once.
    async fn events(&self, trace: &Trace, formats: &[&'static Format]) -> Option<Vec<bool>> {
        if self.keyed.is_empty() && self.anywhere.is_none() {
            return None;
        }
        let mut decoder = ArgsDecoder::new(trace, formats);
        let mut found = Vec::with_capacity(trace.event_count() as usize);
        for (number, source) in trace.sources().iter().enumerate() {
            for event in source.events() {
                let args =
                    decoder.args_if((number, event), |may_mention| self.may_be_in(may_mention));
                found.push(args.is_some_and(|args| self.are_in(&args)));
                if found.len() % TEXTS_AT_ONCE == 0 {
                    pause().await;
                }
            }
        }
        Some(found)
    }

    fn may_be_in(&self, may_mention: impl Fn(&str) -> bool) -> bool {
        self.keyed.iter().any(|(key, value)| may_mention(value.word()) && may_mention(key))
            || self.anywhere.is_some_and(|it| may_mention(it.word()))
    }

    fn are_in(&self, args: &Map<String, Value>) -> bool {
        // A bit mask of the entries of `keyed` that have this key.
        let bits = |key: &str| {
            let is_key = |sought: &str| {
                sought.eq_ignore_ascii_case(key) || !key.is_ascii() && sought == key.to_lowercase()
            };
            self.keyed
                .iter()
                .rev()
                .fold(0_u8, |bits, (sought, _)| bits << 1 | u8::from(is_key(sought)))
        };
        let mut pending: Vec<(u8, &Value)> =
            args.iter().map(|(key, value)| (bits(key), value)).collect();
        while let Some((under, value)) = pending.pop() {
            let keyed = self.keyed.iter().enumerate().filter(|(bit, _)| under >> bit & 1 == 1);
            let patterns = keyed.map(|(_, (_, pattern))| pattern).chain(self.anywhere);
            let has = |text: &str| patterns.clone().any(|it| it.is_in_value(text));
            match value {
                Value::Array(items) => pending.extend(items.iter().map(|item| (under, item))),
                Value::Object(fields) => {
                    pending.extend(fields.iter().map(|(key, value)| (under | bits(key), value)))
                }
                Value::String(text) if has(text) => return true,
                Value::Number(number) if has(number.as_str()) => return true,
                Value::Bool(_) | Value::Null if has(&value.to_string()) => return true,
                _ => {}
            }
        }
        false
    }
}

/// Which columns of the overview a match reaches into.
async fn columns(resolved: &ResolvedScope, matches: &Matches) -> Vec<bool> {
    let extent = resolved.filtered.extent();
    let scale = OVERVIEW_COLUMNS as f64 / extent.duration().max(1) as f64;
    let column = |time| (((time - extent.start) as f64 * scale) as usize).min(OVERVIEW_COLUMNS - 1);
    // For each column, the exclusive end column of the longest match that starts there.
    let mut reaches = vec![0; OVERVIEW_COLUMNS];
    for (count, frame_ref) in (1..).zip(matches.frame_refs()) {
        let window = resolved.filtered[frame_ref].window();
        let reach = &mut reaches[column(window.start)];
        *reach = (column(window.end) + 1).max(*reach);
        if count % MATCHES_AT_ONCE == 0 {
            pause().await;
        }
    }
    let mut furthest = 0;
    let is_reached = |(column, reach): (usize, usize)| {
        furthest = furthest.max(reach);
        column < furthest
    };
    reaches.into_iter().enumerate().map(is_reached).collect()
}
