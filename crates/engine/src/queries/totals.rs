//! The count, total and self time of each function.

use std::sync::Arc;

use flamewalk_core::{self as core, LabelAttrs, ResolvedScope, Totals};
use flamewalk_protocol::{Function, Total};

use crate::database::styles;
use crate::{ScopedTrace, convert};

pub(super) async fn totals(scoped: &ScopedTrace) -> Arc<Totals> {
    scoped.cache.totals.get(scoped.counted_scope(), Totals::of(&scoped.counted())).await
}

pub(super) fn total(resolved: &ResolvedScope, total: &core::Total) -> Total {
    let name = resolved.labels().text(total.name);
    let kind = resolved.labels().attrs(resolved.filtered[total.slowest].label()).kind;
    Total {
        function: Function::named(name, convert::origin(total.origin)),
        style: styles::style(name, LabelAttrs { kind, ..LabelAttrs::default() }),
        count: total.count.into(),
        total: total.total,
        self_time: total.self_time,
        max: total.max,
        unfinished: total.unfinished,
    }
}
