//! The pane under the view, with the text that a rule changed or the source code of a frame.

mod rewrite;
mod source;

use leptos::html;
use leptos::prelude::*;

use self::rewrite::RewritePane;
use self::source::SourcePane;
use crate::files::source_code::Lookup;
use crate::viewer::Viewer;

#[component]
pub(crate) fn CodePane(viewer: Viewer) -> impl IntoView {
    let code = viewer.code;
    let has_rewrite = Memo::new(move |_| code.rewrite.read().is_some());
    let file = Memo::new(move |_| {
        match code.sources.found.get().filter(|_| code.place.read().is_some())? {
            Lookup { path, text: Ok(Some(text)) } => Some((path, text)),
            _ => None,
        }
    });
    move || match has_rewrite.get() {
        true => Some(view! { <RewritePane viewer /> }.into_any()),
        false => {
            file.get().map(|(path, text)| view! { <SourcePane viewer path text /> }.into_any())
        }
    }
}

/// `heading` stays when the pane is folded.
#[component]
fn Pane(
    viewer: Viewer,
    label: &'static str,
    heading: AnyView,
    is_busy: Signal<bool>,
    body: NodeRef<html::Div>,
    children: Children,
) -> impl IntoView {
    let is_folded = viewer.code.is_folded;
    view! {
        <section class="code-pane" class:folded=is_folded aria-label=label aria-busy=move || is_busy.get().to_string()>
            <header>
                <button class="fold" aria-label="Show the code" aria-expanded=move || (!is_folded.get()).to_string() on:click=move |_| *is_folded.write() ^= true></button>
                {heading}
            </header>
            <div class="code" tabindex="0" node_ref=body hidden=is_folded>{children()}</div>
        </section>
    }
}

/// Scrolls to the first element that matches, unless it is well in view. With none, goes to the top.
fn scroll_to(body: NodeRef<html::Div>, selector: &'static str) {
    // The lines are drawn first.
    request_animation_frame(move || {
        let Some(body) = body.try_get_untracked().flatten() else { return };
        let Ok(Some(line)) = body.query_selector(selector) else { return body.set_scroll_top(0) };
        let room = body.get_bounding_client_rect();
        let offset = line.get_bounding_client_rect().top() - room.top();
        if offset < 0.0 || offset > room.height() * 0.7 {
            body.set_scroll_top(body.scroll_top() + (offset - room.height() * 0.3) as i32);
        }
    });
}
