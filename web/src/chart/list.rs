//! Which rows of a long list are on screen, and where.

use std::ops::Range;

pub(crate) const LIST_ROW_HEIGHT: f64 = 26.0;

/// Browsers cut an element off at 17 million pixels or more. A longer list scrolls faster instead.
const MAX_HEIGHT: f64 = 8e6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ListWindow {
    pub(crate) rows: u32,
    /// The height that shows at once.
    pub(crate) room: f64,
    /// The element's `scrollTop`.
    pub(crate) scroll: f64,
}

impl ListWindow {
    pub(crate) fn height(self) -> f64 {
        self.full_height().min(MAX_HEIGHT)
    }

    /// The rows on screen, and `margin` more on each side.
    pub(crate) fn visible(self, margin: u32) -> Range<u32> {
        let Range { start, end } = self.around(margin);
        start.min(self.rows)..end.min(self.rows)
    }

    /// Like [`Self::visible`], but not cut off at the end of the list, which may grow.
    pub(crate) fn around(self, margin: u32) -> Range<u32> {
        let row_at = |y: f64| ((self.hidden_above() + y) / LIST_ROW_HEIGHT) as u32;
        row_at(0.0).saturating_sub(margin)..row_at(self.room) + 1 + margin
    }

    pub(crate) fn top(self, row: u32) -> f64 {
        self.scroll + f64::from(row) * LIST_ROW_HEIGHT - self.hidden_above()
    }

    /// How far a key moves the cursor. `key` is as in `KeyboardEvent.key`.
    pub(crate) fn rows_moved_by(self, key: &str) -> Option<i64> {
        let page = ((self.room / LIST_ROW_HEIGHT) as i64 - 1).max(1);
        Some(match key {
            "ArrowDown" => 1,
            "ArrowUp" => -1,
            "PageDown" => page,
            "PageUp" => -page,
            "Home" => i64::MIN,
            "End" => i64::MAX,
            _ => return None,
        })
    }

    /// The nearest scroll at which the whole row shows.
    pub(crate) fn scroll_revealing(self, row: u32) -> f64 {
        let top = f64::from(row) * LIST_ROW_HEIGHT;
        let least = ((top + LIST_ROW_HEIGHT - self.room) / self.speed()).ceil();
        self.scroll.max(least).min((top / self.speed()).floor())
    }

    /// As [`Self::scroll_revealing`], but a row that is far away comes to the middle.
    pub(crate) fn scroll_presenting(self, row: u32) -> f64 {
        let is_near = self.around((self.room / LIST_ROW_HEIGHT) as u32).contains(&row);
        let middle = (f64::from(row) * LIST_ROW_HEIGHT - self.room / 2.0).max(0.0) / self.speed();
        if is_near { self } else { ListWindow { scroll: middle.round(), ..self } }
            .scroll_revealing(row)
    }

    fn full_height(self) -> f64 {
        f64::from(self.rows) * LIST_ROW_HEIGHT
    }

    fn speed(self) -> f64 {
        if self.full_height() > MAX_HEIGHT {
            (self.full_height() - self.room) / (MAX_HEIGHT - self.room)
        } else {
            1.0
        }
    }

    fn hidden_above(self) -> f64 {
        self.scroll * self.speed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_row_of_any_list_can_be_scrolled_to() {
        for rows in [1, 40, 2_000_000] {
            for row in [0, rows / 3, rows - 1] {
                let list = ListWindow { rows, room: 500.0, scroll: 0.0 };
                let list = ListWindow { scroll: list.scroll_revealing(row), ..list };
                assert!(list.scroll <= (list.height() - list.room).max(0.0) + 1.0);
                assert!(list.visible(0).contains(&row) && list.visible(0).len() <= 21);
                let on_screen = list.top(row) - list.scroll;
                assert!((0.0..=list.room - LIST_ROW_HEIGHT + 1e-3).contains(&on_screen), "{row}");
            }
        }
    }
}
