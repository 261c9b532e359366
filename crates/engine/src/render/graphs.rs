//! Builds the merged graph of each kind.

use std::sync::Arc;

use flamewalk_core::{CallTree, FrameTest, Graph, Origin};
use flamewalk_protocol::{self as protocol, Function, GraphKind};

use super::merged::Merged;
use crate::diff::comparable;
use crate::queries::{calls, gpu};
use crate::scope::fields;
use crate::{ScopedTrace, convert};

pub(crate) async fn graph(scoped: &ScopedTrace, kind: &GraphKind) -> Merged {
    let weighed;
    let scoped = if matches!(kind, GraphKind::GpuTopDown | GraphKind::GpuBottomUp) {
        weighed = gpu::time::weighed(scoped).await;
        &weighed
    } else {
        scoped
    };
    let (resolved, origin) = (&scoped.counted(), scoped.resolved.main_origin());
    match kind {
        GraphKind::TopDown | GraphKind::GpuTopDown => {
            Merged::new(Graph::top_down(resolved, origin).await, origin)
        }
        GraphKind::Differential => {
            Merged::differential(Graph::top_down(&comparable(resolved), origin).await, origin)
        }
        GraphKind::BottomUp | GraphKind::GpuBottomUp => {
            let tree = Arc::new(CallTree::of(resolved, origin, None).await);
            Merged::new(Graph::callers(resolved, tree).await, origin)
        }
        GraphKind::Callers(function)
            if let Some(graph) = callers_of_gpu_work(scoped, function).await =>
        {
            graph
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

/// The callers of a kernel are its launches, and then their callers.
async fn callers_of_gpu_work(scoped: &ScopedTrace, function: &Function) -> Option<Merged> {
    let database = scoped.database();
    if !database.gpu().info().has_launches || function.origin != protocol::Origin::Sync {
        return None;
    }
    let calls = calls::find_calls(database, &scoped.counted_for(function).0, function).await;
    let resolved = gpu::time::under_launches(scoped, &calls).await?;
    let test = FrameTest::of_labels(resolved.labels(), |it| calls.count_with_label(it) > 0);
    let tree = CallTree::of(&resolved, Origin::Sync, Some(&test)).await;
    Some(Merged::new(Graph::callers(&resolved, tree.into()).await, Origin::Sync))
}
