//! The temporary file that an export is written to, and that is renamed once complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

use crate::files::spool::lock;
use crate::signals;

/// The file is deleted on drop, and when a signal stops the process.
pub(crate) struct Draft {
    pub(crate) file: File,
    path: PathBuf,
}

/// Every draft. It is `None` until signals are being watched.
static DRAFTS: Mutex<Option<Vec<TempPath>>> = Mutex::new(None);

impl Draft {
    pub(crate) fn create_in(folder: &Path) -> io::Result<Draft> {
        // Lock before creating the file, so that a signal cannot find it unregistered.
        let mut drafts = lock(&DRAFTS);
        if drafts.is_none() {
            delete_on_signal()?;
        }
        let drafts = drafts.get_or_insert_default();
        // Use a normal file's permissions, not the private ones of a temporary file.
        let made = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        let (file, name) = made.into_parts();
        Ok(Draft { file, path: drafts.push_mut(name).to_path_buf() })
    }

    pub(crate) fn rename_to(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let mut drafts = lock(&DRAFTS);
        self.take(&mut drafts).map_or(Ok(()), |path| path.persist(target).map_err(|it| it.error))
    }

    fn take(&self, drafts: &mut Option<Vec<TempPath>>) -> Option<TempPath> {
        drafts.as_mut()?.extract_if(.., |it| **it == self.path).next()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.take(&mut lock(&DRAFTS));
    }
}

fn delete_on_signal() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let stop = runtime.block_on(async { signals::stop() })?;
    std::thread::Builder::new().spawn(move || {
        let signal = runtime.block_on(stop);
        let mut drafts = lock(&DRAFTS);
        drafts.take();
        signals::exit_by(signal)
    })?;
    Ok(())
}
