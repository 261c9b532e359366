//! A frame's arguments, as a tree that folds.

use flamewalk_protocol::{Arg, ArgValue, grouped};
use leptos::prelude::*;

/// A branch starts open if it is this near the top and this small.
const OPEN_DEPTH: u32 = 2;
const OPEN_MEMBERS: usize = 8;

#[component]
pub(crate) fn Arguments(args: Vec<Arg>, depth: u32) -> impl IntoView {
    view! { <ul>{args.into_iter().map(|arg| view! { <li>{argument(arg, depth)}</li> }).collect_view()}</ul> }
}

fn argument(Arg { name, value }: Arg, depth: u32) -> AnyView {
    match value {
        ArgValue::Text(text) => {
            let is_item = name.parse::<u32>().is_ok();
            view! { <div class="arg" class:item=is_item><bdi>{name}</bdi><code>{text}</code></div> }.into_any()
        }
        ArgValue::Omitted(count) => {
            view! { <p class="note">{grouped(count)}" more; "<code>"flamewalk frames --json"</code>" prints them all"</p> }.into_any()
        }
        ArgValue::Branch { summary, members } => {
            let is_open = depth < OPEN_DEPTH && members.len() <= OPEN_MEMBERS;
            view! {
                <details class="branch" open=is_open>
                    <summary class="arg"><bdi>{name}</bdi><span class="muted">{summary}</span></summary>
                    <Arguments args=members depth=depth + 1 />
                </details>
            }
            .into_any()
        }
    }
}
