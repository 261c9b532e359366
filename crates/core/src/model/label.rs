//! Labels: a frame's name, category and attributes. Frames that agree on all three share a label.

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

/// The result of a decision. Any frame that has an outcome is called a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    Applied,
    /// The rule was meant for this input, but refused it.
    Declined,
    /// The rule was not meant for this input.
    NoMatch,
    Analysis,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u16 {
        /// The frame began and never ended, so it runs to the end of the trace.
        const UNFINISHED = 1;
        /// The frame is only structure, such as one iteration of a fixpoint loop.
        const BOOKKEEPING = 1 << 1;
        /// The frame reported that it changed nothing.
        const UNCHANGED = 1 << 2;
        /// The frame's raw arguments name an input or an output, to be shown as its caption.
        const CAPTIONED = 1 << 3;
        /// A mark that is not counted as an instant, such as a step of an async span.
        const AUXILIARY = 1 << 4;
        /// The producer does not treat the frame as a scope, so `[n]` in a scope path skips it.
        const UNSCOPED = 1 << 5;
        /// A statistic that a compiler reports as if it were a decision. It is hidden by default.
        const STATISTIC = 1 << 6;
        /// The frame's raw arguments hold lines of text to show under it in the outline.
        const HAS_ATTACHED_TEXT = 1 << 7;
        /// The frame is not a decision. It states that some decision's regression is accepted.
        const WAIVER = 1 << 8;
        /// On an end event: it ends the innermost open frame and gives that frame its real name.
        const RENAMES = 1 << 9;
        /// A root that wraps the same work in only some runs. Matching skips it if one run lacks
        /// it.
        const WRAPPER = 1 << 10;
        /// The frame only marks a time range, like a profiler's own span. It has no self time, does
        /// not reduce its parent's, and is left out of merged graphs and rankings.
        const NOT_WORK = 1 << 11;
        /// A copy of a range from another track. See
        /// [`Origin::Annotation`](crate::Origin::Annotation).
        const ANNOTATION = 1 << 12;
        /// On a graph node: it includes a frame in [`only`](crate::ResolvedScope::only).
        const MATCHED = 1 << 13;
        /// The frame's raw arguments may hold a text as it was before and after the frame.
        const REWRITES = 1 << 14;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LabelAttrs {
    pub kind: Kind,
    pub outcome: Option<Outcome>,
    pub flags: Flags,
}

impl LabelAttrs {
    /// Combines the attributes of merged frames. The outcome is kept only if both have the same
    /// one.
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
    /// A placeholder that is never the id of a real name.
    pub(crate) const NONE: NameId = NameId(u32::MAX);

    /// The index in [`Labels::names`], for tables with a row for each name.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name, a category and [`LabelAttrs`]. Meaningful only for the trace that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelId(u32);

impl LabelId {
    /// The index in [`Labels::iter`], for tables with a row for each label.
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
    /// The first label of each name. Most names have only one label, which saves a hash lookup.
    first_of_name: Vec<LabelId>,
    others: HashMap<Label, LabelId>,
    /// The union of all labels' flags.
    flags_in_use: Flags,
    /// One for each of the last labels, if the trace was [relabelled](crate::Trace::relabelled).
    aliases: Vec<Alias>,
}

/// What a label with a changed name was made from.
#[derive(Clone, Copy, Debug)]
struct Alias {
    original: LabelId,
    name_without_value: NameId,
}

/// [`Labels`] without the tables for looking them up.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LabelList {
    names: Strings,
    categories: Strings,
    labels: Vec<Label>,
}

impl Labels {
    /// The name that is shown.
    pub fn name(&self, label: LabelId) -> &str {
        self.text(self.name_id(label))
    }

    /// The name in the file. It differs from [`Self::name`] only in a relabelled trace.
    pub fn true_name(&self, label: LabelId) -> &str {
        self.name(self.original(label))
    }

    /// The label that the frames had before they were relabelled.
    #[inline]
    pub fn original(&self, label: LabelId) -> LabelId {
        self.alias(label).map_or(label, |alias| alias.original)
    }

    /// The name that is shown, without the value of an argument that relabelling has added.
    pub fn name_without_value(&self, label: LabelId) -> NameId {
        self.alias(label).map_or_else(|| self.name_id(label), |alias| alias.name_without_value)
    }

    #[inline]
    fn alias(&self, label: LabelId) -> Option<&Alias> {
        self.aliases.get(label.index().checked_sub(self.labels.len() - self.aliases.len())?)
    }

    /// Adds a name for [`Self::add_alias`]. No label may be interned afterwards.
    pub(crate) fn add_name(&mut self, name: &str) -> NameId {
        NameId(self.names.intern(name.as_bytes()))
    }

    /// Adds a copy of a label under another name.
    pub(crate) fn add_alias(
        &mut self,
        original: LabelId,
        name_without_value: NameId,
        name: NameId,
    ) -> LabelId {
        self.aliases.push(Alias { original, name_without_value });
        self.labels.push(Label { name, ..self.labels[original.index()] });
        LabelId(self.labels.len() as u32 - 1)
    }

    pub fn text(&self, name: NameId) -> &str {
        self.names.get(name.0)
    }

    /// The reverse of [`NameId::index`].
    pub fn name_at(&self, index: u32) -> &str {
        self.names.get(index)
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

    /// Whether the label has the flag. Skips the lookup if no label in the trace has the flag.
    #[inline]
    pub(crate) fn has(&self, label: LabelId, flag: Flags) -> bool {
        self.any_has(flag) && self.attrs(label).flags.contains(flag)
    }

    #[inline]
    pub(crate) fn any_has(&self, flag: Flags) -> bool {
        self.flags_in_use.contains(flag)
    }

    pub fn categories(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.categories.len()).map(|index| self.category_at(index))
    }

    /// The position of the label's category in [`Self::categories`].
    pub fn category_index(&self, label: LabelId) -> u32 {
        self.labels[label.index()].category
    }

    pub fn category_at(&self, index: u32) -> &str {
        self.categories.get(index)
    }

    pub fn find_name(&self, name: &str) -> Option<NameId> {
        self.names.find(name.as_bytes()).map(NameId)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = LabelId> {
        (0..self.labels.len() as u32).map(LabelId)
    }

    pub(crate) fn name_count(&self) -> usize {
        self.names.len() as usize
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

    #[inline(always)]
    pub(crate) fn first(&self, name: &[u8], category: &[u8]) -> Option<LabelId> {
        let first = self.first_of_name[self.names.find(name)? as usize];
        self.categories.matches(self.labels[first.index()].category, category).then_some(first)
    }

    /// Estimated memory use, in bytes.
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

    /// Interns every label of `list`, and returns their new ids in the same order.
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

    /// Adds the labels of an overlay. If that changes the id of any, returns the new id of each.
    pub(crate) fn adopt(
        &mut self,
        AddedLabels { first, labels }: AddedLabels,
    ) -> Option<Vec<LabelId>> {
        let adopted: Vec<LabelId> = labels.into_iter().map(|label| self.insert(label)).collect();
        let has_moved = (first..).zip(&adopted).any(|(old, new)| old != new.0);
        has_moved.then(|| (0..first).map(LabelId).chain(adopted).collect())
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

/// Shared labels, plus the labels that one thread adds while it pairs begins with ends.
pub(crate) struct LabelOverlay<'a> {
    shared: &'a Labels,
    added: Vec<Label>,
    ids: HashMap<Label, LabelId>,
}

/// What [`Labels::adopt`] takes from an overlay.
pub(crate) struct AddedLabels {
    /// The id that the overlay gave to the first of `labels`.
    first: u32,
    labels: Vec<Label>,
}

impl<'a> LabelOverlay<'a> {
    pub(crate) fn new(shared: &'a Labels) -> Self {
        LabelOverlay { shared, added: Vec::new(), ids: HashMap::default() }
    }

    pub(crate) fn name(&self, label: LabelId) -> &'a str {
        self.shared.text(self.get(label).name)
    }

    #[inline]
    pub(crate) fn is_work(&self, label: LabelId) -> bool {
        !(self.shared.any_has(Flags::NOT_WORK)
            && self.get(label).attrs.flags.contains(Flags::NOT_WORK))
    }

    /// Returns a copy of the label with `flags` added and, if given, a new outcome.
    pub(crate) fn amend(&mut self, id: LabelId, outcome: Option<Outcome>, flags: Flags) -> LabelId {
        let old = self.get(id);
        let (outcome, flags) = (outcome.or(old.attrs.outcome), old.attrs.flags | flags);
        let new = Label { attrs: LabelAttrs { outcome, flags, ..old.attrs }, ..old };
        if new == old {
            return id;
        }
        *self.ids.entry(new).or_insert_with(|| {
            self.added.push(new);
            LabelId((self.shared.labels.len() + self.added.len() - 1) as u32)
        })
    }

    pub(crate) fn into_added(self) -> AddedLabels {
        AddedLabels { first: self.shared.labels.len() as u32, labels: self.added }
    }

    #[inline]
    fn get(&self, id: LabelId) -> Label {
        let shared = &self.shared.labels;
        shared.get(id.index()).copied().unwrap_or_else(|| self.added[id.index() - shared.len()])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct OutcomeCounts {
    pub(crate) outcomes: [u64; 4],
    /// How many of the decisions in `outcomes` are statistics, also indexed by outcome.
    pub(crate) statistics: [u64; 4],
}

impl OutcomeCounts {
    pub(crate) fn add(&mut self, other: OutcomeCounts) {
        let sums = self.outcomes.iter_mut().chain(&mut self.statistics);
        sums.zip(other.outcomes.into_iter().chain(other.statistics))
            .for_each(|(sum, more)| *sum += more);
    }

    #[inline]
    pub(crate) fn count(&mut self, attrs: LabelAttrs) {
        if let Some(outcome) = attrs.outcome {
            self.outcomes[outcome as usize] += 1;
            self.statistics[outcome as usize] += u64::from(attrs.flags.contains(Flags::STATISTIC));
        }
    }
}
