//! The scrolling of a long list, of which only the rows near the screen exist.

use leptos::prelude::*;
use leptos::{ev, html};
use leptos_use_event_listener::use_event_listener;
use web_sys::{Element, KeyboardEvent};

use crate::browser::size::use_size;
use crate::chart::Point;
use crate::chart::list::{LIST_ROW_HEIGHT, ListWindow};

/// How many rows beyond the screen are drawn, and how many are fetched.
pub(crate) const DRAWN_MARGIN: u32 = 6;
pub(crate) const LOADED_MARGIN: u32 = 60;

pub(crate) struct Scrolling {
    pub(crate) element: NodeRef<html::Div>,
    pub(crate) has_headings: bool,
    pub(crate) rows: Signal<u32>,
    pub(crate) cursor: Signal<Option<u32>>,
    /// A row to scroll to. It is cleared after scrolling.
    pub(crate) sought_row: RwSignal<Option<u32>>,
    /// The scroll position, which outlives the element.
    pub(crate) kept_scroll: RwSignal<f64>,
}

pub(crate) fn use_scrolling(
    Scrolling { element, has_headings, rows, cursor, sought_row, kept_scroll }: Scrolling,
) -> Memo<ListWindow> {
    let (size, scroll) = (use_size(element), RwSignal::new(0.0));
    let _ = use_event_listener(element, ev::scroll, move |event| {
        scroll.set(event_target::<Element>(&event).scroll_top().into())
    });
    let window = Memo::new(move |_| ListWindow {
        rows: rows.get(),
        room: size.get().height - if has_headings { LIST_ROW_HEIGHT } else { 0.0 },
        scroll: scroll.get(),
    });
    let (wanted, has_rows) = (
        kept_scroll.get_untracked(),
        Memo::new(move |_| window.read().rows > 0 && window.read().room > 0.0),
    );
    // Go back to the kept position once there are rows to scroll over, and keep it from then on.
    Effect::new(move |was_restored: Option<bool>| {
        if was_restored == Some(true) {
            kept_scroll.set(scroll.get());
        } else if let Some(element) = element.get().filter(|_| has_rows.get()) {
            scroll.track();
            request_animation_frame(move || {
                _ = (element.scroll_top() == 0).then(|| element.set_scroll_top(wanted as i32))
            });
        } else {
            return false;
        }
        true
    });
    let reveal = move |row: u32| {
        let window = Some(window.get_untracked()).filter(|it| it.room > 0.0 && row < it.rows)?;
        let element = element.get_untracked()?;
        element.set_scroll_top(window.scroll_presenting(row) as i32);
        scroll.set(element.scroll_top().into());
        Some(())
    };
    Effect::new(move || {
        window.track();
        // Wait one animation frame, so that the element has its new height.
        if sought_row.read().is_some() {
            request_animation_frame(move || {
                if sought_row
                    .try_get_untracked()
                    .flatten()
                    .filter(|_| !scroll.is_disposed())
                    .and_then(reveal)
                    .is_some()
                {
                    sought_row.set(None);
                }
            });
        }
    });
    // Keep the cursor in view on resize: choosing a row can open graphs that shrink the list.
    Effect::new(move || {
        size.track();
        cursor.get_untracked().and_then(reveal);
    });
    window
}

/// Where to open the context menu for the cursor's row, when the menu key is pressed.
pub(crate) fn menu_point(event: &KeyboardEvent, window: ListWindow, cursor: Option<u32>) -> Point {
    let bounds = event_target::<Element>(event).get_bounding_client_rect();
    let above = bounds.height() - window.room;
    let y = above + window.top(cursor.unwrap_or(0) + 1) - window.scroll;
    Point { x: bounds.left() + 24.0, y: bounds.top() + y }
}
