//! How large an element is.

use leptos::html::Div;
use leptos::prelude::*;
use leptos_use_resize_observer::use_resize_observer;

use crate::chart::Size;

/// The element's content size in CSS pixels. It is zero until the element has been laid out.
pub(crate) fn use_size(element: NodeRef<Div>) -> ReadSignal<Size> {
    let (size, set_size) = signal(Size::default());
    use_resize_observer(element, move |entries, _| {
        if let Some(content) = entries.last().map(|entry| entry.content_rect()) {
            set_size.try_set(Size { width: content.width(), height: content.height() });
        }
    });
    size
}

/// Scrolls the element's parent, and nothing further out, by the least that shows the element.
pub(crate) fn scroll_into_view(element: &web_sys::Element) {
    let Some(parent) = element.parent_element() else { return };
    let (own, outer) = (element.get_bounding_client_rect(), parent.get_bounding_client_rect());
    let by = |before: f64, after: f64| before.min(after.max(0.0));
    let (x, y) = (
        by(own.left() - outer.left(), own.right() - outer.right()),
        by(own.top() - outer.top(), own.bottom() - outer.bottom()),
    );
    parent.scroll_by_with_x_and_y(x, y);
}
