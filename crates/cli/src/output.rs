//! Where an export goes.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::Result;
use flamewalk_protocol::Inert;

type Output<'a> = &'a mut (dyn Write + Send);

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
        .try_for_each(|line| writeln!(out, "{}", Inert(line)))?)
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
    // Made as any new file is, not private as a temporary one would be.
    let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if path.exists() {
        // Renaming over it would succeed even where the user may not write to it.
        let old = File::options().append(true).open(&path)?;
        draft.as_file().set_permissions(old.metadata()?.permissions())?;
    }
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
