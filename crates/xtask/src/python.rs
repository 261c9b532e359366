//! Builds the wheel, and checks it in a new environment.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{setup, site, target_folder};

pub(crate) fn wheel(shell: &Shell, args: &[OsString]) -> Result<()> {
    let args = [&["--release".into(), "--strip".into()], args].concat();
    build(shell, &site(shell)?, &target_folder(shell).join("wheels"), &args)
}

fn build(shell: &Shell, site: &Path, folder: &Path, args: &[OsString]) -> Result<()> {
    let python = setup::maturin(shell, args.iter().any(|it| it == "--zig"))?;
    let command = cmd!(shell, "{python} -m maturin build --out {folder} {args...}");
    Ok(command.env("FLAMEWALK_SITE", site).env("PATH", path_with(shell, &python)?).run()?)
}

/// The `PATH` of the environment that has this Python.
fn path_with(shell: &Shell, python: &Path) -> Result<OsString> {
    let path = shell.var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(
        python.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&path)),
    )?)
}

/// Builds a wheel with these options of maturin, and installs it in a new environment. Returns that
/// environment's Python.
pub(crate) fn install(shell: &Shell, site: &Path, args: &[OsString]) -> Result<PathBuf> {
    let folder = target_folder(shell).join("python");
    shell.remove_path(&folder)?;
    build(shell, site, &folder.join("wheels"), args)?;
    let wheel = shell.read_dir(folder.join("wheels"))?.pop().context("maturin left no wheel")?;
    let python = setup::python_environment(shell, &folder.join("environment"))?;
    cmd!(
        shell,
        "{python} -m pip install --quiet {wheel} --requirement python/requirements-test.txt"
    )
    .run()?;
    Ok(python)
}

pub(crate) fn test(shell: &Shell, python: &Path) -> Result<()> {
    cmd!(shell, "{python} -m ruff format --check").run()?;
    cmd!(shell, "{python} -m ruff check").run()?;
    cmd!(shell, "{python} -m mypy").run()?;
    cmd!(shell, "{python} -m mypy.stubtest flamewalk._native").run()?;
    // Without Java, the tests of Spark say that they were skipped.
    setup::optional(shell, "java", "openjdk");
    Ok(cmd!(shell, "{python} -m pytest -rs").env("PATH", path_with(shell, python)?).run()?)
}
