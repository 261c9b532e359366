//! Results that several queries have in common.

use std::cell::RefCell;
use std::sync::Arc;

use flamewalk_core::{CallTree, Totals};
use flamewalk_protocol::{Function, Scope};

use super::search::SearchMatches;

#[derive(Default)]
pub(crate) struct Cache {
    pub(crate) search: Latest<Scope, Result<Arc<SearchMatches>, String>>,
    pub(crate) totals: Latest<Scope, Totals>,
    /// The callers and the callees of a function are both made from this tree.
    pub(crate) call_tree: Latest<(Scope, Function), CallTree>,
}

/// A cache that holds only the value that was last asked for.
pub(crate) struct Latest<K, V>(RefCell<Option<(K, Arc<V>)>>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Latest(RefCell::new(None))
    }
}

impl<K: PartialEq, V> Latest<K, V> {
    pub(crate) async fn get(&self, key: K, make: impl Future<Output = V>) -> Arc<V> {
        let kept = self.0.take().filter(|(kept, _)| *kept == key);
        let value = match kept {
            Some((_, value)) => value,
            None => Arc::new(make.await),
        };
        self.0.replace(Some((key, value.clone())));
        value
    }
}
