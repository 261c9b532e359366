//! The temporary file that an export is written to, and that is renamed once complete.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::signals;

/// The file is deleted on drop, and when a signal stops the process.
pub(crate) struct Draft {
    pub(crate) file: File,
    path: SharedPath,
}

type SharedPath = Arc<Mutex<Option<TempPath>>>;

impl Draft {
    pub(crate) fn create_in(folder: &Path) -> io::Result<Draft> {
        let path = SharedPath::default();
        // Lock before creating the file, so that a signal cannot find it unregistered.
        let mut slot = lock(&path);
        delete_on_signal(path.clone())?;
        // Use a normal file's permissions, not the private ones of a temporary file.
        let made = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let (file, name) = made.into_parts();
        *slot = Some(name);
        drop(slot);
        Ok(Draft { file, path })
    }

    pub(crate) fn rename_to(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let mut slot = lock(&self.path);
        slot.take().map_or(Ok(()), |path| path.persist(target).map_err(|failure| failure.error))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        lock(&self.path).take();
    }
}

fn delete_on_signal(path: SharedPath) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let stop = runtime.block_on(async { signals::stop() })?;
    std::thread::Builder::new().spawn(move || {
        let signal = runtime.block_on(stop);
        let mut slot = lock(&path);
        slot.take();
        signals::exit_by(signal)
    })?;
    Ok(())
}

fn lock(path: &SharedPath) -> MutexGuard<'_, Option<TempPath>> {
    path.lock().unwrap_or_else(PoisonError::into_inner)
}
