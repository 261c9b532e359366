//! The files and folders that the user has named, and the versions of them that pages have seen.
//!
//! Each has the address `files/NUMBER/NAME`, and a file in a folder has `files/NUMBER/NAME/MEMBER`.
//! With `?version=N`, an address means that version for good. An address only picks from these
//! lists; no part of it reaches the file system.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use flamewalk_protocol::{Checksum, ChecksumBuilder, FolderMember, InputRead, SERVED_FILES};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::served_file::{MAX_COPIED_BYTES, ServedFile, Stamp};
use crate::files::paths;
use crate::files::spool::lock;

const MAX_VERSIONS: usize = 32;

/// A file or folder that the user has named.
pub(crate) struct NamedPath {
    /// The last part of its address, which the page shows as the title.
    name: String,
    path: PathBuf,
    is_folder: bool,
    /// The oldest first. There is always at least one.
    versions: Mutex<VecDeque<Arc<Version>>>,
}

pub(super) struct Version {
    number: u64,
    files: Vec<Arc<ServedFile>>,
}

/// Each file's path, and its stamp as it is now.
pub(super) type Listing = Vec<(PathBuf, Stamp)>;

impl NamedPath {
    /// Its name is its file name or, if another of `all` has that too, its whole path.
    pub(crate) fn new(path: &Path, all: &[PathBuf]) -> Result<NamedPath> {
        let is_unique =
            all.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
        let (is_folder, mut versions) = (paths::is_folder(path), VecDeque::new());
        let name = match path.file_name() {
            _ if !is_folder && !paths::is_regular_file(path) => {
                let files = vec![Arc::new(ServedFile::of_pipe(path.to_owned())?)];
                versions.push_back(Arc::new(Version { number: 0, files }));
                "piped input".to_owned()
            }
            Some(name) if is_unique => name.to_string_lossy().into_owned(),
            // A browser would take `.` or `..` as a step in the address.
            _ if is_folder => std::path::absolute(path)?.display().to_string(),
            _ => paths::display_name(path),
        };
        let named = NamedPath { name, path: path.to_owned(), is_folder, versions: versions.into() };
        if paths::is_regular_file(path) {
            paths::open(path)?;
        }
        named.latest().map(|_| named)
    }

    /// Its address, relative to the page.
    pub(crate) fn address(&self, number: usize) -> String {
        format!("{SERVED_FILES}{number}/{}", escaped(&self.name))
    }

    pub(super) fn is_pipe(&self) -> bool {
        lock(&self.versions).iter().flat_map(|it| it.files.first()).any(|it| it.stamp.is_none())
    }

    fn listing(&self) -> Result<Listing> {
        let stamp = |path: &Path| path.metadata().map(|it| Stamp::of(&it));
        if !self.is_folder {
            let own =
                stamp(&self.path).with_context(|| format!("cannot open {}", self.path.display()));
            return Ok(vec![(self.path.clone(), own?)]);
        }
        let files = paths::expand(slice::from_ref(&self.path))?.into_iter();
        Ok(files.map(|file| (file.path.clone(), stamp(&file.path).unwrap_or_default())).collect())
    }

    /// The version that is on disk now.
    fn latest(&self) -> Result<Arc<Version>> {
        let listing = (!self.is_pipe()).then(|| self.listing()).transpose()?;
        let mut versions = lock(&self.versions);
        let last = versions.back().cloned();
        if let Some(last) =
            last.clone().filter(|it| listing.as_ref().is_none_or(|now| it.is_of(now)))
        {
            return Ok(last);
        }
        let (listing, number) =
            (listing.unwrap_or_default(), last.as_ref().map_or(0, |it| it.number + 1));
        let may_copy = listing.iter().map(|(_, stamp)| stamp.size).sum::<u64>() <= MAX_COPIED_BYTES;
        let file = |(path, stamp)| Arc::new(ServedFile::new(path, Some(stamp), may_copy));
        let version = Arc::new(Version { number, files: listing.into_iter().map(file).collect() });
        versions.push_back(version.clone());
        while versions.len() > MAX_VERSIONS
            || versions.iter().flat_map(|it| &it.files).map(|it| it.copy_size()).sum::<u64>()
                > MAX_COPIED_BYTES
        {
            versions.pop_front();
        }
        Ok(version)
    }

    /// The name of the file itself, or of a file in the folder.
    pub(super) fn name_of(&self, file: &ServedFile) -> String {
        if self.is_folder {
            format!("{}/{}", self.name, self.member_name(file))
        } else {
            self.name.clone()
        }
    }

