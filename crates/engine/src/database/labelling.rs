//! A copy of a database whose frames go by the names that a [`Labelling`] gives them.

use std::collections::HashMap;
use std::sync::Arc;

use flamewalk_core::coop::pause;
use flamewalk_core::{Column, normalized_name};
use flamewalk_formats::ArgKey;
use flamewalk_protocol::{Field, Labelling};

use super::arg_text::{self, without_templates};
use super::{Database, styles};

const TEXTS_AT_ONCE: usize = 1 << 12;

/// The name with stars for its numbers, if it has any.
fn family(name: &str) -> Option<String> {
    name.contains(|it: char| it.is_ascii_digit())
        .then(|| normalized_name(name))
        .filter(|it| it != name)
}

impl Database {
    pub(crate) fn default_label(&self) -> Option<Field> {
        let key = self.formats.iter().find_map(|format| (format.default_label)(&self.trace));
        key.map(|key| Field::Arg(key.to_owned()))
    }

    /// Whether folding numbers, and folding templates, would change any of the first names.
    pub(super) fn has_foldable_names(&self) -> [bool; 2] {
        let labels = self.trace.labels();
        let names = || labels.names().take(TEXTS_AT_ONCE).map(|name| labels.text(name));
        let mut sizes = HashMap::<_, u32>::new();
        names().filter_map(family).for_each(|it| *sizes.entry(it).or_default() += 1);
        [
            sizes.values().any(|&size| size > 1),
            names().any(|name| without_templates(name).is_some()),
        ]
    }

    pub(crate) async fn labelled(&self, labelling: &Labelling) -> Database {
        let labels = self.trace.labels();
        let mut sizes = HashMap::<_, u32>::new();
        for name in labels.names().filter(|_| labelling.folds_numbers) {
            family(labels.text(name)).into_iter().for_each(|it| *sizes.entry(it).or_default() += 1);
            if name.index() % TEXTS_AT_ONCE == 0 {
                pause().await;
            }
        }
        let fold_templates =
            |text: &str| labelling.folds_templates.then(|| without_templates(text)).flatten();
        let rename = |name: &str| {
            // A number that no other name differs by is a part of the name, as in `h.264`.
            let family = family(name).filter(|it| sizes.get(it) > Some(&1));
            fold_templates(family.as_deref().unwrap_or(name)).or(family)
        };
        let values = match labelling.key() {
            Some(key) => self.column(&ArgKey::Exact(key.to_owned())).await,
            None => Arc::new(Column::default()),
        };
        let show =
            |json: &str| Some(arg_text::shown(json)).map(|it| fold_templates(&it).unwrap_or(it));
        let shown = values.rewritten(show).await;
        let trace = self.trace.relabelled(&rename, shown.as_ref().unwrap_or(&values)).await;
        let mut styles = self.styles.clone();
        for label in trace.labels().iter().skip(styles.len()) {
            styles.push(styles::of_label(trace.labels(), label));
            if styles.len().is_multiple_of(TEXTS_AT_ONCE) {
                pause().await;
            }
        }
        Database { trace: Arc::new(trace), styles, ..self.clone() }
    }
}
