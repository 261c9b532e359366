//! Where an export goes.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use flamewalk_protocol::Escaped;
use same_file::Handle;

use super::draft::Draft;
use crate::args::input::{display_name, is_stdin};

type Output<'a> = &'a mut (dyn Write + Send);

/// Files are compared by identity, so links and a shell's redirections are seen through.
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

/// To standard output, if there is no path. Only a failure of I/O is blamed on the path.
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

/// A file gets the very bytes, but a terminal would obey some of them.
fn show(write: impl Fn(Output) -> Result<()>) -> Result<()> {
    let (mut bytes, mut out) = (Vec::new(), io::stdout().lock());
    write(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .try_for_each(|line| writeln!(out, "{}", Escaped(line)))?)
}

/// A failure leaves the file as it was, not half written.
fn replace(path: &Path, write: impl Fn(Output) -> Result<()>) -> Result<()> {
    if path.exists() && !path.is_file() {
        // A pipe or device must be written to, not replaced.
        return write(&mut File::create(path)?);
    }
    // Nor must a link be, in place of the file that it points to.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut draft = Draft::create_in(folder)?;
    if path.exists() {
        // Renaming over it would succeed even where the user may not write to it.
        let old = File::options().append(true).open(&path)?;
        draft.file.set_permissions(old.metadata()?.permissions())?;
    }
    write(&mut draft.file)?;
    Ok(draft.rename_to(&path)?)
}