    fn member_name(&self, file: &ServedFile) -> String {
        let relative = file.path.strip_prefix(&self.path).unwrap_or(&file.path);
        relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Version {
    /// Whether the listing has the same files, unchanged. A change to a file that is known not to be
    /// a trace, such as a log, does not count.
    fn is_of(&self, listing: &Listing) -> bool {
        let own: HashMap<_, _> = self.files.iter().map(|file| (&file.path, file)).collect();
        let is_same = |(path, stamp): &(_, _)| {
            own.get(path).is_some_and(|file| file.stamp == Some(*stamp) || !file.is_trace())
        };
        own.len() == listing.len() && listing.iter().all(is_same)
    }
}

pub(super) enum AddressError {
    Unknown,
    Gone(String),
}

/// What an address means: a version of a named file or folder, or one member of that folder.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) named: Arc<NamedPath>,
    version: Arc<Version>,
    member: Option<usize>,
}

impl PartialEq for Target {
    fn eq(&self, other: &Target) -> bool {
        Arc::ptr_eq(&self.version, &other.version) && self.member == other.member
    }
}

impl Target {
    /// `address` is relative to the page. This blocks while a folder is listed.
    pub(super) fn find(all: &[Arc<NamedPath>], address: &str) -> Result<Target, AddressError> {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let parts = path.strip_prefix(SERVED_FILES).and_then(|it| it.split_once('/'));
        // A proxy may have decoded the slashes in a name, so the parts are split after decoding.
        let found = parts.and_then(|(number, rest)| {
            let named = all.get(number.parse::<usize>().ok()?)?.clone();
            let rest =
                percent_decode_str(rest).decode_utf8_lossy().strip_prefix(&named.name)?.to_owned();
            Some((named, rest))
        });
        let (named, rest) = found.ok_or(AddressError::Unknown)?;
        let version = match query.strip_prefix("version=") {
            Some(number) => {
                let kept = lock(&named.versions)
                    .iter()
                    .find(|it| it.number.to_string() == number)
                    .cloned();
                kept.ok_or_else(|| {
                    AddressError::Gone(format!("that version of {} is no longer kept", named.name))
                })?
            }
            None => named.latest().map_err(|error| AddressError::Gone(format!("{error:#}")))?,
        };
        let member = match rest.strip_prefix('/').filter(|_| named.is_folder) {
            _ if rest.is_empty() => None,
            name => {
                let is_it = |file: &Arc<_>| name == Some(&named.member_name(file));
                Some(version.files.iter().position(is_it).ok_or(AddressError::Unknown)?)
            }
        };
        Ok(Target { named, version, member })
    }

    pub(super) fn is_folder(&self) -> bool {
        self.named.is_folder && self.member.is_none()
    }

    pub(super) fn files(&self) -> &[Arc<ServedFile>] {
        self.member.map_or(&self.version.files, |at| &self.version.files[at..=at])
    }

    /// The address of this very version, relative to the target's own address.
    pub(super) fn location(&self) -> String {
        format!("?version={}", self.version.number)
    }

    /// Whether a later version of the same file or folder is `other`'s.
    pub(super) fn is_older_than(&self, other: &Target) -> bool {
        Arc::ptr_eq(&self.named, &other.named) && self.version.number < other.version.number
    }

    /// If what is on disk differs from this version, its name and what it holds now. This blocks.
    pub(super) fn change(&self) -> Option<(String, Listing)> {
        let mut listing = self.named.listing().ok().filter(|now| !self.version.is_of(now))?;
        let others = self.version.files.iter().filter(|file| !file.is_trace());
        let others: HashSet<_> = others.map(|file| &file.path).collect();
        listing.retain(|(path, _)| !others.contains(path));
        Some((self.named.name.clone(), listing))
    }

    /// What to tell the page once the files have been read. A folder's checksum is that of the list
    /// of its traces' checksums.
    pub(super) fn as_read(&self, index: usize) -> Option<InputRead> {
        let traces = self.files().iter().filter(|file| file.is_trace() || !self.is_folder());
        let member = |file: &Arc<ServedFile>| {
            let parts = [&self.named.name, &self.named.member_name(file)].map(|it| escaped(it));
            let location = parts.join("/") + &self.location();
            Some(FolderMember {
                name: self.named.name_of(file),
                checksum: *file.checksum.get()?,
                location,
            })
        };
        let mut members: Vec<_> = traces.filter_map(member).collect();
        let checksum = if self.is_folder() { of_list(&members) } else { members.pop()?.checksum };
        Some(InputRead { index, checksum, location: Some(self.location()), members })
    }
}

fn of_list(members: &[FolderMember]) -> Checksum {
    let mut builder = ChecksumBuilder::default();
    members.iter().for_each(|member| builder.add(member.checksum.to_string().as_bytes()));
    builder.finish()
}

fn escaped(name: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(name, ESCAPED).to_string()
}
