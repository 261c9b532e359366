//! One file of a trace: where it came from, and what its bytes were when it was read.
//!
//! A file on disk or at an address can be rewritten while it is on screen. So any later read uses
//! the copy that the first read made or, if there is no copy, must find the same checksum.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use flamewalk_protocol::{
    Checksum, ChecksumBuilder, FolderMember, Input, InputRead, Place, Source, bundle,
};
use wasm_bindgen::JsCast;
use web_sys::{AbortSignal, Blob, Url};

use crate::browser::{address, export, host};

/// A file with neither a blob nor an address is missing: a link names it, but we do not have it.
#[derive(Clone)]
pub(crate) struct SourceFile {
    /// For a new local file the id is empty, since the id is the checksum from the first read.
    pub(crate) source: Source,
    pub(crate) name: String,
    blob: Option<Blob>,
    /// The file's absolute address, if it has one.
    url: Option<String>,
    /// False for a blob that the browser stores itself, which nothing can rewrite.
    may_change: bool,
    /// If the user supplied this file for a link, the id of the file that the link named.
    replaces: Option<String>,
    /// The file was in a folder, so it is left out if it is not a trace.
    pub(crate) is_optional: bool,
    pub(crate) is_left_out: Rc<Cell<bool>>,
    /// The result of the first read. All clones share it, including the clone that a preview holds.
    snapshot: Rc<OnceCell<Snapshot>>,
}

struct Snapshot {
    checksum: Checksum,
    copy: Option<Blob>,
    /// The absolute address of this very version, if its server gave one.
    location: Option<String>,
    /// For a folder of `flamewalk open`, the traces in it.
    members: Vec<FolderMember>,
}

impl SourceFile {
    pub(crate) fn local(name: &str, blob: Blob) -> SourceFile {
        SourceFile {
            source: Source::new(Place::File, "", Some(name)),
            name: name.to_owned(),
            blob: Some(blob),
            url: None,
            may_change: true,
            replaces: None,
            is_optional: false,
            is_left_out: Rc::default(),
            snapshot: Rc::default(),
        }
    }

    /// A copy of source code that is on screen, under the path that the trace gives it.
    pub(crate) fn of_code(path: &str, text: &str) -> Option<SourceFile> {
        let (mut file, mut checksum) =
            (SourceFile::local(path, export::text_blob(text)?), ChecksumBuilder::default());
        checksum.add(text.as_bytes());
        (file.source.is_code, file.source.checksum) = (true, Some(checksum.finish()));
        Some(file)
    }

    /// `find_recent` looks up an id among the files that the browser has kept.
    pub(crate) async fn of_link(
        source: &Source,
        find_recent: impl AsyncFnOnce(&str) -> Option<Blob>,
    ) -> Result<SourceFile, String> {
        let url = source.address().map(|it| address::resolve(&it)).transpose()?;
        let blob = match (source.place, source.checksum) {
            (Place::Url | Place::Share, None) => None,
            (Place::Url | Place::Share, Some(checksum)) => find_recent(&checksum.to_string()).await,
            (Place::Data, _) => Some(
                host::from_base64(&source.value)
                    .map_err(|_| "the trace in this link is damaged. Ask for it again")?,
            ),
            (Place::File, _) => match host::embedded_file(&bundle::trace_file(&source.value)) {
                None => find_recent(&source.value).await,
                embedded => embedded,
            },
        };
        let own_name = url.as_ref().filter(|_| source.place == Place::Url).map(address::file_name);
        Ok(SourceFile {
            source: source.clone(),
            name: source.name.clone().or(own_name).unwrap_or("shared trace".to_owned()),
            may_change: blob.as_ref().is_none_or(|blob| blob.is_instance_of::<web_sys::File>()),
            blob,
            url: url.map(|it| it.href()),
            replaces: None,
            is_optional: false,
            is_left_out: Rc::default(),
            snapshot: Rc::default(),
        })
    }

    /// Records the result of the first read. Later reads are ignored, as the worker checks those.
    pub(crate) fn record(
        &self,
        InputRead { checksum, location, members, .. }: InputRead,
        copy: Option<Blob>,
    ) {
        // Trust `Content-Location` only for the same path. Other servers use the header
        // differently, and may name a host that only they can reach.
        let version = |(url, location): (&String, String)| {
            let (own, other) = (Url::new(url).ok()?, Url::new_with_base(&location, url).ok()?);
            let is_same_file = (own.origin(), own.pathname()) == (other.origin(), other.pathname());
            (is_same_file && own.search().is_empty()).then(|| other.href())
        };
        let location = self.url.as_ref().zip(location).and_then(version);
        let _ = self.snapshot.set(Snapshot { checksum, copy, location, members });
    }

    /// The checksum from the first read or, before that, the checksum that the link expects.
    pub(crate) fn checksum(&self) -> Option<Checksum> {
        let of_id =
            || Checksum::parse(&self.source.value).filter(|_| self.source.place == Place::File);
        self.snapshot.get().map(|it| it.checksum).or(self.source.checksum).or_else(of_id)
    }

