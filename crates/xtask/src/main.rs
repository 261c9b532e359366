//! `cargo xtask`: sets up, builds, runs and checks flamewalk. Each task installs what it lacks.

mod bench;
mod fuzz;
mod python;
mod release;
mod setup;
#[path = "../../cli/build/unused_tables.rs"]
mod unused_tables;
#[path = "../../cli/build/wasm.rs"]
mod wasm;
#[path = "../../cli/build/worker.rs"]
mod worker;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use self::setup::WASM_TARGET;

const USAGE: &str = "\
Usage: cargo xtask TASK

  run [FILE...]   build the viewer and open it, with any options of `flamewalk open`
  serve           serve the page with Trunk, rebuilding and reloading on every change
  test            run every check: format, lints, native, Python and browser tests
  bench [PART...] measure everything, or only: native, record, peers, link, command, readers, formats,
                  views, compare, shapes, huge, gpu, python
  fuzz TARGET     fuzz `trace`, `link`, `typed` or `session`, with any options of libFuzzer, such as -max_total_time=600
  dist            leave the static site in dist/, the binary in target/release, and its archive in target
  package         also leave the crates for a registry in target/package
  wheel           leave the Python package in target/wheels, with any options of `maturin build`";

fn main() -> Result<()> {
    let mut args = env::args_os().skip(1);
    let (task, args): (_, Vec<OsString>) = (args.next().unwrap_or_default(), args.collect());
    let shell = Shell::new()?;
    shell.change_dir(workspace());
    match task.to_str() {
        Some("run") => run(&shell, &args),
        Some("serve") => {
            setup::trunk(&shell)?;
            Ok(cmd!(shell, "trunk serve --skip-version-check {args...}").run()?)
        }
        Some("test") if args.is_empty() => test(&shell),
        Some("dist") if args.is_empty() => release::dist(&shell),
        Some("package") if args.is_empty() => release::package(&shell),
        // Trunk runs this after each build.
        Some("worker") => {
            let site = shell.var("TRUNK_STAGING_DIR")?;
            worker::build(workspace(), &target_folder(&shell), Path::new(&site))
        }
        Some("wheel") => python::wheel(&shell, &args),
        Some("fuzz") => fuzz::run(&shell, &args),
        Some("bench") => bench::run(&shell, &args),
        _ => bail!("no such task\n\n{USAGE}"),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in `crates`")
}

fn run(shell: &Shell, args: &[OsString]) -> Result<()> {
    setup::wasm_target(shell)?;
    // Not through the shell: the files are relative to the user's folder, and one may be piped in.
    let mut command = std::process::Command::from(cmd!(
        shell,
        "cargo run --release --package flamewalk -- open {args...}"
    ));
    let status = command.current_dir(env::current_dir()?).status()?;
    std::process::exit(status.code().unwrap_or(1))
}

fn target_folder(shell: &Shell) -> PathBuf {
    workspace().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The site to embed: that of `FLAMEWALK_SITE`, or else a new build.
fn site(shell: &Shell) -> Result<PathBuf> {
    match shell.var_os("FLAMEWALK_SITE") {
        Some(built) => Ok(built.into()),
        None => build_site(shell).map(|()| workspace().join("dist")),
    }
}

/// Has Trunk build the site into `dist/`.
fn build_site(shell: &Shell) -> Result<()> {
    setup::trunk(shell)?;
    let command = cmd!(shell, "trunk build --release --locked --skip-version-check --dist dist");
    Ok(command.env("CARGO_TARGET_DIR", wasm_folder(shell)).run()?)
}

fn wasm_folder(shell: &Shell) -> PathBuf {
    target_folder(shell).join("wasm")
}

/// Builds the site, and then the binary with that site inside. Returns the path of the binary.
fn build_release(shell: &Shell) -> Result<PathBuf> {
    let site = site(shell)?;
    cmd!(shell, "cargo build --release --locked --package flamewalk")
        .env("FLAMEWALK_SITE", site)
        .run()?;
    Ok(target_folder(shell).join(format!("release/flamewalk{}", env::consts::EXE_SUFFIX)))
}

fn test(shell: &Shell) -> Result<()> {
    setup::wasm_target(shell)?;
    setup::rust_linters(shell)?;
    setup::browser_tests(shell)?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    setup::npm(shell, &["run", "lint"])?;
    if setup::optional(shell, "actionlint", "actionlint") {
        cmd!(shell, "actionlint").run()?;
    }
    let has_weed = setup::optional(shell, "weed", "seaweedfs");
    setup::firefox(shell);

    let strictly = ["--locked", "--all-targets", "--", "--deny=warnings"];
    // For lints, any folder will do as the viewer.
    cmd!(shell, "cargo clippy --workspace {strictly...}")
        .env("FLAMEWALK_SITE", workspace().join("web/static"))
        .run()?;
    cmd!(
        shell,
        "cargo clippy --target {WASM_TARGET} -p flamewalk-web -p flamewalk-worker -p flamewalk-parquet {strictly...}"
    )
    .run()?;

    fuzz::lint(shell)?;

    for feature in ["tracing", "off"] {
        let recorder = ["--package", "flamewalk-record", "--features", feature];
        cmd!(shell, "cargo clippy {recorder...} {strictly...}").run()?;
        cmd!(shell, "cargo test {recorder...} --locked").run()?;
    }

    // The browser tests open Trunk's site. They also try the one that the binary builds for itself,
    // as it does under `cargo install`.
    build_site(shell)?;
    shell.set_var("FLAMEWALK_WASM_DIR", wasm_folder(shell));
    cmd!(shell, "cargo test --workspace --locked --no-fail-fast")
        .env_remove("FLAMEWALK_SITE")
        .run()?;
    // These tests are marked as ignored, so that they never pass without what they need.
    let has_corpus = shell.path_exists("../shared/corpus");
    for (tests, can_run) in [("engine", has_corpus), ("cli", has_corpus), ("serve", has_weed)] {
        if can_run {
            cmd!(shell, "cargo test --workspace --locked --test {tests} -- --ignored")
                .env_remove("FLAMEWALK_SITE")
                .run()?;
        }
    }
    let python = python::install(shell, &workspace().join("dist"), &[])?;
    python::test(shell, &python)?;
    shell.set_var("FLAMEWALK_PYTHON", python);
    setup::npm(shell, &["test"])
}
