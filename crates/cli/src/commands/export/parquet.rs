//! Exports any number of files as Parquet tables.

use std::slice;

use anyhow::{Result, ensure};
use flamewalk_engine::tables::{Placement, TableRequest, id_count};
use flamewalk_engine::{Bounds, ScopedTrace, SharedAxes, is_build_log};
use flamewalk_protocol::{ColumnType, TableWriter};

use super::output::Output;
use crate::args::input;
use crate::args::input::{Inputs, ReadArgs};
use crate::args::scope::ScopeArgs;
use crate::files::paths::{InputFile, display_name, expand, is_regular_file};
use crate::terminal::{self, ProgressLine};

/// The tables that are being written, to which traces are added one after another.
struct Tables<'a> {
    all: Vec<(TableRequest, Box<dyn TableWriter + 'a>)>,
    next_id: i64,
}

impl Tables<'_> {
    fn add(&mut self, scoped: &ScopedTrace, placement: Placement) -> Result<()> {
        let placement = Placement { first_id: self.next_id, ..placement };
        self.next_id += id_count(scoped.database());
        let mut all = self.all.iter_mut();
        Ok(all.try_for_each(|(request, writer)| request.write(scoped, placement, &mut **writer))?)
    }
}

/// Writes each table to its output.
pub(crate) fn export(
    inputs: &Inputs,
    scope: &ScopeArgs,
    requests: &[TableRequest],
    outputs: Vec<Output>,
) -> Result<()> {
    let writers = outputs.into_iter().map(flamewalk_parquet::writer);
    let mut tables = Tables { all: requests.iter().cloned().zip(writers).collect(), next_id: 0 };
    add_files(inputs, scope, &mut tables)?;
    Ok(tables.all.into_iter().try_for_each(|(_, writer)| writer.finish())?)
}

/// The files are read twice: for the axis and the types that they share, and then for their rows. So only one is
/// in memory at a time, and they need not have one unit.
fn add_files(inputs: &Inputs, scope: &ScopeArgs, tables: &mut Tables) -> Result<()> {
    let (files, reading) = (expand(&inputs.files)?, scope.reading(inputs)?);
    // Compiles go inside the steps of their build, so its files load together. So do compared parts.
    if reading.parts.is_some()
        || files.len() > 1 && files.iter().any(|it| is_build_log(&it.short_name))
    {
        return tables.add(&scope.load(inputs)?, Placement::default());
    }
    // Each file is aligned only once the axis is known.
    let unaligned = ReadArgs { align: None, ..reading.clone() };
    let (mut paths, mut bounds, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    let args = Vec::from_iter(tables.all.iter().flat_map(|it| &it.0.args).cloned());
    let (mut types, progress) = (vec![None; args.len()], ProgressLine::of_files("Measuring"));
    for (done, InputFile { path, is_in_folder, .. }) in (0..).zip(&files) {
        progress.show(done, Some(files.len() as u64));
        let database = match input::read(slice::from_ref(path), &unaligned) {
            Err(error) if *is_in_folder => {
                terminal::report("left out", &format!("{error:#}"));
                continue;
            }
            other => other?,
        };
        for (arg, known) in args.iter().zip(&mut types).filter(|it| it.0.kind.is_none()) {
            *known = arg.type_in(&database).into_iter().chain(*known).reduce(ColumnType::widened);
        }
        paths.push(path.clone());
        bounds.push(Bounds::of(&database));
        kept.push((files.len() == 1 || !is_regular_file(path)).then_some(database));
    }
    ensure!(!paths.is_empty(), "nothing in {} is a trace", display_name(&inputs.files[0]));
    drop(progress);
    for (arg, known) in tables.all.iter_mut().flat_map(|it| &mut it.0.args).zip(types) {
        arg.kind = arg.kind.or(known).or(Some(ColumnType::Text));
    }
    // Remarks take the times of the frames that they are attached to, so those files load together.
    let timed = bounds.iter().position(Bounds::has_times);
    if let Some(timed) = timed
        && bounds.iter().any(Bounds::has_remarks)
        && kept.iter().all(Option::is_none)
        && let Ok(database) = input::load(&paths, &reading)
    {
        let name = display_name(&paths[timed]);
        return tables.add(
            &scope.open(database)?,
            Placement { unnamed_file: Some(&name), ..Placement::default() },
        );
    }
    let axes = SharedAxes::new(bounds, reading.align);
    let progress = ProgressLine::of_files("Writing");
    for (index, (path, kept)) in paths.iter().zip(kept).enumerate() {
        progress.show(index as u64, Some(paths.len() as u64));
        let (name, path) = (display_name(path), slice::from_ref(path));
        let database = kept.map_or_else(|| input::read(path, &unaligned), Ok)?;
        input::report_warnings(path, &database);
        let database = axes.place(index, database);
        tables
            .add(&scope.open(database)?, Placement { file: Some(&name), ..Placement::default() })?;
    }
    Ok(())
}
