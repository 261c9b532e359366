//! The files that a trace is read from. Adding to it, comparing it and swapping read them all anew.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use flamewalk_protocol::{Input, Link, Open, Place, Reading, Side, Source, View, bundle};
use web_sys::{Blob, FileList};

use super::recents::Recents;
use crate::browser::{address, host};

#[derive(Clone, Default)]
pub(crate) struct Sources {
    pub(super) files: Vec<File>,
    pub(super) reading: Reading,
    /// One was supplied for a link that states another size.
    pub(super) has_stand_in: bool,
}

/// With neither a blob nor an address, it is on someone else's disk.
#[derive(Clone)]
pub(super) struct File {
    pub(super) source: Source,
    pub(super) name: String,
    pub(super) blob: Option<Blob>,
    /// Absolute.
    pub(super) url: Option<String>,
}

/// What new files are to do to the trace that is open.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Replace,
    Add,
    /// They are the later run. If two are compared already, the earlier one stays.
    Compare,
}

impl Sources {
    pub(crate) fn of_files(list: &FileList) -> Sources {
        // The same file gets the same id, so that it is kept only once.
        let file =
            |file: web_sys::File| File::local(&file.name(), file.last_modified(), file.into());
        let mut files: Vec<File> =
            (0..list.length()).filter_map(|at| list.get(at)).map(file).collect();
        // Browsers list them in no particular order.
        files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        Sources { files, ..Sources::default() }
    }

    pub(crate) fn of_blob(name: &str, blob: Blob) -> Sources {
        Sources {
            files: vec![File::local(name, js_sys::Math::random(), blob)],
            ..Sources::default()
        }
    }

    pub(super) async fn of_link(link: &Link, recents: Recents) -> Result<Sources, String> {
        let mut files = Vec::new();
        for source in &link.sources {
            let url = source.address().map(|it| address::resolve(&it)).transpose()?;
            let blob = match source.place {
                Place::Url | Place::Share => None,
                Place::Data => Some(
                    host::from_base64(&source.value)
                        .map_err(|_| "the trace in this link is damaged. Ask for it again")?,
                ),
                Place::File => match host::embedded_file(&bundle::trace_file(&source.value)) {
                    None => recents.find(&source.value).await,
                    embedded => embedded,
                },
            };
            let own_name =
                url.as_ref().filter(|_| source.place == Place::Url).map(address::file_name);
            let name = source.name.clone().or(own_name).unwrap_or("shared trace".to_owned());
            files.push(File { source: source.clone(), name, blob, url: url.map(|it| it.href()) });
        }
        Ok(Sources { files, reading: link.reading.clone(), has_stand_in: false })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn is_pair(&self) -> bool {
        self.files.iter().any(|file| file.source.side == Side::Before)
    }

    pub(crate) fn name(&self) -> String {
        if self.is_pair() {
            Side::ALL.map(|side| self.name_of(side)).join(" → ")
        } else {
            self.name_of(Side::After)
        }
    }

    pub(crate) fn name_of(&self, side: Side) -> String {
        Input::title(&self.request().inputs, side)
    }

    /// The names and sizes of those that the user must find.
    pub(crate) fn missing(&self) -> Vec<(String, Option<u64>)> {
        self.files
            .iter()
            .filter(|file| file.is_missing())
            .map(|file| (file.name.clone(), file.stated_size()))
            .collect()
    }

    /// Puts each of `found` in the place of a missing file: its namesake, or else the first.
    pub(super) fn supply(&mut self, mut found: Sources) {
        found.files.sort_by_key(|new| !self.files.iter().any(|old| old.name == new.name));
        for new in found.files {
            let missing = self.files.iter_mut().filter(|old| old.is_missing());
            if let Some(old) = missing
                .min_by_key(|old| (old.name != new.name, old.stated_size() != new.stated_size()))
            {
                self.has_stand_in |=
                    old.stated_size().is_some_and(|size| Some(size) != new.stated_size());
                *old = File { source: Source { side: old.source.side, ..new.source }, ..new };
            }
        }
    }

    pub(crate) fn with(mut self, purpose: Purpose, new: Sources) -> Sources {
        match purpose {
            Purpose::Replace => return new,
            Purpose::Add => self.reading = Reading::default(),
            Purpose::Compare if self.is_pair() => {
                self.files.retain(|file| file.source.side == Side::Before)
            }
            Purpose::Compare => self = self.swapped(),
        }
        self.files.extend(new.files);
        self
    }

    pub(super) fn swapped(mut self) -> Sources {
        for File { source, .. } in &mut self.files {
            source.side = if source.side == Side::Before { Side::After } else { Side::Before };
        }
        self
    }

    pub(super) fn request(&self) -> Open {
        let input = |file: &File| Input {
            name: file.name.clone(),
            url: file.url.clone(),
            side: file.source.side,
        };
        Open {
            inputs: self.files.iter().map(input).collect(),
            reading: self.reading.clone(),
            alignment: None,
        }
    }

    pub(super) fn blobs(&self) -> Vec<Option<Blob>> {
        self.files.iter().map(|file| file.blob.clone()).collect()
    }

    pub(super) fn link(&self, view: View) -> Link {
        Link::new(
            self.files.iter().map(|file| file.source.clone()).collect(),
            self.reading.clone(),
            view,
        )
    }

    pub(super) fn are_those_of(&self, link: &Link) -> bool {
        self.files.iter().map(|file| &file.source).eq(&link.sources) && self.reading == link.reading
    }
}

impl File {
    fn local(name: &str, version: f64, blob: Blob) -> File {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((name, version.to_bits()));
        let source =
            Source::new(Place::File, format!("{}-{hash:x}", blob.size() as u64), Some(name));
        File { source, name: name.to_owned(), blob: Some(blob), url: None }
    }

    fn is_missing(&self) -> bool {
        self.blob.is_none() && self.url.is_none()
    }

    fn stated_size(&self) -> Option<u64> {
        self.source.value.split_once('-')?.0.parse().ok()
    }
}
