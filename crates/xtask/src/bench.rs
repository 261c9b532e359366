//! `cargo xtask bench`: writes the traces, and has `bench/report.mjs` measure them in a browser.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use flamewalk_tracegen::{SHAPES, Shape};
use flate2::Compression;
use flate2::write::GzEncoder;
use xshell::{Shell, cmd};

use crate::{build_release, setup, workspace};

const PARTS: [&str; 8] =
    ["native", "record", "peers", "protobuf", "views", "compare", "shapes", "huge"];

pub(crate) fn run(shell: &Shell, parts: &[OsString]) -> Result<()> {
    if let Some(unknown) = parts.iter().find(|&part| !PARTS.iter().any(|known| part == known)) {
        bail!("{unknown:?} is no part of the benchmark; choose from {}", PARTS.join(", "));
    }
    let wants = |name: &str| parts.is_empty() || parts.iter().any(|part| part == name);
    let ordinary = &SHAPES[0];
    if wants("native") {
        cmd!(shell, "cargo bench --package flamewalk-engine --bench stages").run()?;
    }
    if wants("record") {
        cmd!(shell, "cargo bench --package flamewalk-record --bench cost").run()?;
        cmd!(shell, "cargo bench --package flamewalk-record --bench cost --features off").run()?;
    }
    if wants("peers") {
        report(shell, "peers", &[trace(ordinary, 1, false)?, trace(ordinary, 10, false)?])?;
    }
    if wants("protobuf") {
        report(shell, "perfetto", &[trace(&flamewalk_tracegen::PERFETTO, 1, false)?])?;
    }
    if wants("views") {
        report(shell, "views", &[trace(ordinary, 10, false)?])?;
    }
    if wants("compare") {
        report(shell, "compare", &[trace(ordinary, 1, false)?])?;
    }
    if wants("shapes") {
        report(
            shell,
            "alone",
            &SHAPES[1..].iter().map(|shape| trace(shape, 1, false)).collect::<Result<Vec<_>>>()?,
        )?;
    }
    if wants("huge") {
        report(shell, "alone", &[trace(ordinary, 50, false)?, trace(ordinary, 50, true)?])?;
    }
    Ok(())
}

fn report(shell: &Shell, mode: &str, traces: &[PathBuf]) -> Result<()> {
    setup::browser_tests(shell)?;
    build_release(shell)?;
    Ok(cmd!(shell, "node bench/report.mjs {mode} dist {traces...}").run()?)
}

/// Written once, and kept in `target/bench`.
fn trace(shape: &Shape, millions: u64, gzipped: bool) -> Result<PathBuf> {
    let folder = workspace().join("target/bench");
    let path =
        folder.join(format!("{}-{millions}M.json{}", shape.name, if gzipped { ".gz" } else { "" }));
    if path.exists() {
        return Ok(path);
    }
    eprintln!("writing {}", path.display());
    fs::create_dir_all(&folder)?;
    let write = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        (shape.write)(&mut out, millions * 1_000_000).and_then(|()| out.flush())
    };
    let draft = folder.join("draft");
    let mut file = File::create(&draft)?;
    if gzipped {
        let mut encoder = GzEncoder::new(&mut file, Compression::new(3));
        write(&mut encoder)?;
        encoder.finish()?;
    } else {
        write(&mut file)?;
    }
    // Or the kernel would still be writing it out during the measurements.
    file.sync_all()?;
    fs::rename(draft, &path)?;
    Ok(path)
}
