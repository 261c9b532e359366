//! A file that `flamewalk open` serves, with a copy of each version that a page has been given.
//!
//! A rerun rewrites the file while the page still shows it. The page then needs the old bytes, to
//! share that run or to compare it with the new one. The copies have no name on disk, so they go
//! with the process however it ends.

use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

/// The size limit for all copies of one file. The oldest copies are dropped to stay under it.
const MAX_COPIED_BYTES: u64 = 4_000_000_000;
/// Each copy holds a file descriptor.
const MAX_COPIES: usize = 32;

pub(crate) struct Snapshots {
    /// `None` for a pipe, whose only version was copied at the start.
    path: Option<PathBuf>,
    /// The oldest first, each with the stamp that the file had then.
    copies: Mutex<VecDeque<(Option<Stamp>, Arc<Snapshot>)>>,
}

pub(crate) struct Snapshot {
    /// `None` if no copy could be made, so that this is the file itself.
    pub(crate) version: Option<u64>,
    pub(crate) size: u64,
    file: Mutex<File>,
}

impl Snapshots {
    pub(crate) fn new(path: &Path) -> Result<Snapshots> {
        let mut source = crate::files::paths::open(path)?;
        if crate::files::paths::is_regular_file(path) {
            return Ok(Snapshots { path: Some(path.to_owned()), copies: Mutex::default() });
        }
        let copy = Snapshot::copy(&mut source, 0).with_context(|| {
            format!("cannot keep a copy of {}", crate::files::paths::display_name(path))
        })?;
        Ok(Snapshots { path: None, copies: Mutex::new([(None, Arc::new(copy))].into()) })
    }

    pub(crate) fn is_piped(&self) -> bool {
        self.path.is_none()
    }

    /// The file as it is now. This blocks while a new version is copied.
    pub(crate) fn latest(&self) -> io::Result<Arc<Snapshot>> {
        let mut copies = lock(&self.copies);
        let Some(path) = &self.path else { return Ok(copies[0].1.clone()) };
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let (size, stamp, last) = (metadata.len(), stamp(&metadata), copies.back());
        if let Some((_, copy)) = last.filter(|(old, _)| stamp.is_some() && *old == stamp) {
            return Ok(copy.clone());
        }
        let version = last.and_then(|(_, copy)| copy.version).map_or(0, |last| last + 1);
        let copy =
            (size <= MAX_COPIED_BYTES).then(|| Snapshot::copy(&mut (&file).take(size), version));
        let Some(Ok(copy)) = copy else {
            // The page checks the bytes that it reads again, so it will notice a change.
            return Ok(Arc::new(Snapshot { version: None, size, file: Mutex::new(file) }));
        };
        let copy = Arc::new(copy);
        copies.push_back((stamp, copy.clone()));
        while copies.len() > MAX_COPIES
            || copies.iter().map(|(_, copy)| copy.size).sum::<u64>() > MAX_COPIED_BYTES
        {
            copies.pop_front();
        }
        Ok(copy)
    }

    pub(crate) fn version(&self, version: u64) -> Option<Arc<Snapshot>> {
        let copies = lock(&self.copies);
        copies.iter().map(|(_, copy)| copy).find(|copy| copy.version == Some(version)).cloned()
    }
}

impl Snapshot {
    fn copy(source: &mut impl Read, version: u64) -> io::Result<Snapshot> {
        let mut file = tempfile::tempfile()?;
        let size = io::copy(source, &mut file)?;
        Ok(Snapshot { version: Some(version), size, file: Mutex::new(file) })
    }

    /// The bytes from `offset` on: at least one, and at most `most`. This blocks.
    pub(crate) fn read_at(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; most.min(self.size - offset) as usize];
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// A file's inode, size and ctime. Every write changes it, even one that restores size and mtime.
type Stamp = (u64, u64, i64, i64);

#[cfg(unix)]
fn stamp(metadata: &Metadata) -> Option<Stamp> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec()))
}

#[cfg(not(unix))]
fn stamp(_: &Metadata) -> Option<Stamp> {
    None
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
