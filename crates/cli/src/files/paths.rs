//! The paths that the user names: files, folders, and `-` for standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use flamewalk_engine::{Files, ReadError, is_build_log};
use walkdir::WalkDir;

#[derive(Clone)]
pub(crate) struct InputFile {
    pub(crate) path: PathBuf,
    /// The file is left out, with a warning, if it is not a trace.
    pub(crate) is_in_folder: bool,
    /// The name to share it under: its path from the named folder on, or else its last part.
    pub(crate) short_name: String,
    /// If set, the file is in memory, and its path is only a name.
    pub(crate) content: Option<Arc<[u8]>>,
}

impl InputFile {
    pub(crate) fn in_memory(name: String, content: Arc<[u8]>) -> InputFile {
        InputFile {
            path: name.clone().into(),
            is_in_folder: false,
            short_name: name,
            content: Some(content),
        }
    }

    pub(crate) fn open(&self) -> Result<Box<dyn Read + Send>> {
        match self.content.clone() {
            Some(content) => Ok(Box::new(io::Cursor::new(content))),
            None => open(&self.path),
        }
    }

    pub(crate) fn size(&self) -> Option<u64> {
        self.content.as_ref().map_or_else(|| size(&self.path), |it| Some(it.len() as u64))
    }
}

/// Replaces each folder with the files in it.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for path in paths {
        if !is_folder(path) {
            let name = path.file_name().filter(|_| !is_stdin(path));
            let short_name =
                name.map_or("piped input".into(), |it| it.to_string_lossy().into_owned());
            files.push(InputFile {
                path: path.clone(),
                is_in_folder: false,
                short_name,
                content: None,
            });
            continue;
        }
        if let Some(unsupported) =
            ReadError::of_name(&format!("{}/", path.file_name().unwrap_or_default().display()))
        {
            bail!("{}: {unsupported}", path.display());
        }
        let own = files_in(path)?;
        ensure!(!own.is_empty(), "the folder {} holds no files. Check its path", path.display());
        for file in own {
            let name =
                Path::new(path.file_name().unwrap_or_default()).join(file.strip_prefix(path)?);
            let short_name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            files.push(InputFile { path: file, is_in_folder: true, short_name, content: None });
        }
    }
    Ok(files)
}

/// Leaves out the files of build folders that a load would pass over.
pub(crate) fn without_other_build_files(mut files: Vec<InputFile>) -> Result<Vec<InputFile>> {
    let mut logs = Files::default();
    for InputFile { path, .. } in
        files.iter().filter(|it| it.is_in_folder && is_build_log(&it.short_name))
    {
        if let Ok(log) = flamewalk_engine::read(open(path)?, None) {
            logs.add(&display_name(path), log)?;
        }
    }
    let is_other = Files::other_build_files([&logs]);
    files.retain(|it| {
        !it.is_in_folder || is_build_log(&it.short_name) || !is_other(&display_name(&it.path))
    });
    Ok(files)
}

/// Lists a folder's files at any depth, in natural order: `rank2` comes before `rank10`. Names that
/// start with a dot are passed over, except a build's log, and so are links that lead in a circle.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut files = Vec::new();
    let is_listed = |name: &str| !name.starts_with('.') || is_build_log(name);
    for entry in walk.filter_entry(|entry| is_listed(&entry.file_name().to_string_lossy())) {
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

pub(crate) fn is_build_folder(path: &Path) -> bool {
    path.read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .any(|it| is_build_log(&it.file_name().to_string_lossy()))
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
