//! The paths that the user names: files, folders, and `-` for standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flamewalk_engine::ReadError;
use walkdir::WalkDir;

#[derive(Clone)]
pub(crate) struct InputFile {
    pub(crate) path: PathBuf,
    /// The file is left out, with a warning, if it is not a trace.
    pub(crate) is_in_folder: bool,
}

/// Replaces each folder with the files in it.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for path in paths {
        if !is_folder(path) {
            files.push(InputFile { path: path.clone(), is_in_folder: false });
            continue;
        }
        if let Some(unsupported) =
            ReadError::of_name(&format!("{}/", path.file_name().unwrap_or_default().display()))
        {
            bail!("{}: {unsupported}", path.display());
        }
        let own = files_in(path)?;
        ensure!(!own.is_empty(), "the folder {} holds no files. Check its path", path.display());
        files.extend(own.into_iter().map(|path| InputFile { path, is_in_folder: true }));
    }
    Ok(files)
}

/// Lists a folder's files at any depth, in natural order: `rank2` comes before `rank10`. Names that
/// start with a dot are passed over, and so are links that lead in a circle.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
            Err(error) if error.loop_ancestor().is_some() => {}
            // A link that leads nowhere is reported when it is opened.
            Err(ref error) if let Some(link) = error.path().filter(|it| it.is_symlink()) => {
                files.push(link.to_owned())
            }
            Err(error) => return Err(error.into()),
        }
    }
    alphanumeric_sort::sort_path_slice(&mut files);
    Ok(files)
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

/// Whether the path can be read more than once, unlike a pipe.
pub(crate) fn is_regular_file(path: &Path) -> bool {
    !is_stdin(path) && path.is_file()
}

/// `None` for a pipe.
pub(crate) fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|it| it.is_file() && !is_stdin(path)).map(|it| it.len())
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub(crate) fn display_name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}
