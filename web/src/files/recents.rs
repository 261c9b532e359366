//! The traces that were opened lately, kept in the browser so that a reload loses nothing.
//!
//! Each file is stored once, under its checksum, and is never written again: Safari is reported to
//! damage a blob that is read from the database and put back. A separate list says which files make up
//! each trace, and holds its notes.

use std::cmp::Reverse;

use flamewalk_protocol::{Link, MAX_COPY_BYTES, Note, Place, Source, ViewState, bundle};
use js_sys::Date;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

use super::source_file::SourceFile;
use crate::browser::host;
use crate::browser::storage::Storage;

/// The latest trace is kept even if its files together are larger than this.
pub(crate) const MAX_RECENT_BYTES: u64 = MAX_COPY_BYTES;
const MAX_RECENT_TRACES: usize = 12;
const KEY: &str = "flamewalk.recents";

#[derive(Clone, Copy)]
pub(crate) struct Recents {
    /// The latest first.
    pub(crate) kept: RwSignal<Vec<Recent>>,
    /// Handles to files on disk, of any size, kept for Back and Forward until the page closes. If a
    /// file has changed since, the checksum in its id reveals that.
    handles: StoredValue<Vec<(String, Blob)>, LocalStorage>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recent {
    pub(crate) name: String,
    /// It names each file by its id, and has no view but the notes.
    link: String,
    /// Of the files that are small enough to be stored.
    pub(crate) bytes: u64,
    /// In milliseconds since 1970.
    pub(crate) used: f64,
}

impl Recent {
    pub(crate) fn link(&self) -> Link {
        Link::parse(&self.link).unwrap_or_default()
    }

    fn is_of(&self, other: &Link) -> bool {
        let own = self.link();
        let identity = |it: &Source| (it.value.clone(), it.side);
        own.sources.iter().map(identity).eq(other.sources.iter().map(identity))
            && own.reading.sample_type == other.reading.sample_type
    }
}

/// What the browser's database has for one file.
#[derive(Deserialize)]
struct Record {
    id: String,
    name: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    blob: Blob,
    /// When it was stored, in milliseconds since 1970.
    used: f64,
}

/// A link to the files among the recent ones, if each has an id there.
pub(crate) fn recent_link(files: &[SourceFile], mut link: Link) -> Option<Link> {
    let source = |file: &SourceFile| {
        Some(Source {
            side: file.source.side,
            ..Source::new(Place::File, file.recent_id()?, Some(&file.name))
        })
    };
    link.sources = files.iter().map(source).collect::<Option<_>>()?;
    link.reading.parts = None;
    Some(link).filter(|it| !it.sources.is_empty())
}

impl Recents {
    pub(crate) fn new() -> Recents {
        Recents { kept: RwSignal::default(), handles: StoredValue::new_local(Vec::new()) }
    }

    pub(crate) async fn find(self, id: &str) -> Option<Blob> {
        let handle = self.handles.read_value().iter().find(|it| it.0 == id).map(|it| it.1.clone());
        host::recent_files::<Record>(Some(id)).await.pop().map(|it| it.blob).or(handle)
    }

    /// The notes that the trace had when it was last open, if it is in the list.
    pub(crate) fn notes_of(self, link: &Link) -> Option<Vec<Note>> {
        Some(listed().into_iter().find(|it| it.is_of(link))?.link().view.notes)
    }

    /// Puts the trace first in the list. `link` is from [`recent_link`], and has its notes.
    pub(crate) fn list(self, name: String, link: &Link, files: &[SourceFile]) {
        let sizes = files.iter().filter_map(stored_content).map(|it| it.1.size() as u64);
        let mut all = listed();
        all.retain(|it| !it.is_of(link));
        all.insert(
            0,
            Recent { name, link: link.to_string(), bytes: sizes.sum(), used: Date::now() },
        );
        Storage::Site.set(KEY, &all);
    }

    /// Stores the files of the open trace, and evicts the oldest traces. Storage errors are ignored.
    pub(crate) fn keep(self, files: Vec<SourceFile>) {
        let handles = files.iter().filter_map(|it| it.recent_id().zip(it.handle()));
        self.handles.update_value(|all| {
            all.splice(..0, handles);
            all.truncate(all.len().min(files.len() + 100 * MAX_RECENT_TRACES));
        });
        spawn_local(async move {
            for file in &files {
                if let Some((id, content)) = stored_content(file) {
                    let _ = host::keep_file(&id, &file.name, &content).await;
                }
            }
            let mut bytes = 0;
            self.retain(&mut |place, recent| {
                bytes += recent.bytes;
                place == 0 || place < MAX_RECENT_TRACES && bytes <= MAX_RECENT_BYTES
            })
            .await;
        });
    }

    pub(crate) fn clear(self) {
        self.handles.write_value().clear();
        spawn_local(async move { self.retain(&mut |_, _| false).await });
    }

    /// Keeps the traces that pass the test, the latest first, and deletes every other file.
    async fn retain(self, stays: &mut dyn FnMut(usize, &Recent) -> bool) {
        let (records, mut all) = (host::recent_files::<Record>(None).await, listed());
        let ids = |all: &[Recent]| {
            Vec::from_iter(all.iter().flat_map(|it| it.link().sources).map(|it| it.value))
        };
        // A file that no trace lists, as in version 1 of the recent files, is a trace by itself.
        let in_use = ids(&all);
        for Record { id, name, blob, used } in records.iter().filter(|it| !in_use.contains(&it.id))
        {
            let link = Link::new(
                vec![Source::new(Place::File, id, Some(name))],
                Default::default(),
                ViewState::default(),
            );
            all.push(Recent {
                name: name.clone(),
                link: link.to_string(),
                bytes: blob.size() as u64,
                used: *used,
            });
        }
        all.sort_by_key(|it| Reverse(it.used as u64));
        let mut places = 0..;
        all.retain(|it| places.next().is_some_and(|place| stays(place, it)));
        Storage::Site.set(KEY, &all);
        let in_use = ids(&all);
        for record in records.iter().filter(|it| !in_use.contains(&it.id)) {
            let _ = host::forget_file(&record.id).await;
        }
        // A trace that is too large to store is listed only for the sake of its notes.
        all.retain(|it| it.bytes > 0 || !it.link().view.notes.is_empty());
        self.kept.set(all);
    }
}

/// Other tabs change the list too, so it is read each time.
fn listed() -> Vec<Recent> {
    Storage::Site.get(KEY)
}

/// The id and the content under which the file is stored, if it is.
fn stored_content(file: &SourceFile) -> Option<(String, Blob)> {
    let (id, content) = (file.recent_id()?, file.content()?);
    let is_embedded = host::has_embedded_file(&bundle::trace_file(&id));
    (content.size() as u64 <= MAX_RECENT_BYTES && !is_embedded).then_some((id, content))
}
