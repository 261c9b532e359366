//! The notes on the timeline: a numbered pin on each frame, and a bar under the ruler for each range.

use flamewalk_protocol::{NotePlace, NoteTarget};
use leptos::prelude::*;

use super::controls::px;
use crate::chart::arrangement::{ROW_HEIGHT, Section};
use crate::chart::geometry::RULER_HEIGHT;
use crate::chart::panes::Pane;
use crate::viewer::Viewer;
use crate::viewer::commands::Command;
use crate::viewer::notes::NoteAction;

/// The least distance from a pin's middle to a side of the chart.
const MARGIN: f64 = 10.0;

#[component]
pub(crate) fn NotePins(viewer: Viewer) -> impl IntoView {
    let notes = viewer.notes;
    let count = Memo::new(move |_| notes.all.read().len());
    let pin = move |index: usize| {
        let place = Memo::new(move |_| position(viewer, index));
        let part = move |at: usize| px(place.get().map_or(0.0, |it| it[at]));
        let is_range = move || {
            notes.all.read().get(index).is_some_and(|it| matches!(it.target, NoteTarget::Range(..)))
        };
        view! {
            <div class="noted" class:of-range=is_range hidden=move || place.get().is_none() style:left=move || part(0) style:width=move || part(1) style:top=move || part(2)>
                <button
                    class="pin"
                    tabindex="-1"
                    aria-label=format!("Note {}", index + 1)
                    title=move || notes.all.read().get(index).map(|it| it.text.clone())
                    on:click=move |_| viewer.run(Command::Note(NoteAction::Show(index)))
                >
                    {index + 1}
                </button>
            </div>
        }
    };
    move || (0..count.get()).map(pin).collect_view()
}

/// The left, width and top of the part of the note's target that is on screen.
fn position(viewer: Viewer, index: usize) -> Option<[f64; 3]> {
    let (chart, NotePlace::Shown { handle, span }) =
        (viewer.timeline(), viewer.notes.place(index)?)
    else {
        return None;
    };
    if let NoteTarget::Range(side, _) = viewer.notes.all.read().get(index)?.target
        && !viewer.info.read().sides.is_empty()
        && (chart.shows_both() || side != viewer.side.get())
    {
        return None;
    }
    chart.with_panes(|panes| {
        let (geometry, top) = match handle {
            None => (panes.get(Pane::Rest), RULER_HEIGHT),
            Some(handle) => {
                let order = chart.order.read();
                order.hidden.binary_search(&handle.track).err()?;
                let geometry = panes.get(panes.holding(Section::Track(handle.track)));
                let y = panes
                    .y_of(handle, chart.layout.read().tracks.get(handle.track as usize)?.group)?;
                (y > geometry.top && y < geometry.size.height)
                    .then_some((geometry, y - ROW_HEIGHT / 2.0))?
            }
        };
        let [left, right] =
            [span.0, span.1].map(|at| geometry.x(handle.map_or(at, |it| chart.drawn_at(it, at))));
        let width = geometry.size.width;
        let is_on_screen = right >= 0.0 && left <= width;
        let (left, right) = (left.max(0.0), right.max(MARGIN).min(width - MARGIN));
        is_on_screen.then_some([left.min(right), (right - left).max(0.0), top])
    })
}
