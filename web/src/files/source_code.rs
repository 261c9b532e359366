//! The source code of the traced program, from the user's files or from `flamewalk open`.

use std::rc::Rc;
use std::sync::Arc;

use flamewalk_protocol::{MAX_SOURCE_BYTES, SOURCE_ROUTE, best_source};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortSignal;

use super::source_file::SourceFile;
use crate::browser::{address, host, notebook};

const TIMEOUT_MS: u32 = 30_000;

#[derive(Clone, Copy)]
pub(crate) struct SourceCode {
    pub(crate) files: RwSignal<Rc<Vec<SourceFile>>, LocalStorage>,
    /// The last file that was looked for.
    pub(crate) found: RwSignal<Option<Lookup>>,
    /// The files that have been on screen. No others can enter a share.
    pub(crate) opened: StoredValue<Vec<SourceFile>, LocalStorage>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Lookup {
    /// The path as the trace has it.
    pub(crate) path: String,
    /// `Ok(None)` if there is no such file.
    pub(crate) text: Result<Option<Arc<str>>, String>,
}

impl SourceCode {
    /// Looks for the file at `wanted` whenever that or the files change.
    pub(crate) fn new(wanted: Memo<Option<String>>) -> SourceCode {
        let code = SourceCode {
            files: RwSignal::new_local(Rc::default()),
            found: RwSignal::default(),
            opened: StoredValue::new_local(Vec::new()),
        };
        Effect::new(move || {
            let (files, Some(path)) = (code.files.get(), wanted.get()) else { return };
            spawn_local(async move {
                let text = read(&files, &path).await.map(|text| text.map(Arc::from));
                if wanted.try_get_untracked().flatten().as_ref() == Some(&path) {
                    code.show(Lookup { path, text });
                }
            });
        });
        code
    }

    pub(crate) fn add(self, new: Vec<SourceFile>) {
        Rc::make_mut(&mut self.files.write()).extend(new);
    }

    fn show(self, lookup: Lookup) {
        if let Ok(Some(text)) = &lookup.text {
            let mut opened = self.opened.write_value();
            opened.retain(|it| it.name != lookup.path);
            opened.extend(SourceFile::of_code(&lookup.path, text));
        }
        self.found.set(Some(lookup));
    }
}

async fn read(files: &[SourceFile], path: &str) -> Result<Option<String>, String> {
    let signal = AbortSignal::timeout_with_u32(TIMEOUT_MS);
    let blob = match best_source(path, files.iter().map(|it| &*it.name)) {
        Some(index) => files[index].read(&signal).await?,
        None if address::native_engine().is_some() && !notebook::is_host() => {
            let url =
                address::resolve(&format!("{SOURCE_ROUTE}{}", js_sys::encode_uri_component(path)))?;
            let Ok(blob) = host::download(&url.href(), &signal).await else { return Ok(None) };
            blob
        }
        None => return Ok(None),
    };
    host::unpacked_text(&blob, MAX_SOURCE_BYTES).await.map(Some)
}
