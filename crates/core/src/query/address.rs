//! Text addresses of frames, which stay the same across reloads, filters and labels.

use std::fmt::Write;

use foldhash::HashMap;

use crate::model::forest::{Forest, FrameId};
use crate::model::label::{Flags, Labels, NameId};
use crate::model::time::Time;
use crate::model::trace::Trace;
use crate::transform::normalized_names::NameSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address<'a> {
    /// `scan[3]/optimize/loop[1]`: `[n]` counts earlier siblings of that name, and 0 is left out.
    /// `/`, `[` and `\` in a name take a backslash. Unique within its track.
    pub path: &'a str,
    /// `scan[2].optimize[1].loop`, in MegEngine's notation: `[n]` counts the children that this
    /// ancestor has finished, whatever their names. Nothing is escaped, and the path need not be
    /// unique.
    pub scope_path: &'a str,
}

impl Trace {
    /// The instant that a link means by a name and a time. `marks` is of one track.
    pub fn find_instant(&self, marks: &Forest, name: &str, time: Time) -> Option<FrameId> {
        let later = std::iter::successors(marks.root_from(time, 0), |&it| marks.next_in_row(it, 0));
        let names = NameSet::like(self, name);
        later
            .take_while(|&mark| marks[mark].start == time)
            .find(|&mark| names.covers(self.labels(), marks[mark].label))
    }
}

/// Computes addresses. It caches sibling counts, so a whole walk counts each sibling only once.
pub struct Addresses<'a> {
    forest: &'a Forest,
    labels: &'a Labels,
    /// The roots of all lanes in time order. Empty if there is only one lane, which is already
    /// sorted.
    merged_roots: Vec<FrameId>,
    /// The last frame asked for, and its ancestors, outermost first.
    levels: Vec<Level>,
    path: String,
    scope_path: String,
}

struct Level {
    frame: FrameId,
    counts: SiblingCounts,
    path_len: usize,
    scope_path_len: usize,
}

/// How often each name occurs among the first `counted` siblings.
#[derive(Default)]
struct SiblingCounts {
    counted: usize,
    /// How many of those siblings are not [`Flags::UNSCOPED`].
    scopes: usize,
    names: HashMap<NameId, u32>,
}

impl<'a> Addresses<'a> {
    pub fn new(forest: &'a Forest, labels: &'a Labels) -> Self {
        let mut merged_roots = Vec::new();
        if forest.root_rows().nth(1).is_some() {
            for row in forest.root_rows() {
                merged_roots.extend(forest.row(row).all().map(|index| FrameId::at(row, index)));
            }
            forest.sort_by_start(&mut merged_roots);
        }
        let (path, scope_path) = (String::new(), String::new());
        Addresses { forest, labels, merged_roots, levels: Vec::new(), path, scope_path }
    }

    pub fn of(&mut self, frame: FrameId) -> Address<'_> {
        let known = |id: FrameId| {
            self.levels.get(self.forest.depth(id) as usize).is_some_and(|level| level.frame == id)
        };
        // In a walk, the parent is the last frame that was asked for one level up.
        let parent = |&id: &FrameId| {
            let last =
                self.levels.get(self.forest.depth(id).checked_sub(1)? as usize).map(|it| it.frame);
            let is_parent = |it: &FrameId| {
                it.row + 1 == id.row && self.forest.child_range(*it).contains(&(id.index as usize))
            };
            last.filter(is_parent).or_else(|| self.forest.parent(id))
        };
        let ancestors = std::iter::successors(Some(frame), parent);
        let unknown: Vec<FrameId> = ancestors.take_while(|&id| !known(id)).collect();
        let kept = self.forest.depth(frame) as usize + 1 - unknown.len();

