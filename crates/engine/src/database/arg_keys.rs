//! The keys that a trace's arguments have.

use std::collections::{BTreeMap, BTreeSet};

use flamewalk_core::coop::{join_all, pause};
use flamewalk_core::{CompactSort, EventId};
use flamewalk_formats::{ArgMember, ArgsDecoder};
use flamewalk_protocol::ArgumentKey;

use super::{Database, arg_text};

/// An object that is keyed by ids can have any number of keys. These limits are for each depth, so
/// that such an object does not crowd out the keys above it.
const MAX_KEYS: usize = 500;
const MAX_DEPTH: usize = 3;
const MAX_KEYS_WITH_SPACES: usize = 10_000;

#[derive(Default)]
pub(crate) struct ArgKeys {
    /// Indexed by the number of dots: each path, and whether any value there is a number.
    paths: [BTreeMap<Vec<u8>, bool>; MAX_DEPTH],
    /// The keys, at any depth, that have a space in them. They are in lower case.
    pub(crate) with_spaces: BTreeSet<String>,
}

impl ArgKeys {
    fn add_event(&mut self, decoder: &mut ArgsDecoder, event: (usize, EventId)) {
        decoder.members(event, &mut |ArgMember { key, path, value }| {
            if key.contains(&b' ') && self.with_spaces.len() < MAX_KEYS_WITH_SPACES {
                self.with_spaces.insert(String::from_utf8_lossy(key).to_lowercase());
            }
            if let Some((path, value)) = path.zip(value) {
                let dots = path[..path.len() - key.len()].iter().filter(|&&it| it == b'.').count();
                let is_numeric = || {
                    matches!(value, [b'0'..=b'9' | b'-', ..])
                        && str::from_utf8(value).ok().and_then(arg_text::number).is_some()
                };
                self.add_path(dots, path, is_numeric);
            }
        });
    }

    #[inline]
    fn add_path(&mut self, depth: usize, path: &[u8], is_numeric: impl Fn() -> bool) {
        let Some(paths) = self.paths.get_mut(depth) else { return };
        if let Some(known) = paths.get_mut(path) {
            *known = *known || is_numeric();
        } else if paths.len() < MAX_KEYS {
            paths.insert(path.to_owned(), is_numeric());
        }
    }

    /// In alphabetical order.
    pub(crate) fn list(&self) -> Vec<ArgumentKey> {
        let key = |(path, &is_numeric): (&Vec<u8>, _)| ArgumentKey {
            key: String::from_utf8_lossy(path).into_owned(),
            is_numeric,
        };
        let mut keys = Vec::from_iter(self.paths.iter().flatten().map(key));
        keys.sort_compactly_by_key(|it| it.key.to_lowercase());
        keys
    }
}

impl Database {
    /// The keys of a few events from all over the trace.
    pub(super) fn sampled_keys(&self) -> ArgKeys {
        const RUNS: usize = 8;
        const EVENTS_OF_A_RUN: usize = 256;
        let (mut keys, mut decoder) = (ArgKeys::default(), self.decoder());
        let runs = Vec::from_iter(self.trace.event_parts().into_iter().flatten());
        let stride = runs.len().div_ceil(RUNS).max(1);
        for (source, events) in runs.into_iter().step_by(stride) {
            let stride = events.len().div_ceil(EVENTS_OF_A_RUN).max(1);
            events.step_by(stride).for_each(|event| keys.add_event(&mut decoder, (source, event)));
        }
        keys
    }

    /// The first call takes a pass over all the arguments.
    pub(crate) async fn all_keys(&self) -> &ArgKeys {
        if let Some(known) = self.all_keys.get() {
            return known;
        }
        let of_part = |runs: Vec<(usize, _)>| async {
            let (mut keys, mut decoder) = (ArgKeys::default(), self.decoder());
            for (source, events) in runs {
                Iterator::for_each(events, |event| keys.add_event(&mut decoder, (source, event)));
                pause().await;
            }
            keys
        };
        let mut all = ArgKeys::default();
        for part in join_all(self.trace.event_parts().into_iter().map(of_part)).await {
            all.with_spaces.extend(part.with_spaces);
            for (depth, paths) in part.paths.into_iter().enumerate() {
                paths
                    .into_iter()
                    .for_each(|(path, is_numeric)| all.add_path(depth, &path, || is_numeric));
            }
        }
        self.all_keys.get_or_init(|| all)
    }
}
