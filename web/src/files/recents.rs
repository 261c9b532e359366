//! The files that were opened lately, kept in the browser so that a reload loses nothing.

use std::cmp::Reverse;

use flamewalk_protocol::{MAX_COPY_BYTES, bundle};
use leptos::prelude::*;
use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

use super::source_file::SourceFile;
use crate::browser::host;

pub(crate) const MAX_RECENT_BYTES: u64 = MAX_COPY_BYTES;
const MAX_RECENT_FILES: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct Recents {
    /// The latest first.
    pub(crate) kept: RwSignal<Vec<Recent>, LocalStorage>,
    /// Handles to files on disk, of any size, kept for Back and Forward until the page closes. If a
    /// file has changed since, the checksum in its id reveals that.
    handles: StoredValue<Vec<(String, Blob)>, LocalStorage>,
}

#[derive(Clone)]
pub(crate) struct Recent {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) blob: Blob,
}

impl Recents {
    pub(crate) fn new() -> Recents {
        Recents {
            kept: RwSignal::new_local(Vec::new()),
            handles: StoredValue::new_local(Vec::new()),
        }
    }

    pub(crate) async fn find(self, id: &str) -> Option<Blob> {
        let handle = self
            .handles
            .read_value()
            .iter()
            .find(|(own, _)| own == id)
            .map(|(_, blob)| blob.clone());
        stored()
            .await
            .into_iter()
            .find(|recent| recent.id == id)
            .map(|recent| recent.blob)
            .or(handle)
    }

    /// Stores the files, evicting the oldest. Storage errors are ignored.
    pub(crate) fn keep(self, files: Vec<SourceFile>) {
        spawn_local(async move {
            for file in files.into_iter().take(MAX_RECENT_FILES) {
                let (Some(id), Some(content)) = (file.recent_id(), file.content()) else {
                    continue;
                };
                if let Some(handle) = file.handle() {
                    let mut handles = self.handles.write_value();
                    handles.insert(0, (id.clone(), handle));
                    handles.truncate(MAX_RECENT_FILES);
                }
                if content.size() as u64 <= MAX_RECENT_BYTES && !is_embedded(&id) {
                    let _ = host::keep_file(&id, &file.name, &content).await;
                }
            }
            let mut bytes = 0;
            self.retain(|place, recent| {
                bytes += recent.blob.size() as u64;
                place < MAX_RECENT_FILES && bytes <= MAX_RECENT_BYTES
            })
            .await;
        });
    }

    pub(crate) fn clear(self) {
        self.handles.write_value().clear();
        spawn_local(self.retain(|_, _| false));
    }

    async fn retain(self, mut stays: impl FnMut(usize, &Recent) -> bool) {
        let mut kept = Vec::new();
        for (place, recent) in stored().await.into_iter().enumerate() {
            if stays(place, &recent) || host::forget_file(&recent.id).await.is_err() {
                kept.push(recent);
            }
        }
        self.kept.set(kept);
    }
}

fn is_embedded(id: &str) -> bool {
    matches!(
        document().query_selector(&format!("[data-file='{}']", bundle::trace_file(id))),
        Ok(Some(_))
    )
}

async fn stored() -> Vec<Recent> {
    #[derive(Deserialize)]
    struct Record {
        id: String,
        name: String,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        blob: Blob,
        /// In milliseconds since 1970.
        used: u64,
    }
    let mut records: Vec<Record> = host::recent_files().await;
    records.sort_by_key(|record| Reverse(record.used));
    records.into_iter().map(|Record { id, name, blob, .. }| Recent { id, name, blob }).collect()
}
