//! One file as it was at one time, with a copy of it.
//!
//! A rerun rewrites the file while the page still shows it. The page then needs the old bytes, to
//! share that run or to read it in another way.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use flamewalk_protocol::{Checksum, ChecksumBuilder};

use crate::files::paths;
use crate::files::spool::{FileSlice, lock};

/// The size limit for the copies of all versions of one named file or folder.
pub(super) const MAX_COPIED_BYTES: u64 = 4_000_000_000;

const CHANGED: &str = "it has changed or gone since it was opened, and no copy of it was kept";
const PIPE_IS_SPENT: &str =
    "a pipe can be read only once, and no whole copy of it was kept. Save the trace as a file";

pub(super) struct ServedFile {
    pub(super) path: PathBuf,
    /// `None` for a pipe.
    pub(super) stamp: Option<Stamp>,
    /// False if the file, or its folder, is too large to copy.
    may_copy: bool,
    /// A pipe that nobody has started to read.
    pipe: Mutex<Option<Box<dyn Read + Send>>>,
    /// For a pipe, this is set when its reader ends, even if no copy was made.
    copy: OnceLock<Option<FileSlice>>,
    /// Of the first read that reached the end. Every later read must give the same.
    pub(super) checksum: OnceLock<Checksum>,
    /// The file is in a folder, and is not a trace.
    pub(super) is_skipped: AtomicBool,
}

/// A file's size and times. On Unix, every write changes it, even one that restores size and mtime.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp {
    pub(super) size: u64,
    modified: Option<SystemTime>,
    inode_and_ctime: (u64, i64, i64),
}

impl Stamp {
    pub(crate) fn of(metadata: &Metadata) -> Stamp {
        #[cfg(unix)]
        let inode_and_ctime = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let inode_and_ctime = Default::default();
        Stamp { size: metadata.len(), modified: metadata.modified().ok(), inode_and_ctime }
    }
}

impl ServedFile {
    pub(super) fn new(path: PathBuf, stamp: Option<Stamp>, may_copy: bool) -> ServedFile {
        let (pipe, copy, checksum, is_skipped) = Default::default();
        ServedFile { path, stamp, may_copy, pipe, copy, checksum, is_skipped }
    }

    pub(super) fn of_pipe(path: PathBuf) -> anyhow::Result<ServedFile> {
        Ok(ServedFile {
            pipe: Some(paths::open(&path)?).into(),
            ..ServedFile::new(path, None, true)
        })
    }

    pub(super) fn size(&self) -> Option<u64> {
        self.stamp.map(|stamp| stamp.size)
    }

    pub(super) fn is_trace(&self) -> bool {
        !self.is_skipped.load(Ordering::Relaxed)
    }

    /// How many bytes its copy takes, or will take.
    pub(super) fn copy_size(&self) -> u64 {
        self.size().filter(|_| self.may_copy).unwrap_or(0)
    }

    /// If `wants_copy` is true, or the file is a pipe, the reader also makes the copy.
    pub(super) fn read(self: &Arc<Self>, wants_copy: bool) -> io::Result<CheckedReader> {
        let pipe = lock(&self.pipe).take();
        let (source, room): (Box<dyn Read + Send>, _) = match (pipe, self.size(), self.copy.get()) {
            (Some(pipe), ..) => (pipe, Some(MAX_COPIED_BYTES)),
            (_, None, _) => {
                (Box::new(self.copy.wait().clone().ok_or(io::Error::other(PIPE_IS_SPENT))?), None)
            }
            (.., Some(Some(copy))) => (Box::new(copy.clone()), None),
            // A file that is still being written is read up to the size that it had.
            (_, Some(size), _) => (
                Box::new(File::open(&self.path)?.take(size)),
                (wants_copy && self.may_copy).then_some(size),
            ),
        };
        let copy = room.and_then(|size| FileSlice::reserve(size).ok());
        Ok(CheckedReader { file: self.clone(), source, checksum: ChecksumBuilder::default(), copy })
    }

    /// The copy, which is made now if need be, or else the file itself. This blocks.
    pub(super) fn content(self: &Arc<Self>) -> io::Result<FileSlice> {
        let Some(stamp) = self.stamp else {
            return self.copy.wait().clone().ok_or(io::Error::other(PIPE_IS_SPENT));
        };
        if self.may_copy && self.copy.get().is_none() {
            self.read(true)?.finish()?;
        }
        if let Some(Some(copy)) = self.copy.get() {
            return Ok(copy.clone());
        }
        // Whoever reads this checks it against the checksum.
        Ok(FileSlice::of(File::open(&self.path)?, stamp.size))
    }
}

/// Takes the checksum of what is read through it, and may copy that too.
pub(super) struct CheckedReader {
    file: Arc<ServedFile>,
    source: Box<dyn Read + Send>,
    checksum: ChecksumBuilder,
    copy: Option<FileSlice>,
}

impl CheckedReader {
    /// Reads to the end. Fails if the bytes were not those of the first read.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        io::copy(&mut BufReader::with_capacity(256 << 10, &mut *self), &mut io::sink())?;
        let checksum = self.checksum.finish();
        if *self.file.checksum.get_or_init(|| checksum) != checksum {
            return Err(io::Error::other(CHANGED));
        }
        if let Some(copy) = self.copy.take() {
            self.file.copy.get_or_init(|| Some(copy.written()));
        }
        self.give_up_pipe();
        Ok(())
    }

    /// Tells whoever waits for the copy of a pipe that none will come, unless there is one.
    fn give_up_pipe(&self) {
        if self.file.stamp.is_none() {
            self.file.copy.get_or_init(|| None);
        }
    }
}

impl Read for CheckedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.checksum.add(&buffer[..count]);
        self.copy.take_if(|copy| copy.write_all(&buffer[..count]).is_err());
        Ok(count)
    }
}

impl Drop for CheckedReader {
    fn drop(&mut self) {
        self.give_up_pipe();
    }
}
