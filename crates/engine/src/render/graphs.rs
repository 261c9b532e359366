//! Builds the merged graph of each kind.

use std::sync::Arc;

use flamewalk_core::{CallTree, Graph};
use flamewalk_protocol::GraphKind;

use super::merged::Merged;
use crate::diff::comparable;
use crate::scope::fields;
use crate::{ScopedTrace, convert};

pub(crate) async fn graph(scoped: &ScopedTrace, kind: &GraphKind) -> Merged {
    let (resolved, origin) = (&scoped.counted(), scoped.resolved.main_origin());
    match kind {
        GraphKind::TopDown => Merged::new(Graph::top_down(resolved, origin).await, origin),
        GraphKind::Differential => {
            Merged::differential(Graph::top_down(&comparable(resolved), origin).await, origin)
        }
        GraphKind::BottomUp => {
            let tree = Arc::new(CallTree::of(resolved, origin, None).await);
            Merged::new(Graph::callers(resolved, tree).await, origin)
        }
        GraphKind::Callers(function) | GraphKind::Callees(function) => {
            let (origin, (resolved, scope)) =
                (convert::core_origin(function.origin), scoped.counted_for(function));
            let resolved = &resolved;
            let tree = async {
                let test = fields::of_function(scoped.database(), function).await;
                CallTree::of(resolved, origin, Some(&test)).await
            };
            let tree = scoped.cache.call_tree.get((scope, function.clone()), tree).await;
            match kind {
                GraphKind::Callees(_) => Merged::new(Graph::callees(resolved, tree).await, origin),
                _ => Merged::new(Graph::callers(resolved, tree).await, origin),
            }
        }
    }
}
