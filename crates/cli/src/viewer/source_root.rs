//! The folder from which the page may read source code.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flamewalk_protocol::{MAX_SOURCE_BYTES, path_components};

pub(crate) struct SourceRoot(PathBuf);

impl SourceRoot {
    pub(crate) fn new(path: &Path) -> Result<SourceRoot> {
        let refusal = || format!("--source-root: {} is not a folder", path.display());
        let root = path.canonicalize().with_context(refusal)?;
        ensure!(root.is_dir(), refusal());
        Ok(SourceRoot(root))
    }

    /// The file under the root with the longest ending of a trace's path, since the trace may be
    /// from another computer.
    pub(super) fn read(&self, path: &str) -> Option<Vec<u8>> {
        const MAX_DEPTH: usize = 64;
        let components = path_components(path);
        let mut starts = components.len().saturating_sub(MAX_DEPTH)..components.len();
        let file = starts.find_map(|start| self.inside(&components[start..]))?;
        (file.metadata().ok()?.len() <= MAX_SOURCE_BYTES).then(|| fs::read(file).ok())?
    }

    /// Links are followed first, so none leads out. Hidden files, such as `.env`, are never read.
    fn inside(&self, components: &[&str]) -> Option<PathBuf> {
        let is_plain = |path: &Path| {
            path.components().all(|it| matches!(it, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")))
        };
        let relative = Some(PathBuf::from_iter(components)).filter(|it| is_plain(it))?;
        let file = self.0.join(relative).canonicalize().ok()?;
        (is_plain(file.strip_prefix(&self.0).ok()?) && file.is_file()).then_some(file)
    }
}
