//! Exports any number of files as one Parquet table.

use std::io::Write;
use std::slice;

use anyhow::{Result, ensure};
use flamewalk_engine::export::FrameTable;
use flamewalk_engine::{Bounds, SharedAxes, is_build_log};

use crate::args::input;
use crate::args::input::{Inputs, ReadArgs};
use crate::args::scope::ScopeArgs;
use crate::files::paths::{InputFile, display_name, expand, is_regular_file};
use crate::terminal::{self, ProgressLine};

/// The files are read twice: for the axis that they share, and then for their rows. So only one is
/// in memory at a time, and they need not have one unit.
pub(crate) fn export(inputs: &Inputs, scope: &ScopeArgs, mut out: impl Write + Send) -> Result<()> {
    let (files, reading) = (expand(&inputs.files)?, scope.reading(inputs)?);
    // Compiles go inside the steps of their build, so its files load together. So do compared parts.
    if reading.parts.is_some()
        || files.len() > 1 && files.iter().any(|it| is_build_log(&it.short_name))
    {
        let mut table = FrameTable::new(flamewalk_parquet::writer(&mut out));
        table.add(&scope.load(inputs)?, |name| name.map(str::to_owned))?;
        return Ok(table.finish()?);
    }
    // Each file is aligned only once the axis is known.
    let unaligned = ReadArgs { align: None, ..reading.clone() };
    let (mut paths, mut bounds, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    let progress = ProgressLine::of_files("Measuring");
    for (done, InputFile { path, is_in_folder, .. }) in (0..).zip(&files) {
        progress.show(done, Some(files.len() as u64));
        let database = match input::read(slice::from_ref(path), &unaligned) {
            Err(error) if *is_in_folder => {
                terminal::report("left out", &format!("{error:#}"));
                continue;
            }
            other => other?,
        };
        paths.push(path.clone());
        bounds.push(Bounds::of(&database));
        kept.push((files.len() == 1 || !is_regular_file(path)).then_some(database));
    }
    ensure!(!paths.is_empty(), "nothing in {} is a trace", display_name(&inputs.files[0]));
    drop(progress);
    let mut table = FrameTable::new(flamewalk_parquet::writer(&mut out));
    // Remarks take the times of the frames that they are attached to, so those files load together.
    let timed = bounds.iter().position(Bounds::has_times);
    if let Some(timed) = timed
        && bounds.iter().any(Bounds::has_remarks)
        && kept.iter().all(Option::is_none)
        && let Ok(database) = input::load(&paths, &reading)
    {
        let file = |name: Option<&str>| name.map_or(display_name(&paths[timed]), str::to_owned);
        table.add(&scope.open(database)?, |name| Some(file(name)))?;
        return Ok(table.finish()?);
    }
    let axes = SharedAxes::new(bounds, reading.align);
    let progress = ProgressLine::of_files("Writing");
    for (index, (path, kept)) in paths.iter().zip(kept).enumerate() {
        progress.show(index as u64, Some(paths.len() as u64));
        let (name, path) = (display_name(path), slice::from_ref(path));
        let database = kept.map_or_else(|| input::read(path, &unaligned), Ok)?;
        input::report_warnings(path, &database);
        let database = axes.place(index, database);
        let file = |member: Option<&str>| member.map_or(name.clone(), |it| format!("{name}/{it}"));
        table.add(&scope.open(database)?, |name| Some(file(name)))?;
    }
    Ok(table.finish()?)
}
