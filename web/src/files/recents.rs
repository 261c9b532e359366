//! The traces that were opened lately, kept in the browser so that a reload loses nothing.
//!
//! Each file is stored once, under its checksum, and is never written again: Safari is reported to
//! damage a blob that is read from the database and put back. A separate list says which files make up
//! each trace, and holds its notes.

use std::cmp::Reverse;
use std::collections::HashSet;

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
    /// Of the files that are stored. With none, the trace is listed only for the sake of its notes.
    pub(crate) bytes: u64,
    /// In milliseconds since 1970.
    pub(crate) used: f64,
}

impl Recent {
    pub(crate) fn link(&self) -> Link {
        Link::parse(&self.link).unwrap_or_default()
    }

    fn ids(&self) -> impl Iterator<Item = String> + use<> {
        self.link().sources.into_iter().map(|it| it.value)
    }
}

fn is_same_trace(one: &Link, other: &Link) -> bool {
    let identity = |it: &Source| (it.value.clone(), it.side);
    one.sources.iter().map(identity).eq(other.sources.iter().map(identity))
        && one.reading.sample_type == other.reading.sample_type
        && one.reading.parts == other.reading.parts
}

/// This tab has changed its notes from `old` to `new`. Another tab may have changed `stored` meanwhile.
fn merged(stored: &[Note], old: &[Note], new: &[Note]) -> Vec<Note> {
    let own = new.iter().filter(|it| stored.contains(it) || !old.contains(it));
    let others = stored.iter().filter(|it| !old.contains(it) && !new.contains(it));
    own.chain(others).take(Note::MAX_COUNT).cloned().collect()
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

/// A link to the files among the recent ones, if each has a checksum.
pub(crate) fn recent_link(files: &[SourceFile], mut link: Link) -> Option<Link> {
    let source = |file: &SourceFile| {
        Some(Source {
            side: file.source.side,
            ..Source::new(Place::File, id_of(file)?, Some(&file.name))
        })
    };
    link.sources = files.iter().map(source).collect::<Option<_>>()?;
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
        Some(listed().iter().map(Recent::link).find(|it| is_same_trace(it, link))?.view.notes)
    }

    /// Puts the trace first in the list. `link` is from [`recent_link`], and has its notes. `last` is
    /// the link that this tab listed before.
    pub(crate) fn list(self, name: String, link: &Link, last: Option<&Link>, files: &[SourceFile]) {
        let mut link = link.clone();
        if let Some(stored) = self.notes_of(&link) {
            let old = last.filter(|it| is_same_trace(it, &link)).map(|it| &*it.view.notes);
            link.view.notes = merged(&stored, old.unwrap_or_default(), &link.view.notes);
        }
        let has_notes = !link.view.notes.is_empty();
        let contents = files.iter().filter_map(|it| stored_content(it, has_notes));
        let bytes = contents.map(|it| it.1.size() as u64).sum();
        // If the storage is full, no entry is better than an old one, which a reload would believe.
        self.forget(&link);
        if has_notes || bytes > 0 {
            let mut all = listed();
            all.insert(0, Recent { name, link: link.to_string(), bytes, used: Date::now() });
            Storage::Site.set(KEY, &all);
        }
    }

    pub(crate) fn forget(self, link: &Link) {
        let mut all = listed();
        all.retain(|it| !is_same_trace(&it.link(), link));
        Storage::Site.set(KEY, &all);
    }

    /// Stores the files of the open trace, and evicts those of the oldest traces. Notes are never
    /// evicted. Storage errors are ignored.
    pub(crate) fn keep(self, files: Vec<SourceFile>, has_notes: bool) {
        let handles = files.iter().filter_map(|it| it.recent_id().zip(it.handle()));
        self.handles.update_value(|all| {
            all.splice(..0, handles);
            all.truncate(all.len().min(files.len() + 100 * MAX_RECENT_TRACES));
        });
        spawn_local(async move {
            for file in &files {
                if let Some((id, content)) = stored_content(file, has_notes) {
                    let _ = host::keep_file(&id, &file.name, &content).await;
                }
            }
            self.evict().await;
        });
    }

    /// Whether only notes are left to clear.
    pub(crate) fn has_only_notes(self) -> bool {
        self.kept.read().iter().all(|it| it.bytes == 0)
    }

    /// Deletes the files. Notes are the user's own work, so they go only when no file is left.
    pub(crate) fn clear(self) {
        self.handles.write_value().clear();
        let mut all = if untrack(|| self.has_only_notes()) { Vec::new() } else { listed() };
        all.retain(|it| !it.link().view.notes.is_empty());
        all.iter_mut().for_each(|it| it.bytes = 0);
        Storage::Site.set(KEY, &all);
        spawn_local(async move {
            for record in host::recent_files::<Record>(None).await {
                let _ = host::forget_file(&record.id).await;
            }
            self.kept.set(all);
        });
    }

    async fn evict(self) {
        let (records, mut all) = (host::recent_files::<Record>(None).await, listed());
        // A file that no trace lists, as in version 1 of the recent files, is a trace by itself.
        let in_use: HashSet<String> = all.iter().flat_map(Recent::ids).collect();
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
        // Several traces may share a file, which counts once.
        let mut staying = HashSet::new();
        for (place, recent) in all.iter_mut().filter(|it| it.bytes > 0).enumerate() {
            let with_it: HashSet<String> = recent.ids().chain(staying.iter().cloned()).collect();
            let sizes = records.iter().filter(|it| with_it.contains(&it.id));
            let bytes: u64 = sizes.map(|it| it.blob.size() as u64).sum();
            if place == 0 || place < MAX_RECENT_TRACES && bytes <= MAX_RECENT_BYTES {
                staying = with_it;
            } else {
                recent.bytes = 0;
            }
        }
        all.retain(|it| it.bytes > 0 || !it.link().view.notes.is_empty());
        Storage::Site.set(KEY, &all);
        for record in records.iter().filter(|it| !staying.contains(&it.id)) {
            let _ = host::forget_file(&record.id).await;
        }
        self.kept.set(all);
    }
}

/// Other tabs change the list too, so it is read each time.
fn listed() -> Vec<Recent> {
    Storage::Site.get(KEY)
}

fn id_of(file: &SourceFile) -> Option<String> {
    file.recent_id().or_else(|| Some(file.checksum()?.to_string()))
}

/// The id and the content under which the file is stored, if it is. A file that its link can fetch
/// again is stored only for the sake of notes.
fn stored_content(file: &SourceFile, has_notes: bool) -> Option<(String, Blob)> {
    let (id, content) = (if has_notes { id_of(file) } else { file.recent_id() }?, file.content()?);
    let is_embedded = host::has_embedded_file(&bundle::trace_file(&id));
    (content.size() as u64 <= MAX_RECENT_BYTES && !is_embedded).then_some((id, content))
}

#[cfg(test)]
mod tests {
    use flamewalk_protocol::{NoteTarget, Side};

    use super::*;

    #[test]
    fn each_tab_applies_only_its_own_changes() {
        let note =
            |text: char| Note { target: NoteTarget::Range(Side::After, (0, 1)), text: text.into() };
        let notes = |texts: &str| Vec::from_iter(texts.chars().map(note));
        for [stored, old, new, result] in [
            ["ab", "ab", "xb", "xb"],
            ["a", "", "b", "ba"],
            ["ab", "a", "", "b"],
            ["b", "ab", "abc", "bc"],
        ] {
            assert_eq!(merged(&notes(stored), &notes(old), &notes(new)), notes(result));
        }
    }
}
