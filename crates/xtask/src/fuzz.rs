//! The fuzz targets. Their folder is hidden, or `cargo install --git` would find several binaries.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use xshell::{Shell, cmd};

use crate::{setup, target_folder, workspace};

pub(crate) fn run(shell: &Shell, args: &[OsString]) -> Result<()> {
    let (target, options) =
        args.split_first().context("name a target: trace, link, typed or session")?;
    setup::cargo_fuzz(shell)?;
    share_lock_file(shell)?;
    let (built, fixtures) = (target_folder(shell).join("fuzz"), workspace().join("tests/fixtures"));
    let corpus = shell.create_dir(built.join("corpus").join(target))?;
    seed(&corpus, &if target == "trace" { fixtures } else { fixtures.join("links") })?;
    // There is no unsafe code for a sanitizer to check, and without one stable Rust will do.
    let build = ["--fuzz-dir=.fuzz", "--sanitizer=none", "--codegen-units=16"];
    let limits = ["-max_len=32768", "-timeout=10", "-rss_limit_mb=4096"];
    let fuzz = cmd!(
        shell,
        "cargo fuzz run {build...} --target-dir {built} {target} {corpus} -- {limits...} {options...}"
    );
    Ok(fuzz.run()?)
}

pub(crate) fn lint(shell: &Shell) -> Result<()> {
    share_lock_file(shell)?;
    let (manifest, built) = ("--manifest-path=.fuzz/Cargo.toml", target_folder(shell));
    cmd!(shell, "cargo fmt {manifest} --check").run()?;
    let clippy = cmd!(
        shell,
        "cargo clippy {manifest} --no-default-features --target-dir {built} -- --deny=warnings"
    );
    Ok(clippy.run()?)
}

/// So that what is fuzzed is what is shipped.
fn share_lock_file(shell: &Shell) -> Result<()> {
    Ok(shell.copy_file("Cargo.lock", ".fuzz/Cargo.lock")?)
}

/// Fixtures go in unpacked, since hardly any change to a gzip stream gets past its checksum.
fn seed(corpus: &Path, fixtures: &Path) -> Result<()> {
    for entry in fs::read_dir(fixtures)? {
        let entry = entry?;
        let (path, mut content) = (entry.path(), Vec::new());
        if path.is_dir() {
            seed(corpus, &path)?;
        } else if MultiGzDecoder::new(File::open(&path)?).read_to_end(&mut content).is_ok() {
            fs::write(corpus.join(entry.file_name()), content)?;
        } else {
            fs::copy(path, corpus.join(entry.file_name()))?;
        }
    }
    Ok(())
}
