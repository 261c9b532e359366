//! Puts the viewer in `OUT_DIR/gzipped`, with each file compressed, for the binary to embed.
//!
//! This needs only Rust and the wasm target, so that `cargo install` works. `FLAMEWALK_SITE` names
//! a site that is already built, to be used instead. `FLAMEWALK_WASM_DIR` names the folder to compile
//! the modules in, so that the work can be shared with Trunk.

mod unused_tables;
mod wasm;
mod worker;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

/// Everything that the viewer is built from, relative to the workspace.
const SOURCES: [&str; 13] = [
    ".cargo/config.toml",
    "Cargo.toml",
    "Cargo.lock",
    "index.html",
    "web",
    "crates/compression",
    "crates/core",
    "crates/engine/Cargo.toml",
    "crates/engine/src",
    "crates/formats",
    "crates/parquet",
    "crates/protocol",
    "crates/worker",
];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (site, gzipped) = (out.join("site"), out.join("gzipped"));
    for folder in [&site, &gzipped].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(folder)?;
    }
    build_site(&site, &out)?;
    copy_folder_through(&site, &gzipped, |file| Box::new(GzEncoder::new(file, Compression::best())))
}

fn build_site(site: &Path, out: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed=FLAMEWALK_SITE");
    if let Some(built) = env::var_os("FLAMEWALK_SITE").map(PathBuf::from) {
        println!("cargo::rerun-if-changed={}", built.display());
        return copy_folder(&built, site);
    }

    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // `cargo package` adds this file. A package lacks the viewer's sources, so it has it ready built.
    if package.join("Cargo.toml.orig").exists() {
        return copy_folder(&package.join("viewer"), site)
            .context("this package has no viewer; make it with `cargo xtask package`");
    }

    let workspace = package.join("../..");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    copy_folder(&workspace.join("web/static"), &site.join("static"))?;
    fs::copy(workspace.join("index.html"), site.join("index.html"))?;
    let target_dir = env::var_os("FLAMEWALK_WASM_DIR").map_or(out.join("wasm"), PathBuf::from);
    for module in modules(&workspace)? {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(wasm::compile(&workspace, &module, &target_dir)?);
        bindgen.out_name(&module).no_modules(true)?.remove_name_section(true).generate(site)?;
    }
    worker::build(&workspace, &target_dir, site)
}

/// The packages that `index.html` tells Trunk to build, which are all the modules but the worker.
fn modules(workspace: &Path) -> Result<Vec<String>> {
    let index = fs::read_to_string(workspace.join("index.html"))?;
    let manifests = index.split('"').filter(|value| value.ends_with("Cargo.toml"));
    let package = |manifest| {
        let text = fs::read_to_string(workspace.join(manifest))?;
        let name = text.lines().find_map(|line| line.strip_prefix("name = "));
        Ok(name.context("a module has no name")?.trim().trim_matches('"').to_owned())
    };
    manifests.map(package).collect()
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    copy_folder_through(from, to, |file| Box::new(file))
}

fn copy_folder_through(from: &Path, to: &Path, filter: fn(File) -> Box<dyn Read>) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).with_context(|| format!("cannot read {}", from.display()))? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder_through(&from, &to, filter)?;
        } else {
            io::copy(&mut filter(File::open(from)?), &mut File::create(to)?)?;
        }
    }
    Ok(())
}
