//! Compiles one of the viewer's modules, from inside another run of cargo.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
const PROFILE: &str = "viewer";

/// Returns the path of the wasm file.
pub(crate) fn compile(workspace: &Path, module: &str, target_dir: &Path) -> Result<PathBuf> {
    let libraries = Command::new(env::var("RUSTC").unwrap_or("rustc".into()))
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(String::from_utf8_lossy(&libraries.stdout).trim()).exists(),
        "the viewer needs Rust's wasm target. Run: rustup target add {TARGET}"
    );
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--target", TARGET, "--profile", PROFILE])
        .args(["--package", module])
        // The outer build holds the lock on its own folders.
        .arg("--target-dir")
        .arg(target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        // The flags in `.cargo/config.toml` apply only from here, and only if none are inherited.
        .current_dir(workspace)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the viewer did not build");
    Ok(target_dir.join(TARGET).join(PROFILE).join(module.replace('-', "_") + ".wasm"))
}
