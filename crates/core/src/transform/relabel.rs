//! A copy of a trace whose frames go by other names, such as `Source: vector.h` for `Source`.

use foldhash::HashMap;

use crate::model::forest::Frame;
use crate::model::label::{LabelId, NameId};
use crate::model::trace::{Trace, Track};
use crate::store::Column;

/// These bound the memory of the labels. Beyond either, new values all read [`OTHER_VALUES`].
const MAX_LABELS: usize = if cfg!(test) { 100 } else { 1 << 22 };
const MAX_TEXT_BYTES: usize = 256 << 20;
const OTHER_VALUES: &str = "(other values)";

impl Trace {
    /// Each name is replaced by the text that `rename` gives for it, if any. A frame that has a
    /// text in `values` gets a colon and that text after its name. Every frame keeps its
    /// [`FrameRef`](crate::FrameRef), its path and its [true name](crate::Labels::true_name).
    pub async fn relabelled(
        &self,
        rename: &dyn Fn(&str) -> Option<String>,
        values: &Column,
    ) -> Trace {
        let mut relabeller = Relabeller {
            new: Trace { flows: self.flows.clone(), ..self.without_frames() },
            rename,
            values,
            without_value: vec![None; self.labels.iter().len()],
            with_value: HashMap::default(),
            text: String::new(),
            text_bytes: 0,
        };
        for track in &self.tracks {
            let frames = track.frames.relabelled(|frame| relabeller.label(frame)).await;
            let marks = track.marks.relabelled(|frame| relabeller.label(frame)).await;
            let (id, name, samples) = (track.id.clone(), track.name.clone(), track.samples.clone());
            relabeller.new.tracks.push(Track { id, name, frames, marks, samples, ..*track });
        }
        relabeller.new
    }
}

struct Relabeller<'a> {
    new: Trace,
    rename: &'a dyn Fn(&str) -> Option<String>,
    values: &'a Column,
    /// Indexed by old label: the new label of its frames that have no value.
    without_value: Vec<Option<LabelId>>,
    /// The new label for an old label's index and a value's number.
    with_value: HashMap<(u32, u32), LabelId>,
    /// Scratch space.
    text: String,
    text_bytes: usize,
}

impl Relabeller<'_> {
    #[inline]
    fn label(&mut self, frame: &Frame) -> LabelId {
        let old = frame.label;
        let plain = self.without_value[old.index()].unwrap_or_else(|| self.add_plain(old));
        match self.values.get_later([frame.event, frame.end_event]) {
            Column::EMPTY => plain,
            value => match self.with_value.get(&(old.index() as u32, value)) {
                Some(&known) => known,
                None => self.add_with_value(old, plain, value),
            },
        }
    }

    #[cold]
    fn add_plain(&mut self, old: LabelId) -> LabelId {
        let labels = &mut self.new.labels;
        let new = (self.rename)(labels.name(old)).map_or(old, |text| {
            let name = labels.add_name(&text);
            labels.add_alias(old, name, name)
        });
        let normalized = self.new.normalized_name(old);
        if new != old && normalized != self.new.labels.name_id(old) {
            let text = (self.rename)(self.new.labels.text(normalized));
            let normalized = text.map_or(normalized, |text| self.new.labels.add_name(&text));
            self.set_normalized_name(new, normalized);
        }
        *self.without_value[old.index()].insert(new)
    }

    #[inline(never)]
    fn add_with_value(&mut self, old: LabelId, plain: LabelId, value: u32) -> LabelId {
        let has_room = self.with_value.len() < MAX_LABELS && self.text_bytes < MAX_TEXT_BYTES;
        let (value, text) =
            if has_room { (value, self.values.text(value)) } else { (u32::MAX, OTHER_VALUES) };
        let key = (old.index() as u32, value);
        if !has_room && let Some(&known) = self.with_value.get(&key) {
            return known;
        }
        let (name, normalized) = (self.new.labels.name_id(plain), self.new.normalized_name(plain));
        let joined = self.join(name, text);
        let new = self.new.labels.add_alias(old, name, joined);
        if normalized != name {
            let normalized = self.join(normalized, text);
            self.set_normalized_name(new, normalized);
        }
        self.with_value.insert(key, new);
        new
    }

    fn join(&mut self, name: NameId, value: &str) -> NameId {
        self.text.clear();
        self.text.extend([self.new.labels.text(name), ": ", value]);
        self.text_bytes += self.text.len();
        self.new.labels.add_name(&self.text)
    }

    fn set_normalized_name(&mut self, label: LabelId, normalized: NameId) {
        let Trace { labels, normalized_names, .. } = &mut self.new;
        normalized_names.extend(labels.names().skip(normalized_names.len()));
        normalized_names[labels.name_id(label).index()] = normalized;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Addresses;
    use crate::coop::block_on;
    use crate::store::EventId;
    use crate::testing::{for_seeds, random_column, random_trace, thread};

    #[test]
    fn frames_change_their_names_and_nothing_else() {
        for_seeds(200, |rng| {
            let old = random_trace(rng);
            let (values, rename) =
                (random_column(&old, rng), |name: &str| (name < "c").then(|| "x".to_owned()));
            let new = block_on(old.relabelled(&rename, &values));
            for (was, is) in
                old.tracks().iter().zip(new.tracks()).map(|(a, b)| (&a.frames, &b.frames))
            {
                let mut addresses =
                    [Addresses::new(was, old.labels()), Addresses::new(is, new.labels())];
                for id in was.ids() {
                    let (name, label) = (old.labels().name(was[id].label), is[id].label);
                    let plain = rename(name).unwrap_or(name.to_owned());
                    assert_eq!(new.labels().text(new.labels().name_without_value(label)), plain);
                    let expected = match values.text(values.get(was[id].event)) {
                        "" => plain,
                        value => format!("{plain}: {value}"),
                    };
                    assert_eq!(
                        (new.labels().name(label), new.labels().true_name(label)),
                        (&*expected, name)
                    );
                    assert_eq!(new.labels().attrs(label), old.labels().attrs(was[id].label));
                    assert_eq!(
                        (is[id].window(), is.parent(id)),
                        (was[id].window(), was.parent(id))
                    );
                    let [before, after] = &mut addresses;
                    assert_eq!(before.of(id), after.of(id));
                }
            }
        });
    }

    #[test]
    fn values_beyond_the_limit_share_a_label() {
        let (trace, mut values) =
            (thread(&Vec::from_iter((0..150).map(|at| ("a", at, at + 1)))), Column::default());
        (0..150).for_each(|at| values.set(EventId(at), at.to_string().as_bytes()));
        let new = block_on(trace.relabelled(&|_| None, &values));
        let names =
            Vec::from_iter(new.tracks()[0].frames.frames().map(|it| new.labels().name(it.label)));
        assert_eq!(names[99..102], ["a: 99", "a: (other values)", "a: (other values)"]);
        assert_eq!(new.labels().iter().len(), 1 + 100 + 1);
    }

    #[test]
    fn a_counter_that_differs_between_two_runs_stays_normalized() {
        let runs = ["Step#1", "Step#2"].map(|name| (String::new(), thread(&[(name, 0, 1)])));
        let (both, mut values) = (Trace::beside(runs), Column::default());
        (0..2).for_each(|at| values.set(EventId(at), b"7"));
        let new = block_on(both.relabelled(&|_| None, &values));
        let frames = new.tracks().iter().flat_map(|track| track.frames.frames());
        assert!(
            frames.map(|it| new.labels().text(new.normalized_name(it.label))).eq(["Step#*: 7"; 2])
        );
    }
}
