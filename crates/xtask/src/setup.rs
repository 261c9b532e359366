//! Finds or installs the tools that a task needs.
//!
//! Tools go in the user's cache folder and onto the task's own `PATH`, so that they replace nothing.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

pub(crate) const WASM_TARGET: &str = "wasm32-unknown-unknown";
const TRUNK_VERSION: &str = "0.21.14";
const MATURIN_VERSION: &str = "1.17.3";
/// The oldest Rust for which conda-forge builds the wasm target.
const CONDA_RUST: &str = "1.96";

pub(crate) fn wasm_target(shell: &Shell) -> Result<()> {
    let is_installed = || {
        let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read();
        libraries.is_ok_and(|folder| shell.path_exists(folder))
    };
    if is_installed() {
        return Ok(());
    }
    // Once rustup has failed, the other toolchain stays in use.
    let has_fallback = tool_folder("rust")?.exists();
    if !has_fallback
        && cmd!(shell, "rustup target add {WASM_TARGET}").run().is_ok()
        && is_installed()
    {
        return Ok(());
    }
    conda(
        shell,
        "rust",
        &[format!("rust={CONDA_RUST}"), format!("rust-std-{WASM_TARGET}={CONDA_RUST}")],
    )
    .with_context(|| format!("cannot install the {WASM_TARGET} target with rustup or micromamba"))
}

pub(crate) fn rust_linters(shell: &Shell) -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cmd!(shell, "cargo {subcommand} --version").ignore_stderr().read().is_err() {
            cmd!(shell, "rustup component add {component}").run()?;
        }
    }
    Ok(())
}

/// Trunk, and the tools that it would otherwise try to download.
pub(crate) fn trunk(shell: &Shell) -> Result<()> {
    wasm_target(shell)?;
    if !has_version(shell, "trunk", "0.2")
        && conda(shell, "trunk", &[format!("trunk={TRUNK_VERSION}")]).is_err()
    {
        cargo_install(shell, "trunk", TRUNK_VERSION, &["--locked"])?;
    }
    // The tool must match the crate exactly.
    let package = cmd!(shell, "cargo pkgid --locked wasm-bindgen").read()?;
    let (_, version) = package.rsplit_once('@').context("Cargo.lock names no wasm-bindgen")?;
    if !has_version(shell, "wasm-bindgen", version) {
        // It runs for a second or two, so an optimized build would never repay its minutes.
        cargo_install(shell, "wasm-bindgen-cli", version, &["--debug", "--bin", "wasm-bindgen"])?;
    }
    Ok(())
}

/// Node.js, the packages in `package.json`, and a Chromium, which `CHROMIUM` may name.
pub(crate) fn browser_tests(shell: &Shell) -> Result<()> {
    if find(shell, "npm").is_none() {
        conda(shell, "node", &["nodejs>=20".to_owned()])
            .context("the browser tests need Node.js 20 or later")?;
    }
    npm(shell, &["ci", "--no-audit", "--no-fund"])?;
    if shell.var_os("CHROMIUM").is_some() {
        return Ok(());
    }
    let installed = || {
        ["chromium", "chromium-browser", "google-chrome"]
            .into_iter()
            .find_map(|name| find(shell, name))
    };
    if installed().is_none()
        && find(shell, "apt-get").is_some()
        && cmd!(shell, "id -u").read()? == "0"
    {
        cmd!(shell, "apt-get update").run()?;
        cmd!(shell, "apt-get install --yes --no-install-recommends chromium fonts-dejavu-core")
            .run()?;
    }
    match installed() {
        Some(chromium) => shell.set_var("CHROMIUM", chromium),
        None => npm(shell, &["exec", "playwright", "install", "chromium"])?,
    }
    Ok(())
}

/// `FIREFOX` may name one. Without any, its tests say that they were skipped.
pub(crate) fn firefox(shell: &Shell) {
    if shell.var_os("FIREFOX").is_none() && optional(shell, "firefox", "firefox") {
        find(shell, "firefox").into_iter().for_each(|path| shell.set_var("FIREFOX", path));
    }
}

