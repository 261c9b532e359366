//! How a change between two runs is marked, in the lists and in the side panel.

use flamewalk_protocol::{Change, ChangeLine};
use leptos::prelude::*;

pub(crate) fn change_pills(
    &ChangeLine { change, is_lost, ref accepted, .. }: &ChangeLine,
) -> AnyView {
    let remark = if accepted.is_some() {
        Some("accepted")
    } else {
        (is_lost && change != Change::Regressed).then_some("lost")
    };
    let pill = |word: &'static str| view! { <span class=format!("pill {word}")>{word}</span> };
    [change.word()].into_iter().chain(remark).map(pill).collect_view().into_any()
}
