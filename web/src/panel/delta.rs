//! How the figures of one name or stack differ between two runs.

use flamewalk_protocol::{DiffColor, Measure, Origin, StatsDelta, Unit, percent_change};
use leptos::prelude::*;

use super::Facts;
use crate::wording;

pub(crate) fn delta_facts(delta: StatsDelta, origin: Origin, unit: Unit) -> impl IntoView {
    let fact = |measure| {
        (wording::measure(measure), delta.text(measure, unit), percent_change(delta.of(measure)))
    };
    view! {
        <Facts facts=Measure::ALL.into_iter().filter(|it| it.suits(origin)).map(fact).collect() />
        {delta.cause(origin).map(|cause| view! { <p class="note">{wording::sentence(&cause)}</p> })}
    }
}

pub(crate) fn diff_color_class(sides: [i64; 2]) -> &'static str {
    ["muted", "worse", "worse", "better", "better", "muted"][DiffColor::between(sides) as usize]
}
