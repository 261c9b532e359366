//! Moves the keyboard focus when the viewer asks for that.

use leptos::html;
use leptos::prelude::*;

use crate::viewer::Viewer;

/// Focuses `node` when the viewer sets `wants_focus` and `is_meant` returns true.
pub(crate) fn use_focus_request(
    viewer: Viewer,
    node: NodeRef<html::Div>,
    is_meant: impl Fn() -> bool + 'static,
) {
    Effect::new(move || {
        if let Some(node) = node.get().filter(|_| viewer.wants_focus.get() && is_meant()) {
            viewer.wants_focus.set(false);
            let _ = node.focus();
        }
    });
}
