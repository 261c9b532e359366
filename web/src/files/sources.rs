//! The files that a trace is read from. Adding, comparing and swapping all reload every file.

use std::rc::Rc;

use flamewalk_protocol::{
    Checksum, Input, InputRead, Link, Note, Open, ReadSettings, Side, Source, ViewState,
};
use web_sys::Blob;

use super::recents::{Recents, recent_link};
use super::source_file::SourceFile;
use crate::browser::address;
use crate::browser::chosen_files::ChosenFile;
use crate::browser::host;
use crate::highlight::Syntax;

#[derive(Clone, Default)]
pub(crate) struct Sources {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) reading: ReadSettings,
    /// Files that may be the source code of the traced program.
    pub(crate) code: Rc<Vec<SourceFile>>,
    /// The user has just chosen these files together, and has not said how to show them.
    pub(crate) is_new_choice: bool,
}

/// What new files are to do to the trace that is open.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Replace,
    Add,
    /// The new files become the later run. If two runs are open already, the earlier one stays.
    Compare,
    /// The new files are the source code that the trace refers to.
    SourceCode,
}

impl Sources {
    pub(crate) fn of_files(chosen: Vec<ChosenFile>) -> Sources {
        // As in a zip, a file that is no trace is left out. Beside a build's log, though, only the traces
        // of its steps would be read.
        let may_leave_out =
            chosen.len() > 1 && !chosen.iter().any(|it| it.name.ends_with("ninja_log"));
        let has_trace = chosen.iter().any(|it| Syntax::of(&it.name).is_none());
        let file = |ChosenFile { name, file, is_in_folder }| {
            let mut file = SourceFile::local(&name, file);
            file.is_optional =
                is_in_folder || may_leave_out || has_trace && Syntax::of(&name).is_some();
            file
        };
        let mut files: Vec<SourceFile> = chosen.into_iter().map(file).collect();
        // Browsers list them in no particular order.
        files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        Sources { files, is_new_choice: true, ..Sources::default() }
    }

    pub(crate) fn of_blob(name: &str, blob: Blob) -> Sources {
        Sources { files: vec![SourceFile::local(name, blob)], ..Sources::default() }
    }