    /// The copy, or else the original.
    pub(crate) fn content(&self) -> Option<Blob> {
        self.copy().or(self.blob.as_ref()).cloned()
    }

    /// The content, which is downloaded if the browser does not have it.
    pub(crate) async fn read(&self, signal: &AbortSignal) -> Result<Blob, String> {
        match self.content() {
            Some(blob) => Ok(blob),
            None => host::download(&self.address().unwrap_or_default(), signal).await,
        }
    }

    fn copy(&self) -> Option<&Blob> {
        self.snapshot.get()?.copy.as_ref()
    }

    /// The original, if it is on disk and so costs nothing to hold.
    pub(crate) fn handle(&self) -> Option<Blob> {
        self.blob.clone().filter(|blob| blob.is_instance_of::<web_sys::File>())
    }

    /// The file's absolute address, preferring the address of the exact version that was read.
    pub(crate) fn address(&self) -> Option<String> {
        self.location().or(self.url.as_ref()).cloned()
    }

    fn location(&self) -> Option<&String> {
        self.snapshot.get()?.location.as_ref()
    }

    /// Makes the file's link name the version that was read, not the latest at its address.
    pub(crate) fn pin(&mut self) {
        if self.source.place == Place::Url {
            self.source.checksum = self.checksum();
            self.source.value = self.location().unwrap_or(&self.source.value).clone();
        }
    }

    /// The file as it is at its address now, whichever version was read.
    pub(crate) fn latest(&self) -> SourceFile {
        let plain = |url: &String| url.split('?').next().unwrap_or_default().to_owned();
        SourceFile {
            source: Source {
                value: plain(&self.source.value),
                checksum: None,
                ..self.source.clone()
            },
            url: self.url.as_ref().map(plain),
            blob: None,
            snapshot: Rc::default(),
            ..self.clone()
        }
    }

    /// The traces in a folder, each at the version that was read. A file gives itself.
    pub(crate) fn members(&self) -> Vec<SourceFile> {
        let member = |FolderMember { name, checksum, location }: &FolderMember| {
            let url = Url::new_with_base(location, self.url.as_ref()?).ok()?.href();
            let source = Source::new(Place::Url, address::served_file(&url)?, Some(name));
            let source = Source { side: self.source.side, checksum: Some(*checksum), ..source };
            Some(SourceFile {
                source,
                name: name.clone(),
                url: Some(url),
                snapshot: Rc::default(),
                ..self.clone()
            })
        };
        match self.snapshot.get().filter(|it| !it.members.is_empty()) {
            Some(snapshot) => snapshot.members.iter().filter_map(member).collect(),
            None => vec![self.clone()],
        }
    }

    pub(crate) fn link_source(&self) -> Source {
        match self.checksum().filter(|_| self.source.value.is_empty()) {
            Some(checksum) => {
                Source { value: checksum.to_string(), checksum: None, ..self.source.clone() }
            }
            None => self.source.clone(),
        }
    }

    /// The id under which [`Self::of_link`] looks for this file among the recent files, if any.
    pub(crate) fn recent_id(&self) -> Option<String> {
        match self.link_source() {
            Source { place: Place::File, value, .. } => Some(value),
            other => other.checksum.map(|checksum| checksum.to_string()),
        }
    }

    pub(crate) fn input(&self) -> Input {
        Input {
            name: self.name.clone(),
            url: self.address(),
            side: self.source.side,
            checksum: self.checksum(),
            needs_copy: self.may_change && self.snapshot.get().is_none(),
            is_optional: self.is_optional,
        }
    }

    pub(crate) fn is_same(&self, other: &SourceFile) -> bool {
        Rc::ptr_eq(&self.snapshot, &other.snapshot)
    }

    pub(crate) fn is_missing(&self) -> bool {
        self.blob.is_none() && self.url.is_none()
    }

    pub(crate) fn stated_size(&self) -> Option<u64> {
        self.blob.as_ref().map(|blob| blob.size() as u64).or(size_in(&self.source.value))
    }

    /// Replaces this missing file with the user's file `new`, whose `checksum` may be known.
    pub(crate) fn replace_with(&mut self, new: SourceFile, checksum: Option<Checksum>) {
        let source = Source { side: self.source.side, checksum, ..new.source };
        *self = SourceFile { source, replaces: Some(self.source.value.clone()), ..new };
    }

    /// How a supplied file differs from the file that the link named: in "size" or "content".
    pub(crate) fn difference_from_link(&self) -> Option<&'static str> {
        let (id, own) = (self.replaces.as_ref()?, self.checksum()?);
        if size_in(id)? != own.size {
            return Some("size");
        }
        (Checksum::parse(id)? != own).then_some("content")
    }
}

fn size_in(id: &str) -> Option<u64> {
    id.split_once('-')?.0.parse().ok()
}
