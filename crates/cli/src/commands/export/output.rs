//! Where an export goes.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use flamewalk_protocol::Escaped;
use same_file::Handle;

use super::draft::Draft;
use crate::files::paths::{display_name, is_stdin};

pub(crate) type Output<'a> = &'a mut (dyn Write + Send);

/// Fails if the output is also an input. Files are compared by identity, which sees through links
/// and shell redirections.
pub(crate) fn refuse_inputs<'a>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Some(target) = regular_file(output.unwrap_or(Path::new("-")), Handle::stdout) else {
        return Ok(());
    };
    for input in inputs {
        if regular_file(input, Handle::stdin).as_ref() == Some(&target) {
            let output = output.filter(|path| !is_stdin(path));
            bail!(
                "{} is also an input ({}), which the export would destroy. Write to another file with -o",
                output.map_or("standard output".to_owned(), display_name),
                display_name(input)
            );
        }
    }
    Ok(())
}

/// `-` stands for `stream`. A named pipe is not opened, since that would wait for its other end.
fn regular_file(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle =
        if is_stdin(path) { stream() } else { path.is_file().then(|| Handle::from_path(path))? };
    handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|it| it.is_file()))
}

/// Runs `export` into `path`, or standard output. Only I/O errors are prefixed with the path.
pub(crate) fn deliver(
    path: Option<&Path>,
    export: impl Fn(&mut BufWriter<Output>) -> Result<()>,
) -> Result<()> {
    let write = |out: Output| {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        export(&mut out)?;
        Ok(out.flush()?)
    };
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => replace(path, write).map_err(|error| match error.chain().next() {
            Some(first) if first.is::<io::Error>() => {
                error.context(format!("cannot write {}", path.display()))
            }
            _ => error,
        }),
        None if io::stdout().is_terminal() => show(write),
        None => write(&mut io::stdout()),
    }
}

/// Writes to a terminal, escaping the control characters that it would otherwise obey.
fn show(write: impl Fn(Output) -> Result<()>) -> Result<()> {
    let (mut bytes, mut out) = (Vec::new(), io::stdout().lock());
    write(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .try_for_each(|line| writeln!(out, "{}", Escaped(line)))?)
}

/// Replaces the file atomically, so that a failure leaves it as it was.
fn replace(path: &Path, write: impl Fn(Output) -> Result<()>) -> Result<()> {
    if path.exists() && !path.is_file() {
        // A pipe or device must be written to, not replaced.
        return write(&mut File::create(path)?);
    }
    let (mut draft, path) = draft_for(path)?;
    write(&mut draft.file)?;
    Ok(draft.rename_to(&path)?)
}

/// Runs `export` into several files. None is replaced unless all have been written.
pub(crate) fn deliver_all(
    paths: &[PathBuf],
    export: impl FnOnce(Vec<Output>) -> Result<()>,
) -> Result<()> {
    let draft = |path: &PathBuf| {
        draft_for(path).with_context(|| format!("cannot write {}", path.display()))
    };
    let mut drafts = paths.iter().map(draft).collect::<Result<Vec<_>>>()?;
    export(drafts.iter_mut().map(|it| &mut it.0.file as Output).collect())?;
    Ok(drafts.into_iter().try_for_each(|(draft, path)| draft.rename_to(&path))?)
}

/// Returns a draft, and the path that it is to be renamed to.
fn draft_for(path: &Path) -> io::Result<(Draft, PathBuf)> {
    // Resolve symbolic links, so that the target is replaced and not the link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let draft = Draft::create_in(folder)?;
    if path.exists() {
        // Check write access first, since a rename would replace even a read-only file.
        let old = File::options().append(true).open(&path)?;
        draft.file.set_permissions(old.metadata()?.permissions())?;
    }
    Ok((draft, path))
}
