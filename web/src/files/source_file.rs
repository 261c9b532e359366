//! One file of a trace: where it came from, and what its bytes were when it was read.
//!
//! A file on disk or at an address can be rewritten while it is on screen. So whatever needs it
//! again takes the copy that the first read made or, failing that, must find the same checksum.

use std::cell::OnceCell;
use std::rc::Rc;

use flamewalk_protocol::{Checksum, Input, InputRead, Place, Source, bundle};
use wasm_bindgen::JsCast;
use web_sys::{Blob, Url};

use crate::browser::{address, host};

/// With neither a blob nor an address, it is on someone else's disk.
#[derive(Clone)]
pub(crate) struct SourceFile {
    /// A new local file has no id here, since that is the checksum of its first read.
    pub(crate) source: Source,
    pub(crate) name: String,
    blob: Option<Blob>,
    /// Absolute.
    url: Option<String>,
    /// False for a blob that is the browser's own.
    may_change: bool,
    /// The link's id for the file that this one was supplied for.
    replaces: Option<String>,
    /// Shared by the clones, which include the one that a preview holds.
    snapshot: Rc<OnceCell<Snapshot>>,
}

struct Snapshot {
    checksum: Checksum,
    copy: Option<Blob>,
    /// The absolute address of this very version, if its server gave one.
    location: Option<String>,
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
            snapshot: Rc::default(),
        }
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
            snapshot: Rc::default(),
        })
    }

    /// Takes what the first read found. The worker has checked any later one against it.
    pub(crate) fn record(
        &self,
        InputRead { checksum, location, .. }: InputRead,
        copy: Option<Blob>,
    ) {
        // Other servers use the header for other things, and may name a host that only they can reach.
        let version = |(url, location): (&String, String)| {
            let (own, other) = (Url::new(url).ok()?, Url::new_with_base(&location, url).ok()?);
            let is_same_file = (own.origin(), own.pathname()) == (other.origin(), other.pathname());
            (is_same_file && own.search().is_empty()).then(|| other.href())
        };
        let location = self.url.as_ref().zip(location).and_then(version);
        let _ = self.snapshot.set(Snapshot { checksum, copy, location });
    }

    /// What it was when it was read. Before that, what its link says that it must be.
    pub(crate) fn checksum(&self) -> Option<Checksum> {
        let of_id =
            || Checksum::parse(&self.source.value).filter(|_| self.source.place == Place::File);
        self.snapshot.get().map(|it| it.checksum).or(self.source.checksum).or_else(of_id)
    }

    /// The copy, or else the original.
    pub(crate) fn content(&self) -> Option<Blob> {
        self.copy().or(self.blob.as_ref()).cloned()
    }

    fn copy(&self) -> Option<&Blob> {
        self.snapshot.get()?.copy.as_ref()
    }

    /// The original, if it is on disk and so costs nothing to hold.
    pub(crate) fn handle(&self) -> Option<Blob> {
        self.blob.clone().filter(|blob| blob.is_instance_of::<web_sys::File>())
    }

    /// Absolute, and of the version that was read if there is such an address.
    pub(crate) fn address(&self) -> Option<String> {
        self.location().or(self.url.as_ref()).cloned()
    }

    fn location(&self) -> Option<&String> {
        self.snapshot.get()?.location.as_ref()
    }

    /// From now on its link names the version that was read, not whatever is at its address.
    pub(crate) fn pin(&mut self) {
        if self.source.place == Place::Url {
            self.source.checksum = self.checksum();
            self.source.value = self.location().unwrap_or(&self.source.value).clone();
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

    /// The id that [`Self::of_link`] will look it up by, if it does.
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

    /// Takes the user's file for this missing one. `checksum` is that of `new`, if it is known.
    pub(crate) fn replace_with(&mut self, new: SourceFile, checksum: Option<Checksum>) {
        let source = Source { side: self.source.side, checksum, ..new.source };
        *self = SourceFile { source, replaces: Some(self.source.value.clone()), ..new };
    }

    /// What it differs in from the file that it was supplied for.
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