        // The first level that differs has the same parent as before, so its tally still holds.
        let mut counts = self.levels.drain(kept..).next().map(|level| level.counts);
        self.path.truncate(self.levels.last().map_or(0, |level| level.path_len));
        self.scope_path.truncate(self.levels.last().map_or(0, |level| level.scope_path_len));
        for id in unknown.into_iter().rev() {
            self.descend(id, counts.take().unwrap_or_default());
        }
        Address { path: &self.path, scope_path: &self.scope_path }
    }

    /// The frame with this path.
    pub fn find(&self, path: &str) -> Option<FrameId> {
        let mut found: Option<FrameId> = None;
        for (name, earlier) in steps(path)? {
            let name = self.labels.find_name(&name)?;
            let is_named = |&id: &FrameId| {
                self.labels.name_id(self.labels.original(self.forest[id].label)) == name
            };
            found = Some(match found {
                Some(parent) => self.forest.children(parent).filter(is_named).nth(earlier),
                None if self.merged_roots.is_empty() => {
                    self.forest.ids().take_while(|id| id.row == 0).filter(is_named).nth(earlier)
                }
                None => self.merged_roots.iter().copied().filter(is_named).nth(earlier),
            }?);
        }
        found
    }

    /// The frames that a scope path can refer to. Names may contain `.` and `[`, so the path is
    /// matched against the tree instead of parsed. A trailing `[n]`, or a tensor's `:K` suffix,
    /// does not help to identify the frame.
    pub fn find_scope_path(&self, scope_path: &str) -> Vec<FrameId> {
        let roots = self
            .forest
            .root_rows()
            .flat_map(|row| self.forest.row(row).all().map(move |index| FrameId::at(row, index)));
        let after_name = |id: FrameId, text| -> Option<(FrameId, &str)> {
            Some((id, str::strip_prefix(text, self.labels.true_name(self.forest[id].label))?))
        };
        let mut pending: Vec<_> = roots.filter_map(|root| after_name(root, scope_path)).collect();
        let mut found = Vec::new();
        while let Some((frame, rest)) = pending.pop() {
            let (finished, rest) = split_counter(rest);
            if let Some(below) = rest.strip_prefix('.') {
                let mut scopes = 0;
                let is_at_counter = |&child: &FrameId| {
                    let earlier = scopes;
                    scopes += usize::from(self.is_scope(child));
                    earlier == finished
                };
                let children = self.forest.children(frame).filter(is_at_counter);
                pending.extend(children.filter_map(|child| after_name(child, below)));
            } else if rest.is_empty() {
                found.push(frame);
            } else if rest.strip_prefix(':').is_some_and(|tensor| tensor.parse::<u64>().is_ok()) {
                found.extend(self.is_scope(frame).then_some(frame));
            }
        }
        found
    }

    fn is_scope(&self, frame: FrameId) -> bool {
        !self.labels.attrs(self.forest[frame].label).flags.contains(Flags::UNSCOPED)
    }

    fn descend(&mut self, frame: FrameId, mut counts: SiblingCounts) {
        let parent = self.levels.last().map(|level| level.frame);
        let position = self.position(frame, parent);
        if counts.counted > position {
            counts = SiblingCounts::default();
        }
        let (forest, labels) = (self.forest, self.labels);
        let name_of = |id: FrameId| labels.name_id(labels.original(forest[id].label));
        for earlier in counts.counted..position {
            let sibling = match parent {
                None if !self.merged_roots.is_empty() => self.merged_roots[earlier],
                _ => FrameId::at(frame.row, frame.index as usize - position + earlier),
            };
            *counts.names.entry(name_of(sibling)).or_default() += 1;
            counts.scopes += usize::from(self.is_scope(sibling));
        }
        counts.counted = position;

        let name = self.labels.true_name(self.forest[frame].label);
        if parent.is_some() {
            self.path.push('/');
            push_count(&mut self.scope_path, counts.scopes);
            self.scope_path.push('.');
        }
        let mut copied = 0;
        for (at, _) in name.bytes().enumerate().filter(|it| matches!(it.1, b'/' | b'[' | b'\\')) {
            self.path.extend([&name[std::mem::replace(&mut copied, at)..at], "\\"]);
        }
        self.path.push_str(&name[copied..]);
        push_count(&mut self.path, counts.names.get(&name_of(frame)).map_or(0, |&n| n as usize));
        self.scope_path.push_str(name);
        self.levels.push(Level {
            frame,
            counts,
            path_len: self.path.len(),
            scope_path_len: self.scope_path.len(),
        });
    }

    /// How many siblings come before `frame`.
    fn position(&self, frame: FrameId, parent: Option<FrameId>) -> usize {
        match parent {
            Some(parent) => frame.index as usize - self.forest.child_range(parent).start,
            None if self.merged_roots.is_empty() => frame.index as usize,
            None => {
                let key = |root: FrameId| (self.forest[root].start, root);
                self.merged_roots.partition_point(|&root| key(root) < key(frame))
            }
        }
    }
}

