//! Finds frames by name, by argument, by any other field, or by a pasted path.

mod compile;
mod pattern;
mod syntax;

use std::sync::Arc;

use flamewalk_core::{FrameRef, Layer, Matches, NameId, ResolvedScope};
use flamewalk_protocol::{Decisions, Search, SearchResult};

pub(super) use self::compile::compile;
use self::pattern::Pattern;
use crate::{Database, convert};

/// The overview has about one column for each pixel of a wide chart.
pub(crate) const OVERVIEW_COLUMNS: usize = 1024;

pub(crate) struct SearchMatches {
    pub(crate) matches: Arc<Matches>,
    pub(crate) found: SearchResult,
    /// Indexed by name id: whether any match has that name, as it is or once normalized.
    names: Vec<bool>,
    /// The whole text of the search.
    pattern: Pattern,
}

impl SearchMatches {
    /// Tests the search against text that is not a frame's, such as a change's description.
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.pattern.is_in(text)
    }

    pub(crate) fn has_name(&self, name: NameId) -> bool {
        self.names[name.index()]
    }
}

/// Fails if the search is not valid. The message follows "the search is".
pub(crate) async fn run(
    search: &Search,
    resolved: &ResolvedScope,
    database: &Database,
) -> Result<SearchMatches, String> {
    let (trace, labels, test) =
        (&database.trace, resolved.labels(), compile(search, database).await?);
    let matches = resolved.find(&[Layer::Frames, Layer::Marks], &test).await;
    let (mut names, mut decisions) = (vec![false; labels.names().len()], Decisions::default());
    let matched_labels = || labels.iter().filter(|&it| matches.count_with_label(it) > 0);
    for label in matched_labels() {
        names[labels.name_id(label).index()] = true;
        let outcome = labels.attrs(label).outcome.map(convert::outcome);
        outcome.into_iter().for_each(|it| decisions.add(it, matches.count_with_label(label)));
    }
    let is_selective = labels
        .iter()
        .any(|it| names[labels.name_id(it).index()] && test.verdict_on(it) != Some(true));
    matched_labels().for_each(|label| names[trace.normalized_name(label).index()] = true);

    let origin = resolved.main_origin();
    let is_merged = |track: u32, layer| {
        let track = &trace.tracks()[track as usize];
        layer == Layer::Frames && track.origin() == origin && track.has_self_time()
    };
    let is_in_graph = |it: &FrameRef| {
        is_merged(it.track, it.layer) && labels.is_work(resolved.filtered[*it].label())
    };
    let found = SearchResult {
        count: matches.len() as u64,
        instants: matches.count_on(|_, layer| layer == Layer::Marks),
        decisions,
        in_graph: match matched_labels().all(|it| labels.is_work(it)) {
            true => matches.count_on(is_merged),
            false => matches.frame_refs().filter(is_in_graph).count() as u64,
        },
        columns: matches.columns(OVERVIEW_COLUMNS),
        is_selective,
    };
    let text = if search.is_regex { &search.text } else { search.text.trim() };
    let pattern = Pattern::new(text, search.is_regex).or_else(|_| Pattern::new(text, false))?;
    Ok(SearchMatches { matches: Arc::new(matches), found, names, pattern })
}