    pub(crate) async fn of_link(link: &Link, recents: Recents) -> Result<Sources, String> {
        let mut files = Vec::new();
        for source in &link.sources {
            files.push(SourceFile::of_link(source, async |id| recents.find(id).await).await?);
        }
        let (code, files) = files.into_iter().partition(|it| it.source.is_code);
        Ok(Sources {
            files,
            reading: link.reading.clone(),
            code: Rc::new(code),
            is_new_choice: false,
        })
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
        } else if let Some([before, after]) = &self.reading.parts {
            format!("{} → {} of {}", before.title(), after.title(), self.name_of(Side::After))
        } else {
            self.name_of(Side::After)
        }
    }

    pub(crate) fn name_of(&self, side: Side) -> String {
        Input::title(&self.request().inputs, side)
    }

    /// The names and sizes of the files that the user must supply.
    pub(crate) fn missing(&self) -> Vec<(String, Option<u64>)> {
        self.files
            .iter()
            .filter(|file| file.is_missing())
            .map(|file| (file.name.clone(), file.stated_size()))
            .collect()
    }

    /// Replaces missing files with those in `found`, matching by checksum, then name, then size. A
    /// file is refused if using it would compare a run with itself.
    pub(crate) async fn supply(&mut self, found: Sources) -> Result<(), String> {
        // With a single file there is nothing to match, so skip the extra read for a checksum.
        let can_be_confused =
            self.files.len() > 1 && self.files.iter().any(|it| it.checksum().is_some());
        let mut candidates = Vec::new();
        for new in found.files {
            let checksum = match new.content().filter(|_| can_be_confused) {
                Some(blob) => host::checksum(&blob).await.ok(),
                None => None,
            };
            candidates.push((new, checksum));
        }
        let has = |old: &SourceFile, checksum: Option<Checksum>| {
            checksum.is_some() && old.checksum() == checksum
        };
        candidates.sort_by_key(|(new, checksum)| {
            let mut missing = self.files.iter().filter(|old| old.is_missing());
            (
                !missing.clone().any(|old| has(old, *checksum)),
                !missing.any(|old| old.name == new.name),
            )
        });
        for (new, checksum) in candidates {
            let is_known = self.files.iter().any(|old| has(old, checksum));
            let missing = self.files.iter_mut().filter(|old| old.is_missing());
            let best = missing.min_by_key(|old| {
                (!has(old, checksum), old.name != new.name, old.stated_size() != new.stated_size())
            });
            match best {
                Some(old) if is_known && !has(old, checksum) => {
                    return Err(format!(
                        "the {} that you chose is another of this link's files, not the one that is missing. \
                        If a rerun has replaced that one, it is gone",
                        new.name
                    ));
                }
                Some(old) => old.replace_with(new, checksum),
                None => {}
            }
        }
        Ok(())
    }

    /// What to tell the user if a file was supplied for a link that names another.
    pub(crate) fn stand_in_notice(&self) -> Option<String> {
        let difference = self.files.iter().find_map(SourceFile::difference_from_link)?;
        Some(format!("This file differs in {difference} from the one that the link was made for."))
    }

    pub(crate) fn record(&self, read: InputRead, copy: Option<Blob>) {
        if let Some(file) = self.files.get(read.index) {
            file.record(read, copy);
        }
    }

    pub(crate) fn with(mut self, purpose: Purpose, new: Sources) -> Sources {
        self.reading.parts = None;
        match purpose {
            Purpose::Replace => return new,
            Purpose::SourceCode => return self,
            Purpose::Add => self.reading = ReadSettings::default(),
            Purpose::Compare if self.is_pair() => {
                self.files.retain(|file| file.source.side == Side::Before)
            }
            Purpose::Compare => self = self.swapped(),
        }
        // Pin the old versions, since the new run may have overwritten one of these files.
        self.files.iter_mut().for_each(SourceFile::pin);
        self.files.extend(new.files);
        self
    }

    /// If the files are two folders or two zips: those as a pair. The earlier is the one whose name
    /// says so, or else the first.
    pub(crate) fn as_two_sides(&self) -> Option<Sources> {
        const EARLIER: [&str; 6] = ["before", "base", "old", "main", "master", "prev"];
        let container = |file: &SourceFile| match file.name.split_once('/') {
            Some((folder, _)) => Some(folder.to_owned()),
            None => file.name.ends_with(".zip").then(|| file.name.clone()),
        };
        let mut names = self.files.iter().map(container).collect::<Option<Vec<_>>>()?;
        names.dedup();
        let [first, second] = <[String; 2]>::try_from(names).ok().filter(|_| !self.is_pair())?;
        let says_earlier = |name: &str| EARLIER.iter().any(|it| name.to_lowercase().contains(it));
        let before =
            Some(if says_earlier(&second) && !says_earlier(&first) { second } else { first });
        let mut pair = self.clone();
        pair.files
            .iter_mut()
            .filter(|it| container(it) == before)
            .for_each(|it| it.source.side = Side::Before);
        Some(pair)
    }

    pub(crate) fn swapped(mut self) -> Sources {
        if let Some(parts) = &mut self.reading.parts {
            parts.reverse();
            return self;
        }
        for SourceFile { source, .. } in &mut self.files {
            source.side = if source.side == Side::Before { Side::After } else { Side::Before };
        }
        self
    }

    pub(crate) fn request(&self) -> Open {
        Open {
            inputs: self.files.iter().map(SourceFile::input).collect(),
            reading: self.reading.clone(),
            alignment: None,
        }
    }

    /// The request for the native engine, if that has all the files.
    pub(crate) fn native_request(&self) -> Option<Open> {
        let mut open = self.request();
        for input in &mut open.inputs {
            input.url = Some(address::served_file(input.url.as_ref()?)?);
        }
        Some(open)
    }

    /// The same trace, with each folder replaced by its traces. Only the native engine can read a
    /// folder by its address.
    pub(crate) fn without_folders(&self) -> Sources {
        Sources { files: self.files.iter().flat_map(SourceFile::members).collect(), ..self.clone() }
    }

    /// Sets aside the files that are not traces, so that they are never stored, or shared unasked.
    pub(crate) fn without_other_files(mut self) -> Sources {
        let others = self.files.extract_if(.., |file| file.is_left_out.get());
        Rc::make_mut(&mut self.code).extend(others);
        self
    }

    /// Source code is no trace, and needs no warning for that.
    pub(crate) fn source_files_left_out(&self) -> u64 {
        self.files
            .iter()
            .filter(|it| it.is_left_out.get() && Syntax::of(&it.name).is_some())
            .count() as u64
    }

    pub(crate) fn with_code(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().chain(self.code.iter())
    }

    /// The same files as they are on disk now. An earlier run stays as its link names it.
    pub(crate) fn latest(mut self) -> Sources {
        let is_current = |file: &&mut SourceFile| {
            file.source.side == Side::After || file.source.checksum.is_none()
        };
        self.files.iter_mut().filter(is_current).for_each(|file| *file = file.latest());
        self
    }

    pub(crate) fn blobs(&self) -> Vec<Option<Blob>> {
        self.files.iter().map(SourceFile::content).collect()
    }

    pub(crate) fn link(&self, view: ViewState) -> Link {
        Link::new(self.link_sources().collect(), self.reading.clone(), view)
    }

    /// A link with only these notes, to these files among the recent ones.
    pub(crate) fn recent_link(&self, notes: Vec<Note>) -> Option<Link> {
        let mut view = ViewState::default();
        view.notes = notes;
        recent_link(&self.files, self.link(view))
    }

    pub(crate) fn are_those_of(&self, link: &Link) -> bool {
        self.link_sources().eq(link.sources.iter().cloned()) && self.reading == link.reading
    }

    /// Source code stays in the address only if it came with the link.
    fn link_sources(&self) -> impl Iterator<Item = Source> {
        let code = self.code.iter().filter(|it| it.source.is_code);
        self.files.iter().chain(code).map(SourceFile::link_source)
    }

    /// Whether `other` is a clone of these sources.
    pub(crate) fn is_same(&self, other: &Sources) -> bool {
        self.files.len() == other.files.len()
            && self.files.iter().zip(&other.files).all(|(a, b)| a.is_same(b))
    }
}
