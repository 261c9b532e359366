//! The notes as a Markdown list, with a link for each.

use flamewalk_protocol::{
    Link, NotePlace, NoteTarget, Side, Tab, ViewState, code_span, markdown_prose,
};
use leptos::prelude::*;

use crate::browser::{address, notebook};
use crate::chart::viewport::Viewport;
use crate::files::sources::Sources;
use crate::viewer::Viewer;

/// Copies the notes with links to this page.
pub(crate) fn copy_notes(viewer: Viewer, sources: &Sources) {
    if notebook::is_host() {
        viewer.copy(&notes_markdown(viewer, None, Link::default()));
    } else if address::native_engine().is_some() {
        // This page's address is a secret, and lasts only as long as the command.
        viewer.is_sharing.set(true);
    } else {
        // The folder of an HTML file is private, and means nothing to the reader.
        let page = address::page();
        let name = page.strip_prefix("file:").and_then(|it| it.rsplit('/').next());
        let link = sources.link(ViewState::default());
        viewer.copy(&notes_markdown(viewer, Some(name.unwrap_or(&page)), link));
    }
}

/// `link` is to the trace, on the viewer at that address. With no address, the notes get no links.
pub(super) fn notes_markdown(viewer: Viewer, address: Option<&str>, mut link: Link) -> String {
    let (whole, mut text) =
        (viewer.view_state(), format!("Notes on {}\n", code_span(&viewer.name.get())));
    for (index, note) in viewer.notes.all.get().into_iter().enumerate() {
        let title = code_span(&viewer.note_title(index));
        let lines =
            Vec::from_iter(note.text.lines().map(markdown_prose).filter(|it| !it.is_empty()));
        link.view = view_of(viewer, index, &note.target, whole.clone());
        link.view.notes = vec![note];
        let title =
            address.map_or(title.clone(), |address| format!("[{title}](<{address}{link}>)"));
        let number = format!("{}. ", index + 1);
        let line_break = format!("\\\n{}", " ".repeat(number.len()));
        text += &format!("\n{number}{title}: {}", lines.join(&line_break));
    }
    text + "\n"
}

/// The view that is on screen, moved to the note. Whatever hides the note's target is left out.
fn view_of(viewer: Viewer, index: usize, target: &NoteTarget, mut view: ViewState) -> ViewState {
    let (layout, place) = (viewer.timeline().layout.read(), viewer.notes.place(index));
    (view.chosen, view.range, view.window, view.graph_window) = Default::default();
    view.tab = Some(viewer.tab.get())
        .filter(|it| it.is_list() && !it.shows_both_sides())
        .or(Some(Tab::Timeline));
    let span = match place {
        Some(NotePlace::Shown { span, .. }) => Some(span),
        _ => None,
    };
    if let Some((start, end)) = span {
        view.window = Some(Viewport::whole(layout.duration).presenting(start, end - start).edges());
    } else {
        let filters = &mut view.filters;
        (filters.executed_only, filters.min_duration, filters.transforms) = Default::default();
        filters.statistics = viewer.info.read().statistics.total() > 0;
    }
    let track = |id: &String| layout.tracks.iter().find(|it| it.id == *id);
    let side = match target {
        NoteTarget::Frame(frame) => {
            (view.chosen.track, view.chosen.frame) =
                (Some(frame.track.clone()), Some(frame.path.clone()));
            track(&frame.track).and_then(|it| it.side)
        }
        NoteTarget::Instant { track: id, name, at } => {
            (view.chosen.track, view.chosen.instant) = (Some(id.clone()), Some(name.clone()));
            view.chosen.at = track(id).map(|it| it.file_start.saturating_add(*at));
            track(id).and_then(|it| it.side)
        }
        &NoteTarget::Range(side, whole) => {
            (view.tab, view.range) = (Some(Tab::Timeline), span.or(Some(whole)));
            Some(side)
        }
    };
    view.side = side.filter(|&it| it == Side::Before);
    view
}
