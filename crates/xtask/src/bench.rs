//! `cargo xtask bench`: writes the traces, and has `bench/report.mjs` measure them in a browser.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use flamewalk_tracegen::gpu::Job;
use flamewalk_tracegen::{FORMATS, SHAPES, Shape};
use flate2::Compression;
use flate2::write::GzEncoder;
use xshell::{Shell, cmd};

use crate::{build_release, python, setup, site, workspace};

const PARTS: [&str; 13] = [
    "native", "record", "peers", "link", "command", "readers", "formats", "views", "compare",
    "shapes", "huge", "gpu", "python",
];
const MILLION: u64 = 1_000_000;
/// The formats that a peer reads too.
const PEERS: [(&str, &[&str]); 2] = [
    ("speedscope", &["cpuprofile", "pprof", "perf-script", "folded"]),
    ("perfetto", &["perfetto"]),
];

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
    let typical = |millions| trace(ordinary, millions * MILLION, false);
    let of_formats = |is_wanted: &dyn Fn(&str) -> bool| {
        let wanted = FORMATS.iter().filter(|(shape, _)| is_wanted(shape.name));
        wanted.map(|(shape, count)| trace(shape, *count, false)).collect::<Result<Vec<_>>>()
    };
    if wants("peers") {
        report(shell, "peers", &[typical(1)?, typical(10)?])?;
    }
    if wants("link") {
        report(shell, "link", &[typical(1)?])?;
    }
    if wants("command") {
        report(shell, "command", &[typical(1)?, typical(10)?])?;
    }
    if wants("readers") {
        let (binary, gzipped) = (build_release(shell)?, trace(ordinary, 10 * MILLION, true)?);
        let traces = [vec![typical(10)?, gzipped], of_formats(&|_| true)?].concat();
        cmd!(shell, "node bench/readers.mjs {binary} {traces...}").run()?;
    }
    for (peer, formats) in PEERS.into_iter().filter(|_| wants("formats")) {
        report(shell, peer, &of_formats(&|name| formats.contains(&name))?)?;
    }
    if wants("views") {
        report(shell, "views", &[typical(10)?])?;
    }
    if wants("compare") {
        report(shell, "compare", &[typical(1)?])?;
    }
    if wants("shapes") {
        let traces = SHAPES[1..].iter().map(|shape| trace(shape, MILLION, false));
        report(shell, "alone", &traces.collect::<Result<Vec<_>>>()?)?;
    }
    if wants("huge") {
        report(shell, "alone", &[typical(100)?])?;
        report(shell, "command-alone", &[typical(100)?])?;
    }
    if wants("gpu") {
        let (binary, folder) = (build_release(shell)?, ranks(Job { ranks: 4, events: MILLION })?);
        cmd!(shell, "node bench/gpu.mjs {binary} {folder}").run()?;
        report(shell, "gpu", &[ranks(Job { ranks: 64, events: MILLION })?])?;
    }
    if wants("python") {
        let python = python::install(shell, &site(shell)?, &["--release".into()])?;
        // This many events hold ten million frames.
        let trace = trace(ordinary, 13_333_334, false)?;
        let folder = ranks(Job { ranks: 64, events: 100_000 })?;
        cmd!(shell, "{python} bench/tables.py {trace} {folder}").run()?;
    }
    Ok(())
}

/// A folder with the trace of each rank.
fn ranks(job: Job) -> Result<PathBuf> {
    let folder = workspace().join(format!("target/bench/ranks-{}-{}", job.ranks, job.events));
    if !folder.exists() {
        let draft = folder.with_extension("draft");
        job.write_folder(&draft)?;
        fs::rename(draft, &folder)?;
    }
    Ok(folder)
}

fn report(shell: &Shell, mode: &str, traces: &[PathBuf]) -> Result<()> {
    setup::browser_tests(shell)?;
    let binary = build_release(shell)?;
    Ok(cmd!(shell, "node bench/report.mjs {mode} dist {binary} {traces...}").run()?)
}

/// Written once, and kept in `target/bench`.
fn trace(shape: &Shape, count: u64, gzipped: bool) -> Result<PathBuf> {
    let folder = workspace().join("target/bench");
    let path = folder.join(format!("{}-{count}{}", shape.name, if gzipped { ".gz" } else { "" }));
    if path.exists() {
        return Ok(path);
    }
    eprintln!("writing {}", path.display());
    fs::create_dir_all(&folder)?;
    let write = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        (shape.write)(&mut out, count).and_then(|()| out.flush())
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
