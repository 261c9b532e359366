//! How the figures of one name or stack differ between two runs.

use flamewalk_protocol::{Measure, Movement, Origin, Tint, Unit, percent_change};
use leptos::prelude::*;

use super::Facts;
use crate::wording;

pub(crate) fn movement_facts(movement: Movement, origin: Origin, unit: Unit) -> impl IntoView {
    let fact = |measure| {
        (
            wording::measure(measure),
            movement.text(measure, unit),
            percent_change(movement.of(measure)),
        )
    };
    view! {
        <Facts facts=Measure::ALL.into_iter().filter(|it| it.suits(origin)).map(fact).collect() />
        {movement.cause(origin, unit).map(|cause| view! { <p class="note">{wording::sentence(&cause)}</p> })}
    }
}

pub(crate) fn tint_class(sides: [i64; 2]) -> &'static str {
    ["muted", "worse", "worse", "better", "better", "muted"][Tint::between(sides) as usize]
}
