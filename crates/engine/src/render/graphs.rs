//! Builds the merged graph of each kind.

use std::sync::Arc;

use flamewalk_core::{CallTree, Graph};
use flamewalk_protocol::GraphKind;

use super::merged::Merged;
use crate::diff::comparable;
use crate::{ScopedTrace, convert};

/// Returns `None` for the callers or callees of a function that the trace does not have.
pub(crate) async fn graph(scoped: &ScopedTrace, kind: &GraphKind) -> Option<Merged> {
    let (resolved, origin) = (&scoped.counted(), scoped.resolved.main_origin());
    Some(match kind {
        GraphKind::TopDown => Merged::new(Graph::top_down(resolved, origin).await, origin),
        GraphKind::Differential => {
            Merged::differential(Graph::top_down(&comparable(resolved), origin).await, origin)
        }
        GraphKind::BottomUp => {
            let tree = Arc::new(CallTree::of(resolved, origin, None).await);
            Merged::new(Graph::callers(resolved, tree).await, origin)
        }
        GraphKind::Callers(function) | GraphKind::Callees(function) => {
            let name = resolved.labels().find_name(&function.name)?;
            let origin = convert::core_origin(function.origin);
            let key = (scoped.counted_scope(), function.clone());
            let tree =
                scoped.cache.call_tree.get(key, CallTree::of(resolved, origin, Some(name))).await;
            match kind {
                GraphKind::Callees(_) => Merged::new(Graph::callees(resolved, tree).await, origin),
                _ => Merged::new(Graph::callers(resolved, tree).await, origin),
            }
        }
    })
}
