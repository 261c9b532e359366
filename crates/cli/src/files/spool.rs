//! Temporary storage for any number of files, on a few descriptors. It has no name on disk, so it
//! goes with the process however that ends.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_util::Stream;

/// Small files share a temporary file of up to this size, which is freed with the last of them.
const SHARED_BYTES: u64 = 256 << 20;

/// The temporary file that is being filled, and how much of it is taken.
static CURRENT: Mutex<(Weak<Mutex<File>>, u64)> = Mutex::new((Weak::new(), 0));

/// A range of a file's bytes. Each clone has its own position.
#[derive(Clone)]
pub(crate) struct FileSlice {
    file: Arc<Mutex<File>>,
    start: u64,
    size: u64,
    position: u64,
}

impl FileSlice {
    /// The first `size` bytes of the file.
    pub(crate) fn of(file: File, size: u64) -> FileSlice {
        FileSlice { file: Arc::new(Mutex::new(file)), start: 0, size, position: 0 }
    }

    /// Makes room to write at most `size` bytes. Call [`Self::written`] afterwards.
    pub(crate) fn reserve(size: u64) -> io::Result<FileSlice> {
        let mut current = lock(&CURRENT);
        if let Some(file) = current.0.upgrade().filter(|_| size <= SHARED_BYTES - current.1) {
            current.1 += size;
            return Ok(FileSlice { file, start: current.1 - size, size, position: 0 });
        }
        let slice = FileSlice::of(tempfile::tempfile()?, size);
        if size < SHARED_BYTES {
            *current = (Arc::downgrade(&slice.file), size);
        }
        Ok(slice)
    }

    /// The part that has been written, ready to be read from its start.
    pub(crate) fn written(self) -> FileSlice {
        FileSlice { size: self.position, position: 0, ..self }
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// The rest of the bytes, for the body of a request or response.
    pub(crate) fn chunks(
        self,
        bytes: u64,
    ) -> impl Stream<Item = io::Result<Vec<u8>>> + Send + use<> {
        futures_util::stream::try_unfold(self, move |mut slice| async move {
            let read = move || {
                let mut chunk =
                    vec![0; slice.size.saturating_sub(slice.position).min(bytes) as usize];
                slice.read_exact(&mut chunk)?;
                Ok((!chunk.is_empty()).then_some((chunk, slice)))
            };
            tokio::task::spawn_blocking(read).await?
        })
    }

    /// Runs `transfer` at the current position, with the most bytes that it may read or write.
    fn advance(
        &mut self,
        wanted: usize,
        transfer: impl FnOnce(&mut File, usize) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(self.start + self.position))?;
        let most = self.size.saturating_sub(self.position).min(wanted as u64);
        transfer(&mut file, most as usize).inspect(|&count| self.position += count as u64)
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.advance(buffer.len(), |file, most| file.read(&mut buffer[..most]))
    }
}

impl Write for FileSlice {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.advance(bytes.len(), |file, most| file.write(&bytes[..most]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for FileSlice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => self.size.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?.min(self.size);
        Ok(self.position)
    }
}

/// Ignores poisoning: no value that this program locks can be left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
