//! The weight of the samples at each line of the source code.

use flamewalk_core::{LineShares, TraceBuilder};
use foldhash::HashMap;

use super::{Function, Stacks};

#[derive(Default)]
pub(crate) struct LineWeights {
    of_line: HashMap<(Function, u32), f64>,
    total: f64,
}

impl LineWeights {
    /// `place` is the innermost function of the samples and its line, if the profile gives that.
    pub(crate) fn add(&mut self, place: Option<(Function, i64)>, weight: f64) {
        self.total += weight;
        if let Some((function, Ok(line @ 1..))) = place.map(|it| (it.0, u32::try_from(it.1))) {
            *self.of_line.entry((function, line)).or_default() += weight;
        }
    }

    pub(crate) fn finish(self, stacks: &Stacks, out: &mut TraceBuilder) {
        let files: HashMap<usize, &str> =
            stacks.files.iter().map(|(name, &index)| (index, &**name)).collect();
        let file_of: HashMap<Function, &str> = stacks
            .function_ids
            .iter()
            .filter_map(|(key, &it)| Some((it, *files.get(&key.1?)?)))
            .collect();
        let mut shares = LineShares::new();
        for ((function, line), weight) in self.of_line.into_iter().filter(|it| it.1 > 0.0) {
            if let Some(&file) = file_of.get(&function) {
                *shares.entry(file.to_owned()).or_default().entry(line).or_default() +=
                    weight / self.total;
            }
        }
        out.set_line_shares(shares);
    }
}
