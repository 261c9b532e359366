//! The count, total and self time of each function.

use std::sync::Arc;

use flamewalk_core::{self as core, Portion, Totals, Traits};
use flamewalk_protocol::{Function, Total};

use crate::database::looks;
use crate::{ScopedTrace, vocabulary};

pub(super) async fn totals(scoped: &ScopedTrace) -> Arc<Totals> {
    scoped.cache.totals.get(scoped.counted_scope(), Totals::of(&scoped.counted())).await
}

pub(super) fn total(portion: &Portion, total: &core::Total) -> Total {
    let name = portion.labels().text(total.name);
    let kind = portion.labels().traits(portion.view[total.slowest].label()).kind;
    Total {
        function: Function { name: name.to_owned(), origin: vocabulary::origin(total.origin) },
        look: looks::look(name, Traits { kind, ..Traits::default() }),
        count: total.count.into(),
        total: total.total,
        self_time: total.self_time,
        max: total.max,
        unfinished: total.unfinished,
    }
}
