//! What a frame is, apart from when it ran. Frames that agree on all of it share one label.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::store::{Interner, Strings};

/// The part that a frame plays in an optimizer or executor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Optimize,
    Rule,
    Execute,
    Kernel,
    Builder,
    #[default]
    Other,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Optimize, Kind::Rule, Kind::Execute, Kind::Kernel, Kind::Builder, Kind::Other];
}

/// How a decision went. A frame that has one is a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    Applied,
    /// Tried, and refused.
    Declined,
    /// Not meant for this input.
    NoMatch,
    Analysis,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u16 {
        /// It began and never ended, so it runs to the end of the trace.
        const UNFINISHED = 1;
        /// Structure that did no work of its own, such as one turn of a fixpoint loop.
        const BOOKKEEPING = 1 << 1;
        /// It reported that it changed nothing.
        const UNCHANGED = 1 << 2;
        /// Its raw arguments name an input or an output, which is worth writing on the frame.
        const CAPTIONED = 1 << 3;
        /// A mark that is no instant of its own, such as a step of an async span.
        const AUXILIARY = 1 << 4;
        /// Its producer does not count it as a scope, so it is no earlier sibling in a scope path.
        const UNSCOPED = 1 << 5;
        /// A figure that a compiler reports as if it were a decision. It is hidden until asked for.
        const STATISTIC = 1 << 6;
        /// Its raw arguments have lines that belong under it in an outline, but are no frames.
        const HAS_ATTACHED_TEXT = 1 << 7;
        /// No decision, but a statement that the regression of one is accepted.
        const WAIVER = 1 << 8;
        /// On an end: it ends the innermost frame, whose real name was not known until now.
        const RENAMES = 1 << 9;
        /// A root that only some runs have around the same work. It is passed over when they are paired.
        const WRAPPER = 1 << 10;
        /// It only marks out time, as a profiler's own span does. It has no self time, takes none from
        /// its parent, and stays out of merged graphs and rankings.
        const NOT_WORK = 1 << 11;
        /// A copy of a range from another track. See [`Origin::Annotation`](crate::Origin::Annotation).
        const ANNOTATION = 1 << 12;
        /// On a node of a graph: it holds one of the frames that the graph is [only](crate::ResolvedScope::only) of.
        const SOUGHT = 1 << 13;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LabelAttrs {
    pub kind: Kind,
    pub outcome: Option<Outcome>,
    pub flags: Flags,
}

impl LabelAttrs {
    /// For frames that are drawn as one: it has an outcome only if they all share it.
    #[inline]
    pub(crate) fn merged(self, other: LabelAttrs) -> LabelAttrs {
        let outcome = self.outcome.filter(|_| self.outcome == other.outcome);
        LabelAttrs { kind: self.kind, outcome, flags: self.flags | other.flags }
    }
}

/// A frame name. Meaningful only for the trace that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameId(u32);

impl NameId {
    /// No trace issues it.
    pub(crate) const NONE: NameId = NameId(u32::MAX);

    /// Its place in [`Labels::names`], for tables with a row for each name.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name, a category and [`LabelAttrs`]. Meaningful only for the trace that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelId(u32);

impl LabelId {
    /// Its place in [`Labels::iter`], for tables with a row for each label.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Label {
    name: NameId,
    category: u32,
    attrs: LabelAttrs,
}

#[derive(Clone, Debug, Default)]
pub struct Labels {
    names: Interner,
    categories: Interner,
    labels: Vec<Label>,
    /// By name. Most names only ever have this one label, which then costs no second lookup.
    first_of_name: Vec<LabelId>,
    others: HashMap<Label, LabelId>,
    /// Each flag that some label has.
    flags_in_use: Flags,
}

/// [`Labels`] without the tables for looking them up.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LabelList {
    names: Strings,
    categories: Strings,
    labels: Vec<Label>,
}

impl Labels {
    pub fn name(&self, label: LabelId) -> &str {
        self.text(self.name_id(label))
    }

    pub fn text(&self, name: NameId) -> &str {
        self.names.get(name.0)
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = NameId> + use<> {
        (0..self.name_count() as u32).map(NameId)
    }

    #[inline]
    pub fn name_id(&self, label: LabelId) -> NameId {
        self.labels[label.index()].name
    }

    pub fn category(&self, label: LabelId) -> &str {
        self.categories.get(self.labels[label.index()].category)
    }

    #[inline]
    pub fn attrs(&self, label: LabelId) -> LabelAttrs {
        self.labels[label.index()].attrs
    }

    /// See [`Flags::NOT_WORK`].
    #[inline]
    pub fn is_work(&self, label: LabelId) -> bool {
        !self.has(label, Flags::NOT_WORK)
    }

    /// It costs no lookup in a trace where no label has the flag.
    #[inline]
    pub(crate) fn has(&self, label: LabelId, flag: Flags) -> bool {
        self.any_has(flag) && self.attrs(label).flags.contains(flag)
    }

    #[inline]
    pub(crate) fn any_has(&self, flag: Flags) -> bool {
        self.flags_in_use.contains(flag)
    }

    pub fn find_name(&self, name: &str) -> Option<NameId> {
        self.names.find(name.as_bytes()).map(NameId)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = LabelId> {
        (0..self.labels.len() as u32).map(LabelId)
    }

    pub(crate) fn name_count(&self) -> usize {
        self.first_of_name.len()
    }

    #[inline]
    pub(crate) fn intern(&mut self, name: &[u8], category: &[u8], attrs: LabelAttrs) -> LabelId {
        let name = NameId(self.names.intern(name));
        if let Some(&first) = self.first_of_name.get(name.index()) {
            let known = self.labels[first.index()];
            if known.attrs == attrs && self.categories.matches(known.category, category) {
                return first;
            }
        }
        let category = self.categories.intern(category);
        self.insert(Label { name, category, attrs })
    }

    /// In bytes.
    pub(crate) fn footprint(&self) -> u64 {
        self.names.footprint() + self.categories.footprint() + 48 * self.labels.len() as u64
    }

    pub(crate) fn into_list(self) -> LabelList {
        LabelList {
            names: self.names.into_strings(),
            categories: self.categories.into_strings(),
            labels: self.labels,
        }
    }

    /// Returns the id that each label of the list has here.
    pub(crate) fn absorb(&mut self, list: &LabelList) -> Vec<LabelId> {
        let names: Vec<&[u8]> = list.names.iter().collect();
        let categories: Vec<&[u8]> = list.categories.iter().collect();
        let labels = list.labels.iter();
        labels
            .map(|label| {
                self.intern(
                    names[label.name.index()],
                    categories[label.category as usize],
                    label.attrs,
                )
            })
            .collect()
    }

    /// The same label, with an outcome and flags that came to light later.
    pub(crate) fn amend(&mut self, id: LabelId, outcome: Option<Outcome>, flags: Flags) -> LabelId {
        let mut label = self.labels[id.index()];
        label.attrs.outcome = outcome.or(label.attrs.outcome);
        label.attrs.flags |= flags;
        self.insert(label)
    }

    fn insert(&mut self, label: Label) -> LabelId {
        let fresh = LabelId(self.labels.len() as u32);
        let id = match self.first_of_name.get(label.name.index()) {
            None => *self.first_of_name.push_mut(fresh),
            Some(&first) if self.labels[first.index()] == label => first,
            Some(_) => *self.others.entry(label).or_insert(fresh),
        };
        if id == fresh {
            self.labels.push(label);
            self.flags_in_use |= label.attrs.flags;
        }
        id
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct OutcomeCounts {
    pub(crate) outcomes: [u64; 4],
    /// By outcome too.
    pub(crate) statistics: [u64; 4],
}

impl OutcomeCounts {
    #[inline]
    pub(crate) fn count(&mut self, attrs: LabelAttrs) {
        if let Some(outcome) = attrs.outcome {
            self.outcomes[outcome as usize] += 1;
            self.statistics[outcome as usize] += u64::from(attrs.flags.contains(Flags::STATISTIC));
        }
    }
}
