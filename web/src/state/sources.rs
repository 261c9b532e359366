//! The files that a trace is read from. Adding to it, comparing it and swapping read them all anew.

use flamewalk_protocol::{Alignment, Input, Link, Open, Side};
use web_sys::{Blob, FileList};

use crate::browser::address;

#[derive(Clone, Default)]
pub(crate) struct Sources {
    files: Vec<File>,
    format: Option<String>,
    alignment: Option<Alignment>,
}

#[derive(Clone)]
struct File {
    input: Input,
    blob: Option<Blob>,
    /// As a link gave it, perhaps relative to the viewer.
    url: Option<String>,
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
        let chosen = (0..list.length()).filter_map(|at| list.get(at));
        let mut files: Vec<File> =
            chosen.map(|file| File::local(&file.name(), file.into())).collect();
        // Browsers list them in no particular order.
        files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.input.name, &b.input.name));
        Sources { files, ..Sources::default() }
    }

    pub(crate) fn of_blob(name: &str, blob: Blob) -> Sources {
        Sources { files: vec![File::local(name, blob)], ..Sources::default() }
    }

    pub(super) fn of_link(link: Link) -> Result<Sources, String> {
        let file = |side: Side, url: &String| {
            let (absolute, name) = address::resolve(url)
                .ok_or_else(|| format!("{url:?} is not a web address. It may have been cut off"))?;
            Ok(File {
                input: Input { name, url: Some(absolute), side },
                blob: None,
                url: Some(url.clone()),
            })
        };
        let before = link.before_urls.iter().map(|url| file(Side::Before, url));
        let files = link.urls.iter().map(|url| file(Side::After, url)).chain(before);
        Ok(Sources {
            files: files.collect::<Result<_, String>>()?,
            format: link.format,
            alignment: link.alignment,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn is_pair(&self) -> bool {
        self.files.iter().any(|file| file.input.side == Side::Before)
    }

    pub(crate) fn name(&self) -> String {
        if self.is_pair() {
            [Side::Before, Side::After].map(|side| self.name_of(side)).join(" → ")
        } else {
            self.name_of(Side::After)
        }
    }

    pub(crate) fn name_of(&self, side: Side) -> String {
        Input::title(&self.request().inputs, side)
    }

    pub(super) fn with(mut self, purpose: Purpose, new: Sources) -> Sources {
        match purpose {
            Purpose::Replace => return new,
            Purpose::Add => self.format = None,
            Purpose::Compare if self.is_pair() => {
                self.files.retain(|file| file.input.side == Side::Before)
            }
            Purpose::Compare => self = self.swapped(),
        }
        self.files.extend(new.files);
        self
    }

    pub(super) fn swapped(mut self) -> Sources {
        for File { input, .. } in &mut self.files {
            input.side = if input.side == Side::Before { Side::After } else { Side::Before };
        }
        self
    }

    pub(super) fn request(&self) -> Open {
        let inputs = self.files.iter().map(|file| file.input.clone()).collect();
        Open { inputs, format: self.format.clone(), alignment: self.alignment }
    }

    pub(super) fn blobs(&self) -> Vec<Option<Blob>> {
        self.files.iter().map(|file| file.blob.clone()).collect()
    }

    /// `None` unless all the files have addresses.
    pub(super) fn link(&self) -> Option<Link> {
        let urls = |side: Side| {
            let own = self.files.iter().filter(|file| file.input.side == side);
            own.map(|file| file.url.clone()).collect::<Option<Vec<_>>>()
        };
        let mut link = Link::to_urls(urls(Side::After)?);
        (link.before_urls, link.format, link.alignment) =
            (urls(Side::Before)?, self.format.clone(), self.alignment);
        Some(link)
    }
}

impl File {
    fn local(name: &str, blob: Blob) -> File {
        File {
            input: Input { name: name.to_owned(), url: None, side: Side::After },
            blob: Some(blob),
            url: None,
        }
    }
}
