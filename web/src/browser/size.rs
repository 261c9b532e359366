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
