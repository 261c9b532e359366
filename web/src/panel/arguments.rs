//! A frame's arguments, as a tree that folds.

use flamewalk_protocol::{Arg, ArgValue, grouped};
use leptos::prelude::*;
use web_sys::MouseEvent;

use crate::browser::input::below_target;
use crate::viewer::Viewer;

/// A branch starts open if it is this near the top and this small.
const OPEN_DEPTH: u32 = 2;
const OPEN_MEMBERS: usize = 8;

/// `prefix` is the path of the branch that holds the arguments, with its last dot.
pub(crate) fn arguments(viewer: Viewer, args: Vec<Arg>, prefix: &str, depth: u32) -> AnyView {
    let item = |arg: Arg| {
        let key = format!("{prefix}{}", arg.name);
        let button = (!matches!(arg.value, ArgValue::Omitted(_)))
            .then(|| menu_button(viewer, key.clone(), &arg));
        view! { <li>{argument(viewer, arg, &key, depth)}{button}</li> }
    };
    view! { <ul class="args">{args.into_iter().map(item).collect_view()}</ul> }.into_any()
}

fn menu_button(viewer: Viewer, key: String, arg: &Arg) -> AnyView {
    let label = format!("Group, label or filter by {key}");
    let arg =
        Arg { name: String::new(), value: ArgValue::Omitted(0), json: arg.json.clone(), ..*arg };
    let open = move |event: MouseEvent| {
        viewer
            .menu
            .set(Some(untrack(|| viewer.argument_menu(key.clone(), &arg, below_target(&event)))))
    };
    view! { <button class="more" aria-haspopup="menu" title=label.clone() aria-label=label on:click=open></button> }.into_any()
}

fn argument(viewer: Viewer, Arg { name, value, .. }: Arg, key: &str, depth: u32) -> AnyView {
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
                    {arguments(viewer, members, &format!("{key}."), depth + 1)}
                </details>
            }
            .into_any()
        }
    }
}
