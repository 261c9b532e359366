//! Which files of a trace make up each of several repeated runs.

use std::collections::{BTreeSet, HashMap};

use flamewalk_protocol::MIN_RUNS;

use super::Database;

impl Database {
    /// The name and the tracks of each run among these tracks. A run is a file or a folder right
    /// inside the folder that holds them all.
    pub(crate) fn repeats(&self, tracks: impl Iterator<Item = u32>) -> Vec<(String, Vec<u32>)> {
        let parts = |track: u32| {
            let source = &self.trace.sources()[self.trace.tracks()[track as usize].source];
            (track, Vec::from_iter(source.name.split(['/', '\\'])))
        };
        let paths = Vec::from_iter(tracks.map(parts));
        let is_shared =
            |&at: &usize| paths.iter().all(|it| it.1.len() > at + 1 && it.1[at] == paths[0].1[at]);
        let depth = (0..paths.first().map_or(0, |it| it.1.len())).take_while(is_shared).count();
        let (mut runs, mut places) = (Vec::<(String, Vec<u32>)>::new(), HashMap::new());
        for (track, path) in &paths {
            // Two files may have one name, so a file is known by its place.
            let file =
                (path.len() == depth + 1).then(|| self.trace.tracks()[*track as usize].source);
            let place = *places.entry((path[depth], file)).or_insert(runs.len());
            runs.extend((place == runs.len()).then(|| (path[depth].to_owned(), Vec::new())));
            runs[place].1.push(*track);
        }
        runs
    }

    /// What is missing from the runs, in words. A file with no tracks would vanish from them.
    pub(crate) fn data_lost_from_repeats(&self) -> Vec<String> {
        let used = BTreeSet::from_iter(self.trace.tracks().iter().map(|it| it.source));
        let empty = self.trace.sources().iter().zip(&self.formats).enumerate().filter(
            |(at, (source, format))| {
                !used.contains(at)
                    && !source.is_embedded
                    && format.find_anchors.is_none()
                    && !source.name.is_empty()
            },
        );
        self.data_loss()
            .into_iter()
            .chain(empty.map(|(_, (it, _))| format!("{} holds no frames", it.name)))
            .collect()
    }

    pub(super) fn may_be_repeats(&self) -> bool {
        let numbers = Vec::from_iter(self.gpu().ranks.iter().filter_map(|it| it.number));
        let are_ranks = numbers.len() > 1 && BTreeSet::from_iter(&numbers).len() == numbers.len();
        let sources = self.trace.sources();
        sources.len() >= MIN_RUNS
            && self.unit().varies_between_runs()
            && !are_ranks
            && !sources.iter().any(|it| it.is_embedded)
    }
}