/// The names in a path, each with its count of earlier siblings.
fn steps(path: &str) -> Option<Vec<(String, usize)>> {
    let (mut steps, mut step, mut characters) = (Vec::new(), (String::new(), 0), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '/' => steps.push(std::mem::take(&mut step)),
            '[' => {
                step.1 = characters
                    .by_ref()
                    .take_while(|&it| it != ']')
                    .collect::<String>()
                    .parse()
                    .ok()?
            }
            '\\' => step.0.push(characters.next()?),
            _ => step.0.push(character),
        }
    }
    steps.push(step);
    Some(steps)
}

/// Splits a leading `[n]` off `text`. Returns `n` (0 if absent) and the rest.
fn split_counter(text: &str) -> (usize, &str) {
    let counter = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    counter.and_then(|(digits, rest)| Some((digits.parse().ok()?, rest))).unwrap_or((0, text))
}

fn push_count(text: &mut String, count: usize) {
    if count > 0 {
        let _ = write!(text, "[{count}]");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_scope_finds_just_the_frames_that_have_it() {
        for_seeds(100, |rng| {
            let trace = random_trace(rng);
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                let mut addresses = Addresses::new(forest, trace.labels());
                let scopes: Vec<_> =
                    forest.ids().map(|id| (id, addresses.of(id).scope_path.to_owned())).collect();
                for (_, scope_path) in &scopes {
                    let same = scopes.iter().filter(|it| it.1 == *scope_path).map(|it| it.0);
                    let mut found = addresses.find_scope_path(&format!("{scope_path}[2]:0"));
                    found.sort();
                    assert_eq!(found, same.collect::<Vec<_>>(), "{scope_path}");
                }
            }
        });
    }
    use super::*;
    use crate::testing::{all_frames, for_seeds, random_trace, roots, thread};

    fn naive_path(forest: &Forest, labels: &Labels, frame: FrameId) -> String {
        let name = |id: FrameId| labels.name(forest[id].label);
        let (prefix, siblings) = match forest.parent(frame) {
            Some(parent) => {
                (naive_path(forest, labels, parent) + "/", forest.children(parent).collect())
            }
            None => (String::new(), roots(forest)),
        };
        let earlier = siblings.into_iter().take_while(|&id| id != frame);
        match earlier.filter(|&id| name(id) == name(frame)).count() {
            0 => format!("{prefix}{}", name(frame)),
            count => format!("{prefix}{}[{count}]", name(frame)),
        }
    }

    #[test]
    fn paths_are_unique_and_do_not_depend_on_the_order_of_asking() {
        for_seeds(200, |rng| {
            let trace = random_trace(rng);
            for forest in trace.tracks().iter().map(|track| &track.frames) {
                let mut addresses = Addresses::new(forest, trace.labels());
                let mut frames = all_frames(forest);
                rng.shuffle(&mut frames);
                let mut seen = std::collections::HashSet::new();
                for frame in frames {
                    let path = addresses.of(frame).path.to_owned();
                    assert_eq!(path, naive_path(forest, trace.labels(), frame));
                    assert_eq!(addresses.find(&path), Some(frame));
                    assert!(seen.insert(path));
                }
            }
        });
    }

    #[test]
    fn paths_count_namesakes_and_scopes_count_all_children() {
        let trace = thread(&[("a", 0, 9), ("b", 0, 1), ("c", 1, 2), ("b", 2, 8), ("x/[\\]", 3, 4)]);
        let mut addresses = Addresses::new(&trace.tracks()[0].frames, trace.labels());
        let address = addresses.of(FrameId { row: 2, index: 0 });
        assert_eq!(address, Address { path: r"a/b[1]/x\/\[\\]", scope_path: r"a[2].b.x/[\]" });
        assert_eq!(addresses.find(r"a/b[1]/x\/\[\\]"), Some(FrameId { row: 2, index: 0 }));
        assert_eq!(["a/b[2]", "a/b[x]", "b", "a\\"].map(|path| addresses.find(path)), [None; 4]);
        assert_eq!(
            addresses.of(FrameId { row: 1, index: 1 }),
            Address { path: "a/c", scope_path: "a[1].c" }
        );
        assert_eq!(
            addresses.of(FrameId { row: 0, index: 0 }),
            Address { path: "a", scope_path: "a" }
        );
    }
}
