//! Names that differ only by a counter, such as `Step#12` and `Step#40`, share a normalized name:
//! `Step#*`.

use foldhash::{HashMap, HashMapExt};

use crate::model::label::{LabelId, Labels, NameId};
use crate::model::trace::Trace;
use crate::sort::CompactSort;

/// Replaces each standalone number and hex address with a star: `Step#12` becomes `Step#*`.
pub fn normalized_name(name: &str) -> String {
    let is_counter = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_hexdigit()),
        None => !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit()),
    };
    let is_separator = |character: char| !character.is_alphanumeric();
    let mut normalized_name = String::with_capacity(name.len());
    for piece in name.split_inclusive(is_separator) {
        let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
        normalized_name
            .extend([if is_counter(word) && word != name { "*" } else { word }, separator]);
    }
    normalized_name
}

/// The names that one text stands for.
#[derive(Clone, Debug)]
pub struct NameSet(Vec<NameId>);

impl NameSet {
    /// Finds the name itself and, if it is normalized, every name that it is the normalized form of.
    pub fn like(trace: &Trace, text: &str) -> NameSet {
        let (labels, exact) = (&trace.labels, trace.labels.find_name(text));
        let Some((start, _)) = text.split_once('*') else { return NameSet(Vec::from_iter(exact)) };
        let is_like = |&name: &NameId| {
            let own = labels.text(name);
            own.starts_with(start)
                && (Some(trace.normalize(name)) == exact
                    || normalized_name(own) == text
                    || own == text)
        };
        NameSet(labels.names().filter(is_like).collect())
    }

    #[inline]
    pub fn contains(&self, name: NameId) -> bool {
        self.0.binary_search_by_key(&name.index(), |it| it.index()).is_ok()
    }

    /// Whether the set has the label's name as it is shown, or without its value, or as in the file.
    #[inline]
    pub fn covers(&self, labels: &Labels, label: LabelId) -> bool {
        let original = labels.original(label);
        self.contains(labels.name_id(label))
            || original != label
                && [labels.name_without_value(label), labels.name_id(original)]
                    .into_iter()
                    .any(|it| self.contains(it))
    }
}

/// Returns, for each name, the name to compare it by. `sides` holds the labels of each run.
///
/// If both runs have exactly the same variants, say `layer.0` and `layer.1`, the numbers are taken
/// to be meaningful, and those names are left unchanged.
pub(crate) fn choose(labels: &mut Labels, sides: &[Vec<LabelId>; 2]) -> Vec<NameId> {
    const IN_BOTH: u8 = 0b11;
    let mut presence = vec![0; labels.name_count()];
    for (side, used) in sides.iter().enumerate() {
        used.iter().for_each(|&label| presence[labels.name_id(label).index()] |= 1 << side);
    }
    let mut normalized_names: Vec<NameId> = labels.names().collect();
    let mut namesakes: HashMap<String, Vec<NameId>> = HashMap::new();
    for name in labels.names().filter(|&it| labels.text(it).contains(char::is_numeric)) {
        namesakes.entry(normalized_name(labels.text(name))).or_default().push(name);
    }
    let mut merged: Vec<_> = namesakes.into_iter().collect();
    merged.retain(|(_, names)| {
        let presences = names.iter().map(|name| presence[name.index()]);
        presences.clone().fold(0, |all, it| all | it) == IN_BOTH && presences.min() != Some(IN_BOTH)
    });
    merged.sort_compactly_by_key(|(_, names)| names[0].index());
    for (text, names) in merged {
        let label = labels.intern(text.as_bytes(), b"", Default::default());
        names.iter().for_each(|name| normalized_names[name.index()] = labels.name_id(label));
    }
    normalized_names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_that_stand_apart_are_counters() {
        for (name, expected) in [
            ("ProfilerStep#12", "ProfilerStep#*"),
            ("Input 615", "Input *"),
            ("train.py(10): step", "train.py(*): step"),
            ("<Tensor at 0x7f3a>", "<Tensor at *>"),
            ("conv2d<f32>", "conv2d<f32>"),
            ("404", "404"),
        ] {
            assert_eq!(normalized_name(name), expected);
        }
    }
}