/// Makes a virtual environment if there is none, and returns its Python.
pub(crate) fn python_environment(shell: &Shell, folder: &Path) -> Result<PathBuf> {
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        let installed = || ["python3", "python"].into_iter().find_map(|name| find(shell, name));
        if installed().is_none() {
            conda(shell, "python", &["python".to_owned()])
                .context("this needs Python 3.11 or later")?;
        }
        let base = installed().context("python3 is not on PATH")?;
        cmd!(shell, "{base} -m venv {folder}").run()?;
    }
    Ok(python)
}

/// Returns a Python that has maturin. With Zig, it can link against an older glibc than this system's.
pub(crate) fn maturin(shell: &Shell, needs_zig: bool) -> Result<PathBuf> {
    let python = python_environment(shell, &tool_folder("maturin")?)?;
    let package = format!("maturin{}=={MATURIN_VERSION}", if needs_zig { "[zig]" } else { "" });
    cmd!(shell, "{python} -m pip install --quiet --disable-pip-version-check {package}").run()?;
    Ok(python)
}

pub(crate) fn cargo_fuzz(shell: &Shell) -> Result<()> {
    match find(shell, "cargo-fuzz") {
        Some(_) => Ok(()),
        None => cargo_install(shell, "cargo-fuzz", "0.13.1", &["--debug"]),
    }
}

/// A tool that one check needs. Returns whether it could be had, and says so if not.
pub(crate) fn optional(shell: &Shell, tool: &str, package: &str) -> bool {
    let installed =
        find(shell, tool).map_or_else(|| conda(shell, package, &[package.to_owned()]), |_| Ok(()));
    installed
        .inspect_err(|error| eprintln!("skipped: the check that needs {tool} ({error})"))
        .is_ok()
}

pub(crate) fn npm(shell: &Shell, args: &[&str]) -> Result<()> {
    // On Windows it is a script, which only a search that knows `PATHEXT` finds.
    let npm = find(shell, "npm").context("npm is not on PATH")?;
    Ok(cmd!(shell, "{npm} {args...}").run()?)
}

fn has_version(shell: &Shell, tool: &str, version: &str) -> bool {
    let reported = cmd!(shell, "{tool} --version").ignore_stderr().read();
    reported.is_ok_and(|text| text.starts_with(&format!("{tool} {version}")))
}

fn find(shell: &Shell, tool: &str) -> Option<PathBuf> {
    which::which_in(tool, shell.var_os("PATH"), shell.current_dir()).ok()
}

fn cargo_install(shell: &Shell, package: &str, version: &str, options: &[&str]) -> Result<()> {
    let folder = tool_folder(&format!("{package}-{version}"))?;
    if !folder.join("bin").exists() {
        cmd!(shell, "cargo install {package} --version {version} --root {folder} {options...}")
            .run()?;
    }
    add_to_path(shell, folder)
}

fn conda(shell: &Shell, name: &str, packages: &[String]) -> Result<()> {
    let folder = tool_folder(name)?;
    if !folder.join("bin").exists() {
        if find(shell, "micromamba").is_none() {
            bail!("micromamba is not on PATH");
        }
        let created = cmd!(
            shell,
            "micromamba create --yes --quiet --prefix {folder} --channel conda-forge {packages...}"
        )
        .run();
        if created.is_err() {
            shell.remove_path(&folder)?;
        }
        created?;
    }
    add_to_path(shell, folder)
}

fn tool_folder(name: &str) -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("this user has no cache folder")?.join("flamewalk").join(name))
}

fn add_to_path(shell: &Shell, tool_folder: PathBuf) -> Result<()> {
    let path = shell.var_os("PATH").unwrap_or_default();
    shell.set_var(
        "PATH",
        env::join_paths([tool_folder.join("bin")].into_iter().chain(env::split_paths(&path)))?,
    );
    Ok(())
}
