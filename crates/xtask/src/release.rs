//! What is given to others: the site, an archive with the binary, and the packages.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use flate2::write::GzEncoder;
use xshell::{Shell, cmd};

use crate::{build_release, target_folder, workspace};

pub(crate) fn dist(shell: &Shell) -> Result<()> {
    let binary = build_release(shell)?;
    let packaged_viewer = workspace().join("crates/cli/viewer");
    shell.remove_path(&packaged_viewer)?;
    cmd!(shell, "{binary} site {packaged_viewer}").run()?;

    let name = PathBuf::from(format!("flamewalk-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")));
    let path = target_folder(shell).join(format!("{}.tar.gz", name.display()));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Default::default()));
    archive.append_path_with_name(binary, name.join(format!("flamewalk{EXE_SUFFIX}")))?;
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        archive.append_path_with_name(workspace().join(file), name.join(file))?;
    }
    archive.append_dir_all(name.join("docs"), workspace().join("docs"))?;
    archive.into_inner()?.finish()?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

pub(crate) fn package(shell: &Shell) -> Result<()> {
    dist(shell)?;
    let crates =
        ["", "-compression", "-core", "-engine", "-formats", "-parquet", "-protocol", "-record"]
            .map(|end| format!("--package=flamewalk{end}"));
    // The built viewer is in no commit.
    Ok(cmd!(shell, "cargo package --allow-dirty {crates...}").run()?)
}
